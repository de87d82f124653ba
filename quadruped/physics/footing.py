"""What is on the ground, and what slides there. It is found from geometry, so it means the same in every engine."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from quadruped.physics.bumps import RADIUS, Bumps
from quadruped.physics.interface import FIRST_ANGLE, POSITION
from quadruped.robot.geometry import bounds, transformed
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot

# In leg lengths.
DOWN = 0.005  # a part this near to the ground is down
FOOT_REACH = 0.3  # what is this near to a leg's tip is its foot
FALLEN_TILT_RAD = math.radians(60)
NOT_A_FOOT = -1
NO_BUMPS = np.zeros((0, 3))


class Footfalls(NamedTuple):
    """Arrays with a row for each step of a track."""

    heights_m: np.ndarray  # of each foot above the ground
    feet_down: np.ndarray
    moves_m: np.ndarray  # how far each foot's lowest material point moved over the ground
    slips_m: np.ndarray  # the same, if it was down throughout the step
    others_down: np.ndarray  # for each body, whether a part of it that is no foot is down

    def has_fallen(self, track: np.ndarray) -> bool:
        """Whether the trunk is down at the end, or has tilted over 60 degrees at any time, as in a whole somersault."""
        return _least_upright(track) < math.cos(FALLEN_TILT_RAD) or bool(self.others_down[-1, 0])


@njit(cache=True)
def _least_upright(track: np.ndarray) -> float:
    """The cosine of the trunk's greatest tilt."""
    return float(np.min(1.0 - 2.0 * (track[1:, 3] ** 2 + track[1:, 4] ** 2)))


class Footing:
    def __init__(self, robot: Robot) -> None:
        self._leg_length_m = robot.leg_length_m
        self._legs = len(robot.legs)
        kinematics = Kinematics(robot)
        self._chain = (np.array([joint.parent for joint in robot.joints]), np.array(kinematics.rodrigues))
        self._parts = _parts(robot, kinematics)

    def measure(self, track: np.ndarray, bumps: Bumps | None) -> Footfalls:
        """The footfalls of each row of the track but its first. On bumps, it must be under a stride or so long."""
        steps = len(track) - 1
        footfalls = Footfalls(
            heights_m=np.full((steps, self._legs), np.inf),
            feet_down=np.zeros((steps, self._legs), bool),
            moves_m=np.zeros((steps, self._legs)),
            slips_m=np.zeros((steps, self._legs)),
            others_down=np.zeros((steps, len(self._chain[0]) + 1), bool),
        )
        centres_m = bumps.centres_m(track[steps // 2, POSITION].tolist()) if bumps else NO_BUMPS
        ground = (centres_m, RADIUS * self._leg_length_m, DOWN * self._leg_length_m)
        _fill(tuple(footfalls), _poses(track, *self._chain), self._parts, ground)
        return footfalls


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
def _poses(track: np.ndarray, parents: np.ndarray, rodrigues: np.ndarray) -> np.ndarray:
    """Each body's 3 x 4 pose in the world, for each row."""
    poses = np.zeros((len(track), len(parents) + 1, 3, 4))
    for step in range(len(track)):
        x, y, z, w = track[step, 3:FIRST_ANGLE]
        poses[step, 0, 0] = 1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), track[step, 0]
        poses[step, 0, 1] = 2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), track[step, 1]
        poses[step, 0, 2] = 2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), track[step, 2]
        for joint in range(len(parents)):
            angle_rad = track[step, FIRST_ANGLE + joint]
            sine, versine = math.sin(angle_rad), 1.0 - math.cos(angle_rad)
            for i in range(4):
                for j in range(4):
                    local = rodrigues[0, joint, i, j]
                    local += sine * rodrigues[1, joint, i, j] + versine * rodrigues[2, joint, i, j]
                    for row in range(3):
                        poses[step, joint + 1, row, j] += poses[step, parents[joint], row, i] * local
    return poses


@njit(cache=True)
def _placed(pose: np.ndarray, axis: int, x: float, y: float, z: float) -> float:
    return float(pose[axis, 0] * x + pose[axis, 1] * y + pose[axis, 2] * z + pose[axis, 3])


@njit(cache=True)
def _lowest_point(pose: np.ndarray, balls: np.ndarray) -> tuple[float, float, float]:
    """In the body's own frame."""
    lowest, least_m = 0, np.inf
    for k in range(len(balls)):
        height_m = _placed(pose, 2, balls[k, 0], balls[k, 1], balls[k, 2]) - balls[k, 3]
        if height_m < least_m:
            lowest, least_m = k, height_m
    x, y, z, radius_m = balls[lowest]
    return x - radius_m * pose[2, 0], y - radius_m * pose[2, 1], z - radius_m * pose[2, 2]


@njit(cache=True)
def _clearance_m(pose: np.ndarray, point: tuple[float, float, float], centres_m: np.ndarray, radius_m: float) -> float:
    """From a point of a body to the floor, or to the nearest bump."""
    x, y, z = _placed(pose, 0, *point), _placed(pose, 1, *point), _placed(pose, 2, *point)
    nearest_squared = np.inf
    for k in range(len(centres_m)):
        squared = (x - centres_m[k, 0]) ** 2 + (y - centres_m[k, 1]) ** 2 + (z - centres_m[k, 2]) ** 2
        nearest_squared = min(nearest_squared, squared)
    return min(z, math.sqrt(nearest_squared) - radius_m)


@njit(cache=True)
def _fill(
    footfalls: tuple[np.ndarray, ...],
    poses: np.ndarray,
    hulls: tuple[np.ndarray, np.ndarray, np.ndarray],
    ground: tuple[np.ndarray, float, float],
) -> None:
    heights_m, feet_down, moves_m, slips_m, others_down = footfalls
    parts, outlines, balls = hulls
    centres_m, radius_m, down_m = ground
    for step in range(len(heights_m)):
        for part in range(len(parts)):
            body, leg, first, end = parts[part]
            before, pose = poses[step, body], poses[step + 1, body]
            x, y, z, reach_m = outlines[part]
            if leg == NOT_A_FOOT and _clearance_m(pose, (x, y, z), centres_m, radius_m) > reach_m + down_m:
                continue
            point = _lowest_point(pose, balls[first:end])
            height_m = _clearance_m(pose, point, centres_m, radius_m)
            if leg == NOT_A_FOOT:
                others_down[step, body] |= height_m <= down_m
            elif height_m < heights_m[step, leg]:
                heights_m[step, leg] = height_m
                feet_down[step, leg] = height_m <= down_m
                was_down = _clearance_m(before, point, centres_m, radius_m) <= down_m
                moved_x = _placed(pose, 0, *point) - _placed(before, 0, *point)
                moved_y = _placed(pose, 1, *point) - _placed(before, 1, *point)
                moves_m[step, leg] = math.hypot(moved_x, moved_y)
                slips_m[step, leg] = moves_m[step, leg] if was_down and feet_down[step, leg] else 0.0
