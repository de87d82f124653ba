"""Servos in Bullet, which has no rotor inertia of its own.

Beside each joint a light link spins, tied to it by a gear. Adding the inertia to the leg's own link would be wrong,
since the trunk would then carry it too. The motor's torque goes to the joint, so that a steady load leaves the solver
no work to do in the gear.
"""

from collections.abc import Sequence

import numpy as np

from quadruped.physics.bullet_model import Client, links_named, pybullet
from quadruped.physics.servo import Servos, joint_torques_nm
from quadruped.physics.track import ORIGIN

GEAR_RATIO = 1000.0  # so high that the rotors' own spin does not rock the trunk
UNBOUNDED = 1e9


class Rotors:
    def __init__(self, client: Client, body: int, step_s: float, scale: float) -> None:
        """`scale` is the engine's units of length in a metre."""
        self._client = client
        self._scale = scale
        self._body = body
        self._step_s = step_s
        self._joints = links_named("j", body, client.id)
        self._rotors = links_named("r", body, client.id)
        links = self._joints + self._rotors
        client.changeDynamics(body, -1, maxJointVelocity=UNBOUNDED)
        # Every joint starts with a brake on.
        client.setJointMotorControlArray(body, links, pybullet.VELOCITY_CONTROL, forces=[0.0] * len(links))
        for joint, rotor in zip(self._joints, self._rotors):
            gear = client.createConstraint(body, joint, body, rotor, pybullet.JOINT_GEAR, (1, 0, 0), ORIGIN, ORIGIN)
            client.changeConstraint(gear, gearRatio=-1 / GEAR_RATIO, maxForce=UNBOUNDED)

    def fit(self, servos: Servos) -> None:
        """Give the rotors these servos' inertia and torque."""
        inertias_kg_m2 = servos.stepped_inertia_kg_m2(self._step_s)
        for rotor, inertia in zip(self._rotors, inertias_kg_m2 * (self._scale / GEAR_RATIO) ** 2):
            self._client.changeDynamics(self._body, rotor, localInertiaDiagonal=[inertia] * 3)
        self._motors = np.array([servos.stall_nm, servos.damping_nm_s, inertias_kg_m2 / self._step_s]) * self._scale**2

    def place(self, angles_rad: Sequence[float]) -> None:
        """Put the joints at these angles, at rest."""
        for joint, rotor, angle_rad in zip(self._joints, self._rotors, angles_rad):
            self._client.resetJointState(self._body, joint, angle_rad, 0.0)
            self._client.resetJointState(self._body, rotor, 0.0, 0.0)

    def read(self) -> list[float]:
        """The joints' angles, and then their speeds."""
        states = pybullet.getJointStates(self._body, self._joints + self._rotors, self._client.id)
        count = len(self._joints)
        # A rotor's speed is its joint's, without the last errors of the solver.
        return [state[0] for state in states[:count]] + [state[1] / GEAR_RATIO for state in states[count:]]

    def drive(self, commands_rad: np.ndarray, angles_and_speeds: np.ndarray) -> None:
        """Apply the motors' torques for one step."""
        torques = joint_torques_nm(self._motors, commands_rad, angles_and_speeds).tolist()
        pybullet.setJointMotorControlArray(
            self._body, self._joints, pybullet.TORQUE_CONTROL, forces=torques, physicsClientId=self._client.id
        )
