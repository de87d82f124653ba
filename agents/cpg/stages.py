"""The kinds of work that the cpg agent does. A stage asks for one trial at a time, and is told its outcome."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .inverse import BLEND_NORM
from .loop import AHEAD, SIDEWAYS, TURN
from .mixer import Mixer
from .primitive import Primitive
from .repertoire import Repertoire
from .search import cautious

# Short trials in one world overfit it, so each trial of a search has a world of its own.
VARIED = {"friction": (0.6, 1.0), "mass": (0.9, 1.15), "offset_rad": (0.0, 0.012)}
SPIN_UP_RANGE = 1.55  # times the servos' own, each way
SEARCH_S = 1.1
MAP_S = 1.3
BLEND_SPREADS = (1.0, 1.0, 0.6)  # of the blends that are tried; commands seldom need much of the spin


class TrialPlan(NamedTuple):
    """Of a trial."""

    sign: float  # the side of its direction
    judged_s: float
    spin_up_level: float | None = None  # from -1 to 1, in a varied world; None for the run's own

    @property
    def world(self) -> Mapping[str, Any]:
        return {} if self.spin_up_level is None else VARIED | {"spin_up": SPIN_UP_RANGE**self.spin_up_level}


class TrialResult(NamedTuple):
    """Of a trial."""

    plan: TrialPlan
    blend: np.ndarray
    score: float  # minus infinity for a fall
    velocity: np.ndarray
    risk: float


class Stage(ABC):
    # Whether it plays the controller as it is, and asks for what that should make. A loop on trial is instead asked
    # for more than it can give, so that faster is better.
    plays_controller = False

    def __init__(self, primitive: Primitive, repertoire: Repertoire) -> None:
        self.primitive = primitive
        self.repertoire = repertoire
        self.direction = primitive.direction

    @abstractmethod
    def is_over(self, time_s: float, trials_done: int) -> bool: ...

    @abstractmethod
    def plan(self, trials_done: int, drawn_level: float) -> TrialPlan:
        """Of the next trial. `drawn_level` is a random one of the spin-up time."""

    def blend(self, plan: TrialPlan, rng: np.random.Generator) -> np.ndarray:
        return np.asarray(plan.sign * np.eye(3)[self.direction.axis])

    def mixer(self, plan: TrialPlan) -> Mixer:
        return self.repertoire.mixer()

    def world_number(self) -> int:
        """Trials with the same number and place in their stage meet the same world, as a direction's finalists do."""
        return 0

    @abstractmethod
    def tell(self, result: TrialResult) -> None: ...

    def _mixer_with(self, point: np.ndarray, plan: TrialPlan) -> Mixer:
        return self.repertoire.mixer_with(self.primitive.loop(point), self.direction.axis, (plan.sign,))


class TimedStage(Stage):
    def __init__(self, primitive: Primitive, repertoire: Repertoire, until_s: float) -> None:
        super().__init__(primitive, repertoire)
        self.until_s = until_s

    def is_over(self, time_s: float, trials_done: int) -> bool:
        return time_s >= self.until_s


class Search(TimedStage):
    """Try the loops that the search proposes."""

    def plan(self, trials_done: int, drawn_level: float) -> TrialPlan:
        signs = self.direction.signs
        return TrialPlan(signs[self.primitive.search.trials % len(signs)], SEARCH_S, drawn_level)

    def mixer(self, plan: TrialPlan) -> Mixer:
        return self._mixer_with(self.primitive.search.candidate, plan)

    def world_number(self) -> int:
        return 1 + self.primitive.search.trials

    def tell(self, result: TrialResult) -> None:
        self.primitive.search.tell(result.plan.spin_up_level or 0.0, result.score)


class Map(TimedStage):
    """Measure random blends of the leading loops."""

    plays_controller = True

    def plan(self, trials_done: int, drawn_level: float) -> TrialPlan:
        return TrialPlan(1.0, MAP_S)

    def blend(self, plan: TrialPlan, rng: np.random.Generator) -> np.ndarray:
        """Most are large, since that is where blends surprise."""
        direction = rng.laplace(scale=BLEND_SPREADS)
        direction[SIDEWAYS] *= self.repertoire.legs.can_sidestep * rng.integers(2)
        size = min(1.0, 1.15 * rng.uniform() ** 0.6)
        return np.asarray(size * direction / np.linalg.norm(direction, BLEND_NORM))

    def tell(self, result: TrialResult) -> None:
        self.repertoire.add_blend(result.blend, result.velocity, result.risk)


class ListedStage(Stage):
    """It has a fixed list of trials, and concludes something from them all."""

    @abstractmethod
    def plans(self) -> list[TrialPlan]:
        """Those in the run's own world come first, one for each side."""

    @abstractmethod
    def conclude(self, scores: np.ndarray, velocities: np.ndarray) -> None: ...

    def is_over(self, time_s: float, trials_done: int) -> bool:
        return trials_done == len(self.plans())

    def plan(self, trials_done: int, drawn_level: float) -> TrialPlan:
        return self.plans()[trials_done]

    def tell(self, result: TrialResult) -> None:
        """Most have no use for one trial alone."""

    def _adopt_leader(self) -> None:
        finalists = self.primitive.finalists
        loop = self.primitive.loop(finalists.points[finalists.leader])
        self.repertoire.adopt(self.direction, loop, finalists.velocities[finalists.leader])


class Validate(ListedStage):
    """Give the search's best guess longer trials, which make it a finalist."""

    def plans(self) -> list[TrialPlan]:
        signs = self.direction.signs
        own_s = 6.0 if self.direction is AHEAD else 4.0 / len(signs)
        return [
            *(TrialPlan(sign, own_s) for sign in signs),
            TrialPlan(signs[0], own_s / 2, 1.0),
            TrialPlan(signs[-1], 2.0, -1.0),
        ]

    def mixer(self, plan: TrialPlan) -> Mixer:
        return self._mixer_with(self.primitive.search.best, plan)

    def tell(self, result: TrialResult) -> None:
        search = self.primitive.search
        search.remember(search.best, result.plan.spin_up_level or 0.0, result.score)

    def conclude(self, scores: np.ndarray, velocities: np.ndarray) -> None:
        sides = len(self.direction.signs)
        self.primitive.finalists.enter(self.primitive.search.best, float(cautious(scores)), velocities[:sides])
        self._adopt_leader()


class Survey(Validate):
    """Measure a first guess, which leads only until something has been validated."""

    def plans(self) -> list[TrialPlan]:
        return [TrialPlan(sign, SEARCH_S) for sign in self.direction.signs]

    def conclude(self, scores: np.ndarray, velocities: np.ndarray) -> None:
        super().conclude(np.array([-math.inf]), velocities)


class Confirm(ListedStage):
    """Give the leading finalist trials as long as a walk, unless it has had them."""

    def plans(self) -> list[TrialPlan]:
        sign = self.direction.signs[0]
        return [TrialPlan(sign, 10.0), TrialPlan(sign, 10.0), TrialPlan(sign, 6.0, 1.0)]

    def is_over(self, time_s: float, trials_done: int) -> bool:
        finalists = self.primitive.finalists
        return bool(finalists.confirmed[finalists.leader]) or super().is_over(time_s, trials_done)

    def conclude(self, scores: np.ndarray, velocities: np.ndarray) -> None:
        self.primitive.finalists.confirm_leader(float(cautious(scores)), velocities[:2].mean(axis=0))
        self._adopt_leader()


class Straighten(ListedStage):
    """Measure how a lopsided robot veers, so that a trim can cancel it."""

    plays_controller = True

    def plans(self) -> list[TrialPlan]:
        return [TrialPlan(self.direction.signs[0], 5.0)] * 2

    def conclude(self, scores: np.ndarray, velocities: np.ndarray) -> None:
        self.repertoire.straighten(self.direction.signs[0], velocities[:, TURN])
