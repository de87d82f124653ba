"""The planner's schedule: short trials of promising gaits, and whole episodes that prove the best."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from quadruped.settings import Settings

from ..cycle import MAX_ERROR_RAD, CyclePolicy
from ..protocol import Policy, Task, Transition
from ..saved import Saved
from ..spaces import BoxActions
from ..travel import Travel
from .finalists import Finalists
from .gaits import Symmetry, in_phase, poses_of
from .model import GaitModel
from .search import favourite, propose

NONE = -1
TRIAL_STEPS = (3, 5, 7)  # each for so many trials; a trial's first step only changes gait, and is not judged
TRIALS_AT_EACH_LENGTH = 90
NUDGE, NUDGED_EVERY = 0.15, 3  # some trials are made lopsided, to learn what turns the robot
STEPS_BEFORE_PROOFS = 300
STEPS_PER_EXTRA_PROOF, MOST_PROOFS = 1000, 4  # that a leader must pass
MOST_TRIMS, MAX_CORRECTION = 2, 0.4
STRAIGHT_RAD = 0.002  # a step
STEERING_GAIN = 0.3  # the share of a heading error to take out in a step
PROOF_SHOVE_RAD = 1.6  # so large that only brisk steering takes it out in an episode
# A trial's worth, in leg lengths a step, is halved by this much net turn: a part for the trial, and one for each step.
HALVING_TURN_RAD = (0.25, 0.025)
FALL_WORTH = -0.15


class PlannerSettings(Settings):
    proof_share: Annotated[float, Field(ge=0, le=1)] = 0.3  # of the steps
    tilt_cost: Annotated[float, Field(ge=0)] = 1.0  # leg lengths a step for each squared radian


class Planner(Saved):
    Settings = PlannerSettings

    def __init__(self, task: Task, seed: int, **settings: Any) -> None:
        self.settings = PlannerSettings.checked(settings, "agent.")
        self.rng = np.random.default_rng(seed)
        self.actions, self.symmetry = BoxActions(task.action_space), Symmetry(task)
        self.heading_index = NONE if task.heading_index is None else task.heading_index
        joints = len(self.actions)
        self.model, self.finalists = GaitModel(joints), Finalists(joints)
        self.steps, self.proof_steps = 0, 0
        self.gait = np.zeros((2, joints))
        self._begin_trial(phase=0)

    def act(self, observation: Any) -> np.ndarray:
        if shove_rad := self._shove_rad():
            observation = np.array(observation)
            observation[self.heading_index] += shove_rad / np.pi
        return self.player(observation)

    def learn(self, transition: Transition) -> None:
        is_proof, ended = self.proving != NONE, transition.terminated or transition.truncated
        self.steps += 1
        self.proof_steps += is_proof
        self.played += 1
        if is_proof or self.played > 1 or transition.terminated:
            self.travel.add(transition)
        length = TRIAL_STEPS[min(self.model.trials // TRIALS_AT_EACH_LENGTH, len(TRIAL_STEPS) - 1)]
        if not ended and (is_proof or self.played < length):
            return
        shove_rad = self._shove_rad()
        if is_proof:
            self.finalists.record(self.proving, self.travel, shove_rad)
        if (self.travel.steps >= 2 and not shove_rad) or transition.terminated:
            self._remember(self.travel)
        if (
            ended
            and self.proof_steps < self.settings.proof_share * (self.steps - STEPS_BEFORE_PROOFS)
            and self.model.trials
        ):
            self._begin_proof()
        else:
            self._begin_trial(self.player.phase)

    def policy(self) -> Policy:
        """The proven incumbent or, until there is one, the model's favourite."""
        if (incumbent := self.finalists.incumbent()) is not None:
            return self._policy_of(incumbent)
        gait = (
            favourite(self.model, self.finalists.gaits[self.finalists.falls > 0])
            if self.model.trials
            else 0 * self.gait
        )
        return self._steered(gait, self.model.turn_gradient(gait) if self.model.trials else gait)

    def _shove_rad(self) -> float:
        """A gait that can see its heading is told in a proof that it is off course, to prove its steering too."""
        if self.proving == NONE or self.heading_index == NONE:
            return 0.0
        return PROOF_SHOVE_RAD if (self.proving + self.finalists.proofs[self.proving]) % 2 else -PROOF_SHOVE_RAD

    def _remember(self, travel: Travel) -> None:
        steps = travel.steps
        veering = (travel.turn_rad / (HALVING_TURN_RAD[0] + HALVING_TURN_RAD[1] * steps)) ** 2
        worth = (
            travel.forward
            - abs(travel.forward) * veering / (1 + veering)
            - self.settings.tilt_cost * travel.tilt_squared
        ) / steps
        # A fall says nothing about what a nudge does.
        nudge = self.nudge * (not travel.fell)
        self.model.add(self.gait, nudge, FALL_WORTH if travel.fell else worth, travel.turn_rad / steps, max(steps, 2))

    def _begin_trial(self, phase: int) -> None:
        gait = propose(self.model, self.symmetry, self.rng)
        self.gait = gait * in_phase(gait, self.gait)  # the legs keep their rhythm from one trial to the next
        size = NUDGE if self.model.trials % NUDGED_EVERY == 0 else 0.0
        self.nudge = self.symmetry.lopsided(self.rng.normal(0, size, gait.shape), self.gait)
        self.player = CyclePolicy(self.actions, poses_of(self.gait + self.nudge))
        self.player.phase = phase
        self.travel, self.proving, self.played = Travel(), NONE, 0

    def _begin_proof(self) -> None:
        self.proving = self._next_finalist()
        self.gait, self.nudge = self.finalists.gaits[self.proving].copy(), np.zeros_like(self.gait)
        self.travel, self.player, self.played = Travel(), self._policy_of(self.proving), 0

    def _next_finalist(self) -> int:
        """The last one straightened, if that could make it the best; else the leader again; else a new one."""
        finalists, leader = self.finalists, self.finalists.leader()
        if leader is not None:
            gait, turn_rad = finalists.gaits[-1], finalists.turns_rad[-1]
            is_promising = not finalists.falls[-1] and finalists.forwards[-1] > finalists.scores[leader]
            can_trim = self.heading_index == NONE and (finalists.gaits == gait).all(axis=(1, 2)).sum() <= MOST_TRIMS
            if is_promising and can_trim and abs(turn_rad) > STRAIGHT_RAD:
                gradient = self.model.turn_gradient(gait)
                return finalists.enter(gait, finalists.trims[-1] + _correction(gradient, -turn_rad), gradient)
            if finalists.proofs[leader] < min(MOST_PROOFS, 1 + self.steps // STEPS_PER_EXTRA_PROOF):
                return leader
        gait = favourite(self.model, finalists.gaits)
        return finalists.enter(gait, np.zeros_like(gait), self.model.turn_gradient(gait))

    def _policy_of(self, finalist: int) -> CyclePolicy:
        finalists = self.finalists
        return self._steered(finalists.gaits[finalist] + finalists.trims[finalist], finalists.turn_gradients[finalist])

    def _steered(self, gait: np.ndarray, turn_gradient: np.ndarray) -> CyclePolicy:
        steering = _correction(turn_gradient, -STEERING_GAIN * MAX_ERROR_RAD) / MAX_ERROR_RAD
        return CyclePolicy(self.actions, poses_of(gait), poses_of(steering), self.heading_index)


def _correction(turn_gradient: np.ndarray, turn_rad: float) -> np.ndarray:
    """The smallest change to a gait that adds `turn_rad` to each step, kept within what was learned about."""
    change = turn_rad * turn_gradient / (np.sum(turn_gradient**2) + 1e-12)
    return np.asarray(change * min(1.0, MAX_CORRECTION / (np.abs(change).max() + 1e-12)))
