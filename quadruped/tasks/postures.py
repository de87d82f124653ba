"""How far a robot's legs can move its trunk over feet that stay put, and the joints' angles for that."""

from collections.abc import Callable

import numpy as np

from quadruped.agents.legs import PITCH, RISE, ROLL, YAW, Postures
from quadruped.robot.geometry import X, Y, Z, rotation_about
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot

FARTHEST = {RISE: 0.7, ROLL: 0.3, PITCH: 0.35, YAW: 0.35}  # in leg lengths for the rise, and else in rad
TRIED = 28  # poses on the way there
# A pose is out of reach once a foot misses its height by so many leg lengths, or its place by this share of its move.
MOST_HEIGHT_ERROR = 0.012
MOST_PLACE_ERROR = 0.2
CLEARANCE = 0.04  # leg lengths, under all but the feet's own bodies

Solver = Callable[[np.ndarray], np.ndarray]  # from the feet's places, in leg lengths, to actions


def postures_of(robot: Robot, kinematics: Kinematics, solve: Solver) -> Postures:
    """`kinematics` has the feet that `solve` places."""
    limits = np.zeros((len(FARTHEST), 2))
    offsets = np.zeros((len(FARTHEST), 2, 2, len(robot.joints)))
    stance = robot.action_for(robot.stance_rad)
    for axis, side in np.ndindex(limits.shape):
        sizes = (-1) ** side * FARTHEST[axis] * np.arange(1, TRIED + 1) / TRIED
        feet = _feet_at(robot, kinematics, axis, sizes)
        actions = solve(feet)
        reached = int(np.argmin([*_is_reached(robot, kinematics, axis, sizes, feet, robot.angles_rad(actions)), False]))
        if reached >= 2:
            shares = np.arange(1, reached + 1)[:, None] / reached
            limits[axis, side] = abs(sizes[reached - 1]) * (robot.leg_length_m if axis == RISE else 1.0)
            offsets[axis, side] = np.linalg.lstsq(np.hstack([shares, shares**2]), actions[:reached] - stance)[0]
    return Postures(limits, offsets)


def _turns(axis: int, sizes: np.ndarray) -> np.ndarray:
    """The trunk's rotation in each pose."""
    return rotation_about({ROLL: X, PITCH: Y, YAW: Z}.get(axis, 0 * Z), sizes)


def _feet_at(robot: Robot, kinematics: Kinematics, axis: int, sizes: np.ndarray) -> np.ndarray:
    feet = kinematics.feet_m(robot.stance_rad) / robot.leg_length_m
    return np.asarray(feet @ _turns(axis, sizes) - sizes[:, None, None] * Z * (axis == RISE))


def _is_reached(
    robot: Robot, kinematics: Kinematics, axis: int, sizes: np.ndarray, feet: np.ndarray, angles_rad: np.ndarray
) -> np.ndarray:
    length_m = robot.leg_length_m
    ups = _turns(axis, sizes)[:, 2]  # in the trunk's axes
    poses = kinematics.body_poses(angles_rad)
    errors = kinematics.feet_in(poses) / length_m - feet
    is_reached = np.abs(errors @ ups[..., None]).max(axis=(1, 2)) < MOST_HEIGHT_ERROR
    if axis == YAW:  # legs of two joints make the others too, with their feet a little elsewhere
        moves = feet - kinematics.feet_m(robot.stance_rad) / length_m
        along = np.sum(errors * moves, axis=(1, 2)) / np.sum(moves**2, axis=(1, 2))
        is_reached &= np.abs(along) < MOST_PLACE_ERROR
    bottoms_m = np.array(
        [
            np.min(np.einsum("pi,pij,bj->pb", ups, pose[:, :3, :3], hull[:, :3]) - hull[:, 3], axis=1, initial=np.inf)
            + np.sum(ups * pose[:, :3, 3], axis=1)
            for hull, pose in zip(kinematics.hulls, poses.swapaxes(0, 1))
        ]
    )
    others_m = np.delete(bottoms_m, [leg.foot_body for leg in robot.legs], axis=0)
    return np.asarray(is_reached & (others_m.min(axis=0) - bottoms_m.min(axis=0) > CLEARANCE * length_m))
