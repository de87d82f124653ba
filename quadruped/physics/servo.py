"""The servo that every engine models: a geared DC motor under proportional control.

torque = stall x (clip(error / band, -1, 1) - speed / no-load speed), less the gears' friction
the rotor's inertia at the joint = spin-up time x stall / no-load speed
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from quadruped.physics.track import Track
from quadruped.robot.model import Robot

BAND_RAD = 0.15  # the error at which the motor gets its full voltage
FRICTION_SHARE = 0.03  # of stall
LEAST_INERTIA_SHARE = 1e-3  # that a dead servo keeps, since a solver cannot turn a rotor of none


class Servos(NamedTuple):
    """A number for each joint, or a row of them for each copy of a robot."""

    stall_nm: np.ndarray
    damping_nm_s: np.ndarray  # stall over no-load speed: the back EMF
    inertia_kg_m2: np.ndarray

    @classmethod
    def of(cls, robot: Robot, strengths: np.ndarray | float = 1.0, spin_up_factor: float = 1.0) -> Servos:
        stall_nm = np.array([joint.torque_nm for joint in robot.joints])
        damping_nm_s = stall_nm / [joint.speed_rad_s for joint in robot.joints]
        inertia_kg_m2 = damping_nm_s * [joint.spin_up_s * spin_up_factor for joint in robot.joints]
        return cls(
            stall_nm * strengths, damping_nm_s * strengths, inertia_kg_m2 * np.maximum(strengths, LEAST_INERTIA_SHARE)
        )

    def with_row(self, copy: int, servos: Servos) -> Servos:
        """New arrays, since the steps that have been taken keep the old ones."""
        changed = Servos(*map(np.copy, self))
        for rows, row in zip(changed, servos):
            rows[copy] = row
        return changed

    def stepped_inertia_kg_m2(self, step_s: float) -> np.ndarray:
        """The inertia with which explicit steps of `step_s` spin up exactly as the real rotor does."""
        spin_ups = np.maximum(step_s * self.damping_nm_s / self.inertia_kg_m2, 1e-9)  # in a step
        return np.asarray(self.inertia_kg_m2 * spin_ups / -np.expm1(-spin_ups))


class Effort(NamedTuple):
    """What each copy's servos did over some steps."""

    torques_nm: np.ndarray  # each one's root mean square
    heats: np.ndarray  # each one's mean of (torque / stall)^2
    work_j: np.ndarray  # the positive work of all
    limit_shares: np.ndarray  # of the time for which each had its full voltage


def swing_rad_s(robot: Robot) -> float:
    """The natural frequency of the quickest servo's position loop, which a step must resolve."""
    return float(max(np.sqrt(joint.speed_rad_s / (joint.spin_up_s * BAND_RAD)) for joint in robot.joints))


@njit(cache=True)
def motor_torque_nm(stall_nm: Any, damping_nm_s: Any, error_rad: Any, speed_rad_s: Any) -> Any:
    """Before the gears' friction. It takes numbers, or arrays of them."""
    voltage = np.minimum(np.maximum(error_rad / BAND_RAD, -1.0), 1.0)
    return stall_nm * voltage - damping_nm_s * speed_rad_s


@njit(cache=True)
def joint_torques_nm(motors: np.ndarray, commands_rad: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """The torques after the gears' friction, for an engine that has none of its own.

    `motors` has rows of stall, damping, and inertia over the step's time. `joints` has the angles, then the speeds.
    """
    count = len(commands_rad)
    torques_nm = np.empty(count)
    for joint in range(count):
        stall_nm, damping_nm_s, stopping_nm_s = motors[:, joint]
        speed_rad_s = joints[count + joint]
        torque_nm = motor_torque_nm(stall_nm, damping_nm_s, commands_rad[joint] - joints[joint], speed_rad_s)
        # Near rest, friction takes out half the speed in a step. More would make the rotor chatter.
        most_nm = FRICTION_SHARE * stall_nm
        friction_nm = min(max(0.5 * stopping_nm_s * speed_rad_s, -most_nm), most_nm)
        torques_nm[joint] = torque_nm - friction_nm
    return torques_nm


def effort_in(servos: Servos, commands_rad: np.ndarray, track: Track) -> Effort:
    """What the servos did while they followed the commands along the track."""
    errors_rad = commands_rad - track.angles_rad[:, :-1]
    stall_nm, damping_nm_s, _ = (numbers[:, None] for numbers in servos)
    torques_nm = motor_torque_nm(stall_nm, damping_nm_s, errors_rad, track.speeds_rad_s[:, :-1])
    works_j = torques_nm * np.diff(track.angles_rad, axis=1)
    squares_nm2 = np.mean(torques_nm**2, axis=1)
    return Effort(
        torques_nm=np.sqrt(squares_nm2),
        heats=squares_nm2 / np.maximum(servos.stall_nm**2, 1e-30),
        work_j=np.maximum(works_j, 0.0).sum(axis=(1, 2)),
        limit_shares=np.mean(np.abs(errors_rad) >= BAND_RAD, axis=1),
    )
