"""How much of the slow gait each command gets."""

from .common import approached, clamp
from .tables import (
    FIRST_TEMPO,
    LAST_TEMPO,
    LEAST_TEMPO,
    MOST_CHANGE,
    PACE_RATES,
    SLOW_STRIDES,
    SLOW_TRIM,
    UNSTAGGERED_GEAR,
)

# A pace is the slow gait's share of its stride for each axis, and then these: its frequency's factor, the trot's share
# of the mixture, and how far the front legs lead the rear ones, which makes a crawl of it.
SLOW_TEMPO, GEAR, STAGGER = 3, 4, 5


def pace_for(shares: list[float]) -> list[float]:
    """The stride grows with the command, then the tempo, and then the trot takes over."""
    is_backward = shares[0] < 0
    strides = [shares[0] * SLOW_STRIDES[int(is_backward)], shares[1] * SLOW_STRIDES[2], shares[2] * SLOW_STRIDES[3]]
    strides[2] += SLOW_TRIM * max(strides[0], 0.0)
    size = sum(abs(stride) for stride in strides)
    tempo = max(size, LEAST_TEMPO)
    gear = 1 - clamp((LAST_TEMPO - size) / (LAST_TEMPO - FIRST_TEMPO), 0.0) ** 2
    stagger = max(0.0, 1 - gear / UNSTAGGERED_GEAR) * (-1 if is_backward else 1)
    return [stride / tempo for stride in strides] + [min(tempo, LAST_TEMPO), gear, stagger]


def change_pace(pace: list[float], shares: list[float], is_starting: bool) -> float:
    """It stops in the gear that it is in, and starts in the one it needs. Returns how far its strides had to go."""
    wanted = pace_for(shares)
    if not any(shares):
        wanted[SLOW_TEMPO:] = pace[SLOW_TEMPO:]
    if is_starting:
        pace[SLOW_TEMPO:] = wanted[SLOW_TEMPO:]
    distance = sum(abs(wanted[axis] - pace[axis]) for axis in range(3)) * (1 - pace[GEAR]) / PACE_RATES[0]
    pace[:] = [approached(now, aim, MOST_CHANGE * rate) for now, aim, rate in zip(pace, wanted, PACE_RATES)]
    return distance
