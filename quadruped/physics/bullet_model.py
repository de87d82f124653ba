"""Importing PyBullet quietly, and handing it a Robot as a URDF that it reads correctly."""

import tempfile
import weakref
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from quadruped.physics.quiet import silenced
from quadruped.robot.geometry import pose_of, principal_axes, rpy_from_rotation
from quadruped.robot.model import Body, Joint, Mechanism, Shape

MAX_LINKS = 128
ROTOR_MASS_SHARE = 1e-6  # of the robot's


with silenced():
    import pybullet

__all__ = ["Client", "links_named", "load", "pybullet"]


class Client:
    """PyBullet's functions, bound to one simulation of our own."""

    def __init__(self) -> None:
        self.id = pybullet.connect(pybullet.DIRECT)
        self.close = weakref.finalize(self, pybullet.disconnect, self.id)

    def __getattr__(self, name: str) -> Any:
        function = self.__dict__[name] = partial(getattr(pybullet, name), physicsClientId=self.id)
        return function


def load(mechanism: Mechanism, client: int, flags: int = 0, drawn: bool = False, scale: float | None = None) -> int:
    """Add the mechanism to a simulation. Users' names never reach the engine: joint i is called j<i>.

    A `drawn` one has its visual shapes, on further links, and nothing to collide with. One that is to be
    simulated has a `scale` for its lengths, and beside joint i a joint r<i> with a link of next to no weight.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        colours = MAX_LINKS // len(mechanism.bodies) - 1
        parts = [
            _drawn_links(index, body, colours, folder)
            if drawn
            else _link(f"b{index}", body, _shapes("collision", body.collisions, folder))
            for index, body in enumerate(mechanism.bodies)
        ]
        for index, joint in enumerate(mechanism.joints):
            lower, upper = joint.limits_rad or (0, -1)  # Bullet clamps targets unless lower > upper
            parts.append(
                f'<joint name="j{index}" type="{"revolute" if joint.limits_rad else "continuous"}">'
                f'<parent link="b{joint.parent}"/><child link="b{index + 1}"/>{_origin(joint.origin)}'
                f'<axis xyz="{_words(joint.axis)}"/><dynamics damping="{joint.damping_nm_s * (scale or 1.0) ** 2}"/>'
                f'<limit lower="{lower}" upper="{upper}" effort="0" velocity="0"/></joint>'
            )
            if scale:
                parts.append(_rotor(f"r{index}", joint, ROTOR_MASS_SHARE * mechanism.mass_kg))
        path = folder / "robot.urdf"
        # Bullet breaks a long line wherever its buffer ends.
        path.write_text(f'<robot name="robot">{"".join(parts)}</robot>'.replace("><", ">\n<"))
        flags |= pybullet.URDF_USE_INERTIA_FROM_FILE | pybullet.URDF_USE_IMPLICIT_CYLINDER
        with silenced():
            return int(pybullet.loadURDF(str(path), flags=flags, globalScaling=scale or 1.0, physicsClientId=client))


def links_named(letter: str, body: int, client: int) -> list[int]:
    """Bullet's numbers for the joints called <letter>0, <letter>1 and so on."""
    infos = [pybullet.getJointInfo(body, link, client) for link in range(pybullet.getNumJoints(body, client))]
    numbered = {int(name[1:]): link for link, name, *_ in infos if name.startswith(letter.encode())}
    return [numbered[index] for index in range(len(numbered))]


def _rotor(name: str, joint: Joint, mass_kg: float) -> str:
    rotor = Body(name, mass_kg, np.zeros(3), np.eye(3), (), ())
    return (
        f'{_link(name, rotor, "")}<joint name="{name}" type="continuous"><parent link="b{joint.parent}"/>'
        f'<child link="{name}"/>{_origin(joint.origin)}<axis xyz="{_words(joint.axis)}"/></joint>'
    )


def _words(numbers: Iterable[Any]) -> str:
    return " ".join(repr(float(number)) for number in numbers)


def _origin(pose: np.ndarray) -> str:
    return f'<origin xyz="{_words(pose[:3, 3])}" rpy="{_words(rpy_from_rotation(pose[:3, :3]))}"/>'


def _link(name: str, body: Body, shapes: str) -> str:
    moments, axes = principal_axes(body.inertia)
    xx, yy, zz = moments.tolist()
    return (
        f'<link name="{name}"><inertial>{_origin(pose_of(axes, body.centre_m))}<mass value="{body.mass_kg}"/>'
        f'<inertia ixx="{xx}" iyy="{yy}" izz="{zz}" ixy="0" ixz="0" iyz="0"/></inertial>{shapes}</link>'
    )


def _shapes(tag: str, shapes: Iterable[Shape], folder: Path, material: str = "") -> str:
    return "".join(
        f"<{tag}>{_origin(shape.pose)}<geometry>{_geometry(shape, folder)}</geometry>{material}</{tag}>"
        for shape in shapes
    )


def _drawn_links(index: int, body: Body, colours: int, folder: Path) -> str:
    """The window gives a link one colour, so each colour is a link fixed to the body. The rarest share one."""
    common = [rgb for rgb, _ in Counter(shape.rgb for shape in body.visuals).most_common(colours)]
    parts = _link(f"b{index}", body, "")
    for number, rgb in enumerate(common):
        name = f"b{index}c{number}"
        shapes = [shape for shape in body.visuals if (shape.rgb if shape.rgb in common else common[-1]) == rgb]
        material = f'<material name="{name}"><color rgba="{_words(rgb)} 1"/></material>'
        parts += _link(name, body, _shapes("visual", shapes, folder, material))
        parts += f'<joint name="{name}" type="fixed"><parent link="b{index}"/><child link="{name}"/></joint>'
    return parts


def _geometry(shape: Shape, folder: Path) -> str:
    if shape.kind == "mesh":
        mesh_path = folder / f"{id(shape)}.obj"
        lines = [f"v {_words(vertex)}" for vertex in shape.vertices]
        mesh_path.write_text("\n".join(lines + [f"f {a} {b} {c}" for a, b, c in shape.faces + 1]) + "\n")
        return f'<mesh filename="{mesh_path.name}"/>'
    if shape.kind == "box":
        return f'<box size="{_words(shape.size_m)}"/>'
    return f'<{shape.kind} radius="{shape.size_m[0]}" length="{shape.size_m[-1]}"/>'
