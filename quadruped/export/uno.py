"""Whether a program fits an Arduino Uno."""

from typing import Any

from quadruped.errors import InputError
from quadruped.export.program import INSTEAD, table_bytes

FLASH_BYTES = 32_256  # beside its bootloader
# What the sketch takes beside the policy's tables, at most. Tests check these against the compiler.
SKETCH_BYTES = {"pins": 16_000, "pca9685": 18_000}
DRIVEN_BYTES = 3_600  # more, for cpg
JOINT_BYTES = 70


def sketch_bytes(program: dict[str, Any], joints: int, driver: str) -> int:
    code = SKETCH_BYTES[driver] + DRIVEN_BYTES * (program["kind"] == "driven")
    return int(table_bytes(program) + code + JOINT_BYTES * joints)


def fit_notes(program: dict[str, Any], joints: int, driver: str) -> list[str]:
    """What to tell the user. Raises InputError if the policy's tables alone are too large."""
    tables = table_bytes(program)
    if tables > FLASH_BYTES and "layers" in program:
        return [f"Its network takes {tables:,} bytes. Use an ESP32, a Pico or an Uno R4: an Uno has {FLASH_BYTES:,}."]
    if tables > FLASH_BYTES:
        raise InputError(f"This policy's tables take {tables:,} bytes, and an Uno has {FLASH_BYTES:,}. {INSTEAD}")
    needed = sketch_bytes(program, joints, driver)
    if needed <= FLASH_BYTES:
        return []
    what = "The sketch" if program["kind"] == "driven" else "With CLOSED_LOOP, the sketch"
    return [
        f"{what} takes about {round(needed, -2):,} bytes, and an Uno has {FLASH_BYTES:,}. Use a Mega or a larger board."
    ]
