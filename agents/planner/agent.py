"""The planner's schedule: short trials of promising gaits, and whole episodes that validate the best."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from quadruped.settings import Settings

from ..cycle import MAX_ERROR_RAD, CyclePolicy, cycle_to_start_from
from ..protocol import Policy, TaskSpec
from ..rollout import Rollout
from ..saved import Saved
from ..spaces import BoxActions
from ..transition import Transition
from .finalists import GaitFinalists, Validation
from .gaits import Symmetry, gait_of, in_phase, poses_of
from .model import GaitModel, Sample
from .search import GaitSearch, best_tried_gait

NO_FINALIST = -1
TRIAL_POSES = (3, 5, 7)  # each for so many trials; a trial's first pose only changes gait, and is not judged
TRIALS_AT_EACH_LENGTH = 90
PERTURBATION = 0.15  # some trials are made lopsided, to learn what turns the robot
PERTURBED_EVERY = 3
FIRST_VALIDATION_S = 120.0
EXTRA_VALIDATION_EVERY_S = 400.0  # as time goes on, a leader must pass more episodes
MOST_VALIDATIONS = 4
MOST_CORRECTIONS = 2  # of one gait
MAX_CORRECTION = 0.4
STRAIGHT_RAD_S = 0.005
STEERING_GAIN = 0.3  # the share of a heading error to take out in a step
SHOVE_RAD = 1.6  # so large that only brisk steering takes it out in an episode


class PlannerSettings(Settings):
    proof_share: Annotated[float, Field(ge=0, le=1)] = 0.3  # of the steps, for validation
    tilt_cost: Annotated[float, Field(ge=0)] = 3.0  # for each squared radian in a trial's step


class Planner(Saved):
    KIND = "planner"
    STORED = (
        "rng",
        "model",
        "finalists",
        "steps",
        "validation_steps",
        "validating",
        "gait",
        "perturbation",
        "player",
        "stretch",
        "played",
    )
    RENAMED = {"stretch": "rollout"}
    Settings = PlannerSettings

    def __init__(self, task: TaskSpec, seed: int, **settings: Any) -> None:
        defaults = {} if task.rewards_heading else {"tilt_cost": 0.0}  # nothing is added to a user's own reward
        self.settings = PlannerSettings.checked(defaults | settings, "agent.")
        task.require_episodes_of(TRIAL_POSES[0], "planner")
        task.require_open_loop("planner")
        self.task = task
        self.heading_index = task.heading_index if task.rewards_heading else None  # by which it steers
        self.rng = np.random.default_rng(seed)
        self.actions = BoxActions(task.action_space)
        self.symmetry = Symmetry(task)
        joints = len(self.actions)
        self.model = GaitModel(joints)
        self.finalists = GaitFinalists(joints)
        self.steps = 0
        self.validation_steps = 0
        self.gait = np.zeros((2, joints))
        self._begin_trial(phase=0)

    def act(self, observation: Any) -> np.ndarray:
        if shove_rad := self._shove_rad():
            observation = np.array(observation)
            observation[self.heading_index] += shove_rad / np.pi
        return self.player(observation)

    def learn(self, transition: Transition) -> None:
        is_validation = self.validating != NO_FINALIST
        self.steps += 1
        self.validation_steps += is_validation
        self.played += 1
        if is_validation or self.played > 1 or transition.terminated:
            self.rollout.add(transition)
        is_trial_over = not is_validation and self.played >= self._trial_poses()
        if not (is_trial_over or transition.ends_episode):
            return

        shove_rad = self._shove_rad()
        if is_validation:
            self.finalists.record(self.validating, self._validated(self.rollout, shove_rad))
        if (self.rollout.steps >= 2 and not shove_rad) or transition.terminated:
            self._remember(self.rollout)
        if transition.ends_episode and self._is_validation_due():
            self._begin_validation()
        else:
            self._begin_trial(self.player.phase)

    def policy(self) -> Policy:
        """The validated incumbent or, until there is one, the model's choice of the gaits that were tried."""
        incumbent = self.finalists.incumbent()
        if incumbent is not None:
            return self._policy_of(incumbent)
        if not self.model.trials:
            return self._steered(self.gait * (self.validating != NO_FINALIST), np.zeros_like(self.gait))
        gait = best_tried_gait(self.model, other_than=self.finalists.gaits[self.finalists.falls > 0])
        return self._steered(gait, self.model.turn_gradient(gait))

    def start_from(self, parent: object, policy: Policy) -> None:
        """That gait is validated first, and leads until a better one is. The model begins anew, for this world."""
        self.gait = gait_of(cycle_to_start_from(policy, 2, len(self.actions), "planner"))
        self.validating = self.finalists.enter(self.gait, np.zeros_like(self.gait), np.zeros_like(self.gait))
        self.perturbation = np.zeros_like(self.gait)
        self._play(self._policy_of(self.validating))

    def _trial_poses(self) -> int:
        stage = min(self.model.trials // TRIALS_AT_EACH_LENGTH, len(TRIAL_POSES) - 1)
        return TRIAL_POSES[stage]

    def _is_validation_due(self) -> bool:
        steps_since_first = self.steps - FIRST_VALIDATION_S / self.task.period_s
        return self.model.trials > 0 and self.validation_steps < self.settings.proof_share * steps_since_first

    def _shove_rad(self) -> float:
        """A finalist that can see its heading is told that it is off course, to validate its steering too."""
        if self.validating == NO_FINALIST or self.heading_index is None:
            return 0.0
        is_to_the_left = (self.validating + self.finalists.episodes[self.validating]) % 2
        return SHOVE_RAD if is_to_the_left else -SHOVE_RAD

    def _validated(self, rollout: Rollout, shove_rad: float) -> Validation:
        """A gait that was shoved should have turned back by as much."""
        return Validation(
            score=self.task.score(rollout, shove_rad) - self.model.baseline,
            straight_score=self.task.score(rollout, -rollout.turn_rad) - self.model.baseline,
            turn_rad=rollout.turn_rad / rollout.steps,
            fell=rollout.fell,
        )

    def _remember(self, rollout: Rollout) -> None:
        steps = rollout.steps
        score = self.task.score(rollout, 0.0) - self.settings.tilt_cost * rollout.tilt_squared / steps
        trial = Sample(self.gait, self.perturbation, score, rollout.turn_rad / steps, max(steps, 2))
        if rollout.fell:  # which says nothing about what a perturbation does
            trial = trial._replace(score=-np.inf, perturbation=np.zeros_like(self.gait))
        self.model.add(trial)

    def _begin_trial(self, phase: int) -> None:
        gait = GaitSearch(self.model, self.symmetry, self.rng).next_gait()
        self.gait = gait * in_phase(gait, self.gait)  # the legs keep their rhythm from one trial to the next
        size = PERTURBATION if self.model.trials % PERTURBED_EVERY == 0 else 0.0
        self.perturbation = self.symmetry.lopsided(self.rng.normal(0, size, gait.shape), self.gait)
        self.validating = NO_FINALIST
        self._play(CyclePolicy(self.actions, poses_of(self.gait + self.perturbation)))
        self.player.phase = phase

    def _begin_validation(self) -> None:
        self.validating = self._next_finalist()
        self.gait = self.finalists.gaits[self.validating].copy()
        self.perturbation = np.zeros_like(self.gait)
        self._play(self._policy_of(self.validating))

    def _play(self, player: CyclePolicy) -> None:
        self.player = player
        self.rollout = Rollout()
        self.played = 0

    def _next_finalist(self) -> int:
        """The last one straightened, if that could make it the best; else the leader again; else a new one."""
        finalists = self.finalists
        leader = finalists.leader()
        if leader is not None and self._is_last_worth_straightening(leader):
            gait = finalists.gaits[-1]
            gradient = self.model.turn_gradient(gait)
            correction = finalists.corrections[-1] + _change_to_turn(gradient, -finalists.turns_rad[-1])
            return finalists.enter(gait, correction, gradient)
        wanted_episodes = 1 + self.steps // round(EXTRA_VALIDATION_EVERY_S / self.task.period_s)
        if leader is not None and finalists.episodes[leader] < min(MOST_VALIDATIONS, wanted_episodes):
            return leader
        gait = best_tried_gait(self.model, other_than=finalists.gaits)
        return finalists.enter(gait, np.zeros_like(gait), self.model.turn_gradient(gait))

    def _is_last_worth_straightening(self, leader: int) -> bool:
        finalists = self.finalists
        could_lead = not finalists.falls[-1] and finalists.straight_scores[-1] > finalists.scores[leader]
        veers = abs(finalists.turns_rad[-1]) > STRAIGHT_RAD_S * self.task.period_s
        attempts = (finalists.gaits == finalists.gaits[-1]).all(axis=(1, 2)).sum()
        steers_itself = self.heading_index is not None
        return bool(could_lead and veers and attempts <= MOST_CORRECTIONS and not steers_itself)

    def _policy_of(self, finalist: int) -> CyclePolicy:
        gait = self.finalists.gaits[finalist] + self.finalists.corrections[finalist]
        return self._steered(gait, self.finalists.turn_gradients[finalist])

    def _steered(self, gait: np.ndarray, turn_gradient: np.ndarray) -> CyclePolicy:
        steering = _change_to_turn(turn_gradient, -STEERING_GAIN * MAX_ERROR_RAD) / MAX_ERROR_RAD
        return CyclePolicy(self.actions, poses_of(gait), poses_of(steering), self.heading_index)


def _change_to_turn(turn_gradient: np.ndarray, turn_rad: float) -> np.ndarray:
    """The smallest change to a gait that adds `turn_rad` to each step, kept within what was learned about."""
    change = turn_rad * turn_gradient / (np.sum(turn_gradient**2) + 1e-12)
    return np.asarray(change * min(1.0, MAX_CORRECTION / (np.abs(change).max() + 1e-12)))
