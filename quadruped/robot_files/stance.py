"""Poses in which a robot may be able to stand."""

from collections.abc import Iterator, Sequence

import numpy as np

from quadruped.robot.geometry import Z, unit
from quadruped.robot.inverse_kinematics import step_towards
from quadruped.robot.kinematics import Kinematics, hips_m
from quadruped.robot.model import Mechanism
from quadruped.robot_files.orientation import sprawls

# Lengths are shares of a leg's length.
UPRIGHT_HEIGHTS = (0.65, 0.75, 0.85)
SPRAWLING_SHANK_TILTS_RAD = (0.15, 0.5, 0.9)  # from the vertical
PEG_TILTS_RAD = (0.65, 0.45, 0.9)  # likewise, for a shank that must lift the foot by itself
LEAST_LIFT = 0.3  # of such a shank's length, for a radian of its joint
SPLAY = 0.2  # feet this far outside the hips, where a joint allows it, resist rolling over
MAX_DRAWN_EXTENSION = 0.92  # a straighter leg has no travel left to lift its foot with
LEVEL_TOLERANCE = 0.03
LIMIT_MARGIN_RAD = 0.05
LEAST_OUTWARD_RAD = 0.45  # from the line of travel, for a sprawling leg
FANNED_RAD = 1.0  # where it is swung to instead, if it has a neighbour in the middle
SWING_ROOM_RAD = 0.5
KNEE_STARTS_RAD = (0.0, 0.9, -0.9, 2.0, -2.0)
SOLVER_STEPS = 40
BALANCING_ROUNDS = 3
BALANCE_TOLERANCE = 0.02


def candidate_stances(mechanism: Mechanism, named_rad: Sequence[np.ndarray]) -> Iterator[tuple[np.ndarray, bool]]:
    """Stances, the likeliest first, each with whether it was solved for or is the file's: a named pose, or zero."""
    kinematics = Kinematics(mechanism)
    sprawling = sprawls(mechanism, Z)
    yield from ((pose_rad, False) for pose_rad in named_rad if _is_drawn_standing(kinematics, pose_rad, sprawling))
    swung_rad = _swings_outward(mechanism, np.zeros(len(mechanism.joints)))
    if _is_drawn_standing(kinematics, swung_rad, sprawling):
        yield swung_rad, bool(swung_rad.any())
    tilts_rad = SPRAWLING_SHANK_TILTS_RAD if len(mechanism.legs[0].joints) > 2 else PEG_TILTS_RAD
    for amount in tilts_rad if sprawling else UPRIGHT_HEIGHTS:
        targets_m = _sprawling_feet(kinematics, amount) if sprawling else _upright_feet(kinematics, amount)
        yield _reach(kinematics, targets_m), True


def _is_drawn_standing(kinematics: Kinematics, pose_rad: np.ndarray, sprawling: bool) -> bool:
    mechanism = kinematics.mechanism
    length_m = mechanism.leg_length_m
    foot_bodies = [leg.foot_body for leg in mechanism.legs]

    lower, upper = mechanism.limits_rad
    can_move_both_ways = np.minimum(pose_rad - lower, upper - pose_rad).min() > 2 * LIMIT_MARGIN_RAD

    lowest_m = kinematics.lowest_m(pose_rad)
    are_feet_level = np.ptp(lowest_m[foot_bodies]) < LEVEL_TOLERANCE * length_m
    is_rest_clear = np.delete(lowest_m, foot_bodies).min() > lowest_m.min() + 0.15 * length_m

    thighs_m = kinematics.body_poses(pose_rad)[[body - 1 for body in foot_bodies], :3, 3]
    spans_m = kinematics.feet_m(pose_rad) - thighs_m
    is_bent = np.linalg.norm(spans_m, axis=1).max() < MAX_DRAWN_EXTENSION * length_m
    is_over_its_feet = abs(spans_m[:, 0].mean()) < 0.2 * length_m
    can_step = _can_lift(kinematics, pose_rad) if sprawling else is_bent and is_over_its_feet
    return bool(can_move_both_ways and are_feet_level and is_rest_clear and can_step)


def _can_lift(kinematics: Kinematics, pose_rad: np.ndarray) -> bool:
    """A peg that hangs straight below its joint only slides when that turns."""
    poses = kinematics.body_poses(pose_rad)
    arms_m = kinematics.feet_in(poses)[kinematics.leg_of_joints] - poses[1:, :3, 3]
    rises_m = np.abs(np.cross(kinematics.axes_in(poses), arms_m)[:, 2])
    legs = kinematics.mechanism.legs
    return all(rises_m[list(leg.joints)].max() >= LEAST_LIFT * np.linalg.norm(leg.tip_m) for leg in legs)


def _unfolded(mechanism: Mechanism) -> np.ndarray:
    """The zero pose, except that a joint which cannot turn both ways from zero is at its middle."""
    lower, upper = mechanism.limits_rad
    middle = np.array([np.mean(joint.limits_rad or 0.0) for joint in mechanism.joints])
    return _swings_outward(mechanism, np.where((lower < -0.2) & (upper > 0.2), 0.0, middle))


def _swings_outward(mechanism: Mechanism, pose_rad: np.ndarray) -> np.ndarray:
    """The pose, with sprawling legs that point fore or aft swung out, so that a swing moves the foot forward."""
    if not sprawls(mechanism, Z):
        return pose_rad
    kinematics, hips = Kinematics(mechanism), hips_m(mechanism)
    axes = kinematics.axes(pose_rad)
    wanted_rad = np.pi / 2 if len(mechanism.legs) == 4 else FANNED_RAD
    swung_rad = pose_rad.copy()
    for leg, hip, foot in zip(mechanism.legs, hips, kinematics.feet_m(pose_rad)):
        ahead_m, left_m, _ = foot - hip
        side_m = hip[1] - hips[:, 1].mean()
        is_beside_trunk = abs(side_m) > LEVEL_TOLERANCE * leg.length_m
        if abs(left_m) >= np.tan(LEAST_OUTWARD_RAD) * abs(ahead_m) or not is_beside_trunk:
            continue
        swing = leg.joints[0]
        outward = np.sign(ahead_m) * np.cos(wanted_rad) + 1j * np.sign(side_m) * np.sin(wanted_rad)
        turn_rad = np.angle(outward / (ahead_m + 1j * left_m)) * np.sign(axes[swing, 2])
        lower, upper = mechanism.limits_rad[:, swing]
        margin_rad = min(SWING_ROOM_RAD, (upper - lower) / 2)
        swung_rad[swing] = np.clip(pose_rad[swing] + turn_rad, lower + margin_rad, upper - margin_rad)
    return swung_rad


def _upright_feet(kinematics: Kinematics, height: float) -> np.ndarray:
    """Each foot under the joint that swings its leg, with the four centred on the centre of mass."""
    mechanism = kinematics.mechanism
    pose = _unfolded(mechanism)
    poses, axes, feet = kinematics.body_poses(pose), kinematics.axes(pose), kinematics.feet_m(pose)
    swings = [next((i for i in leg.joints if abs(axes[i, 1]) > 0.7), leg.joints[0]) for leg in mechanism.legs]
    targets = poses[np.array(swings) + 1, :3, 3]
    reach_m = np.median(
        [
            leg.length_m + sum(np.linalg.norm(mechanism.joints[i].origin[:3, 3]) for i in leg.joints[:-1] if i > swing)
            for leg, swing in zip(mechanism.legs, swings)
        ]
    )
    targets[:, 1] = feet[:, 1] + np.sign(targets[:, 1] - targets[:, 1].mean()) * SPLAY * reach_m
    targets[:, 2] = targets[:, 2].mean() - height * reach_m
    masses = np.array([body.mass_kg for body in mechanism.bodies])
    # Legs count at their hips here, since they are not yet folded under the body.
    leg_masses = np.array([masses[np.array(leg.joints) + 1].sum() for leg in mechanism.legs])
    targets[:, 0] += leg_masses @ targets[:, 0] / masses.sum() - targets[:, 0].mean()
    return targets


def _sprawling_feet(kinematics: Kinematics, tilt_rad: float) -> np.ndarray:
    """Each thigh level and each shank near the vertical, as far as the joints allow."""
    mechanism = kinematics.mechanism
    pose, hips = _unfolded(mechanism), hips_m(mechanism)
    poses, feet, axes = kinematics.body_poses(pose), kinematics.feet_m(pose), kinematics.axes(pose)
    targets = []
    for leg, hip, foot in zip(mechanism.legs, hips, feet):
        outward = unit(np.cross(axes[leg.joints[-1]], Z))
        outward *= np.sign(outward @ (hip - hips.mean(axis=0))) or 1.0
        lifts = [i for i in leg.joints if abs(axes[i, 2]) < 0.7] or [leg.joints[-1]]
        thigh_m = sum(np.linalg.norm(mechanism.joints[i].origin[:3, 3]) for i in lifts[1:])
        shank_m = np.linalg.norm(leg.tip_m)
        start = poses[lifts[0] + 1, :3, 3]
        sideways = np.cross(Z, outward)
        start = start + sideways * ((foot - start) @ sideways)
        targets.append(start + outward * (thigh_m + shank_m * np.sin(tilt_rad)) - Z * shank_m * np.cos(tilt_rad))
    return np.array(targets)


def _reach(kinematics: Kinematics, targets_m: np.ndarray) -> np.ndarray:
    """The pose that puts the feet on their targets. Each leg takes the best of several bends of its knee."""
    mechanism = kinematics.mechanism
    starts = np.tile(_unfolded(mechanism), (len(KNEE_STARTS_RAD), 1))
    starts[:, [leg.joints[-1] for leg in mechanism.legs]] += np.array(KNEE_STARTS_RAD)[:, None]
    solutions = _solved(kinematics, starts, targets_m)
    best_for_leg = _leg_costs(kinematics, solutions, targets_m).argmin(axis=0)
    best_for_joint = best_for_leg[kinematics.leg_of_joints]
    return np.asarray(solutions[best_for_joint, np.arange(len(mechanism.joints))])


def _solved(kinematics: Kinematics, angles_rad: np.ndarray, targets_m: np.ndarray) -> np.ndarray:
    """The poses, moved towards the targets and kept a little inside the limits."""
    lower, upper = kinematics.mechanism.limits_rad
    margin = np.minimum(LIMIT_MARGIN_RAD, (upper - lower) / 4)
    for _ in range(SOLVER_STEPS):
        angles_rad = np.clip(angles_rad, lower + margin, upper - margin)
        angles_rad += step_towards(kinematics, angles_rad, targets_m)
    within_a_turn = (angles_rad + np.pi) % (2 * np.pi) - np.pi
    angles_rad = np.where(np.isfinite(lower), angles_rad, within_a_turn)
    return np.clip(angles_rad, lower + margin, upper - margin)


def _leg_costs(kinematics: Kinematics, solutions: np.ndarray, targets_m: np.ndarray) -> np.ndarray:
    """For each solution and leg. Of those that reach, a high knee is best, then a small turn, then a knee behind."""
    mechanism = kinematics.mechanism
    length_m = mechanism.leg_length_m
    feet_m = kinematics.feet_m(solutions)
    pivots_m = kinematics.body_poses(solutions)[..., :3, 3]
    knees_m = pivots_m[:, [leg.foot_body for leg in mechanism.legs]]
    miss = np.linalg.norm(feet_m - targets_m, axis=2) / length_m
    knee_ahead, _, knee_height = np.moveaxis((knees_m - feet_m) / length_m, -1, 0)
    is_in_leg = kinematics.leg_of_joints[:, None] == np.arange(len(mechanism.legs))
    turn_rad = np.abs(solutions - _unfolded(mechanism)) @ is_in_leg
    return np.asarray(20 * miss - knee_height + 0.15 * turn_rad + 0.3 * knee_ahead)


def balanced(mechanism: Mechanism, stance_rad: np.ndarray) -> np.ndarray:
    """The stance with its feet moved fore or aft, until front and rear carry the same weight."""
    kinematics = Kinematics(mechanism)
    targets_m = kinematics.feet_m(stance_rad)
    angles_rad = stance_rad
    for _ in range(BALANCING_ROUNDS):
        ahead_m = targets_m[:, 0].mean() - kinematics.centre_of_mass_m(angles_rad)[0]
        if abs(ahead_m) < BALANCE_TOLERANCE * mechanism.leg_length_m:
            break
        targets_m[:, 0] -= ahead_m
        angles_rad = _solved(kinematics, angles_rad, targets_m)
    return angles_rad
