"""What the cpg agent practises, and when. It depends on the time alone, never on the budget."""

import itertools
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from .loop import FORWARD, SIDEWAYS, TURN

# Short trials in one world overfit it, so each trial of a search has a world of its own.
VARIED = {"friction": (0.6, 1.0), "mass": (0.9, 1.15), "offset_rad": (0.0, 0.012)}
SPIN_UP_RANGE = 1.55  # times the servos' own, each way
SEARCH_S = 1.1
MAP_S = 1.3
ROUND_S = 600.0
STRAIGHTENING_S = 50.0


class Direction(NamedTuple):
    """One that has a loop of its own."""

    axis: int
    signs: tuple[float, ...]  # the sides that the loop serves


AHEAD = Direction(FORWARD, (1.0,))
BACK = Direction(FORWARD, (-1.0,))
SIDESTEP = Direction(SIDEWAYS, (1.0, -1.0))
SPIN = Direction(TURN, (1.0, -1.0))


class Work(Enum):
    SURVEY = auto()  # measure a first guess
    SEARCH = auto()  # try loops
    VALIDATE = auto()  # give the search's best guess longer trials, which make it a finalist
    CONFIRM = auto()  # give the leading finalist trials as long as a walk, unless it has had them
    MAP = auto()  # measure blends of the leaders
    STRAIGHTEN = auto()  # measure how a lopsided robot veers, so that a trim can cancel it


class Stage(NamedTuple):
    work: Work
    direction: Direction = AHEAD
    until_s: float = 0.0  # for a search or a map. The others have a fixed list of trials.


class Trial(NamedTuple):
    sign: float
    judged_s: float
    sluggishness: float | None = None  # from -1 to 1, in a varied world; None for the run's own

    @property
    def world(self) -> Mapping[str, Any]:
        return {} if self.sluggishness is None else VARIED | {"spin_up": SPIN_UP_RANGE**self.sluggishness}


def fixed_trials(stage: Stage) -> list[Trial]:
    """Those in the run's own world come first, one for each side."""
    signs = stage.direction.signs
    if stage.work is Work.SURVEY:
        return [Trial(sign, SEARCH_S) for sign in signs]
    if stage.work is Work.STRAIGHTEN:
        return [Trial(signs[0], 5.0)] * 2
    if stage.work is Work.CONFIRM:
        return [Trial(signs[0], 10.0), Trial(signs[0], 10.0), Trial(signs[0], 6.0, 1.0)]
    own_s = 6.0 if stage.direction is AHEAD else 4.0 / len(signs)
    return [*(Trial(sign, own_s) for sign in signs), Trial(signs[0], own_s / 2, 1.0), Trial(signs[-1], 2.0, -1.0)]


def stages(is_lopsided: bool) -> Iterator[Stage]:
    """Without end. A forward gait comes first, and a whole controller is ready at the end of every round."""
    yield from (Stage(Work.SURVEY, direction) for direction in (AHEAD, BACK, SIDESTEP, SPIN))
    yield from _searches(0.0, (AHEAD, 95), (AHEAD, 160))
    yield from _searches(0.0, (SPIN, 270), (BACK, 330), (SIDESTEP, 390), (AHEAD, 450))
    yield from _calibration(ROUND_S, is_lopsided)
    for start_s in itertools.count(ROUND_S, ROUND_S):
        yield from _searches(
            start_s, (SPIN, 90), (BACK, 140), (AHEAD, 220), (SIDESTEP, 280), (AHEAD, 310), (AHEAD, 385)
        )
        yield from _calibration(start_s + ROUND_S, is_lopsided)


def _searches(start_s: float, *ends: tuple[Direction, float]) -> Iterator[Stage]:
    for direction, end_s in ends:
        yield Stage(Work.SEARCH, direction, start_s + end_s)
        yield Stage(Work.VALIDATE, direction)


def _calibration(end_s: float, is_lopsided: bool) -> Iterator[Stage]:
    yield from [Stage(Work.CONFIRM)] * 2
    yield Stage(Work.MAP, until_s=end_s - (STRAIGHTENING_S if is_lopsided else 3.0))
    if is_lopsided:
        yield from (Stage(Work.STRAIGHTEN, direction) for direction in (AHEAD, AHEAD, BACK))
