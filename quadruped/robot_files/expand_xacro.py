"""Expanding xacro without ROS, in a process of its own so that it can be stopped."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any
from xml.dom import minidom

from lxml import etree

from quadruped.errors import InputError
from quadruped.robot_files.locate import Locator
from quadruped.robot_files.overrides import Overrides
from quadruped.robot_files.xmlfile import MAX_FILE_BYTES, parse_xml, read_xml

TIME_LIMIT_S = 10
PACKAGE_MARK = "/package://"  # stands for $(find ...); the slash keeps xacro from taking it as relative


def uses_xacro(root: etree._Element) -> bool:
    return any("xacro" in element.tag for element in root.iter(etree.Element))


def expand(path: Path, overrides: Overrides) -> etree._Element:
    arguments = {name: json.dumps(value).strip('"') for name, value in overrides.xacro.items()}
    command = [sys.executable, "-P", "-m", __name__, json.dumps([str(path), overrides.packages, arguments])]
    try:
        done = subprocess.run(command, capture_output=True, timeout=TIME_LIMIT_S, check=False)
    except subprocess.TimeoutExpired:
        raise InputError(
            f"{path}: its macros did not finish expanding in {TIME_LIMIT_S} s. Look for one that calls itself."
        ) from None
    if done.returncode != 0:
        cause = (done.stderr.decode(errors="replace").strip().splitlines() or ["it ran out of memory"])[-1]
        raise InputError(f"{path}: xacro cannot expand it: {cause}")
    return parse_xml(done.stdout, path)


def _expand_here(path: str, packages: dict[str, str], arguments: dict[str, str]) -> bytes:
    import xacro
    from xacro import substitution_args

    locator = Locator(Path(path), packages)

    def parse(_: Any, filename: str) -> minidom.Document:
        found = locator.find(filename)
        if found is None:
            raise InputError(
                f"it includes {filename.replace(PACKAGE_MARK, 'package://')}, which was not found. "
                "Name the package's folder with --set robot.packages.NAME=FOLDER."
            )
        root = read_xml(found)
        prefixes = {element.tag.split(":")[0] for element in root.iter() if ":" in element.tag}
        for prefix in prefixes - set(root.nsmap):
            if prefix.isidentifier():  # used but never declared, which minidom would refuse
                root.set(f"XMLNS_{prefix}", prefix)
        return minidom.parseString(etree.tostring(root).replace(b" XMLNS_", b" xmlns:"))

    load_yaml = xacro.load_yaml
    xacro.parse = parse
    xacro.load_yaml = lambda name: load_yaml(str(locator.find(name) or name))
    xacro._global_symbols = xacro.create_global_symbols()
    substitution_args._eval_find = substitution_args._eval_dict["find"] = lambda name: PACKAGE_MARK + name
    text: bytes = xacro.process_file(str(Path(path).resolve()), mappings=arguments).toxml("utf-8")
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"it expands to over {MAX_FILE_BYTES // 10**6} MB.")
    return text.replace(PACKAGE_MARK.encode(), b"package://")


if __name__ == "__main__":
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        output.write(_expand_here(*json.loads(sys.argv[1])))
    except Exception as error:  # a macro is a program, and can fail in any way
        sys.exit(" ".join(str(error).split())[:500])
