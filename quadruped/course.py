"""The course's levels, and a curriculum that picks one for each episode from how the last ones went."""

from typing import ClassVar

import numpy as np

from quadruped.agents.protocol import Trial
from quadruped.agents.saved import Saved
from quadruped.tasks.state import State
from quadruped.world import PUSH_INTERVAL_S, World

# From one level to the next: in leg lengths, degrees, and leg lengths a second.
LEVEL_SPACING = {"step": 0.03, "stairs": 0.03, "blocks": 0.03, "ramp": 3.0, "push": 0.75}
TOP_LEVELS = {"step": 30, "stairs": 30, "blocks": 30, "ramp": 15, "push": 20}
KINDS = tuple(LEVEL_SPACING)
FIRST_LEVEL = 2
LEVEL_FLOOR = len(KINDS)  # the number of the sixth kind of episode
CROSSING_LEGS = 5.0  # about how far the trunk goes to cross any obstacle
CLEAR_SHARE = 1.25  # of that, by when its rear feet have crossed too
# For a learner with many copies.
KIND_SHARES = (0.38, 0.1, 0.08, 0.12, 0.06, 0.26)  # of its episodes; the step takes longest to learn
FIRST_FRONTIERS = (6, 5, 7, 5, 4)
FRONTIER_SHARES = (0.6, 1.1)  # between which a level is drawn
FRONTIER_RISE = 0.04  # levels, for each episode that is passed
PASSING_SHARE = 0.65  # of the episodes, at which a frontier stays where it is


def size_at(kind: str, level: int) -> float:
    return round(level * LEVEL_SPACING[kind], 6)


def settings_for(kind: str, size: float) -> dict[str, object]:
    """Those of a world that has this obstacle, or these pushes."""
    if kind == "push":
        return {"terrain": None, "push": size}
    return {"terrain": kind, "ramp_deg" if kind == "ramp" else "terrain_height": size}


class Curriculum(Saved):
    """Each copy has a level for each kind. It rises when the robot copes with that kind, and falls when it does not."""

    KIND = "curriculum"
    STORED: ClassVar[tuple[str, ...]] = ("levels",)  # the rest comes back when the episode is replayed

    def __init__(self, copies: int, leg_length_m: float) -> None:
        self.levels = np.full((copies, len(KINDS)), FIRST_LEVEL)
        self._leg_length_m = leg_length_m
        self._kinds = np.full(copies, LEVEL_FLOOR)  # of the episodes that are under way
        self._elapsed_s = np.zeros(copies)
        self._asked_m = np.zeros(copies)  # how far across the obstacles each has been asked to go
        self._farthest_m = np.zeros(copies)
        self._has_fallen = np.zeros(copies, bool)

    @property
    def difficulty(self) -> np.ndarray:
        """Of each copy, from 0 to 1."""
        return np.asarray(np.mean(self.levels / list(TOP_LEVELS.values()), axis=1))

    @property
    def has_obstacle(self) -> np.ndarray:
        """Whether each copy's episode has one to cross."""
        return np.asarray(self._kinds < KINDS.index("push"))

    @property
    def is_decided(self) -> np.ndarray:
        """Whether each copy is well past its obstacle, or has had ample time to get there."""
        crossing_m = CROSSING_LEGS * self._leg_length_m
        return np.asarray((self._farthest_m >= CLEAR_SHARE * crossing_m) | (self._asked_m >= 2 * crossing_m))

    def next_world(self, copy: int, world: World, rng: np.random.Generator, trial: Trial | None = None) -> World:
        """Judge the copy's last episode, and choose the next one's ground if the world is the course.

        A learner that asks for a `trial` chooses the obstacle and its level itself.
        """
        if (kind := self._kinds[copy]) != LEVEL_FLOOR:
            self._promote(copy, kind, self._promotion(copy))
        self._elapsed_s[copy] = self._asked_m[copy] = self._farthest_m[copy] = self._has_fallen[copy] = 0
        self._kinds[copy] = kind = self._choose(copy, rng) if world.is_course and not trial else LEVEL_FLOOR
        if trial and trial.obstacle:
            name, level = trial.obstacle
            kind = KINDS.index(name)
            self.levels[copy, kind] = min(level, TOP_LEVELS[name])
        if kind == LEVEL_FLOOR:
            return world.off_the_course()
        return world.changed(settings_for(KINDS[kind], size_at(KINDS[kind], self.levels[copy, kind])))

    def watch(self, state: State, is_driven: bool) -> None:
        """Take in an action. A robot that is not driven is taken to be asked for a leg length a second."""
        asked_m_s = np.full(len(state.heading), self._leg_length_m)
        if is_driven:
            asked_m_s = state.command[:, 0] * np.cos(state.heading) - state.command[:, 1] * np.sin(state.heading)
        self._elapsed_s += state.period
        self._asked_m += asked_m_s * state.period
        self._farthest_m = np.maximum(self._farthest_m, np.abs(state.position[:, 0]))
        self._has_fallen |= state.fell

    def _choose(self, copy: int, rng: np.random.Generator) -> int:
        """The kind of the copy's next episode."""
        return int(rng.integers(LEVEL_FLOOR + 1))

    def _promote(self, copy: int, kind: int, promotion: int) -> None:
        self.levels[copy, kind] = np.clip(self.levels[copy, kind] + promotion, 0, TOP_LEVELS[KINDS[kind]])

    def _promotion(self, copy: int) -> int:
        """An episode that was too short, or that asked for too little, shows nothing."""
        if self._has_fallen[copy]:
            return -1
        if KINDS[self._kinds[copy]] == "push":
            return int(self._elapsed_s[copy] >= PUSH_INTERVAL_S)
        crossing_m = CROSSING_LEGS * self._leg_length_m
        if self._farthest_m[copy] >= crossing_m:
            return 1
        return -int(abs(self._asked_m[copy]) >= 2 * crossing_m)


class SharedCurriculum(Curriculum):
    """For the copies of one learner. Each has few episodes, so all draw their levels around a common frontier."""

    KIND = "shared-curriculum"
    STORED = ("levels", "frontiers")

    def __init__(self, copies: int, leg_length_m: float) -> None:
        super().__init__(copies, leg_length_m)
        self.frontiers = np.array(FIRST_FRONTIERS, float)

    def _choose(self, copy: int, rng: np.random.Generator) -> int:
        self.levels[copy] = np.minimum(
            np.round(self.frontiers * rng.uniform(*FRONTIER_SHARES)), list(TOP_LEVELS.values())
        )
        return int(rng.choice(len(KIND_SHARES), p=KIND_SHARES))

    def _promote(self, copy: int, kind: int, promotion: int) -> None:
        change = FRONTIER_RISE * promotion * (1.0 if promotion > 0 else PASSING_SHARE / (1 - PASSING_SHARE))
        self.frontiers[kind] = np.clip(self.frontiers[kind] + change, FIRST_LEVEL, TOP_LEVELS[KINDS[kind]])
