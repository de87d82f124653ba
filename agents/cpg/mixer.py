"""An oscillator that plays a blend of cycles of poses."""

import numpy as np
from numba import njit

from ..saved import Saved
from .crawl import GEAR, STAGGER, TEMPO, TROTTING, Crawl

IN_PLACE, AHEAD = range(2)  # the first two cycles
STILL = np.zeros(3)
RAMP = 5.0  # pendulum times, for a blend to go from 0 to 1
FADE_SHARE = 0.5  # of that, to go from standing to stepping
PACE_RATES = np.array([0.7, 0.7, 0.7, 2.5, 1.0, 1.0])  # how fast each of a pace's numbers changes, beside a blend


def cycle_number(axis: int, sign: float) -> int:
    return 1 + 2 * axis + (sign < 0)


class Mixer(Saved):
    """A blend has a number for each axis of the command: the share of that direction's cycle in the trot.

    The rest of it is stepping in place. Where the shares add up to over 1, that is taken out. A pace says the same
    of the slow gait, and how much of each gait is played.
    """

    KIND = "mixer"
    STORED = (
        *("cycles", "cycles_hz", "uphill", "uphill_hz", "crawl", "stance", "period_s", "ramp_s"),
        *("phase", "effort", "pace", "wakefulness"),
    )
    RENAMED = {"effort": "blend", "wakefulness": "amplitude"}

    def __init__(
        self, cycles: np.ndarray, cycles_hz: np.ndarray, stance: np.ndarray, period_s: float, ramp_s: float
    ) -> None:
        """`cycles` has actions, by cycle, sample and joint."""
        self.cycles = cycles
        self.cycles_hz = cycles_hz
        self.uphill = cycles[IN_PLACE].copy()  # takes the forward cycle's place on a steep slope
        self.uphill_hz = 0.0  # unless this is 0
        self.crawl = Crawl(len(stance))
        self.stance = stance
        self.period_s = period_s
        self.ramp_s = ramp_s
        self.reset()

    def reset(self) -> None:
        self.phase = 0.0
        self.blend = np.zeros(3)
        self.pace = TROTTING.copy()
        self.amplitude = 0.0  # from 0 in the stance to 1 in the blend

    def hz_at(self, blend: np.ndarray, pace: np.ndarray = TROTTING) -> float:
        return self._pose_and_hz(blend, pace, 0.0)[1]

    def cycle_at(self, blend: np.ndarray, pace: np.ndarray = TROTTING) -> tuple[np.ndarray, float]:
        """The poses of one cycle, and the time between them, which is as near to the period as divides it."""
        cycle_s = 1 / self.hz_at(blend, pace)
        count = round(cycle_s / self.period_s)
        return self.samples_at(blend, pace, count), cycle_s / count

    def samples_at(self, blend: np.ndarray, pace: np.ndarray = TROTTING, count: int | None = None) -> np.ndarray:
        """So many poses of one cycle, or else as many as it has samples."""
        count = count or self.cycles.shape[1]
        return np.clip([self._pose_and_hz(blend, pace, pose / count)[0] for pose in range(count)], -1, 1)

    def step(self, wanted: np.ndarray | None, pace: np.ndarray = TROTTING, steepness: float = 0.0) -> np.ndarray:
        """The next action, on the way to a wanted blend and pace, or to standing still for None."""
        most = self.period_s / self.ramp_s
        if wanted is None:  # it stops in the gear that it is in
            pace = np.array([*STILL, *self.pace[TEMPO:]])
        elif not self.amplitude:  # and starts in the one that it needs
            self.pace[TEMPO:] = pace[TEMPO:]
        remaining = _approach(self.blend, STILL if wanted is None else wanted, self.pace, pace, most)
        # It settles into the stance as the last of its stride goes.
        is_settling = wanted is None and remaining <= FADE_SHARE
        self.amplitude = min(max(self.amplitude + (-most if is_settling else most) / FADE_SHARE, 0.0), 1.0)
        pose, hz = self._pose_and_hz(self.blend, self.pace, self.phase, steepness)
        self.phase = (self.phase + hz * self.period_s) % 1.0 if self.amplitude else 0.0
        action = self.stance + self.amplitude * (pose - self.stance)
        return np.minimum(np.maximum(action, -1.0), 1.0, dtype=np.float32)

    def _pose_and_hz(
        self, blend: np.ndarray, pace: np.ndarray, phase: float, steepness: float = 0.0
    ) -> tuple[np.ndarray, float]:
        crawl, cycles, cycles_hz = self.crawl, self.cycles, self.cycles_hz
        if steepness and self.uphill_hz:
            cycles, cycles_hz = cycles.copy(), cycles_hz.copy()
            cycles[AHEAD] += steepness * (self.uphill - cycles[AHEAD])
            cycles_hz[AHEAD] += steepness * (self.uphill_hz - cycles_hz[AHEAD])
        pose, hz = _mixed(cycles, cycles_hz, blend, crawl.cycles, crawl.sway, crawl.leads, crawl.hz, pace, phase)
        return pose, hz / (1.0 + 4.0 * crawl.overshoot * pace[GEAR] * (1.0 - pace[GEAR]))


@njit(cache=True)
def _approach(blend: np.ndarray, wanted: np.ndarray, pace: np.ndarray, wanted_pace: np.ndarray, most: float) -> float:
    """Move the blend straight towards the wanted one, and the pace too, in place. Returns how far that was."""
    distance = np.abs(wanted - blend).sum()
    slow_distance = (1.0 - pace[GEAR]) * np.abs(wanted_pace[:TEMPO] - pace[:TEMPO]).sum() / PACE_RATES[0]
    blend += (wanted - blend) * (most / max(distance, most))
    pace += np.minimum(np.maximum(wanted_pace - pace, -most * PACE_RATES), most * PACE_RATES)
    return float(max(distance, slow_distance))


@njit(cache=True)
def _shares(blend: np.ndarray) -> np.ndarray:
    shares = np.zeros(1 + 2 * len(blend))
    shares[IN_PLACE] = 1.0 - np.abs(blend).sum()
    for axis in range(len(blend)):
        shares[1 + 2 * axis + (blend[axis] < 0)] = abs(blend[axis])
    return shares


@njit(cache=True)
def _sampled(cycle: np.ndarray, phase: float, joint: int) -> float:
    place = phase % 1.0 * len(cycle)
    before = int(place)
    between = place - before
    return float(
        (1.0 - between) * cycle[before % len(cycle), joint] + between * cycle[(before + 1) % len(cycle), joint]
    )


@njit(cache=True)
def _mixed(
    cycles: np.ndarray,
    cycles_hz: np.ndarray,
    blend: np.ndarray,
    slow_cycles: np.ndarray,
    sway: np.ndarray,
    leads: np.ndarray,
    slow_hz: float,
    pace: np.ndarray,
    phase: float,
) -> tuple[np.ndarray, float]:
    """The pose at a phase, and the frequency."""
    gear, stagger = pace[GEAR], pace[STAGGER]
    shares, slow_shares = _shares(blend), _shares(pace[:TEMPO])
    pose = np.zeros(cycles.shape[2])
    for joint in range(len(pose)):
        own_phase = phase + stagger * leads[joint]
        for cycle in range(len(cycles)):
            if shares[cycle] and gear > 0.0:
                pose[joint] += gear * shares[cycle] * _sampled(cycles[cycle], own_phase, joint)
            if slow_shares[cycle] and gear < 1.0:
                pose[joint] += (1.0 - gear) * slow_shares[cycle] * _sampled(slow_cycles[cycle], own_phase, joint)
        pose[joint] += stagger * _sampled(sway, phase, joint)
    # Each gait alone makes the wanted speed. So does their mixture, if their cycles' times mix as their strides do.
    return pose, 1.0 / (gear / (shares * cycles_hz).sum() + (1.0 - gear) / (slow_hz * pace[TEMPO]))
