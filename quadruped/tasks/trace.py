"""One trial, as it was at every step of the physics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from quadruped.physics.footing import Footfalls
from quadruped.physics.interface import FIRST_ANGLE, POSITION, QUATERNION
from quadruped.tasks.step import Movement, Step

SETTLING_SHARE = 0.25  # of a trial, which the figures of a gait's form leave out


@dataclass(frozen=True)
class Trace:
    """A trial's actions. One that ended in a fall has fewer than were `planned_s`."""

    steps: Sequence[Step]
    movements: Sequence[Movement]
    rewards: Sequence[float]
    planned_s: float

    @property
    def duration_s(self) -> float:
        return len(self.steps) * self.steps[0].period

    def settled(self) -> "Trace":
        """The trial without its start."""
        start = int(SETTLING_SHARE * len(self.steps))
        return Trace(self.steps[start:], self.movements[start:], self.rewards[start:], self.planned_s)

    def total(self, name: str) -> float:
        """The sum of one of a step's named quantities."""
        return float(sum(getattr(step, name) for step in self.steps))

    def footfalls(self) -> Footfalls:
        return Footfalls(*map(np.concatenate, zip(*(movement.footfalls for movement in self.movements))))

    def times_s(self) -> np.ndarray:
        """At the end of each step of the physics, from this trace's start."""
        count = len(self._rows())
        return np.arange(1, count + 1) * self.duration_s / count

    def positions_m(self) -> np.ndarray:
        return self._rows()[:, POSITION]

    def angles_rad(self) -> np.ndarray:
        return self._rows()[:, FIRST_ANGLE : FIRST_ANGLE + len(self.steps[0].angles)]

    def tilts_rad(self) -> np.ndarray:
        x, y, _, _ = self._rows()[:, QUATERNION].T
        return np.asarray(np.arccos(np.clip(1 - 2 * (x * x + y * y), -1, 1)))

    def _rows(self) -> np.ndarray:
        return np.concatenate([movement.track[1:] for movement in self.movements])
