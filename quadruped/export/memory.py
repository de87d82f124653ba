"""Whether an export fits a board."""

from typing import NamedTuple

import numpy as np

from quadruped.errors import InputError
from quadruped.export.boards import AVR_TABLE_BYTES, BOARDS, Board
from quadruped.export.program import INSTEAD, Data
from quadruped.export.source_text import Packed, c_table, is_table
from quadruped.export.wiring import Wiring

# What the sketch takes on an Uno beside its tables and texts, at most. Tests compile all but "feedback".
CODE_BYTES = {"driven": 17_100, "feedback": 17_000, "actor": 12_200, "cycle": 10_200, "grid": 10_200}
BUS_BYTES, IMU_BYTES, COUPLING_BYTES, SERVO_BYTES = 1_600, 2_600, 400, 20
BASE_RAM_BYTES, BUS_RAM_BYTES, JOINT_RAM_BYTES, UNIT_RAM_BYTES = 850, 300, 40, 12
# MicroPython holds a table's bytes beside its array, and a Pico has about this much room for them.
MICROPYTHON_NUMBER_BYTES = 8
MICROPYTHON_TABLE_BYTES = 100_000


class Size(NamedTuple):
    flash_bytes: int
    ram_bytes: int
    table_bytes: int

    def shortage(self, board: Board) -> str:
        """What the board lacks for it, if anything."""
        flash_bytes, ram_bytes = np.add(self[:2], board.core_bytes).tolist()
        if flash_bytes > board.flash_bytes:
            return f"takes about {flash_bytes:,} bytes, and {board.title} has {board.flash_bytes:,}"
        if ram_bytes > board.ram_bytes:
            return f"needs about {ram_bytes:,} bytes of memory, and {board.title} has {board.ram_bytes:,}"
        if board.is_avr and self.table_bytes > AVR_TABLE_BYTES:
            return f"has tables of {self.table_bytes:,} bytes, and {board.title} reads {AVR_TABLE_BYTES:,}"
        return ""


def sketch_size(kind: str, data: Data, text_bytes: int, wiring: Wiring) -> Size:
    tables = sum(c_table(value).nbytes for value in data.values() if is_table(value))
    has_bus, has_imu = wiring.has_bus, bool(wiring.imu)
    code = CODE_BYTES[kind] + BUS_BYTES * has_bus + IMU_BYTES * has_imu + COUPLING_BYTES * data["HAS_COUPLING"]
    ram = BASE_RAM_BYTES + BUS_RAM_BYTES * has_bus + JOINT_RAM_BYTES * data["JOINTS"]
    ram += UNIT_RAM_BYTES * data.get("WIDEST", 0)
    return Size(code + tables + text_bytes + SERVO_BYTES * data["JOINTS"], ram, tables)


def sketch_notes(size: Size, wiring: Wiring) -> list[str]:
    """Raises InputError if it does not fit a board that was named. With none, it says which boards it fits."""
    unfit = [name for name, board in BOARDS.items() if size.shortage(board)]
    fit = [name for name in BOARDS if name not in unfit]
    if not fit:
        raise InputError(f"The sketch {size.shortage(wiring.board)}. No board has room for it. {INSTEAD}")
    if wiring.board_name in unfit:
        raise InputError(f"The sketch {size.shortage(wiring.board)}. It fits --board {', '.join(fit)}.")
    if unfit and not wiring.board_name:
        return [f"The sketch {size.shortage(BOARDS[unfit[0]])}. It fits --board {', '.join(fit)}."]
    return []


def python_notes(data: Data, board_name: str | None) -> list[str]:
    """Raises InputError if it is for a board whose MicroPython it does not fit."""
    tables = (value.values if isinstance(value, Packed) else value for value in data.values() if is_table(value))
    needed = MICROPYTHON_NUMBER_BYTES * sum(map(np.size, tables))
    if needed <= MICROPYTHON_TABLE_BYTES:
        return []
    shortage = f"In MicroPython its tables take {needed:,} bytes, and a Pico has room for {MICROPYTHON_TABLE_BYTES:,}."
    if board_name:
        raise InputError(f"{shortage} Give --format c, or leave out --board and play it on a computer.")
    return [f"{shortage} Play it on a computer, such as a Raspberry Pi."]
