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
from quadruped.files import FORMAT, Arrays, read_arrays, write_arrays, write_text
from quadruped.robot.model import Body, Joint, Leg, Mirror, Robot, Shape

MAX_INLINE_NUMBERS = 64

# The names in the file, and the field that each fills. A field that is not listed is not stored.
STORED: dict[Any, dict[str, str]] = {
    Shape: {"kind": "kind", "pose": "pose", "size_m": "size_m", "vertices": "vertices", "faces": "faces", "rgb": "rgb"},
    Body: {
        "name": "name",
        "mass_kg": "mass_kg",
        "centre_m": "centre_m",
        "inertia": "inertia",
        "collisions": "collisions",
        "visuals": "visuals",
    },
    Joint: {
        "name": "name",
        "parent": "parent",
        "origin": "origin",
        "axis": "axis",
        "limits_rad": "limits_rad",
        "torque_nm": "torque_nm",
        "speed_rad_s": "speed_rad_s",
        "damping_nm_s": "damping_nm_s",
        "drive_rad_s": "drive_rad_s",
        "spin_up_s": "spin_up_s",
    },
    Leg: {"joints": "joints", "tip_m": "tip_m", "length_m": "length_m"},
    Mirror: {"order": "order", "sign": "sign"},
    Robot: {
        "bodies": "bodies",
        "joints": "joints",
        "legs": "legs",
        "name": "name",
        "source": "source",
        "forward": "forward",
        "up": "up",
        "friction": "friction",
        "servo_lag_s": "servo_lag_s",
        "stance_rad": "stance_rad",
        "low_rad": "low_rad",
        "high_rad": "high_rad",
        "mirror": "mirror",
        "colliding_bodies": "colliding_bodies",
        "wide_low_rad": "wide_low_rad",
        "wide_high_rad": "wide_high_rad",
        "wide_colliding_bodies": "wide_colliding_bodies",
        "rate_factor": "rate_factor",
        "bullet_rate_factor": "bullet_rate_factor",
        "stands": "stands",
        "repairs": "repairs",
    },
}


def save_robot(robot: Robot, folder: Path) -> None:
    meshes: Arrays = {}

    def encode(value: Any) -> Any:
        if type(value) in STORED:
            return {name: getattr(value, field) for name, field in STORED[type(value)].items()}
        if value.size <= MAX_INLINE_NUMBERS:
            return value.tolist()
        key = f"array{len(meshes)}"
        meshes[key] = value
        return key

    text = json.dumps({"format": FORMAT} | encode(robot), default=encode)
    write_arrays(folder / "meshes.npz", meshes)
    write_text(folder / "robot.json", text + "\n")


def read_robot(folder: Path, migrated: Callable[[dict[str, Any]], dict[str, Any]] = dict) -> Robot:
    """The robot in a folder. `migrated` brings an older file's content to today's format."""
    meshes = read_arrays(folder / "meshes.npz")
    path = folder / "robot.json"
    try:
        data = migrated(json.loads(path.read_bytes()))
        if data.pop("format") != FORMAT:
            raise FormatError(f"it is not of format {FORMAT}")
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
    if kind in STORED:
        if odd := STORED[kind].keys() ^ value.keys():
            raise FormatError(f"'{min(odd)}' is missing or unknown")
        kinds = {field.name: field.type for field in dataclasses.fields(kind)}
        return kind(**{field: _decoded(kinds[field], value[name], meshes) for name, field in STORED[kind].items()})
    if typing.get_origin(kind) is tuple:
        return tuple(_decoded(typing.get_args(kind)[0], item, meshes) for item in value)
    if typing.get_origin(kind) is typing.Literal:
        if value not in typing.get_args(kind):
            raise FormatError(f"'{value}' is unknown")
        return value
    return kind(value)
