"""What a user may set in place of the values that are derived from a robot file."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from quadruped.errors import InputError, unknown
from quadruped.paths import user_path
from quadruped.robot_files import quantities
from quadruped.robot_files.servo_table import servo_named
from quadruped.settings import Settings, merged, read_toml

SUFFIX = ".quadruped.toml"
SPIN_UPS_S = (0.005, 1.0)
BARE_SPEEDS_RAD_S = (0.3, 40.0)  # datasheets give up to 0.25 s for 60 degrees, or 45 rpm and more


def _for_every_joint(value: Any) -> Any:
    return value if isinstance(value, Mapping) else {"*": value}


def _at_zero(value: Any) -> Any:
    names = [name.strip() for name in value.split(",")] if isinstance(value, str) else value
    return dict.fromkeys(map(str, names), 0.0) if isinstance(names, list) else names


def _signed(value: Any) -> Any:
    return str(value).lower().rjust(2, "+")


def _checked_torque(value: Any) -> float | str:
    """One that has a unit stays as text, since only a bare one may be a mistake for kg cm."""
    torque_nm = quantities.torque_nm(value)
    if isinstance(torque_nm, bool) or not isinstance(torque_nm, int | float) or not 0 < torque_nm <= 1e6:
        raise ValueError('it must be a number greater than 0, in N m or with a unit, as in "11 kg cm"')
    return value if quantities.has_unit(value) else float(torque_nm)


def _checked_speed(value: Any) -> float | str:
    """One that has a unit stays as text. A bare one is refused where it is likelier to be in another unit."""
    speed_rad_s = quantities.speed_rad_s(value)
    if isinstance(speed_rad_s, bool) or not isinstance(speed_rad_s, int | float) or not 0 < speed_rad_s <= 1e6:
        raise ValueError('it must be a number greater than 0, in rad/s or with a unit, as in "59 rpm"')
    if quantities.has_unit(value):
        return str(value)
    if not BARE_SPEEDS_RAD_S[0] <= speed_rad_s <= BARE_SPEEDS_RAD_S[1]:
        units = ("s/60deg", "rad/s") if speed_rad_s < 1 else ("rpm", "deg/s", "rad/s")
        choices = " or ".join(f'"{speed_rad_s:g} {unit}"' for unit in units)
        raise ValueError(f"hardly any servo makes {speed_rad_s:g} rad/s. Write its unit, as in {choices}")
    return float(speed_rad_s)


Axis = Annotated[Literal["+x", "-x", "+y", "-y", "+z", "-z"], BeforeValidator(_signed)]
Positive = Annotated[float, Field(gt=0, le=1e6)]
Angle = Annotated[float, Field(ge=-6.3, le=6.3), BeforeValidator(quantities.angle_rad)]
Reach = Annotated[float, Field(gt=0, le=3.2), BeforeValidator(quantities.angle_rad)]
Mass = Annotated[Positive, BeforeValidator(quantities.mass_kg)]
Speed = Annotated[Any, AfterValidator(_checked_speed)]
Torque = Annotated[Any, AfterValidator(_checked_torque)]
ServoName = Annotated[str, AfterValidator(lambda name: servo_named(name).name)]
EveryJoint = BeforeValidator(_for_every_joint)


class Overrides(Settings):
    """Tables are keyed by joint name or pattern (`*knee*`); a bare value is for every joint."""

    forward: Axis | None = None
    up: Axis | None = None
    scale: Positive = 1.0  # multiplies every length
    mesh_scale: Positive = 1.0  # multiplies the meshes alone
    glb_up: Annotated[Literal["+y", "+z"], BeforeValidator(_signed)] = "+y"
    mass: Mass | None = None  # kg, of the whole robot
    friction: Annotated[float, Field(gt=0, le=2)] | None = None
    stance: Annotated[dict[str, Angle], EveryJoint] = {}  # rad
    range: Annotated[dict[str, Reach | tuple[Angle, Angle]], EveryJoint] = {}  # rad each way, or both ends
    servo: Annotated[dict[str, ServoName], EveryJoint] = {}
    torque: Annotated[dict[str, Torque], EveryJoint] = {}  # N m
    speed: Annotated[dict[str, Speed], EveryJoint] = {}  # rad/s
    spin_up_s: Annotated[dict[str, Annotated[float, Field(ge=SPIN_UPS_S[0], le=SPIN_UPS_S[1])]], EveryJoint] = {}
    hold: Annotated[dict[str, Angle], BeforeValidator(_at_zero)] = {}  # names, or name = rad
    packages: dict[str, str] = {}  # package name = folder
    xacro: dict[str, str | bool | int | float] = {}  # the file's own arguments


def settings_path(robot_file: Path) -> Path:
    stem = robot_file.name.removesuffix(".xacro").removesuffix(".urdf").removesuffix(".mjcf")
    return robot_file.with_name(stem.removesuffix(".xml") + SUFFIX)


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
    flags["packages"] = {name: str(user_path(to).resolve()) for name, to in flags.get("packages", {}).items()}
    return Overrides.checked(_laid_over(_with_servos(stored), _with_servos(flags)))


def _laid_over(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """Later keys win, so a table's key from `over` must come after those from `under`."""
    kept = dict(under)
    for table, values in over.items():
        if isinstance(values, dict) and table in kept:
            kept[table] = {key: value for key, value in kept[table].items() if key not in values}
    return merged(kept, over)


def _with_servos(layer: Mapping[str, Any]) -> dict[str, Any]:
    """The layer's own numbers, laid over those of the servos that it names."""
    servos = {pattern: servo_named(name) for pattern, name in layer.get("servo", {}).items()}
    numbers = {
        "torque": {pattern: f"{servo.torque_nm} N m" for pattern, servo in servos.items()},
        "speed": {pattern: servo.speed_rad_s for pattern, servo in servos.items()},
        "spin_up_s": {pattern: servo.spin_up_s for pattern, servo in servos.items()},
    }
    return _laid_over(numbers, layer)


def by_joint[T](table: Mapping[str, T], names: list[str]) -> dict[str, T]:
    """Each matched joint's value. Later keys win."""
    values: dict[str, T] = {}
    for key, value in table.items():
        matches = [key] if key in names else [name for name in names if fnmatchcase(name, key)]
        if not matches:
            raise unknown("joint", key, names)
        values |= dict.fromkeys(matches, value)
    return values
