"""A Robot as plain data: robot.json, and meshes.npz for the long arrays."""

import dataclasses
import hashlib
import json
import types
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from quadruped.errors import FormatError, InputError
from quadruped.files import Arrays, read_arrays, write_arrays, write_text
from quadruped.mirror import Mirror
from quadruped.robot.model import Body, Joint, Leg, Robot, Shape

ROBOT_FORMAT = 4  # the last run format in which a robot's files changed
MAX_INLINE_NUMBERS = 64

# Each is stored as its fields, under their names.
PARTS = (Shape, Body, Joint, Leg, Mirror, Robot)


def save_robot(robot: Robot, folder: Path) -> None:
    meshes: Arrays = {}

    def encode(value: Any) -> Any:
        if type(value) in PARTS:
            return vars(value)
        if value.size <= MAX_INLINE_NUMBERS:
            return value.tolist()
        key = f"array{len(meshes)}"
        meshes[key] = value
        return key

    text = json.dumps({"format": ROBOT_FORMAT} | encode(robot), default=encode)
    write_arrays(folder / "meshes.npz", meshes)
    write_text(folder / "robot.json", text + "\n")


def read_robot(folder: Path, migrated: Callable[[dict[str, Any]], dict[str, Any]] = dict) -> Robot:
    """The robot in a folder. `migrated` brings an older file's content to today's format."""
    meshes = read_arrays(folder / "meshes.npz")
    path = folder / "robot.json"
    try:
        data = migrated(json.loads(path.read_bytes()))
        if data.pop("format") != ROBOT_FORMAT:
            raise FormatError(f"it is not of format {ROBOT_FORMAT}")
        robot: Robot = _decoded(Robot, data, meshes)
        is_in_order = all(0 <= joint.parent <= index for index, joint in enumerate(robot.joints))
        if not is_in_order or len(robot.bodies) != len(robot.joints) + 1:
            raise FormatError("its joints do not form a tree")
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is missing or damaged ({error}). Restore it from a copy.") from None
    return robot


def robot_digest(robot: Robot) -> str:
    """Of its name and what the physics uses, to six digits, since another machine may round differently."""
    numbers = [robot.leg_length_m, robot.friction, robot.servo_lag_s, *robot.stance_rad]
    numbers += [*robot.low_rad, *robot.high_rad, *robot.wide_low_rad, *robot.wide_high_rad]
    for joint in robot.joints:
        numbers += [*joint.origin.flat, *joint.axis, *joint.limits_rad]
        numbers += [joint.torque_nm, joint.speed_rad_s, joint.drive_rad_s, joint.spin_up_s, joint.damping_nm_s]
    for body in robot.bodies:
        numbers += [body.mass_kg, *body.centre_m, *body.inertia.flat]
        for shape in body.collisions:
            numbers += [*shape.pose.flat, *shape.size_m, np.abs(shape.vertices).sum()]
    facts = [robot.name, [f"{round(number, 12):z.6g}" for number in numbers]]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:8]


def _decoded(kind: Any, value: Any, meshes: Arrays) -> Any:
    if isinstance(kind, types.UnionType):
        return None if value is None else _decoded(typing.get_args(kind)[0], value, meshes)
    if kind is np.ndarray:
        return meshes[value] if isinstance(value, str) else np.array(value)
    if kind in PARTS:
        kinds = {field.name: field.type for field in dataclasses.fields(kind)}
        if odd := kinds.keys() ^ value.keys():
            raise FormatError(f"'{min(odd)}' is missing or unknown")
        return kind(**{name: _decoded(inner, value[name], meshes) for name, inner in kinds.items()})
    if typing.get_origin(kind) is tuple:
        return tuple(_decoded(typing.get_args(kind)[0], item, meshes) for item in value)
    if typing.get_origin(kind) is typing.Literal:
        if value not in typing.get_args(kind):
            raise FormatError(f"'{value}' is unknown")
        return value
    return kind(value)
