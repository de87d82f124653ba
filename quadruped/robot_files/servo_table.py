"""Common servos. docs/own-robot.md gives each one's voltage and source."""

import re
from typing import NamedTuple

from quadruped.errors import unknown
from quadruped.robot.model import SPIN_UP_S


class ServoModel(NamedTuple):
    name: str
    torque_nm: float  # at stall
    speed_rad_s: float  # with no load
    mass_kg: float
    travel_deg: float
    spin_up_s: float = SPIN_UP_S  # where nobody has measured it


SERVOS = (
    ServoModel("SG90", 0.16, 9.5, 0.009, 180),
    ServoModel("MG90S", 0.22, 13.0, 0.013, 180),
    ServoModel("P1S", 0.29, 15.0, 0.011, 270),
    ServoModel("XL330-M288", 0.52, 10.8, 0.018, 360, 0.044),
    ServoModel("MG996R", 1.08, 7.5, 0.055, 180),
    ServoModel("XL430-W250", 1.4, 6.0, 0.057, 360),
    ServoModel("AX-12A", 1.5, 6.2, 0.055, 300),
    ServoModel("LX-16A", 1.67, 6.5, 0.052, 240),
    ServoModel("STS3215", 1.91, 5.45, 0.055, 360, 0.047),
    ServoModel("DS3218", 2.1, 7.5, 0.060, 180),
)


def servo_named(name: str) -> ServoModel:
    """In any letter case, with or without spaces and hyphens."""

    def plain(text: str) -> str:
        return re.sub(r"[\s_-]", "", text).lower()

    for servo in SERVOS:
        if plain(servo.name) == plain(name):
            return servo
    raise unknown("servo", name, (servo.name for servo in SERVOS))
