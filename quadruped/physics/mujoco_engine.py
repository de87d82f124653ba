"""The MuJoCo engine. Its joints have all that a servo needs: armature, damping, friction and a bounded actuator."""

import itertools
from collections.abc import Sequence

import mujoco
import numpy as np

from quadruped.physics.controller import FRAME_S
from quadruped.physics.interface import (
    FIRST_ANGLE,
    QUATERNION,
    Conditions,
    Contact,
    Physics,
    State,
    turned,
    turned_quaternion,
)
from quadruped.physics.mujoco_model import compile_model
from quadruped.physics.servo import BAND_RAD, FRICTION_SHARE
from quadruped.robot.model import Robot

TRUNK = 1
JOINT_SPEEDS = slice(6, None)  # after the trunk's own
W_LAST = [4, 5, 6, 3]  # MuJoCo's quaternions start with w

# MuJoCo would leave its warnings in a MUJOCO_LOG.TXT in the user's folder. It still prints them.
_log = mujoco.MjLogConfig.get()
_log.logto_file = False
_log.set()


class MujocoPhysics(Physics):
    def __init__(self, robot: Robot, step_s: float, rough: bool, iterations: int | None) -> None:
        """Its solver needs no limit on `iterations`."""
        super().__init__(robot, step_s)
        self._model = model = compile_model(robot, step_s, rough)
        self._data = mujoco.MjData(model)
        self._masses_kg = model.body_mass.copy()
        self._inertias = model.body_inertia.copy()
        # The robot's body for each geom, and -1 for the ground.
        self._body_of = np.where(model.geom_bodyid <= len(robot.bodies), model.geom_bodyid - 1, -1).tolist()

    def _apply(self, conditions: Conditions) -> None:
        model = self._model
        model.opt.gravity = conditions.gravity_m_s2
        model.geom_friction[:, 0] = conditions.friction
        model.body_mass[:] = self._masses_kg * conditions.mass_factor
        model.body_mass[TRUNK] += conditions.payload_kg
        model.body_inertia[:] = self._inertias * conditions.mass_factor

        servos = self.servos
        model.actuator_gainprm[:, 0] = servos.stall_nm / BAND_RAD
        model.actuator_biasprm[:, 1] = -servos.stall_nm / BAND_RAD
        model.actuator_forcerange[:] = np.outer(servos.stall_nm, (-1, 1))
        model.dof_frictionloss[JOINT_SPEEDS] = FRICTION_SHARE * servos.stall_nm
        model.dof_damping[JOINT_SPEEDS] = servos.damping_nm_s + [joint.damping_nm_s for joint in self.robot.joints]
        model.dof_armature[JOINT_SPEEDS] = servos.stepped_inertia_kg_m2(self.step_s)
        mujoco.mj_setConst(model, self._data)

    def _place(self, height_m: float, angles_rad: np.ndarray) -> None:
        mujoco.mj_resetData(self._model, self._data)
        self._data.qpos[2] = height_m
        self._data.qpos[FIRST_ANGLE:] = angles_rad

    def _follow(self, state: State, conditions: Conditions) -> None:
        if conditions.bumps:
            self._data.mocap_pos[:] = conditions.bumps.centres_m(state.position_m)

    def _step(self, commands_rad: np.ndarray, track: np.ndarray) -> None:
        model, data = self._model, self._data
        controls, pose, speeds = data.ctrl, data.qpos, data.qvel[JOINT_SPEEDS]
        poses, joint_speeds = track[:, : len(pose)], track[:, len(pose) :]
        for step in range(len(track)):
            controls[:] = commands_rad[step]
            mujoco.mj_step(model, data)
            poses[step] = pose
            joint_speeds[step] = speeds
        track[:, QUATERNION] = track[:, W_LAST]

    def _is_sound(self, row: np.ndarray) -> bool:
        """MuJoCo starts again from the origin when its numbers grow too large, and only warns of that."""
        return super()._is_sound(row) and not self._data.warning.number.any()

    def push(self, velocity_m_s: Sequence[float]) -> None:
        self._data.qvel[:3] += velocity_m_s

    def turn(self, yaw_rad: float) -> None:
        data = self._data
        data.qpos[W_LAST] = turned_quaternion(data.qpos[W_LAST].tolist(), yaw_rad)
        data.qvel[:3] = turned(data.qvel[:3].tolist(), yaw_rad)  # the angular velocity is in the trunk's own axes

    def contacts(self) -> list[Contact]:
        found = self._data.contact
        pairs = [(self._body_of[a], self._body_of[b]) for a, b in found.geom.tolist()]
        return [Contact(max(pair), point_m) for pair, point_m in zip(pairs, found.pos.tolist()) if min(pair) < 0]

    def close(self) -> None:
        """MuJoCo's memory goes with this object."""


simulate = MujocoPhysics


def touching_bodies(robot: Robot, poses_rad: np.ndarray, margin_m: float) -> set[tuple[int, int]]:
    """The pairs of bodies that come within `margin_m` of each other in any of the poses."""
    model = compile_model(robot, FRAME_S, rough=False)
    data = mujoco.MjData(model)
    body_of = (model.geom_bodyid - 1).tolist()
    geoms = np.flatnonzero(model.geom_bodyid)
    pairs = np.array(
        [pair for pair in itertools.permutations(geoms, 2) if _are_apart(robot, *(body_of[g] for g in pair))]
    )
    reach_m = model.geom_rbound[pairs].sum(axis=1) + margin_m
    touching = set()
    for pose_rad in poses_rad:
        data.qpos[FIRST_ANGLE:] = pose_rad
        mujoco.mj_kinematics(model, data)
        gaps_m = np.linalg.norm(data.geom_xpos[pairs[:, 0]] - data.geom_xpos[pairs[:, 1]], axis=1)
        for a, b in pairs[gaps_m < reach_m].tolist():
            bodies = (body_of[a], body_of[b])
            if (
                bodies not in touching
                and mujoco.mj_geomDistance(model, data, a, b, robot.leg_length_m, None) < margin_m
            ):
                touching.add(bodies)
    return touching


def _are_apart(robot: Robot, first: int, second: int) -> bool:
    """Whether two bodies are in order, and no joint joins them."""
    return first < second and robot.joints[second - 1].parent != first
