"""CMA-ES over a cycle of poses: slow, but a yardstick for how fast a body can go."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from quadruped.settings import Settings

from .cycle import CyclePolicy, cycle_to_start_from
from .evolution import Evolution
from .protocol import Policy, TaskSpec
from .rollout import Rollout
from .saved import Saved
from .spaces import BoxActions
from .transition import Transition

SETTLING_STEPS = 2  # of each trial, which are not judged
INHERITED_SIGMA = 0.4  # times the usual one, around another run's gait
FALL_SCORE = -1e6
OVERREACH_COST = 0.01  # poses are clipped to their range, and this keeps the search from drifting far beyond it


class CmaEsSettings(Settings):
    poses: Annotated[int, Field(ge=2, le=8)] = 2
    cycles: Annotated[int, Field(ge=1, le=100)] = 5  # judged in each trial
    sigma: Annotated[float, Field(gt=0, le=2)] = 0.5


class CmaEs(Saved):
    KIND = "cma-es"
    STORED = ("search", "player", "stretch", "played")
    RENAMED = {"stretch": "rollout"}
    Settings = CmaEsSettings

    def __init__(self, task: TaskSpec, seed: int, **settings: Any) -> None:
        self.settings = CmaEsSettings.checked(settings, "agent.")
        task.require_episodes_of(SETTLING_STEPS + self.settings.poses, "cma-es")
        task.require_open_loop("cma-es")
        self.task = task
        self.actions = BoxActions(task.action_space)
        self.search = Evolution(np.zeros(self.settings.poses * len(self.actions)), self.settings.sigma, seed)
        self._begin_trial()

    def act(self, observation: Any) -> np.ndarray:
        return self.player(observation)

    def learn(self, transition: Transition) -> None:
        self.played += 1
        if self.played > SETTLING_STEPS or transition.terminated:
            self.rollout.add(transition)
        is_complete = self.rollout.steps == self.settings.poses * self.settings.cycles
        if not (is_complete or transition.ends_episode):
            return
        is_cut_short = self.rollout.steps < self.settings.poses and not transition.terminated
        if not is_cut_short:
            self.search.tell(self._score())
        self._begin_trial()

    def policy(self) -> Policy:
        return self._policy_of(self.search.mean)

    def start_from(self, parent: object, policy: Policy) -> None:
        poses = cycle_to_start_from(policy, self.settings.poses, len(self.actions), "cma-es")
        self.search = Evolution(
            poses.ravel(), INHERITED_SIGMA * self.settings.sigma, int(self.search.rng.integers(2**32))
        )
        self._begin_trial()

    def _score(self) -> float:
        rollout = self.rollout
        if rollout.fell:
            return FALL_SCORE + self.played
        overreach = np.maximum(np.abs(self.search.candidate) - 1, 0)
        score = self.task.score(rollout, 0.0)
        return float(score - OVERREACH_COST * np.sum(overreach**2))

    def _begin_trial(self) -> None:
        self.player = self._policy_of(self.search.candidate)
        self.rollout = Rollout()
        self.played = 0

    def _policy_of(self, point: np.ndarray) -> CyclePolicy:
        return CyclePolicy(self.actions, point.reshape(self.settings.poses, -1).clip(-1, 1))
