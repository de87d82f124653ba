"""How the network meets the drive task in training: through the controller, and with a reward made for feedback."""

from typing import NamedTuple

import numpy as np

from quadruped.mirror import Mirror

from ..cpg.loop import leg_phases
from ..legs import Legs
from ..practice import Motions, Sight, Steps
from .controller import MOST_OUTPUT, Controller, Runner


class Weights(NamedTuple):
    """Each step earns `upright`, less the costs. So a fall costs all that would have followed."""

    upright: float
    errors: tuple[float, float, float]  # for missing the command by its limit, on each axis, over the last cycle
    fine_errors: float  # the share by which the first FINE_ERROR of that costs more
    shortfall: float  # for standing still in this very step, when it is asked for its top speed
    fine_tilt: float  # for a radian, up to FINE_TILT_RAD
    slip: float  # for feet that slide as fast as the top forward speed
    drag: float  # and for feet that move as fast near the ground


ON_THE_LEVEL = Weights(
    upright=3.0, errors=(1.2, 0.7, 0.8), fine_errors=1.0, shortfall=0.0, fine_tilt=4.0, slip=2.0, drag=0.9
)
# Here it is for getting across. With a cost on every small error, it would not dare.
AT_AN_OBSTACLE = Weights(
    upright=2.0, errors=(0.9, 0.3, 0.5), fine_errors=0.0, shortfall=0.6, fine_tilt=2.0, slip=1.0, drag=0.5
)
FINE_ERROR = 0.3
FINE_TILT_RAD = 0.13
SKIDDING_SHARE = 0.7  # of slip and drag, which is waived in a turn if the legs cannot step sideways
# These are the same everywhere.
TILT_WEIGHT = 0.7  # for a radian
OFF_FEET_WEIGHT = 0.5
HOP_WEIGHT = 0.8  # for the share of the feet that are up when they should be down
JERK_WEIGHT = 0.3  # for the square of a change in every joint's correction
CORRECTION_WEIGHT = 0.05  # and for the square of the correction itself
LEAST_REWARD = -0.5
DOWN_PHASES = (-0.08, 0.28)  # between which a foot should be down, allowing for its servos' lag
CRITIC_MIRROR = Mirror.of_signs(*(1, -1, -1) * 3)  # of the errors and the command, which only the critic is given


class GaitHarness:
    most_output = MOST_OUTPUT

    def __init__(self, controller: Controller, legs: Legs, copies: int, has_own_reward: bool) -> None:
        self._runner = Runner(controller, copies)
        self._gait = gait = controller.gait
        self._has_own_reward = has_own_reward
        self._skidding_share = 0.0 if legs.can_sidestep else SKIDDING_SHARE
        ticks, limits = len(gait.clock), gait.limits
        phases = np.arange(ticks)[:, None] / ticks + leg_phases(legs.feet)
        self._is_due_down = (phases - DOWN_PHASES[0]) % 1.0 < DOWN_PHASES[1] - DOWN_PHASES[0]  # by tick and foot
        # An axis that it cannot move along is still one that it should not drift along.
        self._units = np.array([limits.forward_m_s, limits.sideways_m_s or limits.forward_m_s, limits.turn_rad_s or 1])
        self._recent_errors = np.zeros((ticks, copies, 3))  # in those units, the oldest first
        self._errors = np.zeros((copies, 3))  # their mean over that whole cycle, in which the gait's own sway cancels
        self._jerks = np.zeros(copies)

    def inputs(self, sight: Sight, copies: np.ndarray | None = None) -> np.ndarray:
        """The actor's, and then those that only the critic has."""
        rows = slice(None) if copies is None else copies
        if copies is not None:
            self._runner.reset(copies)
            self._errors[copies] = self._recent_errors[:, copies] = 0.0
        inputs = self._runner.inputs(sight.observations, rows)
        errors = (self._errors[rows], self._recent_errors[0, rows])
        return np.hstack([inputs, *errors, sight.observations[:, -3:], sight.privileged])

    def actions(self, outputs: np.ndarray) -> np.ndarray:
        self._jerks = np.square(outputs - self._runner.corrections).mean(axis=1)
        return self._runner.actions(outputs)

    def rewards(self, steps: Steps) -> np.ndarray:
        motions = steps.motions
        assert motions
        self._follow_errors(motions)
        if self._has_own_reward:
            return steps.rewards
        at_an_obstacle, on_the_level = (self._earned(motions, weights) for weights in (AT_AN_OBSTACLE, ON_THE_LEVEL))
        rewards = np.where(steps.is_crossing, at_an_obstacle, on_the_level) - self._common_costs(motions)
        return np.asarray(np.maximum(rewards, LEAST_REWARD))

    def _follow_errors(self, motions: Motions) -> None:
        gait, aims = self._gait, self._runner.aims
        velocities = np.column_stack([motions.forward, motions.sideways, motions.turn]) / gait.period_s
        errors = (velocities - aims * gait.limits.towards(aims)) / self._units
        self._recent_errors = np.concatenate([self._recent_errors[1:], errors[None]])
        self._errors = self._recent_errors.mean(axis=0)

    def _earned(self, motions: Motions, weights: Weights) -> np.ndarray:
        errors = np.abs(self._errors)
        error_cost = (errors + weights.fine_errors * np.minimum(errors, FINE_ERROR)) @ weights.errors
        shortfall_cost = weights.shortfall * np.maximum(-self._recent_errors[-1, :, 0], 0.0)
        tilt_cost = weights.fine_tilt * np.minimum(motions.tilt, FINE_TILT_RAD)
        gripping_share = 1.0 - self._skidding_share * np.abs(self._runner.shares[:, 2])
        top_step_m = self._gait.limits.forward_m_s * self._gait.period_s
        foot_cost = gripping_share * (weights.slip * motions.slip + weights.drag * motions.drag) / top_step_m
        return np.asarray(weights.upright - error_cost - shortfall_cost - tilt_cost - foot_cost)

    def _common_costs(self, motions: Motions) -> np.ndarray:
        hopping = (self._is_due_down[self._runner.ticks] * (1.0 - motions.contacts)).mean(axis=1)
        correcting = np.square(self._runner.corrections).mean(axis=1)
        body_cost = TILT_WEIGHT * motions.tilt + OFF_FEET_WEIGHT * motions.off_feet + HOP_WEIGHT * hopping
        return np.asarray(body_cost + JERK_WEIGHT * self._jerks + CORRECTION_WEIGHT * correcting)
