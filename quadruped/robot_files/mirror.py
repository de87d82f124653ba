"""A robot's left-right symmetry, found from its kinematics."""

import numpy as np

from quadruped.mirror import Mirror
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Mechanism

REFLECT = np.array([1.0, -1.0, 1.0])
TOLERANCE = 0.08  # of a leg's length
PROBE_RAD = 0.4


def find_mirror(mechanism: Mechanism, stance_rad: np.ndarray) -> Mirror | None:
    """The mirror, if mirrored poses about the stance really put the feet in mirrored places."""
    kinematics, legs = Kinematics(mechanism), mechanism.legs
    feet, axes = kinematics.feet_m(stance_rad), kinematics.axes(stance_rad)
    centre = feet.mean(axis=0)
    twins = np.linalg.norm((feet - centre)[:, None] * REFLECT - (feet - centre), axis=2).argmin(axis=1)
    if any(twins[twin] != leg or len(legs[twin].joints) != len(legs[leg].joints) for leg, twin in enumerate(twins)):
        return None
    order = np.concatenate([legs[twin].joints for twin in twins])
    # A reflection reverses the sense of a turn.
    sign = np.where(np.sum(-REFLECT * axes[order] * axes, axis=1) < 0, -1.0, 1.0)
    offsets = PROBE_RAD * np.eye(len(order))
    moved = kinematics.feet_m(stance_rad + offsets) - centre
    images = kinematics.feet_m(stance_rad + sign * offsets[:, order]) - centre
    error_m = np.linalg.norm(moved[:, twins] * REFLECT - images, axis=2).max()
    return Mirror(order, sign) if error_m < TOLERANCE * mechanism.leg_length_m else None
