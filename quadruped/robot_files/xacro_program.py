"""The xacro library, as a program of its own: it finds files without ROS, and evaluates no Python.

What it reads can end up in the robot's names, and so in a run that is shared. So it reads only the robot's own
package and those that the user names, and it sees none of the user's environment.
"""

import json
import os
import re
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any
from xml.dom import minidom

import xacro
from lxml import etree
from xacro import substitution_args

from quadruped.errors import InputError
from quadruped.robot_files import expressions
from quadruped.robot_files.locate import Locator
from quadruped.robot_files.xmlfile import MAX_FILE_BYTES, read_xml

PACKAGE_MARK = "/package://"  # stands for $(find ...); the slash keeps xacro from taking it as relative
FOLDER_AND_PATTERN = re.compile(r"([^*?[]*/)?([^/]*[*?[].*)")
MAX_MEMORY_BYTES = 4 * 2**30
MAX_MESSAGE_LETTERS = 700
ONCE_UNPREFIXED = {"macro", "property", "include", "insert_block", "if", "unless", "arg"}
FOREIGN_SECTIONS = {"gazebo", "transmission", "ros2_control", "mujoco"}
URDF_TAGS = {
    *("robot", "link", "joint", "inertial", "mass", "inertia", "origin", "visual", "collision", "geometry", "contact"),
    *("box", "cylinder", "sphere", "capsule", "mesh", "material", "color", "texture", "sensor", *FOREIGN_SECTIONS),
    *("parent", "child", "axis", "limit", "dynamics", "mimic", "calibration", "safety_controller"),
}
NAME_ITS_PACKAGE = "Name the package's folder with --set robot.packages.NAME=FOLDER."


class Expansion:
    """Its methods take the place of those of xacro's functions that read files or evaluate."""

    def __init__(self, path: Path, packages: dict[str, str]) -> None:
        self._path = path.resolve()
        self._locator = Locator(path, packages)
        self._sources: dict[Path, etree._Element] = {}
        self._load_yaml = xacro.load_yaml
        self._handle_macro_call = xacro.handle_macro_call

    def run(self, arguments: dict[str, str]) -> bytes:
        os.environ.clear()
        os.environ.update(arguments)
        substitution_args._eval_env = substitution_args._eval_dict["env"] = _variable
        xacro.parse = self._parse
        xacro.get_include_files = self._included
        xacro.load_yaml = self._yaml
        xacro.handle_macro_call = self._call
        xacro._global_symbols = expressions.harmless_symbols()
        substitution_args._eval_find = substitution_args._eval_dict["find"] = lambda name: PACKAGE_MARK + name
        # These hide the builtin from both modules.
        xacro.safe_eval = xacro.eval = self._evaluate
        substitution_args.eval = lambda expression, _, names: self._evaluate(expression, names)
        text: bytes = xacro.process_file(str(self._path), mappings=arguments).toxml("utf-8")
        if len(text) > MAX_FILE_BYTES:
            raise InputError(f"it expands to over {MAX_FILE_BYTES // 10**6} MB.")
        return text.replace(PACKAGE_MARK.encode(), b"package://")

    def _folder(self) -> Path:
        """That of the file which is being read. xacro leaves a missing optional one on its stack."""
        return next(Path(name).parent for name in reversed(xacro.filestack) if Path(name) in self._sources)

    def _found(self, reference: str) -> str:
        return str(self._locator.find(reference, self._folder()) or reference)

    def _yaml(self, reference: str) -> Any:
        path = self._locator.find(reference, self._folder())
        if path is None:
            raise InputError(f"{_as_written(reference)} was not found. {NAME_ITS_PACKAGE}")
        self._require_readable(path)
        return self._load_yaml(str(path))

    def _require_readable(self, path: Path) -> None:
        if path != self._path and not self._locator.may_read(path):
            raise InputError(f"it may not read {path}, which is hidden or outside its own package. {NAME_ITS_PACKAGE}")

    def _included(self, text: str, symbols: Any) -> list[str]:
        reference = xacro.eval_text(text, symbols)
        if not (glob := FOLDER_AND_PATTERN.fullmatch(reference)) or self._locator.find(reference, self._folder()):
            return [self._found(reference)]
        folder = self._locator.find_folder(glob[1] or ".", self._folder())
        return sorted(map(str, folder.glob(glob[2]))) if folder else []

    def _parse(self, _: Any, filename: str) -> minidom.Document:
        path = Path(filename)
        if not (path.is_absolute() and path.is_file()):
            missing = FileNotFoundError(NAME_ITS_PACKAGE)
            raise xacro.XacroException(f"it includes {_as_written(filename)}, which was not found.", exc=missing)
        self._require_readable(path)
        self._sources[path] = root = read_xml(path)
        prefixes = {element.tag.split(":")[0] for element in root.iter() if ":" in element.tag}
        for prefix in prefixes - set(root.nsmap):
            if prefix.isidentifier():  # used but never declared, which minidom would refuse
                root.set(f"XMLNS_{prefix}", prefix)
        document = minidom.parseString(etree.tostring(root).replace(b" XMLNS_", b" xmlns:"))
        for element in document.getElementsByTagName("*"):
            if element.tagName in ONCE_UNPREFIXED:
                _add_prefix(element)
        return document

    def _call(self, element: minidom.Element, macros: Any, symbols: Any) -> Any:
        if element.tagName in macros and element.tagName not in URDF_TAGS:
            _add_prefix(element)
        return self._handle_macro_call(element, macros, symbols)

    def _evaluate(self, expression: str, names: Any) -> Any:
        try:
            return expressions.evaluate(expression, names)
        except xacro.XacroException, MemoryError:  # the first is from a property within it, and has its place
            raise
        except Exception as error:
            raise xacro.XacroException(f"{self._place_of(expression)}: {error}") from None

    def _place_of(self, expression: str) -> str:
        for path, root in self._sources.items():
            for element in root.iter():
                texts = [*element.values(), element.text or "", element.tail or ""]
                if any(f"{opening}{expression}" in text for text in texts for opening in ("${", "$(eval ")):
                    return f"{path.name}, line {element.sourceline}"
        return Path(xacro.filestack[-1]).name


def _add_prefix(element: minidom.Element) -> None:
    """Older xacro needed none. What is meant for Gazebo or a controller has tags of its own, and keeps them."""
    ancestor: Any = element.parentNode
    while ancestor and ancestor.nodeName not in FOREIGN_SECTIONS:
        ancestor = ancestor.parentNode
    if not ancestor:
        element.tagName = element.nodeName = f"xacro:{element.tagName}"


def _as_written(reference: str) -> str:
    return reference.replace(PACKAGE_MARK, "package://")


def _variable(name: str) -> str:
    if name not in os.environ:
        raise InputError(f"a robot file cannot read your variable {name}. Give it with --set robot.xacro.{name}=VALUE.")
    return os.environ[name]


def serve() -> None:
    if sys.platform == "linux":
        import resource

        _, hard_limit = resource.getrlimit(resource.RLIMIT_DATA)
        if hard_limit == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, hard_limit))
    path, packages, arguments = json.loads(sys.argv[1])
    try:
        # A file can print without end, and the caller would have to hold it all.
        with (
            Path(os.devnull).open("w", encoding="utf-8") as nowhere,
            redirect_stdout(nowhere),
            redirect_stderr(nowhere),
        ):
            text = Expansion(Path(path), packages).run(arguments)
    except Exception as error:  # a macro is a program, and can fail in any way
        sys.exit(" ".join(str(error)[:MAX_MESSAGE_LETTERS].split()))
    sys.stdout.buffer.write(text)


if __name__ == "__main__":
    serve()
