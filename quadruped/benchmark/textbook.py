"""The textbook loop on a robot's own file."""

import tempfile
from pathlib import Path

from lxml import etree

from quadruped import defaults
from quadruped.physics.textbook import TextbookLoop
from quadruped.robot.model import Robot
from quadruped.robot_files.expand_xacro import expand, uses_xacro
from quadruped.robot_files.locate import Locator
from quadruped.robot_files.overrides import read_overrides
from quadruped.robot_files.xmlfile import read_xml


def textbook_loop(robot: Robot, file: Path) -> TextbookLoop:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "robot.urdf")
        path.write_bytes(_loadable(file))
        return TextbookLoop(robot, path, defaults.PERIOD_S)


def _loadable(file: Path) -> bytes:
    """The file with only what PyBullet cannot do without: macros expanded, and meshes found or left out."""
    overrides = read_overrides(file, {})
    root = read_xml(file)
    if uses_xacro(root):
        root = expand(file, overrides)
    locator = Locator(file, overrides.packages)
    for mesh in root.findall("link/*/geometry/mesh"):
        if found := locator.find(mesh.get("filename")):
            mesh.set("filename", str(found))
        else:
            shape = mesh.getparent().getparent()
            shape.getparent().remove(shape)
    root.set("name", "robot")
    return bytes(etree.tostring(root)).replace(b"><", b">\n<")  # it breaks long lines
