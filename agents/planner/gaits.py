"""The gaits that the planner considers.

A gait is an array of two rows, a posture and a swing. It alternates between posture + swing and posture - swing.
"""

import numpy as np

from ..protocol import TaskSpec


def poses_of(gait: np.ndarray) -> np.ndarray:
    """The two poses of one gait, or of each of many."""
    posture, swing = gait[..., 0, :], gait[..., 1, :]
    return np.stack([posture + swing, posture - swing], axis=-2)


def gait_of(poses: np.ndarray) -> np.ndarray:
    """The inverse of `poses_of`: their half sum and half difference."""
    return poses_of(poses) / 2


def bounded(gaits: np.ndarray) -> np.ndarray:
    """The gaits with their poses cut to the range."""
    return gait_of(poses_of(gaits).clip(-1, 1))


def in_phase(gaits: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """-1 for the swing of each gait that is nearer to `reference` with its poses swapped, and 1 elsewhere."""
    signs = np.ones((*gaits.shape[:-1], 1))
    signs[..., 1, 0] = np.where(gaits[..., 1, :] @ reference[1] < 0, -1.0, 1.0)
    return signs


class Symmetry:
    """A gait goes straight if its mirror image is itself, either at once (a bound) or a step later (a trot)."""

    def __init__(self, task: TaskSpec) -> None:
        self.order = task.mirror_order
        self.sign = task.mirror_sign

    def nearest(self, gaits: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
        """The nearest symmetric gaits, of the same kind as `like`. Without a mirror, any gait will do."""
        if self.order is None:
            return gaits
        swing = (gaits if like is None else like)[..., 1, :]
        images = self.sign * gaits[..., self.order]
        is_bound = np.sum(swing * self.sign * swing[..., self.order], axis=-1, keepdims=True) > 0
        images[..., 1, :] *= np.where(is_bound, 1.0, -1.0)
        return np.asarray((gaits + images) / 2)

    def lopsided(self, change: np.ndarray, gait: np.ndarray) -> np.ndarray:
        """The part of a change to `gait` that can make it turn."""
        return change if self.order is None else change - self.nearest(change, gait)
