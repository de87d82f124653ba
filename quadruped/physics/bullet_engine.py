"""The PyBullet engine."""

import itertools
import weakref
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from quadruped.physics import bumps
from quadruped.physics.bullet_model import load, pybullet
from quadruped.physics.interface import LEVEL, ORIGIN, Conditions, Contact, Physics, State, turned, turned_quaternion
from quadruped.robot.geometry import principal_axes, rpy_from_rotation
from quadruped.robot.model import Robot

ROBOT_GROUP, GROUND_GROUP = 1, 2
EVERYTHING = ROBOT_GROUP | GROUND_GROUP


def base_frame(robot: Robot) -> Sequence[float]:
    """The orientation by which Bullet knows a level trunk: that of its principal axes."""
    return tuple(pybullet.getQuaternionFromEuler(rpy_from_rotation(principal_axes(robot.bodies[0].inertia)[1])))


def _add_ground(shape: int, client: int) -> int:
    # As a plain rigid body, the ground costs the articulated solver nothing.
    ground = pybullet.createMultiBody(0, shape, useMaximalCoordinates=True, physicsClientId=client)
    pybullet.changeDynamics(ground, -1, lateralFriction=1.0, physicsClientId=client)  # times the robot's
    return int(ground)


def add_bumps(robot: Robot, client: int) -> list[int]:
    radius_m = bumps.RADIUS * robot.leg_length_m
    shape = pybullet.createCollisionShape(pybullet.GEOM_SPHERE, radius=radius_m, physicsClientId=client)
    return [_add_ground(shape, client) for _ in range(bumps.NEAR_COUNT)]


class Client:
    """PyBullet's functions, bound to one simulation of our own."""

    def __init__(self) -> None:
        self.id = pybullet.connect(pybullet.DIRECT)
        self.close = weakref.finalize(self, pybullet.disconnect, self.id)

    def __getattr__(self, name: str) -> Any:
        function = self.__dict__[name] = partial(getattr(pybullet, name), physicsClientId=self.id)
        return function


class BulletPhysics(Physics):
    def __init__(self, robot: Robot, step_s: float, rough: bool, iterations: int) -> None:
        super().__init__(robot, step_s)
        self._client = client = Client()
        client.setPhysicsEngineParameter(
            fixedTimeStep=step_s,
            numSolverIterations=iterations,
            deterministicOverlappingPairs=1,
            enableFileCaching=0,
        )
        self._floor = _add_ground(client.createCollisionShape(pybullet.GEOM_PLANE), client.id)
        self._bumps = add_bumps(robot, client.id) if rough else []
        self._body = load(robot, client.id, pybullet.URDF_USE_SELF_COLLISION if robot.colliding_bodies else 0)
        if robot.colliding_bodies:
            for a, b in itertools.combinations(range(len(robot.bodies)), 2):
                collide = (a, b) in robot.colliding_bodies
                client.setCollisionFilterPair(self._body, self._body, a - 1, b - 1, collide)
        client.changeDynamics(self._body, -1, linearDamping=0.0, angularDamping=0.0)
        self._joints = list(range(len(robot.joints)))
        self._level = base_frame(robot)
        self._to_trunk = pybullet.invertTransform(ORIGIN, self._level)
        self._gains = [self.servo_gain] * len(self._joints)

    def _apply(self, conditions: Conditions) -> None:
        client = self._client
        for index, body in enumerate(self.robot.bodies):
            client.changeDynamics(
                self._body,
                index - 1,
                mass=body.mass_kg * conditions.mass_factor + (conditions.payload_kg if index == 0 else 0.0),
                localInertiaDiagonal=principal_axes(body.inertia)[0] * conditions.mass_factor,
                lateralFriction=conditions.friction,
                frictionAnchor=True,  # or the solver's small errors add up, and a standing robot creeps
            )
        for index, joint in enumerate(self.robot.joints):
            # Only this call takes a top speed, which then stays with the motor.
            client.setJointMotorControl2(self._body, index, pybullet.POSITION_CONTROL, maxVelocity=joint.drive_rad_s)

    def _place(self, height_m: float, angles_rad: np.ndarray) -> None:
        client = self._client
        client.resetBasePositionAndOrientation(self._body, (0, 0, height_m), self._level)
        for joint, angle_rad in enumerate(angles_rad.tolist()):
            client.resetJointState(self._body, joint, angle_rad, 0.0)
        # Setting a filter makes Bullet forget the link's cached contacts, which would carry history.
        for link in range(-1, len(self._joints)):
            client.setCollisionFilterGroupMask(self._body, link, ROBOT_GROUP, EVERYTHING)

    def _drive(self, angles_rad: np.ndarray, conditions: Conditions) -> None:
        self._client.setJointMotorControlArray(
            self._body,
            self._joints,
            pybullet.POSITION_CONTROL,
            targetPositions=angles_rad.tolist(),
            forces=conditions.torques_nm,
            positionGains=self._gains,
        )

    def _turn_robot(self, yaw_rad: float, position_m: Sequence[float]) -> None:
        client = self._client
        base = client.getBasePositionAndOrientation(self._body)[1]
        linear, angular = client.getBaseVelocity(self._body)
        client.resetBasePositionAndOrientation(self._body, position_m, turned_quaternion(base, yaw_rad))
        client.resetBaseVelocity(self._body, turned(linear, yaw_rad), turned(angular, yaw_rad))

    def _turn_ground(self, yaw_rad: float, gravity_m_s2: Sequence[float]) -> None:
        self._client.setGravity(*gravity_m_s2)
        # The plane turns too, which keeps its cached contacts.
        self._client.resetBasePositionAndOrientation(self._floor, ORIGIN, turned_quaternion(LEVEL, yaw_rad))

    def _move_bumps(self, centres_m: Sequence[Sequence[float]], yaw_rad: float) -> None:
        orientation = turned_quaternion(LEVEL, yaw_rad)
        for bump, centre_m in zip(self._bumps, centres_m):
            self._client.resetBasePositionAndOrientation(bump, centre_m, orientation)

    def _push(self, velocity_m_s: Sequence[float]) -> None:
        linear, angular = self._client.getBaseVelocity(self._body)
        self._client.resetBaseVelocity(self._body, np.add(linear, velocity_m_s), angular)

    def advance(self, steps: int) -> None:
        # Bullet's own numSubSteps would multiply every servo's torque.
        step, client = pybullet.stepSimulation, self._client.id
        for _ in range(steps):
            step(client)

    def _state(self) -> State:
        position_m, base = self._client.getBasePositionAndOrientation(self._body)
        _, quaternion = pybullet.multiplyTransforms(ORIGIN, base, *self._to_trunk)
        joints = self._client.getJointStates(self._body, self._joints)
        return State(position_m, quaternion, [joint[0] for joint in joints])

    def _contacts(self) -> list[Contact]:
        points = self._client.getContactPoints(bodyA=self._body)
        return [Contact(point[3] + 1, point[5]) for point in points if self._carries(point)]

    def trunk_touches(self) -> bool:
        return any(map(self._carries, self._client.getContactPoints(bodyA=self._body, linkIndexA=-1)))

    def _carries(self, point: tuple[Any, ...]) -> bool:
        other_body, distance_m, force_n = point[2], point[8], point[9]
        return other_body != self._body and (force_n > 0 or distance_m <= 0)

    def torques_nm(self) -> np.ndarray:
        return np.array([joint[3] for joint in self._client.getJointStates(self._body, self._joints)])

    def close(self) -> None:
        self._client.close()


simulate = BulletPhysics


def touching_bodies(robot: Robot, poses_rad: np.ndarray, margin_m: float) -> set[tuple[int, int]]:
    """The pairs of bodies that come within `margin_m` of each other in any of the poses."""
    client = Client()
    # Bullet measures distances only between two models, so the robot is compared with its twin.
    twins = [load(robot, client.id) for _ in range(2)]
    pairs = set()
    for pose in poses_rad[:, :, None].tolist():
        for twin in twins:
            client.resetJointStatesMultiDof(twin, range(len(pose)), pose)
        pairs |= {(point[3] + 1, point[4] + 1) for point in client.getClosestPoints(*twins, margin_m)}
    client.close()
    return {(a, b) for a, b in pairs if a < b and robot.joints[b - 1].parent != a}
