"""Each joint's torque, speed and damping: the file's where they are believable."""

from dataclasses import replace

import numpy as np

from quadruped.errors import InputError
from quadruped.robot.model import GRAVITY_M_S2, Body, Joint, Mechanism, Robot
from quadruped.robot_files import quantities
from quadruped.robot_files.notes import Notes
from quadruped.robot_files.overrides import Overrides, by_joint
from quadruped.robot_files.servo_table import servo_named

# Torques are in units of the robot's weight times its leg length. A weak servo is never
# strengthened: a robot that cannot carry itself must be seen to fail.
ESTIMATED_TORQUE = 0.5
MAX_BELIEVABLE_TORQUE = 10.0
ESTIMATED_SPEED = 1.0  # radians in the legs' pendulum time
MAX_BELIEVABLE_SPEED_RAD_S = 70.0
SLOW_RAD_S = 2.0  # no leg's servo is slower, so in a file such a speed is a placeholder
DAMPING_STEP_S = 1 / 60  # damping is applied once a step, and must not reverse a link within one


def with_sound_servos(mechanism: Mechanism, overrides: Overrides, notes: Notes) -> Mechanism:
    """The mechanism with the user's numbers for its servos, else the file's, else a guess."""
    names = mechanism.joint_names
    torques_nm = {name: _given_torque_nm(mechanism, value) for name, value in by_joint(overrides.torque, names).items()}
    speeds_rad_s = {name: quantities.speed_rad_s(value) for name, value in by_joint(overrides.speed, names).items()}
    spin_ups_s = by_joint(overrides.spin_up_s, names)
    joints = []
    for joint, body in zip(mechanism.joints, mechanism.bodies[1:]):
        torque_nm = torques_nm.get(joint.name) or _believable_torque_nm(mechanism, joint, notes)
        speed_rad_s = speeds_rad_s.get(joint.name) or _believable_speed_rad_s(mechanism, joint, notes)
        if speed_rad_s < SLOW_RAD_S:
            hint = 'set robot.speed, in rad/s or as in "0.17 s/60deg"'
            notes.add(f"Kept at {speed_rad_s:g} rad/s, which may be too slow to walk ({hint})", joint.name)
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


def within_travel(robot: Robot, overrides: Overrides) -> Robot:
    """The robot, with no joint's limits wider than its named servo turns. The horn is fitted about the stance."""
    joints = list(robot.joints)
    for name, servo in by_joint(overrides.servo, robot.joint_names).items():
        index = robot.joint_names.index(name)
        travel_rad = np.radians(servo_named(servo).travel_deg)
        lower, upper = robot.limits_rad[:, index]
        if upper - lower <= travel_rad:
            continue
        low_rad = min(robot.low_rad[index], robot.wide_low_rad[index])
        high_rad = max(robot.high_rad[index], robot.wide_high_rad[index])
        if high_rad - low_rad > travel_rad:
            raise InputError(
                f"robot.range for '{name}' is wider than the {np.degrees(travel_rad):g} degrees of {servo}."
            )
        start_rad = float(np.clip((low_rad + high_rad - travel_rad) / 2, lower, upper - travel_rad))
        joints[index] = replace(joints[index], limits_rad=(start_rad, start_rad + float(travel_rad)))
    return replace(robot, joints=tuple(joints))


def _unit_nm(mechanism: Mechanism) -> float:
    return mechanism.mass_kg * GRAVITY_M_S2 * mechanism.leg_length_m


def _is_believable(mechanism: Mechanism, torque_nm: float) -> bool:
    return 0 < torque_nm <= MAX_BELIEVABLE_TORQUE * _unit_nm(mechanism)


def _given_torque_nm(mechanism: Mechanism, value: float | str) -> float:
    torque_nm: float = quantities.torque_nm(value)
    if not quantities.has_unit(value) and not _is_believable(mechanism, torque_nm):
        raise InputError(
            f"a robot.torque of {torque_nm:g} N m is far too much for a robot of {mechanism.mass_kg:.3g} kg. "
            f'If it is in kg cm, write "{torque_nm:g} kg cm"; if you do mean it, "{torque_nm:g} N m".'
        )
    return torque_nm


def _believable_torque_nm(mechanism: Mechanism, joint: Joint, notes: Notes) -> float:
    if _is_believable(mechanism, joint.torque_nm):
        return joint.torque_nm
    guess_nm = ESTIMATED_TORQUE * _unit_nm(mechanism)
    notes.guess(f"Torque was missing or absurd; the guess is {guess_nm:.3g} N m (set robot.torque)", joint.name)
    return guess_nm


def _believable_speed_rad_s(mechanism: Mechanism, joint: Joint, notes: Notes) -> float:
    if SLOW_RAD_S <= joint.speed_rad_s <= MAX_BELIEVABLE_SPEED_RAD_S:
        return joint.speed_rad_s
    guess_rad_s = ESTIMATED_SPEED / mechanism.pendulum_time_s
    notes.guess(
        f"Speed was missing, absurd or a placeholder; the guess is {guess_rad_s:.3g} rad/s (set robot.speed)",
        joint.name,
    )
    return guess_rad_s


def _stable_damping_nm_s(joint: Joint, body: Body, notes: Notes) -> float:
    most_nm_s = body.inertia_about(joint.axis) / DAMPING_STEP_S / 4
    if joint.damping_nm_s > most_nm_s:
        notes.add("Joint damping was too strong to simulate on so light a link, and is reduced", joint.name)
    return min(joint.damping_nm_s, most_nm_s)
