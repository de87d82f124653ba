"""Each joint's torque, speed and damping: the file's where they are believable."""

from dataclasses import replace

from quadruped.robot.model import GRAVITY_M_S2, Body, Joint, Mechanism
from quadruped.robot_files.notes import Notes
from quadruped.robot_files.overrides import Overrides, by_joint

# Torques are in units of the robot's weight times its leg length. A weak servo is never
# strengthened: a robot that cannot carry itself must be seen to fail.
ESTIMATED_TORQUE = 0.5
MAX_BELIEVABLE_TORQUE = 10.0
ESTIMATED_SPEED = 1.0  # radians in the legs' pendulum time
MAX_BELIEVABLE_SPEED_RAD_S = 70.0
SLOW_RAD_S = 1.0
DAMPING_STEP_S = 1 / 60  # damping is applied once a step, and must not reverse a link within one


def with_sound_servos(mechanism: Mechanism, overrides: Overrides, notes: Notes) -> Mechanism:
    """The mechanism with the user's numbers for its servos, else the file's, else a guess."""
    names = mechanism.joint_names
    torques_nm = by_joint(overrides.torque, names)
    speeds_rad_s = by_joint(overrides.speed, names)
    spin_ups_s = by_joint(overrides.spin_up_s, names)
    joints = []
    for joint, body in zip(mechanism.joints, mechanism.bodies[1:]):
        torque_nm = torques_nm.get(joint.name) or _believable_torque_nm(mechanism, joint, notes)
        speed_rad_s = speeds_rad_s.get(joint.name) or _believable_speed_rad_s(mechanism, joint, notes)
        if speed_rad_s < SLOW_RAD_S:
            notes.add(f"Kept at {speed_rad_s:g} rad/s, which may be too slow to walk (set robot.speed)", joint.name)
        if not joint.limits_rad:
            notes.add("No joint limits, so the range is taken around the stance", joint.name)
        servo = replace(
            joint,
            torque_nm=torque_nm,
            speed_rad_s=speed_rad_s,
            spin_up_s=spin_ups_s.get(joint.name, joint.spin_up_s),
            damping_nm_s=_stable_damping_nm_s(joint, body, notes),
        )
        joints.append(servo)
    return replace(mechanism, joints=tuple(joints))


def _believable_torque_nm(mechanism: Mechanism, joint: Joint, notes: Notes) -> float:
    unit_nm = mechanism.mass_kg * GRAVITY_M_S2 * mechanism.leg_length_m
    if 0 < joint.torque_nm <= MAX_BELIEVABLE_TORQUE * unit_nm:
        return joint.torque_nm
    guess_nm = ESTIMATED_TORQUE * unit_nm
    notes.add(f"Torque was missing or absurd; the guess is {guess_nm:.3g} N m (set robot.torque)", joint.name)
    return guess_nm


def _believable_speed_rad_s(mechanism: Mechanism, joint: Joint, notes: Notes) -> float:
    if 0 < joint.speed_rad_s <= MAX_BELIEVABLE_SPEED_RAD_S:
        return joint.speed_rad_s
    guess_rad_s = ESTIMATED_SPEED / mechanism.pendulum_time_s
    notes.add(f"Speed was missing or absurd; the guess is {guess_rad_s:.3g} rad/s (set robot.speed)", joint.name)
    return guess_rad_s


def _stable_damping_nm_s(joint: Joint, body: Body, notes: Notes) -> float:
    most_nm_s = body.inertia_about(joint.axis) / DAMPING_STEP_S / 4
    if joint.damping_nm_s > most_nm_s:
        notes.add("Joint damping was too strong to simulate on so light a link, and is reduced", joint.name)
    return min(joint.damping_nm_s, most_nm_s)
