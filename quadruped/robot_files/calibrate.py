"""Choosing a stance and a working range by simulation. It looks at stability, never at travel."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import numpy as np

from quadruped import defaults
from quadruped.physics import default_hz, engine_named, simulate
from quadruped.physics.controller import Controller, Easing, Timing
from quadruped.physics.footing import Footing
from quadruped.physics.interface import Conditions
from quadruped.physics.servo import BAND_RAD
from quadruped.physics.track import Track
from quadruped.robot.geometry import Y, Z
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot
from quadruped.robot.statics import standing_shares
from quadruped.robot_files.orientation import sprawls
from quadruped.robot_files.stance import balanced

STANDING_S = 2.0
STANDING_TILT_RAD = math.radians(10)
RATE_FACTORS = (1, 2, 4)
TREMBLE_STARTS = 6
SETTLING_ACTIONS = 5
NUDGE_RAD = 0.05
TREMBLE_RAD = 0.02  # to and fro, in one action
REACHES_RAD = (0.6, 0.5, 0.42, 0.35, 0.29, 0.24, 0.2, 0.16, 0.12)
WIDE_REACH_RAD = 1.1
OTHER_JOINTS_SHARE = 1 / 3  # of the reach, for a joint that lifts or spreads a leg and adds no stride
TRIAL_ACTIONS = 150
TRIAL_FALLS_ALLOWED = 4
KNEELING_SHARE_ALLOWED = 0.05
KNEE_SHARE = 0.45
STRIDE_STROKE_S = 0.9 * defaults.PERIOD_S  # from one end of the range to the other
LIFT_STROKE = 0.55  # in pendulum times
EASING_LAG = 0.2
MIRROR_TOLERANCE_RAD = 0.02
SAMPLED_POSES = 150
NEAR_SHARE = 0.01  # of a leg's length: parts this close count as meeting

Ranges = dict[int, tuple[float, float]]  # by joint


def with_range(robot: Robot, middle_rad: np.ndarray, reach_rad: float, given: Ranges) -> Robot:
    """The robot with a working range of `reach_rad` each way from `middle_rad`, inside the limits."""
    is_striding, shares = _roles(robot)
    low_rad, high_rad = _ends(robot, middle_rad, reach_rad * shares, given)
    wide_low_rad, wide_high_rad = _ends(robot, robot.stance_rad, WIDE_REACH_RAD, given)
    ranged = replace(robot, low_rad=low_rad, high_rad=high_rad, wide_low_rad=wide_low_rad, wide_high_rad=wide_high_rad)
    ranged = _with_easing(ranged, is_striding)
    return ranged if _ranges_mirror(ranged) else replace(ranged, mirror=None)


def _ends(robot: Robot, middle_rad: np.ndarray, reach_rad: np.ndarray | float, given: Ranges) -> np.ndarray:
    """The low and the high ends of a range, the same on the left as on the right."""
    lower, upper = robot.limits_rad
    room_rad = np.minimum([middle_rad - lower, upper - middle_rad], reach_rad)
    if robot.mirror is not None:
        images_rad = room_rad[:, robot.mirror.order]
        room_rad = np.minimum(room_rad, np.where(robot.mirror.sign > 0, images_rad, images_rad[::-1]))
    # The stance stays inside the range, since every episode starts from it.
    low_rad = np.minimum(middle_rad - room_rad[0], robot.stance_rad)
    high_rad = np.maximum(middle_rad + room_rad[1], robot.stance_rad)
    for index, ends in given.items():
        low_rad[index], high_rad[index] = ends
    return np.array([low_rad, high_rad])


def _roles(robot: Robot) -> tuple[np.ndarray, np.ndarray]:
    """Whether each joint swings its leg fore and aft, and its share of the reach."""
    is_sprawling = sprawls(robot, Z)
    is_striding = np.abs(Kinematics(robot).axes(robot.stance_rad) @ (Z if is_sprawling else Y)) >= 0.5
    shares = np.where(is_striding, 1.0, OTHER_JOINTS_SHARE)
    if not is_sprawling:
        knees = [leg.joints[-1] for leg in robot.legs]
        shares[knees] *= KNEE_SHARE
        is_striding[knees] = False
    return is_striding, shares


def _with_easing(robot: Robot, is_striding: np.ndarray) -> Robot:
    """A stride is spread over the action, and a lift is quick. So a foot is up before it is carried forward."""
    strokes_s = np.where(is_striding, STRIDE_STROKE_S, LIFT_STROKE * robot.pendulum_time_s)
    speeds_rad_s = (robot.high_rad - robot.low_rad) / strokes_s
    joints = [
        replace(joint, drive_rad_s=min(joint.speed_rad_s, speed_rad_s))
        for joint, speed_rad_s in zip(robot.joints, speeds_rad_s.tolist())
    ]
    return replace(robot, joints=tuple(joints), servo_lag_s=EASING_LAG * robot.pendulum_time_s)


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


class Rig:
    """A simulation in which stances and ranges of one mechanism are tried."""

    def __init__(self, engine: str, robot: Robot) -> None:
        self._timing = Timing(defaults.PERIOD_S, default_hz(robot))
        self._physics = simulate(engine, robot, self._timing.step_s)
        self._footing = Footing(robot)

    def stands(self, robot: Robot) -> bool:
        """Whether, after two seconds in the stance, it is level, only its feet are down, and its servos carry it."""
        if standing_shares(robot).max() >= 1:
            return False
        self._start(robot)
        for _ in range(round(STANDING_S / defaults.PERIOD_S)):
            footfalls, _ = self._footing.measure(self._hold(robot.stance_rad), self._physics.ground)
        state = self._physics.configuration()
        is_on_its_feet = footfalls.feet_down[0, -1].any() and not footfalls.others_down[0, -1].any()
        # A servo that is so far from its target gives all that it has, and an end stop or friction does the rest.
        has_given_way = np.abs(state.angles_rad - robot.stance_rad).max() >= BAND_RAD
        return bool(state.tilt_rad < STANDING_TILT_RAD and is_on_its_feet and not has_given_way)

    def trembles(self, robot: Robot) -> bool:
        """Whether a joint still goes to and fro after settling into the stance. Only some starts set that off."""
        for offsets in np.random.default_rng(0).uniform(-1, 1, (TREMBLE_STARTS, len(robot.joints))):
            self._start(replace(robot, stance_rad=robot.stance_rad + NUDGE_RAD * offsets))
            for _ in range(SETTLING_ACTIONS):
                self._hold(robot.stance_rad)
            track = self._hold(robot.stance_rad)
            changes_rad = np.diff(track.angles_rad[0], axis=0)
            if (np.abs(changes_rad).sum(axis=0) - np.abs(changes_rad.sum(axis=0))).max() > TREMBLE_RAD:
                return True
        return False

    def stays_on_its_feet(self, robot: Robot) -> bool:
        """Whether, under random actions, it rarely topples and rarely kneels."""
        falls = 0
        kneeling = 0.0  # in actions
        self._start(robot)
        for action in _extreme_actions(robot, TRIAL_ACTIONS):
            footfalls, fell = self._footing.measure(self._hold(robot.angles_rad(action)), self._physics.ground)
            kneeling += footfalls.others_down.any(axis=2).mean()
            if fell[0] or self._physics.has_diverged[0]:
                falls += 1
                self._start(robot)
            if falls > TRIAL_FALLS_ALLOWED or kneeling > KNEELING_SHARE_ALLOWED * TRIAL_ACTIONS:
                return False
        return True

    def close(self) -> None:
        self._physics.close()

    def _start(self, robot: Robot) -> None:
        self._physics.reset(robot.stance_rad, Conditions.nominal(robot))
        self._controller = Controller(Easing.for_poses(robot), self._timing)
        self._controller.reset(robot.stance_rad)

    def _hold(self, targets_rad: np.ndarray) -> Track:
        return self._physics.advance(self._controller.commands_rad(targets_rad[None]))


def steady_rate_factor(engine: str, robot: Robot) -> int:
    """The least at which the solver keeps up with the robot's lightest links."""
    for factor in RATE_FACTORS[:-1]:
        with closing(Rig(engine, replace(robot, rate_factor=factor))) as rig:
            if not rig.trembles(robot):
                return factor
    return RATE_FACTORS[-1]


def calibrated(engine: str, candidates: list[Robot], given_ranges: Callable[[Robot], Ranges]) -> tuple[int, Robot]:
    """Of robots that differ in stance, the first that stands, with the widest range that is safe."""
    factor = steady_rate_factor(engine, with_range(candidates[0], candidates[0].stance_rad, REACHES_RAD[-1], {}))
    candidates = [replace(robot, rate_factor=factor) for robot in candidates]
    with closing(Rig(engine, candidates[0])) as rig:
        standing = next((index for index, robot in enumerate(candidates) if rig.stands(robot)), None)
        robot = replace(candidates[standing or 0], stands=standing is not None)
        given = given_ranges(robot)
        # With its weight behind its feet, a robot rears, and never lifts the hind ones.
        middle_rad = balanced(robot, robot.stance_rad)
        for reach_rad in REACHES_RAD:
            ranged = with_range(robot, middle_rad, reach_rad, given)
            if not robot.stands or len(given) == len(robot.joints) or rig.stays_on_its_feet(ranged):
                break
    return standing or 0, ranged


def with_self_collision(engine: str, robot: Robot) -> tuple[Robot, set[tuple[int, int]]]:
    """The robot with the pairs that can meet made solid, and the pairs left out as they overlap at rest."""
    margin_m = NEAR_SHARE * robot.leg_length_m
    touching_bodies = engine_named(engine).touching_bodies
    overlapping = touching_bodies(robot, robot.stance_rad[None], margin_m)

    def colliding(ranged: Robot) -> tuple[tuple[int, int], ...]:
        poses_rad = ranged.angles_rad(_extreme_actions(robot, SAMPLED_POSES))
        return tuple(sorted(touching_bodies(robot, poses_rad, margin_m) - overlapping))

    return replace(
        robot, colliding_bodies=colliding(robot), wide_colliding_bodies=colliding(robot.widened())
    ), overlapping
