"""A Robot as a MuJoCo model."""

import mujoco
import numpy as np

from quadruped.physics import bumps
from quadruped.robot.geometry import principal_axes
from quadruped.robot.model import Robot, Shape

# Two geoms collide if the type of one has a bit in common with the affinity of the other.
ROBOT_BIT = 1
MEETING_BIT = 2
HARD = 0.99  # the impedance of limits and of deep contacts; at 1 they would not yield at all
SOFT = 0.01  # that of a contact which has only just been made
LEAST_CONTACT_TIME = 0.04  # in pendulum times
CONTACT_DAMPING_RATIO = 1.15
SLIDING_FROUDE_SPEED = 0.18  # times sqrt(g x leg length): a foot that slides no faster stays on the ground
FRICTION_IMPEDANCE_RATIO = 30.0  # so that a foot which rests lightly on the soft ground does not creep


def compile_model(robot: Robot, step_s: float, rough: bool) -> mujoco.MjModel:
    """MuJoCo's body i + 1 is the robot's body i. The bumps, if any, come last. The servos' numbers are left unset."""
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    spec.compiler.balanceinertia = True
    spec.option.timestep = step_s
    spec.option.tolerance = 1e-4
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC  # the pyramid is 29% weaker on its diagonals
    unused = mujoco.mjtDisableBit
    # Damping is explicit, as in Bullet, and the servos' inertia allows for that.
    spec.option.disableflags = unused.mjDSBL_ISLAND | unused.mjDSBL_SENSOR | unused.mjDSBL_EULERDAMP
    _set_contacts(spec, robot, step_s)
    ground = {"contype": 0, "conaffinity": ROBOT_BIT}
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(0, 0, 1), **ground)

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

    for _ in range(bumps.NEAR_COUNT if rough else 0):
        spec.worldbody.add_body(mocap=True).add_geom(size=(bumps.RADIUS * robot.leg_length_m, 0, 0), **ground)
    return spec.compile()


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
