"""Numbers as a datasheet has them, such as "11 kg cm" or "0.17 s/60deg"."""

import math
import re
from collections.abc import Mapping
from typing import Any

from quadruped.robot.model import GRAVITY_M_S2

DEGREE_RAD = math.pi / 180
OUNCE_KG = 0.028349523
INCH_M = 0.0254
# Units are matched in lower case, without spaces or signs of multiplication. Sellers write kg/cm for kg cm.
TORQUES_NM = {
    **dict.fromkeys(("kgcm", "kgfcm", "kg/cm", "kgf/cm"), GRAVITY_M_S2 / 100),
    **dict.fromkeys(("gcm", "gfcm"), GRAVITY_M_S2 / 1e5),
    **dict.fromkeys(("ozin", "ozfin", "oz/in", "inoz"), OUNCE_KG * GRAVITY_M_S2 * INCH_M),
    "nm": 1.0,
    "ncm": 0.01,
    "mnm": 0.001,
}
SPEEDS_RAD_S = {"rad/s": 1.0, "deg/s": DEGREE_RAD, "rpm": math.tau / 60, "rev/min": math.tau / 60}
TIMES_FOR_60_DEGREES = ("s/60deg", "s/60")
ANGLES_RAD = {"rad": 1.0, "deg": DEGREE_RAD}
MASSES_KG = {"kg": 1.0, "g": 0.001, "lb": 16 * OUNCE_KG, "oz": OUNCE_KG}
LENGTHS_M = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": INCH_M}
SPELLINGS = {
    r"[\s.*·⋅×-]": "",  # noqa: RUF001
    r"(@|at|\()\d+(,\d+)?v\)?$": "",  # the voltage at which it was measured
    r"degrees?|°|º": "deg",
    r"sec(ond)?s?": "s",
    r"radians?": "rad",
    r"inch(es)?": "in",
}
# A comma before three digits could be either kind.
QUANTITY = re.compile(r"([-+]?(?:0,\d+|\d+,(?!\d{3}(?!\d))\d+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?))\s*([^\d,.].*|)")


def torque_nm(value: Any) -> Any:
    return _converted(value, TORQUES_NM, '"1.1 N m", "11 kg cm" or "150 oz in"')


def speed_rad_s(value: Any) -> Any:
    seconds, unit = _split(value)
    if unit in TIMES_FOR_60_DEGREES and seconds > 0:
        return 60 * DEGREE_RAD / seconds
    return _converted(value, SPEEDS_RAD_S, '"6 rad/s", "0.17 s/60deg" or "59 rpm"')


def angle_rad(value: Any) -> Any:
    return _converted(value, ANGLES_RAD, '"0.5 rad" or "30 deg"')


def mass_kg(value: Any) -> Any:
    return _converted(value, MASSES_KG, '"1.2 kg" or "270 g"')


def length_m(value: Any) -> Any:
    return _converted(value, LENGTHS_M, '"0.08 m", "8 cm" or "80 mm"')


def has_unit(value: Any) -> bool:
    return bool(_split(value)[1])


def _converted(value: Any, factors: Mapping[str, float], examples: str) -> Any:
    """Text as a number. Anything else is left to be checked as one."""
    number, unit = _split(value)
    if not unit:
        return value if math.isnan(number) else number
    if unit not in factors:
        raise ValueError(f"that is no unit for it; write it like {examples}")
    return number * factors[unit]


def _split(value: Any) -> tuple[float, str]:
    text = value.strip().lower().replace("\N{MINUS SIGN}", "-") if isinstance(value, str) else ""
    found = QUANTITY.fullmatch(text)
    if not found or re.fullmatch(r"e[-+]?\d+", found[2]):
        return math.nan, ""
    unit = found[2]
    for spelling, plain in SPELLINGS.items():
        unit = re.sub(spelling, plain, unit)
    return float(found[1].replace(",", ".")), unit
