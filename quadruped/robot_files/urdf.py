"""A URDF or xacro file as a checked tree of links."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from quadruped.errors import InputError
from quadruped.robot.geometry import unit
from quadruped.robot.model import SPIN_UP_S, Body, Joint
from quadruped.robot_files.description import HINGES, MAX_LINKS, Connection, Description, accessories_of
from quadruped.robot_files.elements import Element, Reader
from quadruped.robot_files.notes import Notes
from quadruped.robot_files.overrides import SPIN_UPS_S, Overrides
from quadruped.robot_files.shapes import ShapeReader

JOINT_TYPES = (*HINGES, "fixed", "prismatic", "floating", "planar", "spherical")
OTHER_FORMATS = {"sdf": "a Gazebo (SDF) model", "COLLADA": "a mesh"}
INERTIA_ENTRIES = (("ixx", "ixy", "ixz"), ("ixy", "iyy", "iyz"), ("ixz", "iyz", "izz"))


def read_urdf(path: Path, root: Element, expanded: bool, overrides: Overrides, notes: Notes) -> Description:
    if root.tag != "robot":
        what = OTHER_FORMATS.get(root.tag, f"an XML file of <{root.tag}>")
        raise InputError(f"{path}: this is {what}, and neither URDF nor MJCF. Export the robot as one of those.")
    reader = Reader(path, root, expanded, overrides.scale)
    link_elements, joint_elements = _by_name(reader, root, "link"), _by_name(reader, root, "joint")
    if not link_elements:
        raise InputError(f"{path}: it has no links. If it only defines macros, give the file that uses them.")
    connections = [_connection(reader, element, link_elements) for element in joint_elements.values()]
    base, connections = _as_tree(reader, connections, link_elements, joint_elements)
    shapes = ShapeReader(reader, root, overrides, notes)
    links = {name: _link(reader, element, notes) for name, element in link_elements.items()}
    accessories = accessories_of(base, connections, links)
    for name, element in link_elements.items():
        collisions, visuals = (shapes.shapes(element, role, name in accessories) for role in ("collision", "visual"))
        links[name] = replace(links[name], collisions=collisions, visuals=visuals or collisions)
    if reader.has_decimal_commas:
        notes.add("Decimal commas were read as decimal points")
    if reader.has_extra_zeros:
        notes.add("A trailing zero was dropped from a list that had a number too many")
    name = root.get("name", "").strip() or path.name.split(".")[0]
    return Description(name, base, links, connections, _friction(reader, root), shapes.mesh_files.sizes_m)


def _by_name(reader: Reader, root: Element, tag: str) -> dict[str, Element]:
    elements: dict[str, Element] = {}
    for element in root.findall(tag):
        name = reader.text(element, "name")
        if name in elements:
            raise reader.refuse(element, f"this is a duplicate: another {tag} has that name. Rename one.")
        if len(elements) == MAX_LINKS:
            raise reader.refuse(element, f"a robot may have {MAX_LINKS} {tag}s at most. Merge fixed parts.")
        elements[name] = element
    return elements


def _link(reader: Reader, element: Element, notes: Notes) -> Body:
    name = reader.text(element, "name")
    mass_kg, frame, inertia = 0.0, np.eye(4), np.zeros((3, 3))
    inertial = element.find("inertial")
    if inertial is None:
        notes.add("Links with no <inertial> weigh nothing", name)
    else:
        mass_kg = float(reader.numbers(reader.child(inertial, "mass"), "value", 1)[0])
        if mass_kg < 0:
            raise reader.refuse(inertial, "its mass is negative. Give its mass in kg.")
        frame, moments = reader.origin(inertial), inertial.find("inertia")
        inertia = np.array([[reader.number(moments, entry) for entry in row] for row in INERTIA_ENTRIES])
        inertia = frame[:3, :3] @ inertia @ frame[:3, :3].T * reader.scale**2 * (mass_kg > 0)
    return Body(name, mass_kg, frame[:3, 3], inertia, (), ())


def _connection(reader: Reader, element: Element, links: dict[str, Element]) -> Connection:
    kind = reader.text(element, "type")
    if kind not in JOINT_TYPES:
        raise reader.refuse(element, f"'{kind}' is no joint type. Use one of {', '.join(JOINT_TYPES)}.")
    parent, child = (reader.text(reader.child(element, end), "link") for end in ("parent", "child"))
    for link in (parent, child):
        if link not in links and link != "world":
            raise reader.refuse(element, f"it joins the link '{link}', which is not defined. Check the name.")
    axis = reader.vector(element.find("axis"), "xyz", (1, 0, 0))
    if kind in HINGES and np.linalg.norm(axis) < 1e-9:
        raise reader.refuse(element, 'its axis is zero. Give the direction it turns about, such as "0 1 0".')
    limit, mimic = element.find("limit"), element.find("mimic")
    lower, upper = sorted((reader.number(limit, "lower"), reader.number(limit, "upper")))
    joint = Joint(
        name=reader.text(element, "name"),
        parent=-1,
        origin=reader.origin(element),
        axis=unit(axis),
        limits_rad=(lower, upper) if kind != "continuous" and upper - lower > 1e-6 else (),
        torque_nm=reader.number(limit, "effort"),
        speed_rad_s=reader.number(limit, "velocity"),
        damping_nm_s=max(0.0, reader.number(element.find("dynamics"), "damping")),
        spin_up_s=float(np.clip(reader.number(element.find("dynamics"), "spin_up_s", SPIN_UP_S), *SPIN_UPS_S)),
    )
    return Connection(kind, parent, child, joint, "" if mimic is None else reader.text(mimic, "joint"))


def _as_tree(
    reader: Reader, connections: list[Connection], links: dict[str, Element], joints: dict[str, Element]
) -> tuple[str, list[Connection]]:
    """The root, and the connections depth first from it."""
    children: dict[str, list[Connection]] = {}
    attached: set[str] = set()
    for connection in connections:
        if connection.child in attached:
            raise reader.refuse(
                joints[connection.joint.name],
                f"it closes a loop, since the link '{connection.child}' already has a parent. "
                "Closed linkages cannot be simulated; model each leg as one chain.",
            )
        attached.add(connection.child)
        children.setdefault(connection.parent, []).append(connection)
    roots = [name for name in dict.fromkeys([*children, *links]) if name not in attached]
    trees = {root: _descendants(root, children) for root in roots}
    root = max(roots, key=lambda name: len(trees[name]), default="")
    reached = {root, *(connection.child for connection in trees.get(root, []))}
    for name in sorted(links.keys() - reached, key=lambda name: (name in attached, links[name].sourceline)):
        problem = "is part of a loop of joints" if name in attached else "is not attached to the robot"
        raise reader.refuse(links[name], f"this link {problem}. Join it to one parent, or remove it.")
    return root, trees[root]


def _descendants(root: str, children: dict[str, list[Connection]]) -> list[Connection]:
    found, waiting = [], children.get(root, [])[::-1]
    while waiting:
        found.append(waiting.pop())
        waiting += children.get(found[-1].child, [])[::-1]
    return found


def _friction(reader: Reader, root: Element) -> dict[str, float]:
    friction = {}
    for element in root.findall("gazebo[@reference]/mu1"):
        element.set("value", element.get("value") or element.text or "")
        friction[element.getparent().get("reference")] = reader.number(element, "value")
    for element in root.findall("link/contact/lateral_friction"):
        friction[element.getparent().getparent().get("name")] = reader.number(element, "value")
    return friction
