"""Writing the new robot's file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from quadruped.errors import InputError
from quadruped.files import write_text
from quadruped.new_robot.measurements import Measurements, measurements_of
from quadruped.new_robot.parts import hinges_of, trunk_of

SHELL_RGBAS = {"upright": "0.16 0.62 0.42 1", "sprawling": "0.86 0.62 0.1 1"}


def write_robot(path: Path, options: Mapping[str, Any]) -> Measurements:
    """`options` are those of `quadruped new`, by name. Returns them with the rest filled in."""
    if path.suffix.lower() != ".urdf":
        raise InputError(f"The file's name must end in .urdf, but it is '{path.name}'.")
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} already exists, and is never overwritten. Choose another name.")
    robot = measurements_of(options)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("quadruped.new_robot"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["numbers"] = _numbers
    text = templates.get_template("robot.urdf.jinja").render(
        name="".join(filter(str.isprintable, path.stem)),
        robot=robot,
        shell_rgba=SHELL_RGBAS[robot.kind],
        trunk=trunk_of(robot),
        hinges=hinges_of(robot),
    )
    write_text(path, text)
    return robot


def _numbers(values: Any) -> str:
    return " ".join(f"{value:z.5g}" for value in np.ravel(values).round(13))
