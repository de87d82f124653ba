"""Writing a run's gait for a robot, in each format."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from quadruped.agents.cycle import CyclePolicy
from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError
from quadruped.export import opencat
from quadruped.export.code import code_of, servo_path
from quadruped.export.open_loop import OpenLoop, open_loop_of
from quadruped.export.options import ExportOptions
from quadruped.export.source_text import rendered
from quadruped.files import csv_text, replacing, write_text
from quadruped.robot.model import Robot
from quadruped.runs.gait_test import gait_test
from quadruped.tasks.verdict import GaitResult

CSV_HEADINGS = "pose time_s period_s joint_index joint angle_rad low_rad high_rad offset_rad direction"

MakeEnv = Callable[..., QuadrupedEnv]  # the policy's own, with any of its arguments changed


class Exported(NamedTuple):
    paths: list[Path]
    gait: GaitResult | None  # as the export plays it with no readings, if it can
    notes: list[str]


def export(make_env: MakeEnv, policy: Policy, options: ExportOptions) -> Exported:
    """Raises InputError, with the cause and the fix, if the gait does not fit the format or the servos."""
    paths = options.paths
    notes: list[str] = []
    with make_env() as env:
        _require_free(paths, servo_path(env.robot, options))
        if options.format == "onnx":
            return _export_onnx(env, policy, options.out)
        blind = open_loop_of(env, policy, is_cycle_alone=options.open_loop or options.format == "csv")
    gait = _played(make_env, blind)
    if options.format == "csv":
        texts = [_table(env.robot, blind)]
    elif options.format == "opencat":
        skill = opencat.skill_of(opencat.fit_of(env.robot), opencat.FIRMWARES[options.board or "biboard"], env, blind)
        gait = _played_as_skill(make_env, skill, gait)
        texts = [rendered("skill.h", {"skill": skill})]
        notes.append(f"It is a skill for {skill.fit.model} on a {skill.firmware.name}. The file says where it goes.")
    else:
        texts = code_of(env, policy, blind, options, notes)
    for path, text in zip(paths, texts):
        write_text(path, text)
    return Exported(paths, gait, notes)


def _export_onnx(env: QuadrupedEnv, policy: Policy, path: Path) -> Exported:
    from quadruped.export.onnx_model import model_of  # onnx is slow to import

    model = model_of(env, policy)
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())
    return Exported([path], None, ["Its metadata has READING_NAMES and JOINT_NAMES. Start its state at zeros."])


def _require_free(paths: list[Path], servo_file: Path) -> None:
    servos = Path(str(servo_file.resolve()).casefold())  # as on Windows and macOS
    for path in paths:
        if path.exists():
            raise InputError(f"{path} already exists, and may hold your changes. Remove it, or choose another --out.")
        if Path(str(path.resolve()).casefold()).is_relative_to(servos):
            raise InputError(f"{servo_file} is the file of your servos. Choose another --out.")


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


def _played_as_skill(make_env: MakeEnv, skill: opencat.Skill, gait: GaitResult) -> GaitResult:
    """The gait test of the skill's own bytes."""
    with make_env(task="drive", observe=None, period_s=skill.firmware.frame_s, physics_hz=None) as env:
        played = replace(gait_test(env, skill.player(env)), limits=None)
    if gait.walks and not played.walks:
        raise InputError(f"As a skill, which starts at full speed, {played.faults[0]}. Train with another --seed.")
    return played
