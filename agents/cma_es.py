"""CMA-ES over a cycle of poses: slow, but a yardstick for how fast a body can go."""

from typing import Annotated, Any

import numpy as np
from cmaes import CMA
from pydantic import Field

from quadruped.files import Arrays, prefixed, section
from quadruped.settings import Settings

from .cycle import CyclePolicy
from .protocol import Policy, Task, Transition
from .saved import Saved
from .spaces import BoxActions
from .travel import Travel

SETTLING_STEPS = 2  # of each trial, which are not judged
VEERING_COST = 1.0  # leg lengths for each radian of net turn
FALL_WORTH = -1e6
# The library saves itself only by pickle, so what changes in it is taken by name.
SEARCH_STATE = ("_mean", "_sigma", "_C", "_B", "_D", "_p_sigma", "_pc", "_g")


class CmaEsSettings(Settings):
    poses: Annotated[int, Field(ge=2, le=8)] = 2
    cycles: Annotated[int, Field(ge=1, le=100)] = 5  # judged in each trial
    sigma: Annotated[float, Field(gt=0, le=2)] = 0.5


class CmaEs(Saved):
    Settings = CmaEsSettings

    def __init__(self, task: Task, seed: int, **settings: Any) -> None:
        self.settings = CmaEsSettings.checked(settings, "agent.")
        self.actions = BoxActions(task.action_space)
        self.rng = np.random.default_rng(seed)
        self.search = CMA(np.zeros(self.settings.poses * len(self.actions)), self.settings.sigma)
        self._begin_generation()

    def _begin_generation(self) -> None:
        self.search.reseed_rng(int(self.rng.integers(2**32)))
        self.candidates = np.array([self.search.ask() for _ in range(self.search.population_size)])
        self.worths = np.zeros(0)
        self._begin_trial()

    def _begin_trial(self) -> None:
        self.player = self._policy_of(self.candidates[len(self.worths)])
        self.travel, self.played = Travel(), 0

    def _policy_of(self, point: np.ndarray) -> CyclePolicy:
        return CyclePolicy(self.actions, point.reshape(self.settings.poses, -1).clip(-1, 1))

    def act(self, observation: Any) -> np.ndarray:
        return self.player(observation)

    def learn(self, transition: Transition) -> None:
        travel, settings = self.travel, self.settings
        self.played += 1
        if self.played > SETTLING_STEPS or transition.terminated:
            travel.add(transition)
        if not (transition.terminated or transition.truncated or travel.steps == settings.poses * settings.cycles):
            return
        if travel.steps < settings.poses and not transition.terminated:  # the episode's end cut it short
            self._begin_trial()
            return
        worth = (travel.forward - VEERING_COST * abs(travel.turn_rad)) / travel.steps
        # Poses are clipped to their range; a slight cost keeps the search from drifting far beyond it.
        worth -= 0.01 * np.sum(np.maximum(np.abs(self.candidates[len(self.worths)]) - 1, 0) ** 2)
        self.worths = np.append(self.worths, FALL_WORTH + self.played if travel.fell else worth)
        if len(self.worths) < len(self.candidates):
            self._begin_trial()
        else:
            self.search.tell(list(zip(self.candidates, -self.worths)))
            self._begin_generation()

    def policy(self) -> Policy:
        return self._policy_of(self.search.mean)

    def state(self) -> Arrays:
        return super().state() | prefixed("search", {name: np.array(vars(self.search)[name]) for name in SEARCH_STATE})

    def restore(self, state: Arrays) -> None:
        super().restore({name: array for name, array in state.items() if not name.startswith("search.")})
        vars(self.search).update({name: array.copy()[()] for name, array in section("search", state).items()})
