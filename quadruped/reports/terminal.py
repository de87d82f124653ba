"""Tables in the terminal. Users' text goes through print or Text, never through Rich's markup."""

import math
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

PIPED_WIDTH = 200


def cell_text(value: Any) -> str:
    """A value as a table shows it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        digits = "z.0f" if abs(value) >= 100 else "z.3g"
        return "-" if math.isnan(value) else f"{value:{digits}}"
    return "-" if value is None else str(value)


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    table = Table(*(Column(Text(name), overflow="fold") for name in rows[0]), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(cell_text(value)) for value in row.values()))
    Console(width=None if sys.stdout.isatty() else PIPED_WIDTH).print(table)
