"""The user's own file of servos: where each is wired, and how its pulse follows its joint. It outlives any run."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
import tomli_w
from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from quadruped.errors import InputError, unknown
from quadruped.files import write_text
from quadruped.robot.model import Robot
from quadruped.settings import Settings, read_toml

MIDDLE_US = 1500
UNO_PINS = range(2, 20)  # 0 and 1 are the serial port
FIRST_ANALOG_PIN = 14
HEADER = """\
# Your servos, by joint. An export reads this file and never changes it. The sketch's calibration prints these lines.
#
#   pin             on the Arduino, for --driver pins. On an Uno, A0 to A5 are 14 to 19.
#   channel         on the PCA9685, for --driver pca9685. From 16 on, it is on the next board.
#   direction       1 if a longer pulse makes the joint's angle larger, or else -1
#   centre_us       the pulse at which the joint's angle is centre_deg
#   centre_deg      the stance, when this file was written. Angles are the URDF's.
#   us_per_deg      how much the pulse changes for a degree
#   min_us, max_us  the safe ends, which no pulse passes

"""


def _pin_number(value: Any) -> Any:
    analog = re.fullmatch(r"[Aa]([0-5])", value) if isinstance(value, str) else None
    return FIRST_ANALOG_PIN + int(analog[1]) if analog else value


def _either_spelling(unit: str) -> AliasChoices:
    return AliasChoices(f"centre_{unit}", f"center_{unit}")


PulseUs = Annotated[int, Field(ge=500, le=2700)]


class Servo(Settings):
    pin: Annotated[int, BeforeValidator(_pin_number), Field(ge=UNO_PINS.start, le=127)] | None = None
    channel: Annotated[int, Field(ge=0, le=127)] | None = None
    direction: Literal[1, -1]
    centre_us: PulseUs = Field(validation_alias=_either_spelling("us"))
    centre_deg: float = Field(ge=-720, le=720, validation_alias=_either_spelling("deg"))
    us_per_deg: Annotated[float, Field(ge=1, le=50)]
    min_us: PulseUs
    max_us: PulseUs

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if not self.min_us < self.centre_us < self.max_us:
            raise ValueError("centre_us must lie between min_us and max_us")
        return self

    def angle_rad(self, pulse_us: float) -> float:
        return float(np.radians(self.centre_deg + self.direction * (pulse_us - self.centre_us) / self.us_per_deg))

    def pulse_us(self, angle_rad: float) -> float:
        return self.centre_us + self.direction * self.us_per_deg * (float(np.degrees(angle_rad)) - self.centre_deg)


class ServoFile(NamedTuple):
    path: Path
    by_joint: dict[str, Servo]  # in the robot's order

    def require_wired(self, kind: Literal["pin", "channel"]) -> None:
        """Raises InputError if a joint has no pin or channel, or two share one."""
        joints: dict[int, str] = {}
        for joint, servo in self.by_joint.items():
            wire = getattr(servo, kind)
            if wire is None:
                raise InputError(f"{self.path}: '{joint}' has no {kind}. Add one, or choose the other --driver.")
            if joints.setdefault(wire, joint) != joint:
                raise InputError(f"{self.path}: '{joints[wire]}' and '{joint}' are both on {kind} {wire}.")

    def require_room(self, low_rad: np.ndarray, high_rad: np.ndarray) -> None:
        """Raises InputError, with the joint and the fix, if a gait between these angles would pass a servo's ends."""
        for (joint, servo), ends_rad in zip(self.by_joint.items(), zip(low_rad, high_rad)):
            shortest_us, longest_us = sorted(round(servo.pulse_us(end_rad)) for end_rad in ends_rad)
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
    low_rad, high_rad = sorted(map(servo.angle_rad, (servo.min_us, servo.max_us)))
    inside = f"[{np.ceil(100 * low_rad) / 100:g}, {np.floor(100 * high_rad) / 100:g}]"
    return f"{', '.join(fixes)}, or train with that joint's robot.range within {inside}."


def toml_key(joint: str) -> str:
    return tomli_w.dumps({joint: 0}).removesuffix(" = 0\n")


def write_first(path: Path, robot: Robot) -> None:
    """A file in which the stance is each servo's centre, with the numbers of a common hobby servo."""
    lines = [
        f"{toml_key(joint)} = {{ pin = {UNO_PINS.start + index}, channel = {index}, direction = 1, "
        f"centre_us = {MIDDLE_US}, centre_deg = {stance_deg:z.2f}, us_per_deg = 10.0, min_us = 600, max_us = 2400 }}\n"
        for index, (joint, stance_deg) in enumerate(zip(robot.joint_names, np.degrees(robot.stance_rad)))
    ]
    write_text(path, HEADER + "".join(lines))


def read_servos(path: Path, robot: Robot) -> ServoFile:
    """Raises InputError unless the file has a sound servo for each of the robot's joints, and no other."""
    tables = read_toml(path)
    try:
        for name in sorted(tables.keys() - set(robot.joint_names)):
            raise unknown("joint", name, robot.joint_names)
        for name in robot.joint_names:
            if not isinstance(tables.get(name), dict):
                raise InputError(f"'{name}' needs a line like the others. Export with a new --servos file to see one.")
        return ServoFile(path, {name: Servo.checked(tables[name], f"{name}.") for name in robot.joint_names})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
