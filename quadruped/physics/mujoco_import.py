"""MuJoCo as the compiler of MJCF. It is given one text that names no file, and the meshes as numbers."""

import math
import warnings
from collections.abc import Mapping
from typing import NamedTuple

import mujoco
import numpy as np

from quadruped.errors import InputError
from quadruped.robot.geometry import pose_of

GEOM, JOINT, TARGET, TIE, WRAP = mujoco.mjtGeom, mujoco.mjtJoint, mujoco.mjtTrn, mujoco.mjtEq, mujoco.mjtWrap
JOINT_KINDS = {JOINT.mjJNT_FREE: "floating", JOINT.mjJNT_BALL: "spherical", JOINT.mjJNT_SLIDE: "prismatic"}
LEAST_MASS = 1e-12  # which lets a moving body weigh nothing, as it may in a URDF
WORLD = 0


class MjcfGeom(NamedTuple):
    name: str
    kind: str  # as MJCF names it
    pose: np.ndarray
    size: np.ndarray  # likewise: radii and half lengths
    mesh: str  # the one that it is, or is fitted to
    collides: bool
    is_drawn: bool
    weighs_by_volume: bool
    rgb: tuple[float, ...]
    friction: float


class MjcfJoint(NamedTuple):
    name: str
    kind: str  # as URDF names it
    anchor_m: np.ndarray
    axis: np.ndarray
    drawn_rad: float  # its angle as the file draws it
    limits_rad: tuple[float, ...]
    torque_nm: float  # 0 if nothing limits it
    is_driven: bool
    mimics: str
    coupling: str  # a tendon or a constraint that moves it, in words


class MjcfBody(NamedTuple):
    name: str
    parent: int
    pose: np.ndarray
    mass_kg: float
    centre_m: np.ndarray
    inertia: np.ndarray
    joints: list[MjcfJoint]
    geoms: list[MjcfGeom]


class CompiledMjcf:
    """The first of its `bodies` is the world. Whatever has no name is named by its number."""

    def __init__(self, text: str, meshes: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> None:
        """Raises InputError with MuJoCo's own words."""
        try:
            self._spec = spec = mujoco.MjSpec.from_string(text)
            _make_lenient(spec)
            for name, (vertices, faces) in meshes.items():
                spec.mesh(name).uservert = vertices.ravel()
                spec.mesh(name).userface = faces.ravel()
            with warnings.catch_warnings(action="ignore"):  # of what later releases will drop
                self._model = model = spec.compile()
        except ValueError as error:
            raise InputError(f"MuJoCo cannot compile it: {' '.join(str(error).split())[:400]}") from None
        self._geom_specs = {geom.id: geom for geom in spec.geoms}
        self._joint_names = [model.joint(joint).name or f"joint{joint}" for joint in range(model.njnt)]
        self._couplings = self._tendon_couplings() | self._constraint_couplings()
        self.bodies = [self._body(body) for body in range(model.nbody)]

    @property
    def keyframes(self) -> list[tuple[str, dict[str, float]]]:
        """Each one's name, and its angles by joint."""
        model = self._model
        angles_rad = model.key_qpos[:, model.jnt_qposadr].tolist()
        return [(model.key(key).name, dict(zip(self._joint_names, row))) for key, row in enumerate(angles_rad)]

    def mesh(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """In the frame of the geoms that have it."""
        mesh = self._model.mesh(name)
        vertices = self._model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        return vertices.astype(float), self._model.mesh_face[mesh.faceadr[0] :][: mesh.facenum[0]].copy()

    def _body(self, number: int) -> MjcfBody:
        body = self._model.body(number)
        axes = _pose(body.ipos, body.iquat)[:3, :3]
        return MjcfBody(
            name=body.name or f"body{number}",
            parent=int(body.parentid[0]),
            pose=_pose(body.pos, body.quat),
            mass_kg=float(body.mass[0]) if body.mass[0] > LEAST_MASS else 0.0,
            centre_m=body.ipos.copy(),
            inertia=axes @ np.diag(body.inertia) @ axes.T,
            joints=[self._joint(body.jntadr[0] + joint) for joint in range(body.jntnum[0])],
            geoms=[self._geom(body.geomadr[0] + geom) for geom in range(body.geomnum[0])],
        )

    def _geom(self, number: int) -> MjcfGeom:
        model, given = self._model, self._geom_specs[number]
        geom = model.geom(number)
        has_own_colour = geom.matid[0] < 0 or not np.allclose(geom.rgba, (0.5, 0.5, 0.5, 1))
        rgba = geom.rgba if has_own_colour else model.mat_rgba[geom.matid[0]]
        is_paired = number in model.pair_geom1 or number in model.pair_geom2
        compiler = self._spec.compiler
        is_summed = compiler.inertiafromgeom == 1 or not given.parent.explicitinertial
        return MjcfGeom(
            name=geom.name,
            kind=GEOM(geom.type[0]).name.removeprefix("mjGEOM_").lower(),
            pose=_pose(geom.pos, geom.quat),
            size=geom.size.copy(),
            mesh=given.meshname,
            collides=bool(geom.contype[0] or geom.conaffinity[0] or is_paired),
            is_drawn=bool(geom.group[0] < 3 and rgba[3] > 0),  # as in MuJoCo's own viewer
            weighs_by_volume=bool(is_summed and given.density and math.isnan(given.mass)),
            rgb=tuple(rgba[:3].clip(0, 1).tolist()),
            friction=float(geom.friction[0]),
        )

    def _joint(self, number: int) -> MjcfJoint:
        model = self._model
        joint = model.joint(number)
        is_on_a_joint = np.isin(model.actuator_trntype, (TARGET.mjTRN_JOINT, TARGET.mjTRN_JOINTINPARENT))
        actuators = np.flatnonzero(is_on_a_joint & (model.actuator_trnid[:, 0] == number))
        most_nm = max(map(self._most_torque_nm, actuators.tolist()), default=math.inf)
        if model.jnt_actfrclimited[number]:
            most_nm = min(most_nm, np.abs(model.jnt_actfrcrange[number]).max())
        is_follower = (model.eq_type == TIE.mjEQ_JOINT) & (model.eq_obj1id == number) & (model.eq_obj2id >= 0)
        leaders = model.eq_obj2id[is_follower & (model.eq_active0 > 0)]
        hinge = "revolute" if joint.limited[0] else "continuous"
        return MjcfJoint(
            name=self._joint_names[number],
            kind=JOINT_KINDS.get(JOINT(joint.type[0]), hinge),
            anchor_m=joint.pos.copy(),
            axis=joint.axis.copy(),
            drawn_rad=float(model.qpos0[joint.qposadr[0]]),
            limits_rad=tuple(joint.range.tolist()) if joint.limited[0] else (),
            torque_nm=float(most_nm) if math.isfinite(most_nm) else 0.0,
            is_driven=len(actuators) > 0,
            mimics=self._joint_names[leaders[0]] if len(leaders) else "",
            coupling=self._couplings.get(number, ""),
        )

    def _most_torque_nm(self, number: int) -> float:
        """Only a motor's control is a torque. That of a position actuator is an angle."""
        actuator = self._model.actuator(number)
        forces = [np.abs(actuator.forcerange).max()] if actuator.forcelimited[0] else [math.inf]
        is_motor = (
            actuator.biastype[0] == mujoco.mjtBias.mjBIAS_NONE and actuator.gaintype[0] == mujoco.mjtGain.mjGAIN_FIXED
        )
        if is_motor and actuator.ctrllimited[0]:
            forces.append(np.abs(actuator.ctrlrange * actuator.gainprm[0]).max())
        return float(min(forces) * abs(actuator.gear[0]))

    def _tendon_couplings(self) -> dict[int, str]:
        """Of the tendons that an actuator or a constraint pulls. The others are springs or stops, and are left out."""
        model = self._model
        is_tie = model.eq_type == TIE.mjEQ_TENDON
        pulled = model.actuator_trnid[model.actuator_trntype == TARGET.mjTRN_TENDON, 0]
        couplings: dict[int, str] = {}
        for tendon in {*pulled, *model.eq_obj1id[is_tie], *model.eq_obj2id[is_tie]} - {-1}:
            wraps = slice(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon])
            kinds, objects = model.wrap_type[wraps], model.wrap_objid[wraps]
            spanned = self._joints_between(model.site_bodyid[objects[kinds == WRAP.mjWRAP_SITE]])
            words = f"the tendon '{model.tendon(tendon).name or tendon}'"
            couplings |= dict.fromkeys([*objects[kinds == WRAP.mjWRAP_JOINT].tolist(), *spanned], words)
        return couplings

    def _constraint_couplings(self) -> dict[int, str]:
        """Of those that close a loop within one robot."""
        model = self._model
        couplings: dict[int, str] = {}
        for tie in np.flatnonzero(np.isin(model.eq_type, (TIE.mjEQ_CONNECT, TIE.mjEQ_WELD)) & (model.eq_active0 > 0)):
            ends = np.array([model.eq_obj1id[tie], model.eq_obj2id[tie]])
            bodies = model.site_bodyid[ends] if model.eq_objtype[tie] == mujoco.mjtObj.mjOBJ_SITE else ends
            if model.body_rootid[bodies[0]] == model.body_rootid[bodies[1]]:
                words = f"the equality constraint '{model.equality(tie).name or tie}', which closes a linkage"
                couplings |= dict.fromkeys(self._joints_between(bodies), words)
        return couplings

    def _joints_between(self, bodies: np.ndarray) -> list[int]:
        lines = [set(self._line_to_the_world(body)) for body in bodies.tolist()] or [set()]
        between = set.union(*lines) - set.intersection(*lines)
        return np.flatnonzero(np.isin(self._model.jnt_bodyid, list(between))).tolist()

    def _line_to_the_world(self, body: int) -> list[int]:
        line = [body]
        while line[-1] != WORLD:
            line.append(int(self._model.body_parentid[line[-1]]))
        return line


def _make_lenient(spec: mujoco.MjSpec) -> None:
    """Every body and geom is kept, and bad masses are left for the checks that a URDF's get."""
    compiler = spec.compiler
    compiler.discardvisual = compiler.fusestatic = False
    compiler.balanceinertia = True
    compiler.boundmass = max(compiler.boundmass, LEAST_MASS)
    compiler.boundinertia = max(compiler.boundinertia, LEAST_MASS)
    compiler.LRopt.mode = mujoco.mjtLRMode.mjLRMODE_NONE  # which would simulate every muscle


def _pose(position_m: np.ndarray, quaternion: np.ndarray) -> np.ndarray:
    rotation = np.zeros(9)
    mujoco.mju_quat2Mat(rotation, quaternion)
    return pose_of(rotation.reshape(3, 3), position_m)
