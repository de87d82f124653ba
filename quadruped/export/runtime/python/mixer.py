"""An oscillator that plays a blend of cycles."""

from .common import approached, clamp
from .crawl import GEAR, SLOW_TEMPO, STAGGER, change_pace
from .tables import (
    AT_REST,
    BLENDS,
    CYCLES,
    CYCLES_HZ,
    FADE_SHARE,
    HAS_CRAWL,
    JOINTS,
    LEADS,
    LIFT_CYCLE,
    MOST_CHANGE,
    OVERSHOOT,
    PERIOD_S,
    POINTS,
    SAMPLES,
    SLOW_CYCLE,
    SLOW_HZ,
    SLOW_LIFT_CYCLE,
    SWAY_CYCLE,
    UPHILL_CYCLE,
    UPHILL_HZ,
)


def blend_for(shares: list[float]) -> list[float]:
    """The share of each axis's cycle for these shares of the limits: between the grid's eight points around them."""
    corners = [(0, 1.0)]
    for share, points in zip(shares, POINTS):
        place = (share + 1) / 2 * (points - 1)
        first = min(int(place), points - 2)
        sides = ((first, 1 - (place - first)), (first + 1, place - first))
        corners = [(point * points + side, weight * part) for point, weight in corners for side, part in sides]
    return [sum(weight * BLENDS[3 * point + axis] for point, weight in corners) for axis in range(3)]


def parts_of(blend: list[float]) -> list[tuple[int, float]]:
    """Each cycle's share. A gait's cycles are: in place, forward, back, left, right, turn left and turn right."""
    parts = [(1 + 2 * axis + (part < 0), abs(part)) for axis, part in enumerate(blend)]
    return parts + [(0, 1 - sum(part for _, part in parts))]


def sampled(mixture: list[tuple[int, float]], phase: float, joint: int) -> float:
    """One joint's action in a mixture, at a phase from -1 on. CYCLES has actions by cycle, sample and joint."""
    place = (phase + 1) * SAMPLES
    sample = int(place)
    before, after = (
        sum(part * CYCLES[(cycle * SAMPLES + each % SAMPLES) * JOINTS + joint] for cycle, part in mixture if part)
        for each in (sample, sample + 1)
    )
    return before + (place - sample) * (after - before)


class Mixer:
    def __init__(self) -> None:
        self.phase = 0.0
        self.amplitude = 0.0  # from 0 in the stance to 1 in the blend
        self.blend = [0.0, 0.0, 0.0]
        self.pace = [0.0, 0.0, 0.0, 1.0, 1.0, 0.0]

    def follow(self, shares: list[float]) -> None:
        """Go on towards the blend that gives these shares of the limits, or towards standing still for zeros."""
        wanted = blend_for(shares) if any(shares) else shares
        distance = sum(abs(aim - now) for aim, now in zip(wanted, self.blend))
        way = MOST_CHANGE / max(distance, MOST_CHANGE)
        self.blend = [now + way * (aim - now) for aim, now in zip(wanted, self.blend)]
        if HAS_CRAWL:
            distance = max(distance, change_pace(self.pace, shares, is_starting=not self.amplitude))
        is_settling = not any(shares) and distance <= FADE_SHARE
        self.amplitude = approached(self.amplitude, float(not is_settling), MOST_CHANGE / FADE_SHARE)

    def step(self, steepness: float, tempo: float, lift: float) -> list[float]:
        """The next action. The tempo and the lift are factors of those that were learned."""
        mixture, cycle_s = self.mixture(steepness, lift - 1)
        phase, stagger = self.phase, self.pace[STAGGER]
        sway = [(SWAY_CYCLE, stagger)]
        pose = [sampled(mixture, phase + stagger * LEADS[j], j) + sampled(sway, phase, j) for j in range(JOINTS)]
        self.phase = (phase + tempo * PERIOD_S / cycle_s) % 1.0 if self.amplitude else 0.0
        return [clamp(rest + self.amplitude * (value - rest)) for value, rest in zip(pose, AT_REST)]

    def mixture(self, steepness: float, extra_lift: float) -> tuple[list[tuple[int, float]], float]:
        """The cycles of the trot and of the slow gait, each with its share, and the time of their cycle."""
        trot = parts_of(self.blend)
        hz = sum(part * CYCLES_HZ[cycle] for cycle, part in trot)
        uphill = steepness * max(self.blend[0], 0.0) if UPHILL_HZ else 0.0  # in place of the forward cycle
        trot += [(UPHILL_CYCLE, uphill), (1, -uphill), (LIFT_CYCLE, extra_lift)]
        hz += uphill * (UPHILL_HZ - CYCLES_HZ[1])
        slow = [(SLOW_CYCLE + cycle, part) for cycle, part in parts_of(self.pace[:3])] + [(SLOW_LIFT_CYCLE, extra_lift)]
        gear = self.pace[GEAR]
        mixture = [(cycle, gear * part) for cycle, part in trot] + [(cycle, (1 - gear) * part) for cycle, part in slow]
        cycle_s = gear / hz + (1 - gear) / (SLOW_HZ * self.pace[SLOW_TEMPO])
        return mixture, cycle_s * (1 + 4 * OVERSHOOT * gear * (1 - gear))
