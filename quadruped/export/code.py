"""A gait as C with a sketch, or as Python: a runtime, and the data that it plays."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from quadruped.agents.cpg.policy import DrivenPolicy
from quadruped.agents.cycle import CyclePolicy
from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError
from quadruped.export import memory
from quadruped.export.driven import driven_program
from quadruped.export.open_loop import OpenLoop
from quadruped.export.options import ExportOptions
from quadruped.export.program import INSTEAD, Data, Program, program_of
from quadruped.export.readings import ABSENT, Readings, angles_alone, readings_of
from quadruped.export.servos import ServoFile, Tuning, identity_of, read_servos, setting_lines, toml_key, write_first
from quadruped.export.source_text import c_runtime, python_runtime, rendered
from quadruped.export.wiring import Wiring, wiring_of
from quadruped.robot.model import Robot
from quadruped.runs.folder import file_name

# The files of each runtime, in C and in Python alike.
RUNTIMES = {
    "cycle": ("cycle", "observing"),
    "grid": ("grid", "observing"),
    "actor": ("network", "actor", "observing"),
    "feedback": ("commands", "network", "feedback", "observing"),
    "driven": ("commands", "crawl", "mixer", "posture", "heading", "driven"),
}
SKETCH = ("readings", "frames", "talk", "moves", "calibration", "serial", "main")


class Gait(NamedTuple):
    """All that a runtime is given."""

    robot: Robot
    kind: str
    data: Data
    readings: Readings
    servos: ServoFile
    wiring: Wiring


def servo_path(robot: Robot, options: ExportOptions) -> Path:
    return options.servos or Path(f"{file_name(robot.name)}-servos.toml")


def code_of(env: QuadrupedEnv, trained: Policy, blind: OpenLoop, options: ExportOptions, notes: list[str]) -> list[str]:
    """The text for each of the options' paths. Raises InputError if it does not fit the servos or the board."""
    gait = _gait(env, blind.policy if options.open_loop else trained, blind, options, notes)
    parts = ("common", "servos", *RUNTIMES[gait.kind])
    if options.format == "python":
        notes += memory.python_notes(gait.data, options.board)
        return [rendered("gait.py", {"gait": gait, "runtime": python_runtime([*parts, "player"])})]
    header = rendered(
        "gait.h", {"gait": gait, "storage": c_runtime("c", ["storage"]), "runtime": c_runtime("c", parts)}
    )
    return [header, _sketch(gait, options, notes)]


def _gait(env: QuadrupedEnv, policy: Policy, blind: OpenLoop, options: ExportOptions, notes: list[str]) -> Gait:
    robot = env.robot
    limits = env.task.limits_of(policy)
    readings = angles_alone(robot) if options.open_loop else readings_of(env, INSTEAD)
    if isinstance(policy, DrivenPolicy):
        assert env.task.legs
        program, readings = driven_program(policy, robot, env.task.legs), readings.with_imu()
    else:
        program = program_of(policy, len(robot.joints), is_drivable=bool(limits))
    servos = _servo_file(robot, options, notes)
    wiring = wiring_of(servos, options)
    notes += wiring.notes
    actions = np.vstack([program.extreme_actions, blind.poses, robot.action_for(robot.stance_rad)])
    servos.require_room(robot.angles_rad(actions))

    takes_commands = bool(limits) and not isinstance(policy, CyclePolicy)
    easing = None if limits else env.task.easing  # the drive task's targets go to the servos as they are
    data: Data = {
        "JOINTS": len(robot.joints),
        "PERIOD_S": blind.period_s if options.open_loop else env.period_s,
        "IS_DRIVEN": program.kind == "driven",
        "SLOWS_WITH_READINGS": program.kind == "feedback",
        "TAKES_COMMANDS": takes_commands,
        **{name.upper(): limit for name, limit in (limits._asdict() if limits and takes_commands else {}).items()},
        "LOW_RAD": robot.low_rad,
        "HIGH_RAD": robot.high_rad,
        "STANCE_RAD": robot.stance_rad,
        "HAS_EASING": bool(easing),
        "SERVO_LAG_S": easing.lag_s if easing else env.period_s,
        "SPEED_RAD_S": easing.speeds_rad_s if easing else [],
        "THIGHS": servos.thighs,
        "THIGH_SHARES": [servo.thigh_share for servo in servos.by_joint.values()],
        "HAS_COUPLING": any(servo.thigh_share for servo in servos.by_joint.values()),
        **readings.places(),
    }
    if program.kind == "driven":
        data["TUNING"] = _tuning(servos, program, notes)
    else:
        data |= readings.scaling() | {"CYCLE_POSES": len(blind.poses), "CYCLE_RAD": robot.angles_rad(blind.poses)}
    return Gait(robot, program.kind, data | program.data, readings, servos, wiring)


def _servo_file(robot: Robot, options: ExportOptions, notes: list[str]) -> ServoFile:
    path = servo_path(robot, options)
    if path.exists():
        notes.append(f"The servos are those of {path}.")
    else:
        write_first(path, robot, options.board)
        notes.append(f"Wrote {path}, with each servo centred in the stance. Once it is calibrated, export anew.")
    servos = read_servos(path, robot)
    if not (servos.setup.robot_name and servos.setup.robot_shape_mm):
        lines = "\n".join(setting_lines(identity_of(robot), robot))
        notes.append(f"{path} does not say whose it is. If it is this robot's, begin it with these lines:\n{lines}")
    return servos


def _tuning(servos: ServoFile, program: Program, notes: list[str]) -> Tuning:
    asked = servos.setup.tuning
    made = Tuning(*np.clip(asked, program.data["LEAST_TUNING"], program.data["MOST_TUNING"]).tolist())
    if made != asked:
        notes.append(
            f"Its legs reach a height_m of {made.height_m:g}, and not the {asked.height_m:g} of {servos.path}."
        )
    return made


def _sketch(gait: Gait, options: ExportOptions, notes: list[str]) -> str:
    header, wiring, setup = options.paths[0], gait.wiring, gait.servos.setup
    if not header.name.isprintable() or set(header.name) & set("\"'\\?"):
        raise InputError(f"C cannot include a file called {header.name}. Try {file_name(header.stem)}.h.")
    assert wiring.driver
    settings: dict[str, Any] = setup.model_dump(exclude=set(Tuning._fields) if gait.kind == "driven" else None)
    settings |= identity_of(gait.robot) | {"board": wiring.board_name}
    file_lines = [f"{line}\r\n" for line in setting_lines(settings, gait.robot)]
    joint_lines = [f"{toml_key(joint)} = {{ \0" for joint in gait.robot.joint_names]
    text_bytes = len("".join(file_lines + joint_lines).encode())
    size = memory.sketch_size(gait.kind, gait.data, text_bytes, wiring)
    notes += memory.sketch_notes(size, wiring)

    parts = ["robot", *["bus"] * wiring.has_bus, wiring.driver, *([options.imu] if options.imu else []), *SKETCH]
    constants = {
        "HAS_IMU": bool(options.imu),
        "IMU_AXES": np.abs(setup.imu_axes).argmax(axis=1),
        "IMU_SIGNS": setup.imu_axes.sum(axis=1),
        "PCA9685_CLOCK_MHZ": setup.pca9685_clock_mhz,
        "FOR_ESP32": wiring.board_name == "esp32",
    }
    context = {"header": header.name, "closes_loop": bool(options.imu) and _is_imu_enough(gait, notes)}
    context |= {"constants": constants, "file_lines": file_lines, "joint_lines": joint_lines}
    return rendered("gait.ino", context | {"runtime": c_runtime("sketch", parts)})


def _is_imu_enough(gait: Gait, notes: list[str]) -> bool:
    """Whether the policy needs no other readings. Raises InputError if it has no use for the IMU's."""
    starts = gait.readings.starts
    if all(starts.get(part, ABSENT) == ABSENT for part in ("roll", "pitch", "heading", "gyro")):
        raise InputError("This gait has no use for an IMU. Leave out --imu, or train with --set env.imu=true.")
    if gait.kind in ("driven", "cycle") or not starts.keys() & {"angles", "speeds"}:
        return True
    notes.append("This policy needs its joints' readings too. Fill in the sketch's read_input, and set CLOSED_LOOP.")
    return False
