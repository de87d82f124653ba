"""The kinds of work that the cpg agent does. A stage asks for one trial at a time, and is told its outcome."""

import math
from abc import ABC, abstractmethod

import numpy as np

from .climber import Climber
from .crawl import GEAR, TROTTING, crawling
from .inverse import BLEND_NORM
from .loop import AHEAD, FORWARD, SIDEWAYS, TURN, Direction, Loop, gentler
from .mixer import Mixer
from .posture import Posture
from .primitive import CrawlPrimitive, Primitive
from .repertoire import Repertoire
from .search import cautious
from .trials import Results, TrialPlan, TrialResult

SEARCH_S = 1.1
MAP_S = 1.3
BLEND_SPREADS = (1.0, 1.0, 0.6)  # of the blends that are tried; commands seldom need much of the spin
MOST_OVERSHOOT = 0.35
CROSSING_S = 9.0  # at most
LEVEL_SHARE = 0.35  # of the top command: a gait for the course earns no more by being quicker on the level


class Stage(ABC):
    # Whether it plays the controller as it is, and asks for what that should make. A loop on trial is instead asked
    # for more than it can give, so that faster is better.
    plays_controller = False

    def __init__(self, repertoire: Repertoire) -> None:
        self.repertoire = repertoire

    @abstractmethod
    def is_over(self, time_s: float, trials_done: int) -> bool: ...

    @abstractmethod
    def plan(self, trials_done: int, drawn_harshness: float) -> TrialPlan:
        """Of the next trial."""

    def blend(self, plan: TrialPlan, rng: np.random.Generator) -> np.ndarray:
        return np.asarray(plan.sign * np.eye(3)[plan.axis])

    def pace(self, plan: TrialPlan) -> np.ndarray:
        return crawling(plan.sign * np.eye(3)[plan.axis]) if plan.is_slow else TROTTING

    def install(self, mixer: Mixer, posture: Posture) -> None:  # noqa: B027 - most play the controller's own gaits
        """Put the gait that is on trial in the place of the controller's."""

    def world_number(self) -> int:
        """Trials with the same number and place in their stage meet the same world, as a direction's finalists do."""
        return 0

    def tell(self, result: TrialResult) -> None:  # noqa: B027 - most have no use for one trial alone
        """Take in a trial."""


class TimedStage(Stage):
    def __init__(self, repertoire: Repertoire, until_s: float) -> None:
        super().__init__(repertoire)
        self.until_s = until_s

    def is_over(self, time_s: float, trials_done: int) -> bool:
        return time_s >= self.until_s


class Search(TimedStage):
    """Try the gaits that a primitive's search proposes."""

    def __init__(self, primitive: Primitive, repertoire: Repertoire, until_s: float) -> None:
        super().__init__(repertoire, until_s)
        self.primitive = primitive

    def plan(self, trials_done: int, drawn_harshness: float) -> TrialPlan:
        axis, signs = self.primitive.direction
        sign = signs[self.primitive.search.trials % len(signs)]
        return TrialPlan(axis, sign, SEARCH_S, drawn_harshness, isinstance(self.primitive, CrawlPrimitive))

    def install(self, mixer: Mixer, posture: Posture) -> None:
        self.primitive.install(self.primitive.search.candidate, mixer)

    def world_number(self) -> int:
        return 1 + self.primitive.search.trials

    def tell(self, result: TrialResult) -> None:
        self.primitive.search.tell(result.plan.harshness or 0.0, result.score)


class Climb(TimedStage):
    """Try the gaits that the climber proposes, on each obstacle and on the level."""

    def __init__(self, climber: Climber, repertoire: Repertoire, until_s: float) -> None:
        super().__init__(repertoire, until_s)
        self.climber = climber

    def plan(self, trials_done: int, drawn_harshness: float) -> TrialPlan:
        obstacle = self.climber.obstacle
        return TrialPlan(FORWARD, 1.0, CROSSING_S if obstacle else SEARCH_S, 0.0, obstacle=obstacle)

    def install(self, mixer: Mixer, posture: Posture) -> None:
        self.climber.install_candidate(mixer, posture)

    def world_number(self) -> int:
        return 1 + self.climber.world_number

    def tell(self, result: TrialResult) -> None:
        score = result.score
        if not result.plan.obstacle:
            legs = self.repertoire.legs
            enough = LEVEL_SHARE * legs.top_command[FORWARD] / legs.leg_length_m * self.repertoire.trot.period_s
            score = float(np.clip(score / enough, -1.0, 1.0))
        self.climber.tell(score, result.is_clean)


class Map(TimedStage):
    """Measure random blends of the leading loops."""

    plays_controller = True

    def plan(self, trials_done: int, drawn_harshness: float) -> TrialPlan:
        return TrialPlan(FORWARD, 1.0, MAP_S)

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
    def conclude(self, results: Results) -> None: ...

    def is_over(self, time_s: float, trials_done: int) -> bool:
        return trials_done == len(self.plans())

    def plan(self, trials_done: int, drawn_harshness: float) -> TrialPlan:
        return self.plans()[trials_done]


class Validate(ListedStage):
    """Give the search's best guess longer trials, which make it a finalist."""

    def __init__(self, primitive: Primitive, repertoire: Repertoire, seconds: float = 0.0) -> None:
        """`seconds` are those of the first trial, unless they are the usual ones."""
        super().__init__(repertoire)
        self.primitive = primitive
        self.axis, self.signs = primitive.direction
        self._own_s = seconds or (6.0 if primitive.direction is AHEAD else 4.0 / len(self.signs))

    def plans(self) -> list[TrialPlan]:
        return [
            *(TrialPlan(self.axis, sign, self._own_s) for sign in self.signs),
            TrialPlan(self.axis, self.signs[0], self._own_s / 2, 1.0),
            TrialPlan(self.axis, self.signs[-1], min(2.0, self._own_s), -1.0),
        ]

    def install(self, mixer: Mixer, posture: Posture) -> None:
        self.primitive.install(self.primitive.search.best, mixer)

    def tell(self, result: TrialResult) -> None:
        search = self.primitive.search
        search.remember(search.best, result.plan.harshness or 0.0, result.score)

    def conclude(self, results: Results) -> None:
        self._enter(float(cautious(results.scores)), results, self.primitive.direction is AHEAD)
        self._adopt_leader()

    def _enter(self, score: float, results: Results, keeps_speed: bool) -> None:
        is_proven = keeps_speed and bool(results.are_clean[0])
        self.primitive.finalists.enter(
            self.primitive.search.best, score, results.velocities[: len(self.signs)], is_proven
        )

    def _adopt_leader(self) -> None:
        finalists, mixer = self.primitive.finalists, self.repertoire.mixer()
        self.primitive.install(self.primitive.leading_point, mixer)
        self.repertoire.adopt(self.primitive.direction, mixer, finalists.velocities[finalists.leader])


class Survey(Validate):
    """Measure a first guess, which leads only until something has been validated. One that falls is made gentler."""

    def __init__(self, primitive: Primitive, repertoire: Repertoire, is_last_try: bool) -> None:
        super().__init__(primitive, repertoire)
        self._is_last_try = is_last_try

    def plans(self) -> list[TrialPlan]:
        return [TrialPlan(self.axis, sign, SEARCH_S) for sign in self.signs]

    def is_over(self, time_s: float, trials_done: int) -> bool:
        return len(self.primitive.finalists.scores) > 0 or super().is_over(time_s, trials_done)

    def conclude(self, results: Results) -> None:
        if np.isfinite(results.scores).all() or self._is_last_try:
            self._enter(-math.inf, results, keeps_speed=False)
            self._adopt_leader()
        else:
            self.primitive.guess = np.array(gentler(Loop(*self.primitive.guess)))


class Confirm(Validate):
    """Give the leading finalist trials as long as a walk, unless it has had them."""

    def plans(self) -> list[TrialPlan]:
        return [TrialPlan(self.axis, 1.0, 10.0), TrialPlan(self.axis, 1.0, 10.0), TrialPlan(self.axis, 1.0, 6.0, 1.0)]

    def is_over(self, time_s: float, trials_done: int) -> bool:
        finalists = self.primitive.finalists
        return bool(finalists.confirmed[finalists.leader]) or super().is_over(time_s, trials_done)

    def install(self, mixer: Mixer, posture: Posture) -> None:
        """The leader is the controller's own."""

    def tell(self, result: TrialResult) -> None:
        """The search is not told, since its best guess may be another."""

    def conclude(self, results: Results) -> None:
        velocity = results.velocities[:2].mean(axis=0)
        is_clean = bool(results.are_clean[:2].all() and np.isfinite(results.scores).all())
        self.primitive.finalists.confirm_leader(float(cautious(results.scores)), velocity, is_clean)
        self._adopt_leader()


class FitStride(ListedStage):
    """Bring the slow gait's best guess to the speed that it is made for, so that it is validated as it is played."""

    def __init__(self, primitive: CrawlPrimitive, repertoire: Repertoire) -> None:
        super().__init__(repertoire)
        self.primitive = primitive

    def plans(self) -> list[TrialPlan]:
        return [TrialPlan(FORWARD, 1.0, SEARCH_S, is_slow=True)]

    def install(self, mixer: Mixer, posture: Posture) -> None:
        self.primitive.install(self.primitive.search.best, mixer)

    def conclude(self, results: Results) -> None:
        self.primitive.fit_stride(results.velocities[0, FORWARD] / self.repertoire.legs.leg_length_m)


class ValidateCrawl(Validate):
    """Its speed is taken halfway between those on a full battery and on a sagging one."""

    def plans(self) -> list[TrialPlan]:
        return [TrialPlan(FORWARD, 1.0, 4.0, is_slow=True), TrialPlan(FORWARD, 1.0, 3.0, 1.0, is_slow=True)]

    def conclude(self, results: Results) -> None:
        velocity = results.velocities[0].copy()
        velocity[FORWARD] = results.velocities[:, FORWARD].mean()
        score = float(cautious(results.scores))
        score -= abs(score) / 2 * (not results.are_clean[0])
        self.primitive.finalists.enter(self.primitive.search.best, score, velocity[None], is_proven=False)


class AdoptCrawl(ListedStage):
    """Measure the leading slow gait in its other directions, unless that has been done, and take it up."""

    def __init__(self, primitive: CrawlPrimitive, repertoire: Repertoire) -> None:
        super().__init__(repertoire)
        self.primitive = primitive

    def plans(self) -> list[TrialPlan]:
        ways = [(FORWARD, -1.0), (TURN, 1.0), *[(SIDEWAYS, 1.0)] * self.repertoire.legs.can_sidestep]
        return [TrialPlan(axis, sign, SEARCH_S, is_slow=True) for axis, sign in ways]

    def is_over(self, time_s: float, trials_done: int) -> bool:
        finalists = self.primitive.finalists
        is_due = np.isfinite(finalists.scores[finalists.leader]) and not finalists.confirmed[finalists.leader]
        return not is_due or super().is_over(time_s, trials_done)

    def install(self, mixer: Mixer, posture: Posture) -> None:
        self.primitive.install(self.primitive.leading_point, mixer)

    def conclude(self, results: Results) -> None:
        finalists, mixer = self.primitive.finalists, self.repertoire.mixer()
        finalists.confirmed[finalists.leader] = True
        self.primitive.install(self.primitive.leading_point, mixer)
        back, turn, *sideways = results.velocities
        self.repertoire.adopt_crawl(mixer.crawl, finalists.velocities[finalists.leader, 0], back, turn, *sideways)


class ChangeGear(ListedStage):
    """Measure how much too fast it goes between the slow gait and the trot, whose strides are longer when slowed."""

    plays_controller = True

    def plans(self) -> list[TrialPlan]:
        """A sign is here the share of the way through the change."""
        return [TrialPlan(FORWARD, share, 2.0) for share in (0.25, 0.5)] if self.repertoire.crawl().is_played else []

    def blend(self, plan: TrialPlan, rng: np.random.Generator) -> np.ndarray:
        return self.repertoire.blend_for(self._command(plan))

    def pace(self, plan: TrialPlan) -> np.ndarray:
        return self.repertoire.crawl().pace_for(self._command(plan))

    def install(self, mixer: Mixer, posture: Posture) -> None:
        mixer.crawl.overshoot = 0.0

    def conclude(self, results: Results) -> None:
        gears = np.array([self.pace(plan)[GEAR] for plan in self.plans()])
        excesses = results.velocities[:, FORWARD] / [self._command(plan)[FORWARD] for plan in self.plans()] - 1.0
        overshoot = np.sum(excesses) / np.sum(4 * gears * (1 - gears))
        self.repertoire.trot.crawl.overshoot = float(np.clip(overshoot, -MOST_OVERSHOOT, MOST_OVERSHOOT))

    def _command(self, plan: TrialPlan) -> np.ndarray:
        crawl = self.repertoire.crawl()
        return np.array([np.interp(plan.sign, (0, 1), crawl.changing_tempos) * crawl.speeds[FORWARD], 0.0, 0.0])


class AdoptClimber(ListedStage):
    """Measure the climber's best guess on the level, and take it up unless it falls there."""

    def __init__(self, climber: Climber, repertoire: Repertoire) -> None:
        super().__init__(repertoire)
        self.climber = climber

    def plans(self) -> list[TrialPlan]:
        return [TrialPlan(FORWARD, 1.0, 5.0), TrialPlan(FORWARD, 1.0, 2.0, 1.0)]

    def install(self, mixer: Mixer, posture: Posture) -> None:
        self.climber.install_best(mixer, posture)

    def conclude(self, results: Results) -> None:
        if np.isfinite(results.scores).all():
            mixer = self.repertoire.mixer()
            self.install(mixer, self.repertoire.posture)
            self.repertoire.adopt(AHEAD, mixer, results.velocities[:1])


class Straighten(ListedStage):
    """Measure how a lopsided robot veers, so that a trim can cancel it."""

    plays_controller = True

    def __init__(self, direction: Direction, repertoire: Repertoire, seconds: float = 5.0, trials: int = 2) -> None:
        super().__init__(repertoire)
        self._plans = [TrialPlan(FORWARD, direction.signs[0], seconds)] * trials

    def plans(self) -> list[TrialPlan]:
        return self._plans

    def conclude(self, results: Results) -> None:
        self.repertoire.straighten(self._plans[0].sign, results.velocities[:, TURN])
