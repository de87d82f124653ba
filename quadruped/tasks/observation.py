"""An observation as named parts. Each of the sensors' is scaled to run from -1 to 1."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from quadruped.robot.model import Robot


class Part(NamedTuple):
    name: str
    middle: Sequence[float] | np.ndarray  # the readings that 0 stands for
    reach: Sequence[float] | np.ndarray  # from there to the readings that 1 stands for
    mirror_sign: tuple[float, ...] = ()  # what swapping left and right does to it; the robot knows the angles'
    bounds: np.ndarray | None = None  # of its scaled values, where they are not 1


IMU = (
    Part("roll", [0.0], [math.pi / 3], (-1.0,)),
    Part("pitch", [0.0], [math.pi / 3], (1.0,)),
    Part("heading", [0.0], [math.pi], (-1.0,)),
)


def joint_angles(robot: Robot) -> Part:
    """The joints' angles over their working range."""
    middle_rad = robot.angles_rad(np.zeros(len(robot.joints)))
    return Part("angles", middle_rad, robot.high_rad - middle_rad)


class Layout:
    """The parts of an observation, in order."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.places: dict[str, slice] = {}
        self.size = 0
        for part in parts:
            self.places[part.name] = slice(self.size, self.size + len(part.reach))
            self.size += len(part.reach)
        self.mirror_sign = tuple(sign for part in parts for sign in part.mirror_sign)
        self._middle = np.concatenate([part.middle for part in parts])
        self.bounds = np.concatenate([np.ones(len(p.reach)) if p.bounds is None else p.bounds for p in parts])
        self._reach = np.concatenate([part.reach for part in parts])

    def observation(self, readings: Mapping[str, np.ndarray]) -> np.ndarray:
        """The readings, by their parts' names, as one scaled vector."""
        values = np.concatenate([readings[name] for name in self.places])
        scaled = (values - self._middle) / self._reach
        return np.minimum(np.maximum(scaled, -self.bounds), self.bounds).astype(np.float32)
