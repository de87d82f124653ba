"""The MuJoCo engine.

A servo must reach a wanted speed as far as a bounded torque allows, as Bullet's does. MuJoCo's dry joint
friction is that constraint with a wanted speed of zero. So each joint has a friction of the servo's torque,
and between the two halves of each step its target acceleration is replaced by the servo's.
"""

from collections.abc import Sequence

import mujoco
import numpy as np
from numba import njit

from quadruped.physics.interface import Conditions, Contact, Physics, State, turned, turned_quaternion
from quadruped.physics.mujoco_model import compile_model
from quadruped.robot.model import Robot

LEAST_TORQUE_NM = 1e-9  # at zero the joint would lose its row among the constraints
TRUNK = 1


class MujocoPhysics(Physics):
    def __init__(self, robot: Robot, step_s: float, rough: bool, iterations: int) -> None:
        super().__init__(robot, step_s)
        self._model = model = compile_model(robot, step_s, rough)
        self._data = mujoco.MjData(model)
        self._masses_kg, self._inertias = model.body_mass.copy(), model.body_inertia.copy()
        self._servos = np.array([robot.stance_rad, [joint.drive_rad_s for joint in robot.joints]])
        # The robot's body for each geom, and -1 for the ground.
        self._body_of = np.where(model.geom_bodyid <= len(robot.bodies), model.geom_bodyid - 1, -1).tolist()

    def _apply(self, conditions: Conditions) -> None:
        model = self._model
        model.geom_friction[:, 0] = conditions.friction
        model.dof_frictionloss[6:] = np.maximum(conditions.torques_nm, LEAST_TORQUE_NM)
        model.body_mass[:] = self._masses_kg * conditions.mass_factor
        model.body_mass[TRUNK] += conditions.payload_kg
        model.body_inertia[:] = self._inertias * conditions.mass_factor
        mujoco.mj_setConst(model, self._data)

    def _place(self, height_m: float, angles_rad: np.ndarray) -> None:
        mujoco.mj_resetData(self._model, self._data)
        self._data.qpos[2], self._data.qpos[7:] = height_m, angles_rad

    def _drive(self, angles_rad: np.ndarray, conditions: Conditions) -> None:
        self._servos[0] = angles_rad

    def _turn_robot(self, yaw_rad: float, position_m: Sequence[float]) -> None:
        data, (x, y, z, w) = self._data, turned_quaternion(self._state().quaternion, yaw_rad)
        data.qpos[:7] = *position_m, w, x, y, z
        data.qvel[:3] = turned(data.qvel[:3].tolist(), yaw_rad)  # the angular velocity is in the trunk's own axes

    def _turn_ground(self, yaw_rad: float, gravity_m_s2: Sequence[float]) -> None:
        self._model.opt.gravity = gravity_m_s2

    def _move_bumps(self, centres_m: Sequence[Sequence[float]], yaw_rad: float) -> None:
        self._data.mocap_pos[:] = centres_m

    def _push(self, velocity_m_s: Sequence[float]) -> None:
        self._data.qvel[:3] += velocity_m_s

    def advance(self, steps: int) -> None:
        model, data, servos, gain, step_s = (self._model, self._data, self._servos, self.servo_gain, self.step_s)
        angles, speeds = data.qpos[7:], data.qvel[6:]
        for _ in range(steps):
            mujoco.mj_step1(model, data)
            _aim(data.efc_aref, angles, speeds, servos, gain, step_s)
            mujoco.mj_step2(model, data)

    def _state(self) -> State:
        pose = self._data.qpos.tolist()
        return State(pose[:3], (*pose[4:7], pose[3]), pose[7:])

    def _contacts(self) -> list[Contact]:
        found, body_of = self._data.contact, self._body_of
        return [
            Contact(max(body_of[a], body_of[b]), point_m)
            for (a, b), point_m in zip(found.geom.tolist(), found.pos.tolist())
            if min(body_of[a], body_of[b]) < 0
        ]

    def trunk_touches(self) -> bool:
        return any(contact.body == 0 for contact in self._contacts())

    def torques_nm(self) -> np.ndarray:
        return np.array(self._data.efc_force[: len(self.robot.joints)])

    def close(self) -> None:
        """MuJoCo's memory goes with this object."""


simulate = MujocoPhysics


@njit(cache=True)
def _aim(
    accelerations: np.ndarray, angles: np.ndarray, speeds: np.ndarray, servos: np.ndarray, gain: float, step_s: float
) -> None:
    """The joints' friction rows come first among the constraints. `servos` holds targets and top speeds."""
    for joint in range(len(angles)):
        wanted = min(max(gain * (servos[0, joint] - angles[joint]) / step_s, -servos[1, joint]), servos[1, joint])
        accelerations[joint] = (wanted - speeds[joint]) / step_s
