"""An MJCF file as one text that is safe to compile: with its includes in it, and with no file or plugin to load."""

import math
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from lxml import etree

from quadruped.errors import InputError
from quadruped.robot_files.description import MAX_LINKS, MAX_SHAPES
from quadruped.robot_files.elements import Element
from quadruped.robot_files.locate import Locator
from quadruped.robot_files.xmlfile import MAX_FILE_BYTES, read_xml

MAX_INCLUDES = 200
MAX_ELEMENTS = 100_000
# These change nothing of the robot's bodies, and are where files differ most between MuJoCo's releases.
UNUSED_SECTIONS = ("option", "size", "visual", "statistic", "sensor", "custom", "deformable", "extension")
UNUSED_PARTS = ("texture", "hfield", "skin", "layer", "light", "camera", "composite", "flexcomp", "lengthrange")
UNUSED_ATTRIBUTES = {"material": ("texture",), "compiler": ("convexhull", "exactmeshinertia")}


class MeshReference(NamedTuple):
    reference: str
    beside: Path  # the folder of the file that names it


class MjcfText(NamedTuple):
    text: str
    meshes: dict[str, MeshReference]  # by name, for those that the text leaves empty


def mjcf_text(path: Path, root: Element, locator: Locator) -> MjcfText:
    folders = _include(path, root, locator)
    for plugin in root.iter("plugin"):
        name = plugin.get("plugin") or plugin.get("instance")
        raise InputError(f"{path}: it needs the plugin '{name}', and a robot file never loads code. Remove that.")
    for model in root.iter("model", "attach"):
        raise InputError(f"{path}: <{model.tag}> is not read. Give the robot's own file, or use <include>.")
    _remove_unused(root)
    _refuse_too_many(path, root)
    meshes = _take_meshes(path, root, folders)
    for element in root.xpath("//*[@file]"):
        raise InputError(f"{path}: the file that <{element.tag}> names is not read. Remove it.")
    return MjcfText(etree.tostring(root, encoding="unicode"), meshes)


def _include(path: Path, root: Element, locator: Locator) -> dict[Element, Path]:
    """Put each included file's content in its place. Returns the folder of the file that each such element is from."""
    folders: dict[Element, Path] = {}
    included = {path.resolve()}
    while (element := root.find(".//include")) is not None:
        reference = element.get("file", "")
        found = locator.find(reference, folders.get(element)) or locator.find(reference)
        if found is None:
            raise InputError(f"{path}: it includes {reference}, which was not found. Put that beside it.")
        if not locator.may_read(found):
            raise InputError(
                f"{path}: it may not read {found}, which is hidden or outside its own folder. "
                "Name that folder with --set robot.packages.NAME=FOLDER."
            )
        if found.resolve() in included:
            raise InputError(f"{path}: it includes {reference} twice, or within itself. Remove one.")
        included.add(found.resolve())
        if len(included) > MAX_INCLUDES or sum(each.stat().st_size for each in included) > MAX_FILE_BYTES:
            raise InputError(f"{path}: it may include {MAX_INCLUDES} files and {MAX_FILE_BYTES // 10**6} MB at most.")
        content = read_xml(found)
        folders |= dict.fromkeys(content.iter("include", "mesh"), found.parent)
        parent = element.getparent()
        place = parent.index(element)
        parent[place : place + 1] = list(content)
    return folders


def _remove_unused(root: Element) -> None:
    for geom in root.xpath("//geom[@hfield or @type='hfield']"):
        geom.attrib.pop("hfield", None)  # the geom stays, since a contact pair may name it
        geom.attrib.update({"type": "sphere", "size": "1"})
    for section in [section for section in root if section.tag in UNUSED_SECTIONS]:
        root.remove(section)
    etree.strip_elements(root, *UNUSED_PARTS)
    for tag, names in UNUSED_ATTRIBUTES.items():
        for element in root.iter(tag):
            etree.strip_attributes(element, *names)


def _refuse_too_many(path: Path, root: Element) -> None:
    counts = {"body": 0.0, "joint": 0.0, "geom": 0.0, "element": 0.0}
    copies = {root: 1.0}
    for element in root.iterdescendants():
        copies[element] = copies[element.getparent()] * (_count(element) if element.tag == "replicate" else 1)
        for kind in {element.tag, "element"} & counts.keys():
            counts[kind] += copies[element]
    for kind, most in (("body", MAX_LINKS), ("joint", MAX_LINKS), ("geom", MAX_SHAPES), ("element", MAX_ELEMENTS)):
        if counts[kind] > most:
            raise InputError(f"{path}: it may have {most:,} of <{kind}> at most. Give the robot's own file.")
    for mesh in root.xpath("//mesh[@builtin]"):
        raise InputError(f"{path}: the built-in mesh '{mesh.get('name')}' is not read. Give it as a file.")


def _count(replicate: Element) -> float:
    try:
        return max(1.0, float(replicate.get("count", 1)))
    except ValueError:
        return math.inf


def _take_meshes(path: Path, root: Element, folders: dict[Element, Path]) -> dict[str, MeshReference]:
    compiler = {name: value for element in root.findall("compiler") for name, value in element.items()}
    prefix = compiler.get("meshdir", compiler.get("assetdir", "")) or "."
    meshes = {}
    for mesh in root.findall("asset/mesh[@file]"):
        file = PureWindowsPath(mesh.attrib.pop("file"))  # which splits at either slash
        mesh.attrib.pop("content_type", None)
        mesh.set("name", mesh.get("name") or file.stem)
        reference = file.name if compiler.get("strippath") == "true" else file.as_posix()
        is_whole = file.anchor or file.parts[:1] == ("package:",)
        reference = reference.replace("package:/", "package://") if is_whole else f"{prefix}/{reference}"
        meshes[mesh.get("name")] = MeshReference(reference, folders.get(mesh, path.resolve().parent))
    return meshes
