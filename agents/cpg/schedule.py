"""What the cpg agent practises, and when. It depends on the time alone, never on the budget."""

import itertools
from collections.abc import Iterator

from .primitive import Primitive
from .repertoire import Repertoire
from .stages import Confirm, Map, Search, Stage, Straighten, Survey, Validate

ROUND_S = 600.0
STRAIGHTENING_S = 50.0
LAST_BLEND_S = 3.0  # left for the last trial of a round to end in


def schedule(primitives: tuple[Primitive, ...], repertoire: Repertoire, is_lopsided: bool) -> Iterator[Stage]:
    """Without end. A forward gait comes first, and a whole controller is ready at the end of every round."""
    ahead, back, sidestep, spin = primitives
    for primitive in primitives:
        yield Survey(primitive, repertoire)

    # Each search, and the second of its round at which it ends.
    first_round = [(ahead, 95), (ahead, 160), (spin, 270), (back, 330), (sidestep, 390), (ahead, 450)]
    later_round = [(spin, 90), (back, 140), (ahead, 220), (sidestep, 280), (ahead, 310), (ahead, 385)]
    for start_s in itertools.count(0.0, ROUND_S):
        for primitive, end_s in later_round if start_s else first_round:
            yield Search(primitive, repertoire, start_s + end_s)
            yield Validate(primitive, repertoire)
        yield Confirm(ahead, repertoire)
        yield Confirm(ahead, repertoire)  # of the next in line, if the first did badly
        yield Map(ahead, repertoire, start_s + ROUND_S - (STRAIGHTENING_S if is_lopsided else LAST_BLEND_S))
        for primitive in (ahead, ahead, back) if is_lopsided else ():
            yield Straighten(primitive, repertoire)
