"""Joining a runtime's files to generated tables. A user's text enters code only as an escaped string."""

import ast
import re
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2
import numpy as np

NUMBERS_PER_LINE = 8
BYTES_PER_LINE = 24
MOST_TUPLE_NUMBERS = 64  # MicroPython takes 20 bytes for a float in a tuple, and 4 in an array
LARGEST_BYTE, LARGEST_SHORT = 127, 32_767
LOCAL_LINES = re.compile(r'^(#pragma once|#include ").*\n', re.M)


class Packed(NamedTuple):
    """Numbers that C holds as small integers, so that a gait fits a Nano."""

    values: np.ndarray
    one: int


def in_shorts(values: np.ndarray) -> Packed:
    return Packed(values, int(LARGEST_SHORT / max(1.0, np.abs(values).max())))


def rendered(template: str, context: Mapping[str, Any]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("quadruped.export"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {
        "c_float": _c_float,
        "c_string": _c_string,
        "c_definition": _c_definition,
        "python_value": _python_value,
    }
    return templates.get_template(f"{template}.jinja").render(context)


def c_runtime(folder: str, names: Iterable[str]) -> str:
    """These headers as one text, in which they no longer include each other."""
    texts = (LOCAL_LINES.sub("", _runtime_text(folder, f"{name}.h")) for name in names)
    return "\n\n".join(text.strip() for text in texts)


def python_runtime(names: Iterable[str]) -> str:
    """These modules as one text, with no imports and no docstrings of their own."""
    texts = []
    for name in names:
        text = _runtime_text("python", f"{name}.py")
        imports = [node for node in ast.parse(text).body if isinstance(node, ast.Import | ast.ImportFrom)]
        texts.append("\n".join(text.splitlines()[imports[-1].end_lineno :]).strip())
    return "\n\n\n".join(texts)


def c_table(value: Any) -> np.ndarray:
    """As C holds it. C has no empty array."""
    if isinstance(value, Packed):
        return np.round(value.values.ravel() * value.one).astype(np.int8 if value.one <= LARGEST_BYTE else np.int16)
    table = np.ravel(value) if np.size(value) else np.zeros(1, np.asarray(value).dtype)
    return table.astype(np.int16 if table.dtype.kind == "i" else np.float32)


def is_table(value: Any) -> bool:
    return not isinstance(value, str | int | float | np.number)


def _runtime_text(folder: str, name: str) -> str:
    return files("quadruped.export.runtime").joinpath(folder, name).read_text("utf-8")


def _lines(words: list[str]) -> str:
    lines = (", ".join(words[start : start + NUMBERS_PER_LINE]) for start in range(0, len(words), NUMBERS_PER_LINE))
    return "".join(f"\n    {line}," for line in lines) + "\n"


def _number(value: float) -> str:
    return repr(float(f"{value:.9g}"))


def _c_float(value: float) -> str:
    return f"{_number(value)}f"


def _c_string(text: str) -> str:
    plain = b" _-.,={}[]"
    return '"{}"'.format("".join(chr(b) if bytes([b]).isalnum() or b in plain else f"\\{b:03o}" for b in text.encode()))


def _c_definition(value: Any, name: str) -> str:
    if not is_table(value):
        text = _c_float(float(value)) if isinstance(value, float | np.floating) else str(int(value))
        return f"#define {name} ({text})" if text.startswith("-") else f"#define {name} {text}"
    table = c_table(value)
    kind, word = ("float", _c_float) if table.dtype.kind == "f" else (f"{table.dtype}_t", str)
    unit = f"#define {name}_UNIT (1.0f / {value.one})\n" if isinstance(value, Packed) else ""
    return f"{unit}static const {kind} GAIT_IN_FLASH {name}[] = {{{_lines(list(map(word, table.tolist())))}}};"


def _python_value(value: Any) -> str:
    if not is_table(value):
        return ascii(value.item() if isinstance(value, np.number) else value)
    table = np.ravel(value.values if isinstance(value, Packed) else value)
    if table.dtype.kind != "f":
        return f"({_lines(list(map(str, table.tolist())))})"
    if table.size <= MOST_TUPLE_NUMBERS:
        return f"({_lines(list(map(_number, table.tolist())))})"
    raw = table.astype("<f4").tobytes()
    lines = (raw[start : start + BYTES_PER_LINE].hex(" ") for start in range(0, len(raw), BYTES_PER_LINE))
    return 'array(\n    "f",' + "".join('\n    b"\\x' + line.replace(" ", "\\x") + '"' for line in lines) + ",\n)"
