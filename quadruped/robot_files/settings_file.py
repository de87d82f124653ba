"""Writing a robot's derived values as a settings file, for its owner to edit."""

import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from quadruped.errors import InputError
from quadruped.files import write_text
from quadruped.robot.geometry import AXES
from quadruped.robot.model import Robot
from quadruped.robot_files.load import BUNDLED, robot_file
from quadruped.robot_files.overrides import BARE_SPEEDS_RAD_S, read_overrides, settings_path

HEADER = """\
# Settings for the robot file beside this one. Delete a line to have that value derived again.
# stance is in rad, range in rad each way or as [low, high], torque in N m, and speed in rad/s.
# They may have units, such as "30 deg", "11 kg cm" or "0.17 s/60deg".
# To name a servo here, as servo = "MG996R", delete [torque] and [speed], which win over it.
# Also: mass, scale, mesh_scale, hold = ["joint"], [packages] name = "folder", [xacro] argument = "value".

"""
DIGITS = 4


def write_settings(robot: Robot, file: Path, given: Mapping[str, Any]) -> Path:
    path = settings_path(file)
    if file in map(robot_file, BUNDLED):
        raise InputError(f"A bundled robot is never changed. Copy {file} and inspect the copy.")
    if path.exists():
        raise InputError(f"{path} already exists, and is never overwritten. Edit it, or move it away.")
    names, joints = robot.joint_names, robot.joints
    ends = zip(robot.low_rad.round(DIGITS).tolist(), robot.high_rad.round(DIGITS).tolist())
    values = read_overrides(file, given).model_dump(exclude_defaults=True)
    values |= {name: axis for name, axis in (("forward", robot.forward), ("up", robot.up)) if axis in AXES}
    values |= {
        "friction": robot.friction,
        "stance": dict(zip(names, (robot.stance_rad.round(DIGITS) + 0.0).tolist())),
        "torque": {joint.name: float(f"{joint.torque_nm:.{DIGITS}g}") for joint in joints} | values.get("torque", {}),
        "speed": {joint.name: _as_typed(joint.speed_rad_s) for joint in joints},
    }
    # A range that is set also binds cpg, which otherwise has a wider one. So the derived ones are only shown.
    ranges = "" if "range" in values else "\n" + tomli_w.dumps({"range": dict(zip(names, ends))})
    write_text(path, HEADER + tomli_w.dumps(values) + textwrap.indent(ranges, "# "))
    return path


def _as_typed(speed_rad_s: float) -> float | str:
    rounded = float(f"{speed_rad_s:.{DIGITS}g}")
    return rounded if BARE_SPEEDS_RAD_S[0] <= rounded <= BARE_SPEEDS_RAD_S[1] else f"{rounded:g} rad/s"
