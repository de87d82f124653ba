"""Writing a run's gait for a robot, in each format."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from quadruped import defaults
from quadruped.agents.cycle import CyclePolicy
from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError, unknown
from quadruped.export import opencat, uno
from quadruped.export.open_loop import OpenLoop, open_loop_of
from quadruped.export.program import INSTEAD, program_of, reach_of
from quadruped.export.readings import angles_alone, readings_of
from quadruped.export.servos import UNO_PINS, ServoFile, read_servos, write_first
from quadruped.export.source_text import rendered
from quadruped.files import csv_text, replacing, write_text
from quadruped.robot.model import Robot
from quadruped.runs.folder import file_name
from quadruped.runs.gait_test import gait_test
from quadruped.tasks.verdict import GaitResult

CSV_HEADINGS = "pose time_s period_s joint_index joint angle_rad low_rad high_rad offset_rad direction"

MakeEnv = Callable[..., QuadrupedEnv]  # the policy's own, with any of its arguments changed


@dataclass(frozen=True)
class ExportOptions:
    """The options of `quadruped export`."""

    format: str
    out: Path
    open_loop: bool = False
    driver: str | None = None
    servos: Path | None = None

    def __post_init__(self) -> None:
        if self.format not in defaults.EXPORT_FORMATS:
            raise unknown("format", self.format, defaults.EXPORT_FORMATS)
        if self.driver and self.driver not in defaults.DRIVERS:
            raise unknown("driver", self.driver, defaults.DRIVERS)
        if self.driver and self.format != "c":
            raise InputError("--driver is for the sketch. Leave it out, or give --format c.")
        if self.open_loop and self.format == "onnx":
            raise InputError("--format onnx holds a network, which needs readings. Leave out --open-loop.")
        if self.servos and self.format not in ("c", "python"):
            raise InputError(f"--format {self.format} holds the joints' own angles. Leave out --servos.")

    def templates(self) -> dict[Path, str]:
        """The files to write, each with its template. A CSV and an ONNX model use none of these."""
        if self.format != "c":
            return {self.out: "skill.h" if self.format == "opencat" else "gait.py"}
        if self.out.suffix == ".h":
            return {self.out: "gait.h", self.out.with_suffix(".ino"): "gait.ino"}
        # The Arduino IDE wants a sketch in a folder of its own name.
        return {self.out / "gait.h": "gait.h", self.out / f"{self.out.resolve().name}.ino": "gait.ino"}


class Exported(NamedTuple):
    paths: list[Path]
    gait: GaitResult | None  # as the export plays it with no readings, if it can
    notes: list[str]


def export(make_env: MakeEnv, policy: Policy, options: ExportOptions) -> Exported:
    """Raises InputError, with the cause and the fix, if the gait does not fit the format or the servos."""
    paths = list(options.templates())
    notes: list[str] = []
    with make_env() as env:
        _require_free(paths, _servo_path(env.robot, options))
        if options.format == "onnx":
            return _export_onnx(env, policy, options.out)
        blind = open_loop_of(env, policy, is_cycle_alone=options.open_loop or options.format == "csv")
    gait = _played(make_env, blind)
    if options.format == "csv":
        texts = [_table(env.robot, blind)]
    else:
        if options.format == "opencat":
            context, gait = _skill_context(make_env, env, blind, gait, notes)
        else:
            context = _program_context(policy, env, blind, options, notes)
        texts = [rendered(template, context) for template in options.templates().values()]
    for path, text in zip(paths, texts):
        write_text(path, text)
    return Exported(paths, gait, notes)


def _export_onnx(env: QuadrupedEnv, policy: Policy, path: Path) -> Exported:
    from quadruped.export.onnx_model import model_of  # onnx is slow to import

    model = model_of(env, policy)
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())
    return Exported([path], None, ["Its metadata has READING_NAMES and JOINT_NAMES. Start its state at zeros."])


def _require_free(paths: list[Path], servo_path: Path) -> None:
    servos = Path(str(servo_path.resolve()).casefold())  # as on Windows and macOS
    for path in paths:
        if path.exists():
            raise InputError(f"{path} already exists, and may hold your changes. Remove it, or choose another --out.")
        if Path(str(path.resolve()).casefold()).is_relative_to(servos):
            raise InputError(f"{servo_path} is the file of your servos. Choose another --out.")


def _played(make_env: MakeEnv, blind: OpenLoop) -> GaitResult:
    """The gait test with no readings. A bare cycle has its own period, and takes no commands."""
    is_cycle = isinstance(blind.policy, CyclePolicy)
    with make_env(**{"period_s": blind.period_s} if is_cycle else {}) as env:
        gait = gait_test(env, blind.policy)
    return replace(gait, limits=None) if is_cycle else gait


def _table(robot: Robot, gait: OpenLoop) -> str:
    """A row for each joint of each pose, so that every number has its name and unit."""
    rows = [
        [number, number * gait.period_s, gait.period_s, index, *joint, 0.0, 1]
        for number, pose_rad in enumerate(robot.angles_rad(gait.poses))
        for index, joint in enumerate(zip(robot.joint_names, pose_rad, robot.low_rad, robot.high_rad))
    ]
    return csv_text([CSV_HEADINGS.split(), *rows])


def _skill_context(
    make_env: MakeEnv, env: QuadrupedEnv, blind: OpenLoop, gait: GaitResult, notes: list[str]
) -> tuple[dict[str, Any], GaitResult]:
    """Also gives the gait test of the skill's own bytes."""
    skill = opencat.skill_of(opencat.fit_of(env.robot), env, blind)
    with make_env(task="drive", observe=None, period_s=opencat.FRAME_S, physics_hz=None) as played_env:
        played = replace(gait_test(played_env, skill.player(played_env)), limits=None)
    if gait.walks and not played.walks:
        raise InputError(f"As a skill, which starts at full speed, {played.faults[0]}. Train with another --seed.")
    notes.append(f"It is a skill for {skill.fit.model.name}. The file says where it goes.")
    return {"skill": skill}, played


def _program_context(
    trained: Policy, env: QuadrupedEnv, blind: OpenLoop, options: ExportOptions, notes: list[str]
) -> dict[str, Any]:
    robot = env.robot
    policy = blind.policy if options.open_loop else trained
    limits = env.task.limits_of(policy)
    program = program_of(policy, len(robot.joints), is_drivable=bool(limits))
    context: dict[str, Any] = {
        "program": program,
        "limits": None if isinstance(policy, CyclePolicy) else limits,  # a bare cycle obeys no command
        "robot": robot,
        "joints": len(robot.joints),
        "readings": angles_alone(robot) if options.open_loop else readings_of(env, INSTEAD),
        "period_s": blind.period_s if options.open_loop else env.period_s,
        "cycle_rad": robot.angles_rad(blind.poses),
        "easing": None if limits else env.task.easing,  # the drive task's targets go to the servos as they are
    }
    if options.format == "c":
        context |= _sketch_context(robot, options)
        notes += uno.fit_notes(program, len(robot.joints), context["driver"])
    servos = _servo_file(robot, _servo_path(robot, options), notes)
    if options.format == "c":
        servos.require_wired("pin" if context["driver"] == "pins" else "channel")
    actions = np.vstack([reach_of(policy, program, len(robot.joints)), blind.poses, robot.action_for(robot.stance_rad)])
    servos.require_room(robot.angles_rad(actions.min(axis=0)), robot.angles_rad(actions.max(axis=0)))
    return context | {"servos": list(servos.by_joint.values())}


def _sketch_context(robot: Robot, options: ExportOptions) -> dict[str, str]:
    header = next(iter(options.templates()))
    if not header.name.isprintable() or set(header.name) & set("\"'\\?"):
        raise InputError(f"C cannot include a file called {header.name}. Try {file_name(header.stem)}.h.")
    has_pins = len(robot.joints) <= len(UNO_PINS)
    if options.driver == "pins" and not has_pins:
        raise InputError(
            f"The sketch drives {len(UNO_PINS)} pins at most, not {len(robot.joints)}. Give --driver pca9685."
        )
    return {"header": header.name, "driver": options.driver or ("pins" if has_pins else "pca9685")}


def _servo_path(robot: Robot, options: ExportOptions) -> Path:
    return options.servos or Path(f"{file_name(robot.name)}-servos.toml")


def _servo_file(robot: Robot, path: Path, notes: list[str]) -> ServoFile:
    if path.suffix.lower() != ".toml":
        raise InputError(f"--servos must be a .toml file, not '{path}'.")
    if path.exists():
        notes.append(f"The servos are those of {path}.")
    else:
        write_first(path, robot)
        notes.append(f"Wrote {path}, with each servo centred in the stance. Once it is calibrated, export anew.")
    return read_servos(path, robot)
