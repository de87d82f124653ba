"""What the cpg agent practises, and when. It depends on the time alone, never on the budget.

Time goes in rounds, at the end of each of which a whole controller is ready. The numbers here are the seconds of a
round at which each search ends.
"""

from collections.abc import Iterator
from typing import NamedTuple

from .climber import Climber
from .loop import AHEAD, BACK, SIDESTEP
from .primitive import CrawlPrimitive, LimpPrimitive, Primitive
from .repertoire import Repertoire
from .stages import (
    AdoptClimber,
    AdoptCrawl,
    ChangeGear,
    Climb,
    Confirm,
    FitStride,
    Map,
    Search,
    Stage,
    Straighten,
    Survey,
    Validate,
    ValidateCrawl,
)

ROUND_S = 600.0
STRAIGHTENING_S = 42.0
SURVEYS = 4  # of a first guess, at most
CHANGING_GEAR_S = 11.0
LAST_BLEND_S = 3.0  # left for the last trial of a round to end in


class Schedule(NamedTuple):
    ahead: Primitive
    back: Primitive
    sidestep: Primitive
    spin: Primitive
    crawl: CrawlPrimitive
    limp: LimpPrimitive
    climber: Climber
    repertoire: Repertoire

    def on_the_level(self, number: int) -> Iterator[Stage]:
        """The stages of one round. A forward gait comes first."""
        start_s = number * ROUND_S
        ahead, back, sidestep, spin, crawl, _, _, repertoire = self
        if number == 0:
            yield from self._surveys(ahead, back, sidestep, spin)
            yield Validate(ahead, repertoire)  # the first guess, which only a better gait may replace
            yield from self._searches(start_s, (ahead, 100), (ahead, 160), (spin, 260), (back, 310), (sidestep, 360))
            yield from self._searches(start_s, (ahead, 415))
        else:
            yield from self._searches(start_s, (spin, 55), (back if number % 2 else sidestep, 110), (ahead, 225))
            yield Search(crawl, repertoire, start_s + 425)
        yield from self._crawl_taken_up()
        yield Confirm(ahead, repertoire)
        yield Confirm(ahead, repertoire)  # of the next in line, if the first did badly
        yield from self._ending(start_s)

    def on_the_course(self, number: int) -> Iterator[Stage]:
        start_s = number * ROUND_S
        _, back, sidestep, spin, _, _, climber, repertoire = self
        if number == 0:
            yield AdoptClimber(climber, repertoire)
            yield from self._surveys(back, sidestep, spin)
            yield from self._searches(start_s, (spin, 90), (back, 130), (sidestep, 170))
            yield from self._crawl_taken_up()
        yield Climb(climber, repertoire, start_s + 530 - STRAIGHTENING_S * repertoire.is_lopsided)
        yield AdoptClimber(climber, repertoire)
        yield from self._ending(start_s)

    def with_damage(self, number: int) -> Iterator[Stage]:
        """A straight limp is ready after two minutes, and again after five and ten."""
        start_s = number * ROUND_S
        _, back, sidestep, spin, _, limp, _, repertoire = self
        if number == 0:
            yield from self._surveys(spin, limp)
        for end_s, straightening_s in ((78, 2.5), (235, 5.0), (470, 7.0)):
            yield Search(limp, repertoire, start_s + end_s)
            yield Validate(limp, repertoire, seconds=straightening_s)
            for _ in range(5):
                yield Straighten(AHEAD, repertoire, straightening_s + 1, trials=1)
        if number == 0:
            yield from self._surveys(back, sidestep)
        yield Straighten(BACK, repertoire)
        yield Map(repertoire, start_s + ROUND_S - LAST_BLEND_S)

    def _surveys(self, *primitives: Primitive) -> Iterator[Stage]:
        for primitive in filter(self._is_possible, primitives):
            yield from (Survey(primitive, self.repertoire, tries == SURVEYS) for tries in range(1, SURVEYS + 1))

    def _searches(self, start_s: float, *ends: tuple[Primitive, float]) -> Iterator[Stage]:
        for primitive, end_s in ends:
            if self._is_possible(primitive):
                yield Search(primitive, self.repertoire, start_s + end_s)
                yield Validate(primitive, self.repertoire)

    def _crawl_taken_up(self) -> Iterator[Stage]:
        for stage in (FitStride, FitStride, ValidateCrawl, AdoptCrawl):
            yield stage(self.crawl, self.repertoire)

    def _is_possible(self, primitive: Primitive) -> bool:
        return primitive.direction is not SIDESTEP or self.repertoire.legs.can_sidestep

    def _ending(self, start_s: float) -> Iterator[Stage]:
        is_lopsided = self.repertoire.is_lopsided
        yield Map(self.repertoire, start_s + ROUND_S - CHANGING_GEAR_S - STRAIGHTENING_S * is_lopsided)
        for direction in (AHEAD, AHEAD, BACK) if is_lopsided else ():
            yield Straighten(direction, self.repertoire)
        yield ChangeGear(self.repertoire)
