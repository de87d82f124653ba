"""The PyBullet engine.

Bullet solves friction along two fixed axes, and weighs each by how heavy the foot seems along it. A leg is light in
its own plane and heavy across it, so on most headings a sliding foot is pushed aside and not back: the floor has a
grain. So every so often the whole scene is turned until the legs lie halfway between the axes, where they weigh the
same. That only changes the coordinates, and it makes a gait behave the same on every heading.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import njit

from quadruped.errors import InputError
from quadruped.physics.bullet_ground import BulletGround, add_fixed
from quadruped.physics.bullet_model import Client, links_named, load, pybullet
from quadruped.physics.bullet_rotors import Rotors
from quadruped.physics.interface import ALL, Conditions, Contact, Physics
from quadruped.physics.track import LEVEL, ORIGIN, Track, turned, turned_quaternion
from quadruped.robot.geometry import principal_axes, rpy_from_rotation
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot

# Bullet pads each mesh by 0.001 of its units. In metres, that would hold a small robot's feet off the ground.
LEG_UNITS = 4.0
ROBOT_GROUP = 1
GROUND_GROUP = 2
EVERYTHING = ROBOT_GROUP | GROUND_GROUP
MAX_REPEATED_S = 600  # which bounds the memory of a long play
BASE_NUMBERS = 7  # its position and its quaternion
X_FIRST = [1, 2, 3, 0]  # Bullet's quaternions end with w
AXES_3, AXES_4 = np.eye(3).tolist(), np.eye(4).tolist()

Call = tuple[str, tuple[Any, ...]]


def base_frame(robot: Robot) -> Sequence[float]:
    """The orientation by which Bullet knows a level trunk: that of its principal axes."""
    return tuple(pybullet.getQuaternionFromEuler(rpy_from_rotation(principal_axes(robot.bodies[0].inertia)[1])))


class BulletPhysics(Physics):
    """One robot. Bullet cannot copy its contacts' history, so a pickle goes through the episode again."""

    _has_scene = True

    def __init__(self, robot: Robot, step_s: float, iterations: int) -> None:
        super().__init__(robot, step_s, copies=1)
        self._iterations = iterations
        self._calls: list[Call] = []  # since the reset
        self._scale = LEG_UNITS / robot.leg_length_m
        self._level = base_frame(robot)
        self._to_trunk = _product_matrix(pybullet.invertTransform(ORIGIN, self._level)[1])
        self._trunk_yaw_rad = _even_yaw_rad(robot)
        self._scene_yaw_rad = 0.0  # from the world's axes to the engine's
        self._build()

    def _build(self) -> None:
        robot, step_s = self.robot, self.step_s
        self._client = client = Client()
        client.setPhysicsEngineParameter(
            fixedTimeStep=step_s,
            numSolverIterations=self._iterations,
            deterministicOverlappingPairs=1,
            enableFileCaching=0,
        )
        self._floor = add_fixed(client.createCollisionShape(pybullet.GEOM_PLANE), client.id)
        self._ground = BulletGround(client.id, self._scale)
        flags = pybullet.URDF_USE_SELF_COLLISION if robot.colliding_bodies else 0
        self._body = load(robot, client.id, flags, scale=self._scale)
        self._links = [-1, *links_named("j", self._body, client.id)]  # for each of the robot's bodies
        self._rotors = Rotors(client, self._body, step_s, self._scale)
        if robot.colliding_bodies:
            for a, b in itertools.combinations(range(len(robot.bodies)), 2):
                collide = (a, b) in robot.colliding_bodies
                client.setCollisionFilterPair(self._body, self._body, self._links[a], self._links[b], collide)
        client.changeDynamics(self._body, -1, linearDamping=0.0, angularDamping=0.0)
        self._apply(self.conditions[0])

    def __reduce__(self) -> tuple[Any, ...]:
        if self._steps * self.step_s > MAX_REPEATED_S:
            raise InputError(f"In Bullet, an environment can be copied only within {MAX_REPEATED_S} s of a reset.")
        return _repeated, (self.robot, self.step_s, self._iterations, self._calls)

    def reset(
        self, angles_rad: np.ndarray, conditions: Conditions, copy: int = 0, height_m: float | None = None
    ) -> None:
        self._calls = [("reset", (angles_rad.copy(), conditions, copy, height_m))]
        super().reset(angles_rad, conditions, copy, height_m)

    def advance(self, commands_rad: np.ndarray) -> Track:
        self._remember("advance", commands_rad)
        return super().advance(commands_rad)

    def _remember(self, method: str, *arguments: Any) -> None:
        if self._steps * self.step_s <= MAX_REPEATED_S:
            self._calls.append((method, arguments))

    def _apply(self, conditions: Conditions) -> None:
        for link, body in zip(self._links, self.robot.bodies):
            self._client.changeDynamics(
                self._body,
                link,
                mass=body.mass_kg * conditions.mass_factor + (conditions.payload_kg if link == -1 else 0.0),
                localInertiaDiagonal=principal_axes(body.inertia)[0] * conditions.mass_factor * self._scale**2,
                lateralFriction=conditions.friction,
                frictionAnchor=True,  # or the solver's small errors add up, and a standing robot creeps
            )
        self._rotors.fit(conditions.servos(self.robot))

    def _place(self, copy: int, has_new_conditions: bool) -> None:
        # What is no number stays in Bullet's caches.
        if self.has_diverged[copy]:
            self.close()
            self._build()
        elif has_new_conditions:
            self._apply(self.conditions[copy])
        client, start = self._client, self.configuration()
        self._scene_yaw_rad = 0.0
        self._ground.clear()  # the order in which its bodies were made decides the order of contacts
        client.resetBasePositionAndOrientation(self._body, self._in_scene(start.position_m), self._level)
        self._rotors.place(start.angles_rad)
        # Setting a filter makes Bullet forget the link's cached contacts, which would carry history.
        for link in self._links:
            client.setCollisionFilterGroupMask(self._body, link, ROBOT_GROUP, EVERYTHING)

    def _follow(self, now: Track, copies: slice = ALL) -> None:
        client, conditions, state = self._client, self.conditions[0], now[0].configuration()
        yaw_rad = self._trunk_yaw_rad - state.heading_rad
        turn_rad = yaw_rad - self._scene_yaw_rad
        self._scene_yaw_rad = yaw_rad
        self._turn_robot(turn_rad, self._in_scene(state.position_m))
        client.setGravity(*self._in_scene(conditions.gravity_m_s2))
        # The ground turns too, which keeps its cached contacts.
        orientation = turned_quaternion(LEVEL, yaw_rad)
        client.resetBasePositionAndOrientation(self._floor, ORIGIN, orientation)
        if conditions.terrain:
            self._ground.lay(conditions.terrain, state.position_m, self._scene_reaches_m(now).item(), yaw_rad)

    def _step(self, commands_rad: np.ndarray) -> np.ndarray:
        client, body, rotors = self._client.id, self._body, self._rotors
        joints = np.array(rotors.read())
        read = np.empty((commands_rad.shape[1], BASE_NUMBERS + len(joints)))
        # Bullet's own numSubSteps would hold the torques, and multiply them.
        for command_rad, row in zip(commands_rad[0], read):
            rotors.drive(command_rad, joints)
            pybullet.stepSimulation(client)
            position, base = pybullet.getBasePositionAndOrientation(body, client)
            row[:] = [*position, *base, *rotors.read()]
            joints = row[BASE_NUMBERS:]
        return self._track_of(read).rows[None]

    def _track_of(self, read: np.ndarray) -> Track:
        """Back from the engine's axes to the world's, and from the trunk's principal axes to its own."""
        count = len(self.robot.joints)
        track = Track(np.zeros((len(read), self.present.rows.shape[-1])))
        track.positions_m[:] = _times(read[:, :3], np.array([self._in_world(axis) for axis in AXES_3]))
        to_world = [turned_quaternion(axis, -self._scene_yaw_rad) for axis in AXES_4]
        track.quaternions[:, X_FIRST] = _times(read[:, 3:BASE_NUMBERS], self._to_trunk @ to_world)
        track.angles_rad[:] = read[:, -2 * count : -count]
        track.speeds_rad_s[:] = read[:, -count:]
        linear, angular = self._client.getBaseVelocity(self._body)
        w, x, y, z = track.quaternions[-1].tolist()
        spin_rad_s = pybullet.rotateVector((-x, -y, -z, w), turned(angular, -self._scene_yaw_rad))
        track.trunk_velocities[-1] = (*self._in_world(linear), *spin_rad_s)
        return track

    def push(self, velocity_m_s: Sequence[float], copy: int = 0) -> None:
        self._remember("push", tuple(velocity_m_s))
        super().push(velocity_m_s, copy)

    def _push(self, velocity_m_s: Sequence[float], copy: int) -> None:
        linear, angular = self._client.getBaseVelocity(self._body)
        self._client.resetBaseVelocity(self._body, np.add(linear, self._in_scene(velocity_m_s)), angular)

    def turn(self, yaw_rad: float, copy: int = 0) -> None:
        self._remember("turn", yaw_rad)
        self._turn_robot(yaw_rad, self._client.getBasePositionAndOrientation(self._body)[0])

    def _in_scene(self, vector: Sequence[float]) -> Sequence[float]:
        """A position, velocity or acceleration, in the engine's axes and units."""
        return turned([self._scale * value for value in vector], self._scene_yaw_rad)

    def _in_world(self, vector: Sequence[float]) -> Sequence[float]:
        return turned([value / self._scale for value in vector], -self._scene_yaw_rad)

    def _turn_robot(self, yaw_rad: float, position: Sequence[float]) -> None:
        """Turn the robot and its velocity by so much, and move its trunk to a `position` in the scene."""
        client = self._client
        _, base = client.getBasePositionAndOrientation(self._body)
        linear, angular = client.getBaseVelocity(self._body)
        client.resetBasePositionAndOrientation(self._body, position, turned_quaternion(base, yaw_rad))
        client.resetBaseVelocity(self._body, turned(linear, yaw_rad), turned(angular, yaw_rad))

    def contacts(self, copy: int = 0) -> list[Contact]:
        contacts = []
        for point in self._client.getContactPoints(bodyA=self._body):
            other_body, link, place, distance, force = (point[index] for index in (2, 3, 5, 8, 9))
            if other_body != self._body and (force > 0 or distance <= 0):
                contacts.append(Contact(self._links.index(link), self._in_world(place)))
        return contacts

    def close(self) -> None:
        self._client.close()


def _repeated(robot: Robot, step_s: float, iterations: int, calls: list[Call]) -> BulletPhysics:
    physics = BulletPhysics(robot, step_s, iterations)
    for method, values in calls:
        getattr(physics, method)(*values)
    return physics


def _even_yaw_rad(robot: Robot) -> float:
    """The heading at which the legs' planes are nearest to halfway between the engine's axes."""
    knee_axes = Kinematics(robot).axes(robot.stance_rad)[[leg.joints[-1] for leg in robot.legs]]
    # Directions that are a quarter turn apart count as one.
    typical_rad = np.angle(np.sum((knee_axes[:, 0] + 1j * knee_axes[:, 1]) ** 4)) / 4
    return float(np.pi / 4 - typical_rad)


@njit(cache=True)
def _times(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """rows @ matrix, rounded the same for any number of rows, so that watching a robot does not change its path."""
    product = np.zeros(rows.shape)
    for row, column, k in np.ndindex(*rows.shape, len(matrix)):
        product[row, column] += rows[row, k] * matrix[k, column]
    return product


def _product_matrix(quaternion: Sequence[float]) -> np.ndarray:
    """The matrix by which a row that is a quaternion is multiplied on the right by `quaternion`."""
    x, y, z, w = quaternion
    return np.array([[w, -z, y, -x], [z, w, -x, -y], [-y, x, w, -z], [x, y, z, w]])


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
