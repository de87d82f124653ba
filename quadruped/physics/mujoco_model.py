"""A Robot as a MuJoCo model."""

import operator
from collections.abc import Sequence

import mujoco
import numpy as np

from quadruped.physics.interface import Conditions
from quadruped.physics.mujoco_ground import add_ground
from quadruped.physics.servo import BAND_RAD, FRICTION_SHARE
from quadruped.physics.terrain import HeightMap
from quadruped.robot.geometry import principal_axes
from quadruped.robot.model import Robot, Shape

TRUNK = 1
JOINTS = slice(6, None)  # of the degrees of freedom, after the trunk's own
CHANGING_FIELDS = (
    *("opt.gravity", "geom_friction", "body_mass", "body_inertia"),
    *("actuator_gainprm", "actuator_biasprm", "actuator_forcerange", "dof_frictionloss", "dof_damping", "dof_armature"),
)
# Two geoms collide if the type of one has a bit in common with the affinity of the other.
ROBOT_BIT = 1
MEETING_BIT = 2
HARD = 0.99  # the impedance of limits and of deep contacts; at 1 they would not yield at all
SOFT = 0.01  # that of a contact which has only just been made
LEAST_CONTACT_TIME = 0.04  # in pendulum times
CONTACT_DAMPING_RATIO = 1.15
SLIDING_FROUDE_SPEED = 0.18  # times sqrt(g x leg length): a foot that slides no faster stays on the ground
FRICTION_IMPEDANCE_RATIO = 30.0  # so that a foot which rests lightly on the soft ground does not creep


def compile_model(robot: Robot, step_s: float, solids: int = 0, maps: Sequence[HeightMap] = ()) -> mujoco.MjModel:
    """MuJoCo's body i + 1 is the robot's body i. It is in the nominal conditions, with room for a terrain."""
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    spec.compiler.balanceinertia = True
    spec.option.timestep = step_s
    spec.option.tolerance = 1e-4
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC  # the pyramid is 29% weaker on its diagonals
    unused = mujoco.mjtDisableBit
    # Damping is explicit, as in Bullet, and the servos' inertia allows for that.
    spec.option.disableflags = unused.mjDSBL_ISLAND | unused.mjDSBL_SENSOR | unused.mjDSBL_EULERDAMP
    spec.option.disableflags |= unused.mjDSBL_SPRING | unused.mjDSBL_EQUALITY
    _set_contacts(spec, robot, step_s)
    add_ground(spec, robot.leg_length_m, ROBOT_BIT, solids, maps)

    bodies = [spec.worldbody.add_body(name="0")]
    bodies[0].add_freejoint()
    for joint in robot.joints:
        pose = joint.origin
        bodies.append(bodies[joint.parent].add_body(name=str(len(bodies)), pos=pose[:3, 3], quat=_quaternion(pose)))
        hinge = bodies[-1].add_joint(name=str(len(bodies)), axis=joint.axis, range=joint.limits_rad or (0, 0))
        servo = spec.add_actuator(target=hinge.name, trntype=mujoco.mjtTrn.mjTRN_JOINT, forcerange=(-1, 1))
        servo.biastype = mujoco.mjtBias.mjBIAS_AFFINE
    meeting = {body for pair in robot.colliding_bodies for body in pair}
    for index, (part, body) in enumerate(zip(bodies, robot.bodies)):
        part.inertia, axes = principal_axes(body.inertia)
        part.mass = body.mass_kg
        part.ipos = body.centre_m
        part.iquat = _quaternion(axes)
        part.explicitinertial = True
        for shape in body.collisions:
            geom = _add_geom(spec, part, shape)
            geom.conaffinity = MEETING_BIT if index in meeting else 0
            geom.contype = ROBOT_BIT | geom.conaffinity
    for a in meeting:
        for b in meeting:
            if a < b and (a, b) not in robot.colliding_bodies:
                spec.add_exclude(bodyname1=str(a), bodyname2=str(b))

    model = spec.compile()
    for name, values in fields_for(model, robot, Conditions.nominal(robot)).items():
        operator.attrgetter(name)(model)[:] = values
    mujoco.mj_setConst(model, mujoco.MjData(model))
    return model


def fields_for(nominal: mujoco.MjModel, robot: Robot, conditions: Conditions) -> dict[str, np.ndarray]:
    """Those of the model's fields that depend on the conditions, by their names."""
    fields = {name: operator.attrgetter(name)(nominal).copy() for name in CHANGING_FIELDS}
    fields["opt.gravity"][:] = conditions.gravity_m_s2
    fields["geom_friction"][:, 0] = conditions.friction
    fields["body_mass"] *= conditions.mass_factor
    fields["body_mass"][TRUNK] += conditions.payload_kg
    fields["body_inertia"] *= conditions.mass_factor

    servos = conditions.servos(robot)
    fields["actuator_gainprm"][:, 0] = servos.stall_nm / BAND_RAD
    fields["actuator_biasprm"][:, 1] = -servos.stall_nm / BAND_RAD
    fields["actuator_forcerange"][:] = np.outer(servos.stall_nm, (-1, 1))
    fields["dof_frictionloss"][JOINTS] = FRICTION_SHARE * servos.stall_nm
    fields["dof_damping"][JOINTS] = servos.damping_nm_s + [joint.damping_nm_s for joint in robot.joints]
    fields["dof_armature"][JOINTS] = servos.stepped_inertia_kg_m2(nominal.opt.timestep)
    return fields


def _set_contacts(spec: mujoco.MjSpec, robot: Robot, step_s: float) -> None:
    """MuJoCo pushes a sliding foot out of the ground, by about as far as it slides in the contact's time constant.

    Off a hard floor it would hop, and count as lifted and not as slipping. So the floor hardens over that depth.
    """
    time_constant_s = max(2 * step_s, LEAST_CONTACT_TIME * robot.pendulum_time_s)  # the least that the step can carry
    sliding_m_s = SLIDING_FROUDE_SPEED * robot.leg_length_m / robot.pendulum_time_s
    spec.option.impratio = FRICTION_IMPEDANCE_RATIO
    spec.default.geom.solref = (time_constant_s, CONTACT_DAMPING_RATIO)
    spec.default.geom.solimp[:3] = (SOFT, HARD, sliding_m_s * time_constant_s)
    spec.default.joint.solref_limit = (time_constant_s, 1.0)
    spec.default.joint.solimp_limit[:2] = HARD


def _quaternion(pose: np.ndarray) -> np.ndarray:
    quaternion = np.zeros(4)
    mujoco.mju_mat2Quat(quaternion, pose[:3, :3].flatten())
    return quaternion


def _add_geom(spec: mujoco.MjSpec, body: mujoco.MjsBody, shape: Shape) -> mujoco.MjsGeom:
    kind = getattr(mujoco.mjtGeom, f"mjGEOM_{shape.kind.upper()}")
    geom = body.add_geom(type=kind, pos=shape.pose[:3, 3], quat=_quaternion(shape.pose))
    if shape.kind == "mesh":
        geom.meshname = spec.add_mesh(name=str(len(spec.meshes)), uservert=shape.vertices.ravel()).name
    elif shape.kind == "box":
        geom.size = np.array(shape.size_m) / 2
    else:
        geom.size = (shape.size_m[0], sum(shape.size_m[1:]) / 2, 0)
    return geom
