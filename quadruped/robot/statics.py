"""What it takes to stand still."""

import numpy as np

from quadruped.errors import InputError
from quadruped.robot.geometry import Z, transformed
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import GRAVITY_M_S2, Robot

TOO_WEAK_SHARE = 0.8  # of its stall torque: a robot that needs this and does not stand has sagged under its weight


def require_strong_enough(robot: Robot) -> None:
    """Raises InputError for a robot that its servos cannot carry, since no training could help it."""
    shares = standing_shares(robot)
    if not robot.stands and shares.max() >= TOO_WEAK_SHARE:
        joint = robot.joints[int(shares.argmax())]
        raise InputError(
            f"{robot.name} does not stand: at {robot.mass_kg:.3g} kg, '{joint.name}' needs {shares.max():.0%} of its "
            f"{joint.torque_nm:.3g} N m. If those numbers are placeholders, give the real ones with "
            "--set robot.torque=NM or robot.mass=KG. If they are real, it needs stronger servos."
        )


def standing_shares(robot: Robot) -> np.ndarray:
    """The share of its stall torque that each servo needs in the stance, with no help from friction."""
    kinematics = Kinematics(robot)
    poses = kinematics.body_poses(robot.stance_rad)
    feet_m = kinematics.feet_in(poses)
    axes = kinematics.axes_in(poses)
    # Of all the loads on the feet that balance it, the most even.
    levers_m = feet_m - kinematics.centre_of_mass_m(robot.stance_rad)
    balance = np.vstack([np.ones(len(feet_m)), levers_m[:, :2].T])
    loads_kg = np.linalg.pinv(balance) @ (robot.mass_kg, 0.0, 0.0)

    torques_nm = np.zeros(len(robot.joints))
    for leg, foot_m, load_kg in zip(robot.legs, feet_m, loads_kg):
        for number, joint in enumerate(leg.joints):
            pivot_m = poses[joint + 1, :3, 3]
            moment_kg_m = load_kg * (foot_m - pivot_m)
            for beyond in leg.joints[number:]:
                body = robot.bodies[beyond + 1]
                moment_kg_m -= body.mass_kg * (transformed(poses[beyond + 1], body.centre_m) - pivot_m)
            torques_nm[joint] = axes[joint] @ np.cross(moment_kg_m, GRAVITY_M_S2 * Z)
    return np.asarray(np.abs(torques_nm) / [joint.torque_nm for joint in robot.joints])
