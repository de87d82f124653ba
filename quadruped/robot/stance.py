"""Poses in which a robot may be able to stand."""

from collections.abc import Iterator

import numpy as np

from quadruped.robot.geometry import Z, unit
from quadruped.robot.kinematics import Kinematics, hips_m
from quadruped.robot.model import Mechanism
from quadruped.robot.orientation import sprawls

# Lengths are shares of a leg's length.
UPRIGHT_HEIGHTS = (0.65, 0.75, 0.85)
SPRAWLING_SHANK_TILTS_RAD = (0.15, 0.5, 0.9)  # from the vertical
SPLAY = 0.2  # feet this far outside the hips, where a joint allows it, resist rolling over
MAX_DRAWN_EXTENSION = 0.92  # a straighter leg has no travel left to lift its foot with
LEVEL_TOLERANCE = 0.03
LIMIT_MARGIN_RAD = 0.05
STARTS_RAD = (0.0, 0.9, -0.9, 2.0, -2.0)
SOLVER_STEPS = 40


def candidate_stances(mechanism: Mechanism) -> Iterator[tuple[np.ndarray, bool]]:
    """Stances, the likeliest first, each with whether it was solved for or is the file's zero pose."""
    kinematics = Kinematics(mechanism)
    sprawling = sprawls(mechanism, Z)
    zero = np.zeros(len(mechanism.joints))
    if _is_drawn_standing(kinematics, sprawling):
        yield zero, False
    for amount in SPRAWLING_SHANK_TILTS_RAD if sprawling else UPRIGHT_HEIGHTS:
        targets_m = _sprawling_feet(kinematics, amount) if sprawling else _upright_feet(kinematics, amount)
        yield _reach(kinematics, targets_m), True


def _is_drawn_standing(kinematics: Kinematics, sprawling: bool) -> bool:
    mechanism = kinematics.mechanism
    zero, length_m = np.zeros(len(mechanism.joints)), mechanism.leg_length_m
    lower, upper = mechanism.limits_rad
    feet, lowest = kinematics.feet_m(zero), kinematics.lowest_m(zero)
    foot_bodies = [leg.foot_body for leg in mechanism.legs]
    spans = feet - kinematics.body_poses(zero)[[body - 1 for body in foot_bodies], :3, 3]
    is_bent = np.linalg.norm(spans, axis=1).max() < MAX_DRAWN_EXTENSION * length_m
    return bool(
        (lower < -2 * LIMIT_MARGIN_RAD).all()
        and (upper > 2 * LIMIT_MARGIN_RAD).all()
        and np.ptp(lowest[foot_bodies]) < LEVEL_TOLERANCE * length_m
        and np.delete(lowest, foot_bodies).min() > lowest.min() + 0.15 * length_m
        and (sprawling or (is_bent and abs(spans[:, 0].mean()) < 0.2 * length_m))
    )


def _unfolded(mechanism: Mechanism) -> np.ndarray:
    """The zero pose, except that a joint which cannot turn both ways from zero is at its middle."""
    lower, upper = mechanism.limits_rad
    middle = np.array([np.mean(joint.limits_rad or 0.0) for joint in mechanism.joints])
    return np.where((lower < -0.2) & (upper > 0.2), 0.0, middle)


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
    """Inverse kinematics by damped least squares, from several bends of each knee at once."""
    mechanism = kinematics.mechanism
    length_m, home = mechanism.leg_length_m, _unfolded(mechanism)
    lower, upper = mechanism.limits_rad
    margin = np.minimum(LIMIT_MARGIN_RAD, (upper - lower) / 4)
    leg_of = np.concatenate([[number] * len(leg.joints) for number, leg in enumerate(mechanism.legs)])
    knees = [leg.joints[-1] for leg in mechanism.legs]
    angles = np.tile(home, (len(STARTS_RAD), 1))
    angles[:, knees] += np.array(STARTS_RAD)[:, None]
    for _ in range(SOLVER_STEPS):
        angles = np.clip(angles, lower + margin, upper - margin)
        poses, feet = kinematics.body_poses(angles), kinematics.feet_m(angles)
        moves = np.cross(kinematics.axes(angles), feet[:, leg_of] - poses[:, 1:, :3, 3]) / length_m
        errors = (targets_m - feet) / length_m
        normal = moves @ moves.transpose(0, 2, 1) * (leg_of[:, None] == leg_of) + 0.01 * np.eye(len(home))
        pull = np.sum(moves * errors[:, leg_of], axis=2)
        angles += np.clip(np.linalg.solve(normal, pull[..., None])[..., 0], -0.3, 0.3)
    angles = np.where(np.isfinite(lower), angles, (angles + np.pi) % (2 * np.pi) - np.pi)
    angles = np.clip(angles, lower + margin, upper - margin)
    poses, feet = kinematics.body_poses(angles), kinematics.feet_m(angles)
    knee_offsets = (poses[..., :3, 3][:, np.array(knees) + 1] - feet) / length_m
    # Of the solutions that reach, prefer a knee that is high, then one near the drawn pose, then one behind.
    cost = 20 * np.linalg.norm(feet - targets_m, axis=2) / length_m - knee_offsets[..., 2] + 0.3 * knee_offsets[..., 0]
    cost += 0.15 * np.abs(angles - home) @ (leg_of[:, None] == np.arange(len(knees)))
    return angles[cost.argmin(axis=0)[leg_of], np.arange(len(home))]
