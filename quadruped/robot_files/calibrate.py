"""Choosing a stance and a working range by simulation. It looks at stability, never at travel."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from quadruped.physics import DEFAULT_HZ, Engine, default_iterations
from quadruped.physics.interface import Conditions, Physics
from quadruped.physics.posture import has_fallen
from quadruped.robot.geometry import Y, Z
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot
from quadruped.robot_files.orientation import sprawls

STANDING_S = 2.0
STANDING_TILT_RAD = math.radians(10)
REACHES_RAD = (0.6, 0.5, 0.42, 0.35, 0.29, 0.24, 0.2, 0.16, 0.12)
OTHER_JOINTS_SHARE = 1 / 3  # of the reach, for a joint that lifts or spreads a leg and adds no stride
TRIAL_ACTIONS, TRIAL_PERIOD_S, TRIAL_FALLS_ALLOWED = 150, 0.4, 4
KNEE_SHARE = 0.5
MIRROR_TOLERANCE_RAD = 0.02
SAMPLED_POSES = 150
NEAR_SHARE = 0.01  # of a leg's length: parts this close count as meeting

Ranges = dict[int, tuple[float, float]]  # by joint


def with_range(robot: Robot, reach_rad: float, given: Ranges) -> Robot:
    """The robot with a working range of `reach_rad` each way from the stance, inside the limits."""
    reach = np.full(len(robot.joints), reach_rad)
    striding_axis = Z if sprawls(robot, Z) else Y
    reach[np.abs(Kinematics(robot).axes(robot.stance_rad) @ striding_axis) < 0.5] *= OTHER_JOINTS_SHARE
    if not sprawls(robot, Z):
        reach[[leg.joints[-1] for leg in robot.legs]] *= KNEE_SHARE
    lower, upper = robot.limits_rad
    room = np.minimum([robot.stance_rad - lower, upper - robot.stance_rad], reach)
    if robot.mirror is not None:
        images = room[:, robot.mirror.order]
        room = np.minimum(room, np.where(robot.mirror.sign > 0, images, images[::-1]))
    low, high = robot.stance_rad - room[0], robot.stance_rad + room[1]
    for index, ends in given.items():
        low[index], high[index] = ends
    ranged = replace(robot, low_rad=low, high_rad=high)
    return ranged if _ranges_mirror(ranged) else replace(ranged, mirror=None)


def _ranges_mirror(robot: Robot) -> bool:
    """Whether mirrored actions are mirrored poses, which ranges that a user has set need not be."""
    if robot.mirror is None:
        return False
    order, sign = robot.mirror.order, robot.mirror.sign
    images = robot.angles_rad(sign), robot.angles_rad(-sign)
    offsets = robot.high_rad - robot.stance_rad, robot.low_rad - robot.stance_rad
    return np.allclose(images - robot.stance_rad, sign * np.array(offsets)[:, order], atol=MIRROR_TOLERANCE_RAD)


def _extreme_actions(robot: Robot, count: int) -> np.ndarray:
    """Random actions, mostly at the ends of the ranges: that is where learners go, and where parts meet."""
    return np.random.default_rng(0).uniform(-3, 3, (count, len(robot.joints))).clip(-1, 1)


def _start(physics: Physics, robot: Robot) -> None:
    height_m = -float(Kinematics(robot).lowest_m(robot.stance_rad).min())
    physics.reset(height_m, robot.stance_rad, Conditions.nominal(robot))


def stands(physics: Physics, robot: Robot) -> bool:
    """Whether, after two seconds in the stance, it is level and only its feet touch the ground."""
    _start(physics, robot)
    physics.advance(round(STANDING_S / physics.step_s))
    touching = {contact.body for contact in physics.contacts()}
    is_level = physics.state().upright > math.cos(STANDING_TILT_RAD)
    return bool(touching) and touching <= {leg.foot_body for leg in robot.legs} and is_level


def rarely_topples(physics: Physics, robot: Robot) -> bool:
    """Whether it stays up under random actions."""
    actions = _extreme_actions(robot, TRIAL_ACTIONS)
    falls = 0
    _start(physics, robot)
    for action in actions:
        physics.set_targets(robot.angles_rad(action))
        physics.advance(round(TRIAL_PERIOD_S / physics.step_s))
        if has_fallen(physics, physics.state()):
            falls += 1
            if falls > TRIAL_FALLS_ALLOWED:
                return False
            _start(physics, robot)
    return True


def calibrated(engine: Engine, candidates: list[Robot], given_ranges: Callable[[Robot], Ranges]) -> tuple[int, Robot]:
    """Of robots that differ in stance, the first that stands, with the widest range that is safe."""
    physics = engine.simulate(candidates[0], 1 / DEFAULT_HZ, False, default_iterations(candidates[0]))
    standing = next((index for index, robot in enumerate(candidates) if stands(physics, robot)), None)
    robot = replace(candidates[standing or 0], stands=standing is not None)
    given = given_ranges(robot)
    for reach_rad in REACHES_RAD:
        ranged = with_range(robot, reach_rad, given)
        if not robot.stands or len(given) == len(robot.joints) or rarely_topples(physics, ranged):
            break
    physics.close()
    return standing or 0, ranged


def with_self_collision(engine: Engine, robot: Robot) -> tuple[Robot, set[tuple[int, int]]]:
    """The robot with the pairs that can meet made solid, and the pairs left out as they overlap at rest."""
    margin_m = NEAR_SHARE * robot.leg_length_m
    overlapping = engine.touching_bodies(robot, robot.stance_rad[None], margin_m)
    meeting = engine.touching_bodies(robot, robot.angles_rad(_extreme_actions(robot, SAMPLED_POSES)), margin_m)
    return replace(robot, colliding_bodies=tuple(sorted(meeting - overlapping))), overlapping
