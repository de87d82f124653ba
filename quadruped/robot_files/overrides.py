"""What a user may set in place of the values that are derived from a robot file."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field

from quadruped.errors import InputError, unknown
from quadruped.settings import Settings, merged, read_toml

T = TypeVar("T")
SUFFIX = ".quadruped.toml"


def _for_every_joint(value: Any) -> Any:
    return value if isinstance(value, Mapping) else {"*": value}


def _at_zero(value: Any) -> Any:
    names = [name.strip() for name in value.split(",")] if isinstance(value, str) else value
    return dict.fromkeys(map(str, names), 0.0) if isinstance(names, list) else names


def _signed(value: Any) -> Any:
    return str(value).lower().rjust(2, "+")


Axis = Annotated[Literal["+x", "-x", "+y", "-y", "+z", "-z"], BeforeValidator(_signed)]
Positive = Annotated[float, Field(gt=0, le=1e6)]
Angle = Annotated[float, Field(ge=-6.3, le=6.3)]
Reach = Annotated[float, Field(gt=0, le=3.2)]
EveryJoint = BeforeValidator(_for_every_joint)


class Overrides(Settings):
    """Tables are keyed by joint name or pattern (`*knee*`); a bare value is for every joint."""

    forward: Axis | None = None
    up: Axis | None = None
    scale: Positive = 1.0  # multiplies every length
    mesh_scale: Positive = 1.0  # multiplies the meshes alone
    friction: Annotated[float, Field(gt=0, le=2)] | None = None
    stance: Annotated[dict[str, Angle], EveryJoint] = {}  # rad
    range: Annotated[dict[str, Reach | tuple[Angle, Angle]], EveryJoint] = {}  # rad each way, or both ends
    torque: Annotated[dict[str, Positive], EveryJoint] = {}  # N m
    speed: Annotated[dict[str, Positive], EveryJoint] = {}  # rad/s
    spin_up_s: Annotated[dict[str, Annotated[float, Field(ge=0.005, le=1)]], EveryJoint] = {}
    hold: Annotated[dict[str, Angle], BeforeValidator(_at_zero)] = {}  # names, or name = rad
    packages: dict[str, str] = {}  # package name = folder
    xacro: dict[str, str | bool | int | float] = {}  # the file's own arguments


def settings_path(robot_file: Path) -> Path:
    stem = robot_file.name.removesuffix(".xacro").removesuffix(".urdf")
    return robot_file.with_name(stem + SUFFIX)


def read_overrides(robot_file: Path, given: Mapping[str, Any]) -> Overrides:
    """The settings file beside the robot, with `given` laid over it."""
    path = settings_path(robot_file)
    beside = read_toml(path) if path.is_file() else {}
    try:
        stored = Overrides.checked(beside).model_dump(exclude_unset=True)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    flags = Overrides.checked(given, "robot.").model_dump(exclude_unset=True)
    # A folder in the file is relative to the file; one in a flag, to where the user is.
    flags["packages"] = {name: str(Path(to).resolve()) for name, to in flags.get("packages", {}).items()}
    for table, values in flags.items():
        if isinstance(values, dict) and table in stored:
            # Later keys win, so a flag's key must come after the file's.
            stored[table] = {key: value for key, value in stored[table].items() if key not in values}
    return Overrides.checked(merged(stored, flags))


def by_joint(table: Mapping[str, T], names: list[str]) -> dict[str, T]:
    """Each matched joint's value. Later keys win."""
    values: dict[str, T] = {}
    for key, value in table.items():
        matches = [key] if key in names else [name for name in names if fnmatchcase(name, key)]
        if not matches:
            raise unknown("joint", key, names)
        values |= dict.fromkeys(matches, value)
    return values
