"""Writing the exported files. A user's text enters code only as an escaped string."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from quadruped.agents.cycle import CyclePolicy
from quadruped.agents.spaces import BoxActions
from quadruped.errors import InputError
from quadruped.export.program import program_of
from quadruped.files import csv_text, write_text
from quadruped.physics.controller import Easing
from quadruped.runs.folder import file_name
from quadruped.runs.gait_figures import cycle_length
from quadruped.runs.gait_test import gait_test, trace_trial
from quadruped.runs.run import Run
from quadruped.tasks.observation import IMU
from quadruped.tasks.verdict import Gait

NUMBERS_PER_LINE = 8


def open_loop(run: Run) -> tuple[CyclePolicy, Gait]:
    """The cycle of poses that the policy settles into, and its gait test."""
    with run.make_test_env() as env:
        if isinstance(run.policy, CyclePolicy):
            poses = run.policy.poses.clip(-1, 1)
        else:
            actions = np.array([step.action for step in trace_trial(env, run.policy).steps])
            poses = actions[-cycle_length(actions, env.period_s) :]
        cycle = CyclePolicy(BoxActions(env.action_space), poses)
        return cycle, gait_test(env, cycle)


def export(run: Run, kind: str, out: Path, only_open_loop: bool = False) -> tuple[list[Path], Gait]:
    """Returns the files written, and how the gait does open loop."""
    cycle, gait = open_loop(run)
    if kind == "csv":
        texts = {out: _table(run, cycle.poses)}
    else:
        context = _context(run, cycle) | {"program": program_of(cycle if only_open_loop else run.policy)}
        templates = {out: "gait.py.jinja"}
        if kind == "c":
            # The Arduino IDE wants a sketch in a folder of its own name.
            header = out if out.suffix == ".h" else out / "gait.h"
            sketch = out.with_suffix(".ino") if out.suffix == ".h" else out / f"{out.resolve().name}.ino"
            if not header.name.isprintable() or set(header.name) & set("\"'\\?"):
                raise InputError(f"C cannot include a file called {header.name}. Try {file_name(header.stem)}.h.")
            templates, context["header"] = {header: "gait.h.jinja", sketch: "gait.ino.jinja"}, header.name
        texts = {path: _templates().get_template(name).render(context) for path, name in templates.items()}
    for path in texts:
        if path.exists():
            raise InputError(f"{path} already exists, and may hold your servos' offsets. Choose another --out.")
    for path, text in texts.items():
        write_text(path, text)
    return list(texts), gait


def _table(run: Run, poses: np.ndarray) -> str:
    """A row for each joint of each pose, so that every number has its name and unit."""
    robot, period_s = run.robot, run.config.env.period_s
    headings = [
        "pose",
        "time_s",
        "period_s",
        "joint_index",
        "joint",
        "angle_rad",
        "low_rad",
        "high_rad",
        "offset_rad",
        "direction",
    ]
    rows = [
        [
            number,
            number * period_s,
            period_s,
            i,
            robot.joints[i].name,
            angle_rad,
            robot.low_rad[i],
            robot.high_rad[i],
            0.0,
            1,
        ]
        for number, pose in enumerate(poses)
        for i, angle_rad in enumerate(robot.angles_rad(pose))
    ]
    return csv_text([headings, *rows])


def _context(run: Run, cycle: CyclePolicy) -> dict[str, Any]:
    return {
        "robot": run.robot,
        "joints": len(run.robot.joints),
        "imu_spans_rad": [part.reach[0] for part in IMU] if run.config.env.imu else [],
        "period_s": run.config.env.period_s,
        "cycle_rad": run.robot.angles_rad(cycle.poses),
        "easing": Easing.for_poses(run.robot, run.config.env.period_s),
    }


def _numbers(values: Iterable[float], suffix: str = "") -> str:
    words = [f"{float(f'{value:.9g}')!r}{suffix}," for value in np.ravel(np.asarray(values, float))]
    lines = (" ".join(words[start : start + NUMBERS_PER_LINE]) for start in range(0, len(words), NUMBERS_PER_LINE))
    return "".join(f"\n    {line}" for line in lines) + "\n"


def _c_string(text: str) -> str:
    plain = b" _-."
    return '"{}"'.format("".join(chr(b) if bytes([b]).isalnum() or b in plain else f"\\{b:03o}" for b in text.encode()))


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("quadruped.export"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {
        "c_array": lambda values: "{" + _numbers(np.asarray(values, np.float32), "f") + "}",
        "c_string": _c_string,
        "tuple": lambda values: f"({_numbers(values)})",
        "python_string": ascii,
    }
    return templates
