"""What is on the ground, and what slides there. It is found from geometry, so it means the same in every engine."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from quadruped.physics.bumps import Ground
from quadruped.physics.track import Track
from quadruped.robot.geometry import bounds, transformed
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot

# In leg lengths.
DOWN = 0.005  # a part this near to the ground is down
FOOT_REACH = 0.3  # what is this near to a leg's tip is its foot
FALLEN_TILT_RAD = math.radians(60)
NOT_A_FOOT = -1
# A foot's move is how far its lowest material point went over the ground. That is slip if it was down throughout.
HEIGHT, MOVE, SLIP = range(3)

Point = tuple[float, float, float]


class Footfalls(NamedTuple):
    """By copy of the robot and by step of the physics."""

    lengths_m: np.ndarray  # for each foot: its height, its move and its slip
    others_down: np.ndarray  # for each body, whether a part of it that is no foot is down
    down_m: float

    @property
    def heights_m(self) -> np.ndarray:
        """Of each foot above the ground."""
        return self.lengths_m[..., HEIGHT]

    @property
    def feet_down(self) -> np.ndarray:
        return self.heights_m <= self.down_m


class Footing:
    def __init__(self, robot: Robot) -> None:
        self.leg_length_m = robot.leg_length_m
        self._down_m = DOWN * robot.leg_length_m
        self._legs = len(robot.legs)
        kinematics = Kinematics(robot)
        self._parents = np.array([joint.parent for joint in robot.joints])
        self._rodrigues = np.array(kinematics.rodrigues)
        self._parts = _parts(robot, kinematics)

    def measure(self, track: Track, ground: Ground) -> tuple[Footfalls, np.ndarray]:
        """The footfalls of each step of the track, and whether each copy fell. On bumps, it may be a stride long.

        In a fall the trunk is down at the end, or tilts over 60 degrees at any time.
        """
        poses = track.trunk_poses
        centres_m = ground.centres_m(poses[:, (poses.shape[1] - 1) // 2])
        body = (self._parents, self._rodrigues, *self._parts, self._legs)
        lengths_m, others_down, fell = _footfalls(
            poses, track.angles_rad, *body, centres_m, ground.radius_m, self._down_m
        )
        return Footfalls(lengths_m, others_down, self._down_m), fell


def _parts(robot: Robot, kinematics: Kinematics) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each body's hull, split into foot and not foot.

    For each part: its body, leg, first ball and end of its balls; then a ball around each part; then all the balls.
    """
    poses = kinematics.body_poses(robot.stance_rad)
    tips_m = kinematics.feet_m(robot.stance_rad)
    leg_of_body = {joint + 1: number for number, leg in enumerate(robot.legs) for joint in leg.joints}
    parts, outlines, balls = [], [], np.zeros((0, 4))
    for body, hull in enumerate(kinematics.hulls):
        leg = leg_of_body.get(body, NOT_A_FOOT)
        from_tip_m = np.linalg.norm(transformed(poses[body], hull[:, :3]) - tips_m[leg], axis=1) - hull[:, 3]
        is_foot = (from_tip_m <= FOOT_REACH * robot.leg_length_m) & (leg != NOT_A_FOOT)
        for owner, own in ((leg, hull[is_foot]), (NOT_A_FOOT, hull[~is_foot])):
            if len(own):
                parts.append((body, owner, len(balls), len(balls) + len(own)))
                middle_m = np.mean(bounds(own), axis=0)
                outlines.append((*middle_m, (np.linalg.norm(own[:, :3] - middle_m, axis=1) + own[:, 3]).max()))
                balls = np.vstack([balls, own])
    return np.array(parts), np.array(outlines), balls


@njit(cache=True)
def _place_bodies(
    poses: np.ndarray, trunk: np.ndarray, angles_rad: np.ndarray, parents: np.ndarray, rodrigues: np.ndarray
) -> None:
    """Fill in each body's 3 x 4 pose in the world."""
    w, x, y, z = trunk[3], trunk[4], trunk[5], trunk[6]
    rows = (
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), trunk[0]),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), trunk[1]),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), trunk[2]),
    )
    for i, j in np.ndindex(3, 4):
        poses[0, i, j] = rows[i][j]
    for joint in range(len(parents)):
        parent = parents[joint]
        sine, versine = math.sin(angles_rad[joint]), 1.0 - math.cos(angles_rad[joint])
        for j in range(4):
            x = rodrigues[0, joint, 0, j] + (sine * rodrigues[1, joint, 0, j] + versine * rodrigues[2, joint, 0, j])
            y = rodrigues[0, joint, 1, j] + (sine * rodrigues[1, joint, 1, j] + versine * rodrigues[2, joint, 1, j])
            z = rodrigues[0, joint, 2, j] + (sine * rodrigues[1, joint, 2, j] + versine * rodrigues[2, joint, 2, j])
            for i in range(3):
                turned = poses[parent, i, 0] * x + poses[parent, i, 1] * y + poses[parent, i, 2] * z
                poses[joint + 1, i, j] = turned + poses[parent, i, 3] if j == 3 else turned


@njit(cache=True, inline="always")
def _placed(poses: np.ndarray, body: int, point: Point) -> Point:
    """A point of a body, in the world."""
    x, y, z = point
    return (
        poses[body, 0, 0] * x + poses[body, 0, 1] * y + poses[body, 0, 2] * z + poses[body, 0, 3],
        poses[body, 1, 0] * x + poses[body, 1, 1] * y + poses[body, 1, 2] * z + poses[body, 1, 3],
        poses[body, 2, 0] * x + poses[body, 2, 1] * y + poses[body, 2, 2] * z + poses[body, 2, 3],
    )


@njit(cache=True, inline="always")
def _lowest_point(poses: np.ndarray, body: int, balls: np.ndarray, first: int, end: int) -> Point:
    """Of some balls, in the body's own frame."""
    lowest, least_m = first, np.inf
    for k in range(first, end):
        height_m = _placed(poses, body, (balls[k, 0], balls[k, 1], balls[k, 2]))[2] - balls[k, 3]
        if height_m < least_m:
            lowest, least_m = k, height_m
    radius_m = balls[lowest, 3]
    return (
        balls[lowest, 0] - radius_m * poses[body, 2, 0],
        balls[lowest, 1] - radius_m * poses[body, 2, 1],
        balls[lowest, 2] - radius_m * poses[body, 2, 2],
    )


@njit(cache=True, inline="always")
def _clearance_m(point: Point, centres_m: np.ndarray, radius_m: float) -> float:
    """From a point to the floor, or to the nearest bump."""
    x, y, z = point
    if not len(centres_m):
        return z
    nearest_squared = np.inf
    for k in range(len(centres_m)):
        squared = (x - centres_m[k, 0]) ** 2 + (y - centres_m[k, 1]) ** 2 + (z - centres_m[k, 2]) ** 2
        nearest_squared = min(nearest_squared, squared)
    return min(z, math.sqrt(nearest_squared) - radius_m)


@njit(cache=True)
def _footfalls(
    trunks: np.ndarray,
    angles_rad: np.ndarray,
    parents: np.ndarray,
    rodrigues: np.ndarray,
    parts: np.ndarray,
    outlines: np.ndarray,
    balls: np.ndarray,
    legs: int,
    centres_m: np.ndarray,
    radius_m: float,
    down_m: float,
) -> tuple[np.ndarray, ...]:
    copies, steps, bodies = len(trunks), trunks.shape[1] - 1, len(parents) + 1
    lengths_m = np.full((copies, steps, legs, 3), np.inf)
    others_down = np.zeros((copies, steps, bodies), np.bool_)
    has_fallen = np.zeros(copies, np.bool_)
    before, poses = np.empty((bodies, 3, 4)), np.empty((bodies, 3, 4))
    for copy in range(copies):
        bumps_m = centres_m[copy]
        _place_bodies(poses, trunks[copy, 0], angles_rad[copy, 0], parents, rodrigues)
        for step in range(steps):
            before, poses = poses, before
            _place_bodies(poses, trunks[copy, step + 1], angles_rad[copy, step + 1], parents, rodrigues)
            has_fallen[copy] |= poses[0, 2, 2] < math.cos(FALLEN_TILT_RAD)
            for part in range(len(parts)):
                body, leg = parts[part, 0], parts[part, 1]
                if leg == NOT_A_FOOT:
                    middle = _placed(poses, body, (outlines[part, 0], outlines[part, 1], outlines[part, 2]))
                    if _clearance_m(middle, bumps_m, radius_m) > outlines[part, 3] + down_m:
                        continue
                point = _lowest_point(poses, body, balls, parts[part, 2], parts[part, 3])
                now = _placed(poses, body, point)
                height_m = _clearance_m(now, bumps_m, radius_m)
                if leg == NOT_A_FOOT:
                    others_down[copy, step, body] |= height_m <= down_m
                elif height_m < lengths_m[copy, step, leg, HEIGHT]:
                    then = _placed(before, body, point)
                    move_m = math.hypot(now[0] - then[0], now[1] - then[1])
                    stayed_down = height_m <= down_m and _clearance_m(then, bumps_m, radius_m) <= down_m
                    lengths_m[copy, step, leg, HEIGHT] = height_m
                    lengths_m[copy, step, leg, MOVE] = move_m
                    lengths_m[copy, step, leg, SLIP] = move_m if stayed_down else 0.0
        has_fallen[copy] |= others_down[copy, -1, 0]
    return lengths_m, others_down, has_fallen
