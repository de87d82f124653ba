"""What swapping left and right does to a robot's angles, or to any other numbers."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Mirror:
    """The image of some numbers is `sign * numbers[order]`."""

    order: np.ndarray
    sign: np.ndarray

    def __call__(self, numbers: np.ndarray) -> np.ndarray:
        return np.asarray(self.sign * numbers[..., self.order])

    @classmethod
    def of_signs(cls, *signs: float) -> Mirror:
        """For numbers that keep their places."""
        return cls(np.arange(len(signs)), np.array(signs, float))

    @classmethod
    def joined(cls, *mirrors: Mirror) -> Mirror:
        """For their numbers, one after another."""
        starts = np.cumsum([0, *(len(mirror.order) for mirror in mirrors)])
        order = np.concatenate([mirror.order + start for mirror, start in zip(mirrors, starts)])
        return cls(order, np.concatenate([mirror.sign for mirror in mirrors]))
