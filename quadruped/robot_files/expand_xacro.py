"""Expanding xacro without ROS, in a process of its own so that it can be stopped."""

import json
import subprocess
import sys
from pathlib import Path

from lxml import etree

from quadruped.errors import InputError
from quadruped.robot_files.overrides import Overrides
from quadruped.robot_files.xmlfile import parse_xml

TIME_LIMIT_S = 10
PROGRAM = "quadruped.robot_files.xacro_program"


def uses_xacro(root: etree._Element) -> bool:
    return any("xacro" in element.tag or element.tag == "macro" for element in root.iter(etree.Element))


def expand(path: Path, overrides: Overrides) -> etree._Element:
    arguments = {
        name: value if isinstance(value, str) else json.dumps(value) for name, value in overrides.xacro.items()
    }
    command = [sys.executable, "-P", "-m", PROGRAM, json.dumps([str(path), overrides.packages, arguments])]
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
