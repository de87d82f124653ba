"""An MJCF file as the description that a URDF gives. Of a scene, it takes the robot alone."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from quadruped.errors import InputError
from quadruped.robot.geometry import pose_of, rotation_about
from quadruped.robot.model import Body, Joint
from quadruped.robot_files.bodies import moved_body
from quadruped.robot_files.description import HINGES, Connection, Description, accessories_of
from quadruped.robot_files.elements import Element
from quadruped.robot_files.mjcf_shapes import MjcfShapes, scaled_pose
from quadruped.robot_files.mjcf_text import mjcf_text
from quadruped.robot_files.notes import Notes
from quadruped.robot_files.overrides import Overrides

if TYPE_CHECKING:
    from quadruped.physics.mujoco_import import MjcfBody, MjcfJoint

STANDING_WORDS = ("home", "stand", "default", "init")  # in a keyframe's name
LEAST_DRIVEN_JOINTS = 8  # with fewer actuators than the simplest robot needs, a file has just left them out
MODEL_OF_NO_NAME = "MuJoCo Model"


def read_mjcf(path: Path, root: Element, overrides: Overrides, notes: Notes) -> Description:
    from quadruped.physics.mujoco_import import CompiledMjcf  # a URDF is read with no engine

    shapes = MjcfShapes(path, overrides, notes)
    name = _name(path, root)
    text, references = mjcf_text(path, root, shapes.mesh_files.locator)
    readable = {name: shapes.read(name, reference) for name, reference in references.items()}
    try:
        shapes.compiled = compiled = CompiledMjcf(text, readable)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    numbers = _robots_bodies(compiled.bodies)
    if not numbers:
        raise InputError(
            f"{path}: this MJCF file has no bodies. Give the file that has the robot, or that includes it."
        )
    bodies = {number: compiled.bodies[number] for number in numbers}
    trunk = bodies[numbers[0]]
    joints = [joint for body in bodies.values() if body is not trunk for joint in body.joints]
    has_actuators = sum(joint.is_driven for joint in joints) >= LEAST_DRIVEN_JOINTS

    frames = {numbers[0]: pose_of(trunk.pose[:3, :3])}  # of each body, in its link
    links, connections = {trunk.name: _link(trunk, frames[numbers[0]], overrides.scale)}, []
    for number, body in list(bodies.items())[1:]:
        chain = list(_chain(body, bodies[body.parent].name, frames[body.parent], overrides.scale))
        for connection, _ in chain:
            links[connection.child] = Body(connection.child, 0.0, np.zeros(3), np.zeros((3, 3)), (), ())
        connections += [connection for connection, _ in chain]
        frames[number] = chain[-1][1]
        links[body.name] = _link(body, frames[number], overrides.scale)
    idle = {joint.name for joint in joints if has_actuators and not (joint.is_driven or joint.coupling or joint.mimics)}
    connections = [_held(each, notes) if each.joint.name in idle else each for each in connections]

    accessories = accessories_of(trunk.name, connections, links)
    for number, body in bodies.items():
        collisions, visuals = shapes.of_body(body, frames[number], body.name in accessories)
        links[body.name] = replace(links[body.name], collisions=collisions, visuals=visuals or collisions)
    keyframes = sorted(compiled.keyframes, key=lambda key: not any(word in key[0].lower() for word in STANDING_WORDS))
    return Description(
        name=name,
        root=trunk.name,
        links=links,
        connections=connections,
        friction={body.name: _friction(body) for body in bodies.values()},
        mesh_sizes_m=shapes.mesh_files.sizes_m,
        couplings={joint.name: joint.coupling for joint in joints if joint.coupling},
        poses_rad=[pose_rad for _, pose_rad in keyframes],
    )


def _name(path: Path, root: Element) -> str:
    """A scene is usually called after its robot, as in "go2 scene"."""
    name = root.get("model", "").strip().removesuffix(" scene").removesuffix("_scene")
    return name if name not in ("", "scene", MODEL_OF_NO_NAME) else path.name.split(".")[0]


def _robots_bodies(bodies: list[MjcfBody]) -> list[int]:
    """The numbers of the tree that has the most hinges, depth first."""
    trees: dict[int, list[int]] = {}
    roots = [0]
    for number, body in enumerate(bodies[1:], 1):
        roots.append(roots[body.parent] or number)
        trees.setdefault(roots[number], []).append(number)

    def hinges(tree: list[int]) -> int:
        return sum(joint.kind in HINGES for number in tree for joint in bodies[number].joints)

    return max(trees.values(), key=hinges, default=[])


def _link(body: MjcfBody, frame: np.ndarray, scale: float) -> Body:
    inertia = body.inertia * scale**2 * (body.mass_kg > 0)
    return moved_body(frame, Body(body.name, body.mass_kg, scale * body.centre_m, inertia, (), ()))


def _chain(body: MjcfBody, parent: str, frame: np.ndarray, scale: float) -> Iterator[tuple[Connection, np.ndarray]]:
    """A connection for each of the body's joints, with the body's frame in that one's child.

    A link's origin is on its joint, where a body's need not be. Between two joints of one body lies an empty link.
    """
    frame = frame @ scaled_pose(body.pose, scale)
    if not body.joints:
        fixed = Joint(f"{body.name} (fixed)", -1, frame, np.array([1.0, 0.0, 0.0]), (), 0.0, 0.0, 0.0)
        yield Connection("fixed", parent, body.name, fixed), np.eye(4)
    for joint in body.joints:
        child = body.name if joint is body.joints[-1] else f"{body.name} ({joint.name})"
        anchor_m = scale * joint.anchor_m
        undrawn = rotation_about(joint.axis, -joint.drawn_rad) if joint.kind in HINGES else None
        origin, frame = frame @ pose_of(undrawn, anchor_m), pose_of(position_m=-anchor_m)
        yield Connection(joint.kind, parent, child, _joint(joint, origin), joint.mimics), frame
        parent = child


def _joint(joint: MjcfJoint, origin: np.ndarray) -> Joint:
    """Its damping and armature stand for the motor, whose place the servo's model takes. No speed is ever stated."""
    return Joint(
        joint.name, -1, origin, joint.axis, joint.limits_rad, joint.torque_nm, speed_rad_s=0.0, damping_nm_s=0.0
    )


def _held(connection: Connection, notes: Notes) -> Connection:
    """As it is drawn, if it is a hinge or a spring. A ball joint stays, to be refused in a leg."""
    if connection.kind == "spherical":
        return connection
    notes.add("These have no actuator, so they are held still", connection.joint.name)
    return replace(connection, kind="fixed")


def _friction(body: MjcfBody) -> float:
    return max((geom.friction for geom in body.geoms if geom.collides), default=0.0)
