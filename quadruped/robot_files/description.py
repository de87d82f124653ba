"""A robot as its file has it, whatever the format: links, and the joints between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from quadruped.robot.model import Body, Joint

MAX_LINKS = 1000
MAX_SHAPES = 5000
MAX_ACCESSORY_SHARE = 0.1  # of the robot's mass
HINGES = ("revolute", "continuous")


@dataclass(frozen=True)
class Connection:
    """A joint of the file. Its `joint.parent` means nothing until links have become bodies."""

    kind: str  # as URDF names it
    parent: str
    child: str
    joint: Joint
    mimics: str = ""


@dataclass(frozen=True)
class Description:
    name: str
    root: str
    links: dict[str, Body]
    connections: list[Connection]  # depth first from the root
    friction: dict[str, float]  # by link
    mesh_sizes_m: dict[str, float]  # by the file's name: the longest side of its largest use
    couplings: dict[str, str] = field(default_factory=dict)  # by joint: what else moves it, in words
    poses_rad: Sequence[Mapping[str, float]] = ()  # that the file names, the likeliest stance first


def accessories_of(root: str, connections: list[Connection], links: dict[str, Body]) -> set[str]:
    """Light parts fixed to the trunk that carry no leg, such as a camera from another package."""
    fixed = {root}
    for connection in connections:
        if connection.kind == "fixed" and connection.parent in fixed:
            fixed.add(connection.child)
    structure = {root} | links.keys() - fixed
    for connection in reversed(connections):
        if connection.child in structure:
            structure.add(connection.parent)
    light_kg = MAX_ACCESSORY_SHARE * sum(link.mass_kg for link in links.values())
    return {name for name in links.keys() - structure if links[name].mass_kg < light_kg}
