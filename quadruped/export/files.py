"""Writing the exported files. A user's text enters code only as an escaped string."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from quadruped.agents.cpg.policy import DrivenPolicy
from quadruped.agents.cycle import CyclePolicy
from quadruped.agents.protocol import Policy
from quadruped.agents.spaces import BoxActions
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError
from quadruped.export.program import program_of
from quadruped.files import csv_text, write_text
from quadruped.robot.model import Robot
from quadruped.runs.folder import file_name
from quadruped.runs.gait_figures import cycle_length
from quadruped.runs.gait_test import gait_test, trace_trial
from quadruped.runs.run import Run
from quadruped.tasks.observation import IMU
from quadruped.tasks.verdict import Gait

NUMBERS_PER_LINE = 8


class OpenLoop(NamedTuple):
    """A gait as it is played with no readings."""

    policy: Policy
    poses: np.ndarray  # of its cycle, going forward
    period_s: float  # between them


def _open_loop(env: QuadrupedEnv, policy: Policy) -> OpenLoop:
    if isinstance(policy, DrivenPolicy):
        return OpenLoop(policy.open_loop(), *policy.forward_cycle())
    if isinstance(policy, CyclePolicy):
        poses = policy.poses.clip(-1, 1)
    else:  # the cycle that it settles into
        actions = np.array([step.action for step in trace_trial(env, policy).steps])
        poses = actions[-cycle_length(actions, env.period_s) :]
    return OpenLoop(CyclePolicy(BoxActions(env.action_space), poses), poses, env.period_s)


def export(run: Run, kind: str, out: Path, only_open_loop: bool = False) -> tuple[list[Path], Gait]:
    """Returns the files written, and how the gait does open loop."""
    with run.make_test_env() as env:
        blind = _open_loop(env, run.policy)
        gait = gait_test(env, blind.policy)
    if kind == "csv":
        texts = {out: _table(run.robot, blind.poses, blind.period_s)}
    else:
        context = _context(env, blind.policy if only_open_loop else run.policy, blind.poses)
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


def _table(robot: Robot, poses: np.ndarray, period_s: float) -> str:
    """A row for each joint of each pose, so that every number has its name and unit."""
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


def _context(env: QuadrupedEnv, policy: Policy, cycle: np.ndarray) -> dict[str, Any]:
    limits = env.task.limits_of(policy)
    return {
        "program": program_of(policy, is_drivable=bool(limits)),
        "limits": None if isinstance(policy, CyclePolicy) else limits,  # a bare cycle obeys no command
        "robot": env.robot,
        "joints": len(env.robot.joints),
        "imu_spans_rad": [part.reach[0] for part in IMU] if env.settings.imu else [],
        "period_s": env.period_s,
        "cycle_rad": env.robot.angles_rad(cycle),
        "easing": None if limits else env.task.easing,  # the drive task's targets go to the servos as they are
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
        "c_float": lambda value: _numbers([value], "f").strip(" ,\n"),
        "c_string": _c_string,
        "tuple": lambda values: f"({_numbers(values)})",
        "python_string": ascii,
    }
    return templates
