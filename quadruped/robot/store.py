"""A Robot as plain data: robot.json, and meshes.npz for the long arrays."""

import dataclasses
import json
import types
import typing
from pathlib import Path
from typing import Any

import numpy as np

from quadruped.errors import InputError
from quadruped.files import Arrays, read_arrays, write_arrays, write_text
from quadruped.robot.model import Robot

MAX_INLINE_NUMBERS = 64


def save_robot(robot: Robot, folder: Path) -> None:
    meshes: Arrays = {}

    def encode(value: Any) -> Any:
        if dataclasses.is_dataclass(value):
            return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        if value.size <= MAX_INLINE_NUMBERS:
            return value.tolist()
        key = f"array{len(meshes)}"
        meshes[key] = value
        return key

    text = json.dumps(robot, default=encode)
    write_arrays(folder / "meshes.npz", meshes)
    write_text(folder / "robot.json", text + "\n")


def read_robot(folder: Path) -> Robot:
    meshes = read_arrays(folder / "meshes.npz")

    def decode(kind: Any, value: Any) -> Any:
        if isinstance(kind, types.UnionType):
            return None if value is None else decode(typing.get_args(kind)[0], value)
        if kind is np.ndarray:
            return meshes[value] if isinstance(value, str) else np.array(value)
        if dataclasses.is_dataclass(kind) and isinstance(kind, type):
            fields = dataclasses.fields(kind)
            return kind(**{field.name: decode(field.type, value[field.name]) for field in fields})
        if typing.get_origin(kind) is tuple:
            return tuple(decode(typing.get_args(kind)[0], item) for item in value)
        if typing.get_origin(kind) is typing.Literal:
            return typing.get_args(kind)[typing.get_args(kind).index(value)]
        return kind(value)

    path = folder / "robot.json"
    try:
        robot = decode(Robot, json.loads(path.read_bytes()))
        is_in_order = all(0 <= joint.parent <= index for index, joint in enumerate(robot.joints))
        if not is_in_order or len(robot.bodies) != len(robot.joints) + 1:
            raise ValueError("its joints do not form a tree")
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is missing or damaged ({error}). Restore it from a copy.") from None
    return robot
