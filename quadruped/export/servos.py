"""The user's own file of servos: where each is wired, and how its pulse follows its joint. It outlives any run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
import tomli_w
from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field, model_validator

from quadruped.errors import InputError, unknown
from quadruped.export.boards import BOARDS, board_named
from quadruped.files import write_text
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot
from quadruped.settings import Settings, read_toml

MIDDLE_US = 1500
MOST_PINS = 18  # whose pulses the sketch makes at once
SAME_SHAPE = 0.015  # leg lengths, by which two robots' measures may differ
NO_THIGH = -1
HEADER = """\
# Your robot's servos. An export reads this file and never changes it. The sketch's command "print" gives its lines.
#
#   robot_name, robot_shape_mm  whose file it is. No other robot is exported with it.
#   pca9685_clock_mhz           the clock of your PCA9685, which is from 23 to 27
#   imu_forward, imu_up         the axes of your MPU6050 that point forward and up, such as "-y"
#   trim_deg_per_m, tempo_factor, lift_factor, height_m   the tuning of a cpg gait
#
# Each joint has a line. They are numbered from 0, as in the pictures of "quadruped inspect".
#
#   pin             on the board, for --driver pins. Write an analog pin as "A0".
#   channel         on the PCA9685, for --driver pca9685. From 16 on, it is on the next board.
#   direction       1 if a longer pulse makes the joint's angle larger, or else -1
#   centre_us       the pulse at which the joint's angle is centre_deg
#   centre_deg      the stance, when this file was written. Angles are the URDF's.
#   us_per_deg      how much the pulse changes for a degree
#   min_us, max_us  the safe ends, which no pulse passes
#   thigh_share     for a knee that a rod or a belt drives: its servo also turns by this share of the thigh's angle

"""


class Tuning(NamedTuple):
    trim_deg_per_m: float
    tempo_factor: float
    lift_factor: float
    height_m: float


LEAST_TUNING = Tuning(trim_deg_per_m=-180.0, tempo_factor=0.25, lift_factor=0.5, height_m=-0.5)
MOST_TUNING = Tuning(trim_deg_per_m=180.0, tempo_factor=1.5, lift_factor=2.0, height_m=0.5)


def _pin(value: Any) -> int | str | None:
    text = str(value).strip().upper()
    if value is not None and not (text.isascii() and text.removeprefix("A").isdigit()):
        raise ValueError('give a number, or a name such as "A0"')
    return None if value is None else int(text) if text.isdigit() else text


def _signed(axis: Any) -> str:
    text = str(axis).strip().lower()
    return text if text.startswith(("+", "-")) else f"+{text}"


def _known_board(name: str) -> str:
    if name.lower() not in BOARDS:
        raise ValueError(f"give one of {', '.join(BOARDS)}")
    return name.lower()


def _either_spelling(unit: str) -> AliasChoices:
    return AliasChoices(f"centre_{unit}", f"center_{unit}")


PulseUs = Annotated[int, Field(ge=500, le=2700)]
Axis = Annotated[Literal["+x", "-x", "+y", "-y", "+z", "-z"], BeforeValidator(_signed)]


class Servo(Settings):
    pin: Annotated[int | str | None, BeforeValidator(_pin)] = None
    channel: Annotated[int, Field(ge=0, le=127)] | None = None
    direction: Literal[1, -1]
    centre_us: PulseUs = Field(validation_alias=_either_spelling("us"))
    centre_deg: float = Field(ge=-720, le=720, validation_alias=_either_spelling("deg"))
    us_per_deg: Annotated[float, Field(ge=1, le=50)]
    min_us: PulseUs
    max_us: PulseUs
    thigh_share: Annotated[float, Field(ge=-4, le=4)] = 0.0

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if not self.min_us < self.centre_us < self.max_us:
            raise ValueError("centre_us must lie between min_us and max_us")
        return self

    def angle_rad(self, pulse_us: float) -> float:
        return float(np.radians(self.centre_deg + self.direction * (pulse_us - self.centre_us) / self.us_per_deg))

    def pulse_us(self, angle_rad: float) -> float:
        return self.centre_us + self.direction * self.us_per_deg * (float(np.degrees(angle_rad)) - self.centre_deg)


class Setup(Settings):
    """All of the file but its joints."""

    robot_name: str | None = None
    robot_shape_mm: Annotated[list[int], Field(max_length=1000)] | None = None
    board: Annotated[str, AfterValidator(_known_board)] | None = None
    pca9685_clock_mhz: Annotated[float, Field(ge=20, le=30)] = 25.0
    imu_forward: Axis = "+x"
    imu_up: Axis = "+z"
    trim_deg_per_m: Annotated[float, Field(ge=LEAST_TUNING.trim_deg_per_m, le=MOST_TUNING.trim_deg_per_m)] = 0.0
    tempo_factor: Annotated[float, Field(ge=LEAST_TUNING.tempo_factor, le=MOST_TUNING.tempo_factor)] = 1.0
    lift_factor: Annotated[float, Field(ge=LEAST_TUNING.lift_factor, le=MOST_TUNING.lift_factor)] = 1.0
    height_m: Annotated[float, Field(ge=LEAST_TUNING.height_m, le=MOST_TUNING.height_m)] = 0.0

    @model_validator(mode="after")
    def _has_two_axes(self) -> Self:
        if self.imu_forward[1] == self.imu_up[1]:
            raise ValueError("imu_forward and imu_up must be different axes")
        return self

    @property
    def tuning(self) -> Tuning:
        return Tuning(*(getattr(self, name) for name in Tuning._fields))

    @property
    def imu_axes(self) -> np.ndarray:
        """The trunk's forward, left and up, each as a row in the chip's axes."""
        forward, up = (
            int(f"{axis[0]}1") * np.eye(3, dtype=int)["xyz".index(axis[1])] for axis in (self.imu_forward, self.imu_up)
        )
        return np.array([forward, np.cross(up, forward), up])


class ServoFile(NamedTuple):
    path: Path
    setup: Setup
    by_joint: dict[str, Servo]  # in the robot's order
    thighs: list[int]  # for each joint, the one whose angle its servo has a share of

    def require_room(self, poses_rad: np.ndarray) -> None:
        """Raises InputError, with the joint and the fix, if one of these poses would pass a servo's ends."""
        servos = list(self.by_joint.values())
        from_centres_rad = poses_rad - np.radians([servo.centre_deg for servo in servos])
        made_rad = poses_rad + from_centres_rad[:, self.thighs] * [servo.thigh_share for servo in servos]
        for (joint, servo), angles_rad in zip(self.by_joint.items(), made_rad.T):
            shortest_us, longest_us = sorted(round(servo.pulse_us(end)) for end in (angles_rad.min(), angles_rad.max()))
            if shortest_us < servo.min_us or longest_us > servo.max_us:
                raise InputError(
                    f"The gait needs pulses of {shortest_us} to {longest_us} us at '{joint}', but {self.path} allows "
                    f"{servo.min_us} to {servo.max_us}. {_fixes(servo, shortest_us, longest_us)}"
                )


def _fixes(servo: Servo, shortest_us: int, longest_us: int) -> str:
    fixes = ["Widen those if the servo can turn that far"]
    if longest_us - shortest_us <= servo.max_us - servo.min_us:
        off_middle_us = (shortest_us + longest_us - servo.min_us - servo.max_us) // 2
        fixes.append(f"refit its horn so that centre_us is near {servo.centre_us - off_middle_us}")
    if servo.thigh_share:
        return f"{', '.join(fixes)}, or train with a narrower robot.range for it and its thigh."
    low_rad, high_rad = sorted(map(servo.angle_rad, (servo.min_us, servo.max_us)))
    inside = f"[{np.ceil(100 * low_rad) / 100:g}, {np.floor(100 * high_rad) / 100:g}]"
    return f"{', '.join(fixes)}, or train with that joint's robot.range within {inside}."


def toml_key(joint: str) -> str:
    return tomli_w.dumps({joint: 0}).removesuffix(" = 0\n")


def setting_lines(settings: Mapping[str, Any], robot: Robot) -> list[str]:
    """One line each. A setting that has the name of a joint is left out, since a name stands once."""
    return [
        f"{name} = {value}" if isinstance(value, list) else tomli_w.dumps({name: value}).strip()
        for name, value in settings.items()
        if value is not None and name not in robot.joint_names
    ]


def identity_of(robot: Robot) -> dict[str, Any]:
    """Its shape is how far each joint and foot is from the first joint, at angles of 0. No setting changes that."""
    kinematics, zeros_rad = Kinematics(robot), np.zeros(len(robot.joints))
    places_m = np.vstack([kinematics.body_poses(zeros_rad)[1:, :3, 3], kinematics.feet_m(zeros_rad)])
    distances_mm = 1000 * np.linalg.norm(places_m[1:] - places_m[0], axis=1)
    return {"robot_name": robot.name, "robot_shape_mm": distances_mm.round().astype(int).tolist()}


def write_first(path: Path, robot: Robot, board: str | None) -> None:
    """A file in which the stance is each servo's centre, with the numbers of a common hobby servo."""
    pins = board_named(board).quiet_pins[:MOST_PINS]
    lines = [*setting_lines(Setup(**identity_of(robot), board=board).model_dump(), robot), ""]
    for index, (joint, stance_deg) in enumerate(zip(robot.joint_names, np.degrees(robot.stance_rad))):
        pin = f"pin = {pins[index]}, " if len(robot.joints) <= len(pins) else ""
        lines.append(
            f"{toml_key(joint)} = {{ {pin}channel = {index}, direction = 1, centre_us = {MIDDLE_US}, "
            f"centre_deg = {stance_deg:z.2f}, us_per_deg = 10.0, min_us = 600, max_us = 2400 }}  # joint {index}"
        )
    write_text(path, HEADER + "\n".join(lines) + "\n")


def read_servos(path: Path, robot: Robot) -> ServoFile:
    """Raises InputError unless the file is this robot's, with a sound servo for each of its joints, and no other."""
    content = read_toml(path)
    tables = {name: value for name, value in content.items() if isinstance(value, dict) or name in robot.joint_names}
    try:
        setup = Setup.checked({name: value for name, value in content.items() if name not in tables})
        _require_own(setup, robot)
        for name in sorted(tables.keys() - set(robot.joint_names)):
            raise unknown("joint", name, robot.joint_names)
        for name in robot.joint_names:
            if not isinstance(tables.get(name), dict):
                raise InputError(f"'{name}' needs a line like the others. Export with a new --servos file to see one.")
        by_joint = {name: Servo.checked(tables[name], f"{name}.") for name in robot.joint_names}
        require_apart("channel", {name: servo.channel for name, servo in by_joint.items()})
        return ServoFile(path, setup, by_joint, _thighs(robot, by_joint))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def require_apart(kind: str, wires: Mapping[str, int | None]) -> None:
    """Raises InputError if two joints have one pin or channel."""
    joints: dict[int, str] = {}
    for joint, wire in wires.items():
        if wire is not None and joints.setdefault(wire, joint) != joint:
            raise InputError(f"'{joints[wire]}' and '{joint}' are both on {kind} {wire}.")


def _require_own(setup: Setup, robot: Robot) -> None:
    identity = identity_of(robot)
    shape_mm = setup.robot_shape_mm or identity["robot_shape_mm"]
    most_mm = max(1.0, 1000 * SAME_SHAPE * robot.leg_length_m)
    is_alike = len(shape_mm) == len(identity["robot_shape_mm"]) and all(
        abs(theirs - ours) <= most_mm for theirs, ours in zip(shape_mm, identity["robot_shape_mm"])
    )
    is_named_so = setup.robot_name in (None, robot.name)
    if not (is_alike and is_named_so):
        whose = "a robot of another shape" if is_named_so else f"the robot '{setup.robot_name}'"
        raise InputError(
            f"it is for {whose}, and its calibration could drive '{robot.name}' into its ends. Give another --servos. "
            f"If that is the same robot, built as it was, write {' and '.join(setting_lines(identity, robot))}."
        )


def _thighs(robot: Robot, by_joint: Mapping[str, Servo]) -> list[int]:
    for joint, servo in zip(robot.joints, by_joint.values()):
        if servo.thigh_share and not joint.parent:
            raise InputError(f"'{joint.name}' is on the trunk, and has no thigh. Give thigh_share to a knee.")
    return [
        joint.parent - 1 if servo.thigh_share else NO_THIGH for joint, servo in zip(robot.joints, by_joint.values())
    ]
