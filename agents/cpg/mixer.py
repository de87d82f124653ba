"""An oscillator that plays a blend of cycles of poses."""

import numpy as np
from numba import njit

from ..saved import Saved

IN_PLACE = 0  # the first cycle; then, for each axis, the one to its positive side and the one to its negative side
CYCLES = 7
STILL = np.zeros(3)
RAMP = 5.0  # pendulum times, for a blend to go from 0 to 1
FADE_SHARE = 0.5  # of that, to go from standing to stepping


def cycle_number(axis: int, sign: float) -> int:
    return 1 + 2 * axis + (sign < 0)


class Mixer(Saved):
    """A blend has a number for each axis of the command: the share of that direction's cycle.

    The rest of it is stepping in place. Where the shares add up to over 1, that is taken out.
    """

    KIND = "mixer"
    STORED = ("cycles", "cycles_hz", "stance", "period_s", "ramp_s", "phase", "effort", "wakefulness")
    RENAMED = {"effort": "blend", "wakefulness": "amplitude"}

    def __init__(
        self, cycles: np.ndarray, cycles_hz: np.ndarray, stance: np.ndarray, period_s: float, ramp_s: float
    ) -> None:
        """`cycles` has actions, by cycle, sample and joint."""
        self.cycles = cycles
        self.cycles_hz = cycles_hz
        self.stance = stance
        self.period_s = period_s
        self.ramp_s = ramp_s
        self.reset()

    def reset(self) -> None:
        self.phase = 0.0
        self.blend = np.zeros(3)
        self.amplitude = 0.0  # from 0 in the stance to 1 in the blend

    def hz_at(self, blend: np.ndarray) -> float:
        return float(_pose_and_hz(self.cycles, self.cycles_hz, blend, 0.0)[1])

    def cycle_at(self, blend: np.ndarray) -> tuple[np.ndarray, float]:
        """The poses of one cycle, and the time between them, which is as near to the period as divides it."""
        cycle_s = 1 / self.hz_at(blend)
        count = round(cycle_s / self.period_s)
        return self.samples_at(blend, count), cycle_s / count

    def samples_at(self, blend: np.ndarray, count: int | None = None) -> np.ndarray:
        """So many poses of one cycle, or else those between which all its others lie."""
        count = count or self.cycles.shape[1]
        return np.clip(
            [_pose_and_hz(self.cycles, self.cycles_hz, blend, pose / count)[0] for pose in range(count)], -1, 1
        )

    def step(self, wanted: np.ndarray | None) -> np.ndarray:
        """The next action, on the way to a wanted blend, or to standing still for None."""
        most = self.period_s / self.ramp_s
        remaining = _approach(self.blend, STILL if wanted is None else wanted, most)
        # It settles into the stance as the last of its blend goes.
        is_settling = wanted is None and remaining <= FADE_SHARE
        self.amplitude = min(max(self.amplitude + (-most if is_settling else most) / FADE_SHARE, 0.0), 1.0)
        pose, hz = _pose_and_hz(self.cycles, self.cycles_hz, self.blend, self.phase)
        self.phase = (self.phase + hz * self.period_s) % 1.0 if self.amplitude else 0.0
        action = self.stance + self.amplitude * (pose - self.stance)
        return np.minimum(np.maximum(action, -1.0), 1.0, dtype=np.float32)


@njit(cache=True)
def _approach(blend: np.ndarray, wanted: np.ndarray, most: float) -> float:
    """Move the blend straight towards the wanted one, in place. Returns how far that was."""
    distance = np.abs(wanted - blend).sum()
    blend += (wanted - blend) * (most / max(distance, most))
    return float(distance)


@njit(cache=True)
def _pose_and_hz(
    cycles: np.ndarray, cycles_hz: np.ndarray, blend: np.ndarray, phase: float
) -> tuple[np.ndarray, float]:
    """The pose at a phase, and the frequency."""
    shares = np.zeros(len(cycles))
    shares[IN_PLACE] = 1.0 - np.abs(blend).sum()
    for axis in range(3):
        shares[1 + 2 * axis + (blend[axis] < 0)] = abs(blend[axis])
    samples = cycles.shape[1]
    before = int(phase * samples)
    after = (before + 1) % samples
    between = phase * samples - before
    pose = np.zeros(cycles.shape[2])
    for cycle in range(len(cycles)):
        for joint in range(len(pose)):
            sampled = (1.0 - between) * cycles[cycle, before, joint] + between * cycles[cycle, after, joint]
            pose[joint] += shares[cycle] * sampled
    return pose, (shares * cycles_hz).sum()
