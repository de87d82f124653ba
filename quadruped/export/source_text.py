"""Filling in the templates. A user's text enters code only as an escaped string."""

from collections.abc import Iterable, Mapping
from typing import Any

import jinja2
import numpy as np

from quadruped.agents.cpg.loop import BYTE_ONE
from quadruped.export.servos import toml_key

NUMBERS_PER_LINE = 8
SHORT_ONE = 32_767


def _lines(words: list[str]) -> str:
    lines = (", ".join(words[start : start + NUMBERS_PER_LINE]) for start in range(0, len(words), NUMBERS_PER_LINE))
    return "".join(f"\n    {line}," for line in lines) + "\n"


def _numbers(values: Iterable[float], suffix: str = "") -> str:
    return _lines([f"{float(f'{value:.9g}')!r}{suffix}" for value in np.ravel(np.asarray(values, float))])


def _c_integers(values: np.ndarray, one: int) -> str:
    return "{" + _lines([str(round(value * one)) for value in values.ravel().tolist()]) + "}"


def _c_string(text: str) -> str:
    plain = b" _-."
    return '"{}"'.format("".join(chr(b) if bytes([b]).isalnum() or b in plain else f"\\{b:03o}" for b in text.encode()))


def rendered(template: str, context: Mapping[str, Any]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("quadruped.export"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {
        "c_array": lambda values: "{" + _numbers(np.asarray(values, np.float32), "f") + "}",
        "c_float": lambda value: _numbers([value], "f").strip(" ,\n"),
        "c_integers": _c_integers,
        "c_string": _c_string,
        "tuple": lambda values: f"({_numbers(values)})",
        "python_string": ascii,
        "toml_key": toml_key,
    }
    return templates.get_template(f"{template}.jinja").render(context, short_one=SHORT_ONE, byte_one=BYTE_ONE)
