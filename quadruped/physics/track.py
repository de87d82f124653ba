"""A robot's motion, step by step. This is the only file that knows what lies where in a row."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

ORIGIN = (0.0, 0.0, 0.0)
LEVEL = (0.0, 0.0, 0.0, 1.0)
TRUNK_COLUMNS = 13


def turned(vector: Sequence[float], yaw_rad: float) -> tuple[float, float, float]:
    """A vector, turned about the vertical."""
    cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
    x, y, z = vector
    return cos * x - sin * y, sin * x + cos * y, z


def turned_quaternion(quaternion: Sequence[float], yaw_rad: float) -> tuple[float, float, float, float]:
    """An orientation as x, y, z, w, turned about the vertical."""
    cos, sin = math.cos(yaw_rad / 2), math.sin(yaw_rad / 2)
    x, y, z, w = quaternion
    return cos * x - sin * y, sin * x + cos * y, cos * z + sin * w, cos * w - sin * z


class Configuration(NamedTuple):
    """Where one robot's trunk and joints are at one moment."""

    position_m: Sequence[float]  # of the trunk's centre of mass
    quaternion: Sequence[float]  # x, y, z, w
    angles_rad: Sequence[float]

    @property
    def tilt_rad(self) -> float:
        x, y, _, _ = self.quaternion
        return math.acos(max(-1.0, 1.0 - 2.0 * (x * x + y * y)))

    @property
    def heading_rad(self) -> float:
        x, y, z, w = self.quaternion
        return math.atan2(2.0 * (x * y + z * w), 1.0 - 2.0 * (y * y + z * z))

    @property
    def pose(self) -> np.ndarray:
        """The trunk's 4 x 4 pose."""
        x, y, z, w = self.quaternion
        cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
        pose = np.eye(4)
        pose[:3, :3] += 2.0 * (w * cross + cross @ cross)
        pose[:3, 3] = self.position_m
        return pose


class Track:
    """Rows of numbers, with any leading dimensions: usually by copy of the robot, and by step of the physics.

    A row is MuJoCo's positions and then its velocities, so that it can record them as they are.
    """

    __slots__ = ("_first_velocity", "rows")

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows
        self._first_velocity = (rows.shape[-1] + 1) // 2

    @classmethod
    def at_rest(cls, shape: tuple[int, ...], height_m: float, angles_rad: np.ndarray) -> Track:
        """Level, above the origin."""
        track = cls(np.zeros((*shape, TRUNK_COLUMNS + 2 * len(angles_rad))))
        track.positions_m[..., 2] = height_m
        track.quaternions[..., 0] = 1.0
        track.angles_rad[:] = angles_rad
        return track

    def __getitem__(self, index: object) -> Track:
        return Track(self.rows[index])  # type: ignore[call-overload]

    @property
    def positions_m(self) -> np.ndarray:
        return self.rows[..., :3]

    @property
    def quaternions(self) -> np.ndarray:
        """w, x, y, z."""
        return self.rows[..., 3:7]

    @property
    def trunk_poses(self) -> np.ndarray:
        """The position, and then the quaternion."""
        return self.rows[..., :7]

    @property
    def angles_rad(self) -> np.ndarray:
        return self.rows[..., 7 : self._first_velocity]

    @property
    def trunk_velocities(self) -> np.ndarray:
        """m/s in the world's axes, and then rad/s in the trunk's. An engine need only give them in its last row."""
        return self.rows[..., self._first_velocity : self._first_velocity + 6]

    @property
    def speeds_rad_s(self) -> np.ndarray:
        return self.rows[..., self._first_velocity + 6 :]

    def configuration(self) -> Configuration:
        """Of a single row."""
        w, x, y, z = self.quaternions.tolist()
        return Configuration(self.positions_m.tolist(), [x, y, z, w], self.angles_rad.tolist())

    def configuration_after(self, steps: float) -> Configuration:
        """Between two of one robot's rows, so that motion is smooth at any rate of the physics."""
        before, after = self[int(steps)], Track(self.rows[int(steps) + 1].copy())
        after.quaternions[:] *= np.sign(before.quaternions @ after.quaternions)  # q and -q are one orientation
        between = Track(before.rows + (steps - int(steps)) * (after.rows - before.rows))
        between.quaternions[:] /= np.linalg.norm(between.quaternions)
        return between.configuration()
