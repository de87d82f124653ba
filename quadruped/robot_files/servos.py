"""Each joint's torque, speed and damping: the file's where they are believable."""

from dataclasses import replace

import numpy as np

from quadruped.robot.model import GRAVITY_M_S2, Mechanism
from quadruped.robot_files.notes import Notes
from quadruped.robot_files.overrides import Overrides, by_joint

# Torques are in units of the robot's weight times its leg length. A weak servo is never
# strengthened: a robot that cannot carry itself must be seen to fail.
ESTIMATED_TORQUE = 0.5
MAX_BELIEVABLE_TORQUE = 10.0
ESTIMATED_SPEED = 1.0  # radians in the legs' pendulum time
MAX_BELIEVABLE_SPEED_RAD_S = 70.0
# At this speed the widest stroke takes 0.3 s of an action's 0.4. A faster one only skids the feet.
MAX_DRIVE_RAD_S = 4.0
SLOW_RAD_S = 1.0
DAMPING_STEP_S = 1 / 60  # damping is applied once a step, and must not reverse a link within one
SERVO_LAG = 0.4  # in pendulum times


def with_sound_servos(mechanism: Mechanism, overrides: Overrides, notes: Notes) -> Mechanism:
    unit_nm = mechanism.mass_kg * GRAVITY_M_S2 * mechanism.leg_length_m
    torques = by_joint(overrides.torque, mechanism.joint_names)
    speeds = by_joint(overrides.speed, mechanism.joint_names)
    estimated_rad_s = ESTIMATED_SPEED / mechanism.pendulum_time_s
    joints = []
    for joint, body in zip(mechanism.joints, mechanism.bodies[1:]):
        torque_nm, speed_rad_s = (torques.get(joint.name, joint.torque_nm), speeds.get(joint.name, joint.speed_rad_s))
        if joint.name not in torques and not 0 < torque_nm <= MAX_BELIEVABLE_TORQUE * unit_nm:
            torque_nm = ESTIMATED_TORQUE * unit_nm
            notes.add(f"Torque was missing or absurd; the guess is {torque_nm:.3g} N m (set robot.torque)", joint.name)
        if joint.name not in speeds and not 0 < speed_rad_s <= MAX_BELIEVABLE_SPEED_RAD_S:
            speed_rad_s = estimated_rad_s
            notes.add(
                f"Speed was missing or absurd; the guess is {speed_rad_s:.3g} rad/s (set robot.speed)", joint.name
            )
        if speed_rad_s < SLOW_RAD_S:
            notes.add(f"Kept at {speed_rad_s:g} rad/s, which may be too slow to walk (set robot.speed)", joint.name)
        arm_m = np.cross(joint.axis, body.centre_m)
        most_damping = float(joint.axis @ body.inertia @ joint.axis + body.mass_kg * arm_m @ arm_m) / DAMPING_STEP_S / 4
        if joint.damping_nm_s > most_damping:
            notes.add("Joint damping was too strong to simulate on so light a link, and is reduced", joint.name)
        if not joint.limits_rad:
            notes.add("No joint limits, so the range is taken around the stance", joint.name)
        damping_nm_s = min(joint.damping_nm_s, most_damping)
        drive_rad_s = speeds.get(joint.name, min(speed_rad_s, MAX_DRIVE_RAD_S))
        joints.append(
            replace(
                joint, torque_nm=torque_nm, speed_rad_s=speed_rad_s, drive_rad_s=drive_rad_s, damping_nm_s=damping_nm_s
            )
        )
    return replace(mechanism, joints=tuple(joints))
