"""The MuJoCo engine. Its joints have all that a servo needs: armature, damping, friction and a bounded actuator."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import mujoco
import numpy as np
from mujoco.batch import Batch

from quadruped.physics.controller import FRAME_S
from quadruped.physics.interface import ALL, Conditions, Contact, Physics
from quadruped.physics.mujoco_ground import MujocoGround
from quadruped.physics.mujoco_model import compile_model, fields_for
from quadruped.physics.track import Track, turned, turned_quaternion
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot

ROW = int(mujoco.mjtState.mjSTATE_QPOS) | int(mujoco.mjtState.mjSTATE_QVEL)
KEPT_FIELDS = ("qpos", "qvel", "qacc_warmstart")  # all that a simulation needs in order to go on
W_LAST = [4, 5, 6, 3]  # MuJoCo's quaternions start with w
SPARE_ROOM = 1.125  # times the solids that are near, so that the model is seldom built anew

# MuJoCo would leave its warnings in a MUJOCO_LOG.TXT in the user's folder. It still prints them.
_log = mujoco.MjLogConfig.get()
_log.logto_file = False
_log.set()


class MujocoPhysics(Physics):
    def __init__(self, robot: Robot, step_s: float, copies: int = 1, threads: int = 1) -> None:
        super().__init__(robot, step_s, copies)
        self._threads = threads
        self._room = 0  # for solids around each copy
        self._build({})

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_batch": None, "_scene": None, "_kept": self._kept_fields()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        kept = state.pop("_kept")
        vars(self).update(state)
        self._build(kept)
        self._follow(self.present[:, 0])

    def _kept_fields(self) -> dict[str, np.ndarray]:
        return {name: self._batch.bind(name).copy() for name in KEPT_FIELDS}

    def _build(self, kept: dict[str, np.ndarray]) -> None:
        """Make the simulations, which go on from the `kept` fields."""
        self._plain = compile_model(self.robot, self.step_s, self._room, self.ground.maps)
        self._batch = Batch(self._plain, len(self.conditions), self._threads)
        self._scene = MujocoGround(self._batch, self._room, self.ground.maps)
        self._no_warnings = self._batch.warning.tobytes()
        nominal = Conditions.nominal(self.robot)
        for copy, conditions in enumerate(self.conditions):
            if conditions.differs_from(nominal):
                self._apply(copy)
        for name, values in kept.items():
            self._batch.bind(name)[:] = values

    def _apply(self, copy: int) -> None:
        for name, values in fields_for(self._plain, self.robot, self.conditions[copy]).items():
            self._batch.expand(name)[copy] = values
        self._batch.set_const([copy])

    def _place(self, copy: int, has_new_conditions: bool) -> None:
        if has_new_conditions:
            self._apply(copy)
        self._batch.reset([copy], stage=mujoco.mjtStage.mjSTAGE_NONE)
        qpos = self._batch.bind("qpos")
        qpos[copy] = self.present.rows[copy, 0, : qpos.shape[1]]
        self._follow(self.present[:, 0], slice(copy, copy + 1))

    @property
    def _has_scene(self) -> bool:
        return not self.ground.is_level

    def _follow(self, now: Track, copies: slice = ALL) -> None:
        if self.ground.is_level and self._scene.is_empty:
            return
        places_m = now.positions_m[copies]
        solids, counts = self.ground.solids(copies, places_m, self._scene_reaches_m(now[copies]))
        if solids.shape[1] > self._room or self._scene.maps != self.ground.maps:
            self._room = max(self._room, round(SPARE_ROOM * solids.shape[1]))
            self._build(self._kept_fields())
            self._follow(now)
        else:
            self._scene.lay(copies, solids, counts, places_m, self.ground.map_numbers[copies])

    def _step(self, commands_rad: np.ndarray) -> np.ndarray:
        rows: np.ndarray = self._batch.rollout(commands_rad.shape[1], commands_rad, record=(ROW,))[ROW]
        # MuJoCo starts again from the origin when its numbers grow too large, and only warns of that.
        if self._batch.warning.tobytes() != self._no_warnings:  # which is quicker than any()
            self.has_diverged |= self._batch.warning.reshape(len(rows), -1).any(axis=1)
        return rows

    def _push(self, velocity_m_s: Sequence[float], copy: int) -> None:
        self._batch.bind("qvel")[copy, :3] += velocity_m_s

    def turn(self, yaw_rad: float, copy: int = 0) -> None:
        qpos, qvel = self._batch.bind("qpos")[copy], self._batch.bind("qvel")[copy]
        qpos[W_LAST] = turned_quaternion(qpos[W_LAST].tolist(), yaw_rad)
        qvel[:3] = turned(qvel[:3].tolist(), yaw_rad)  # the angular velocity is in the trunk's own axes

    def contacts(self, copy: int = 0) -> list[Contact]:
        model = self._plain if self._scene.is_empty else self._batch.get_model(copy)
        data = self._batch.get_data(copy)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        body_of = model.geom_bodyid - 1  # -1 is the ground
        pairs = body_of[data.contact.geom].tolist()
        return [Contact(max(pair), point_m) for pair, point_m in zip(pairs, data.contact.pos.tolist()) if min(pair) < 0]

    def close(self) -> None:
        """MuJoCo's memory and threads go with this object."""


def bare_batch(robot: Robot, step_s: float, steps: int, copies: int) -> Callable[[np.ndarray], None]:
    """A function that gives each copy's servos their targets and takes so many steps, and no more. It is a peer."""
    batch = Batch(compile_model(robot, step_s), copies, 1)
    qpos = batch.bind("qpos")
    standing = Track.at_rest((), -float(Kinematics(robot).lowest_m(robot.stance_rad).min()), robot.stance_rad)
    qpos[:] = standing.rows[: qpos.shape[1]]

    def step(targets_rad: np.ndarray) -> None:
        batch.ctrl = targets_rad
        batch.step(nstep=steps)

    return step


def touching_bodies(robot: Robot, poses_rad: np.ndarray, margin_m: float) -> set[tuple[int, int]]:
    """The pairs of bodies that come within `margin_m` of each other in any of the poses."""
    model = compile_model(robot, FRAME_S)
    data = mujoco.MjData(model)
    body_of = (model.geom_bodyid - 1).tolist()
    geoms = np.flatnonzero(model.geom_bodyid)
    pairs = np.array(
        [pair for pair in itertools.permutations(geoms, 2) if _are_apart(robot, *(body_of[g] for g in pair))]
    )
    reach_m = model.geom_rbound[pairs].sum(axis=1) + margin_m
    touching = set()
    for pose_rad in poses_rad:
        data.qpos[-len(pose_rad) :] = pose_rad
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
