"""A network and all around it as one ONNX model: from readings, a command and its state to the joints' targets."""

import json
import math
from typing import Any

import numpy as np
import onnx

from quadruped.agents.network import NetworkPolicy
from quadruped.agents.ppo.gait import DIRECTIONS
from quadruped.agents.ppo.policy import FeedbackPolicy
from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError
from quadruped.export.program import Data, Program, program_of
from quadruped.export.readings import ABSENT, Readings, readings_of
from quadruped.export.source_text import rendered
from quadruped.robot.model import Robot


def model_of(env: QuadrupedEnv, policy: Policy) -> onnx.ModelProto:
    """Raises InputError for a policy that is no network, or that observes what a robot cannot report."""
    if not isinstance(policy, NetworkPolicy | FeedbackPolicy):
        raise InputError("--format onnx is for the networks of ppo and sac. Export this gait as c or python.")
    robot, limits = env.robot, env.task.limits_of(policy)
    readings = readings_of(env, instead="")
    program = program_of(policy, len(robot.joints), is_drivable=bool(limits))
    state_sizes = [len(robot.joints)]  # the last action
    tables = _tables(robot, readings, program)
    if isinstance(policy, FeedbackPolicy):
        state_sizes += [3, 1, 1, 1, 1, 1, program.data["SENSED_COUNT"], len(robot.joints)]
        tables |= _feedback_tables(policy, program.data)
    context = {"program": program, "readings": readings, "limits": limits, "joints": len(robot.joints)}
    model = onnx.parser.parse_model(rendered("gait.onnxtxt", context | {"state_size": sum(state_sizes)}))
    used = {name for node in model.graph.node for name in node.input}
    for name, table in (tables | {"STATE_SIZES": state_sizes}).items():
        if name in used:
            array = np.array(table, np.int64 if np.array(table).dtype.kind == "i" else np.float32)
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    facts: dict[str, Any] = {"ROBOT": robot.name, "READING_NAMES": readings.names, "JOINT_NAMES": robot.joint_names}
    facts |= {"PERIOD_S": env.period_s} | {
        name.upper(): limit for name, limit in (limits._asdict() if limits else {}).items()
    }
    onnx.helper.set_model_props(model, {name: json.dumps(value) for name, value in facts.items()})
    return model


def _tables(robot: Robot, readings: Readings, program: Program) -> dict[str, Any]:
    tables: dict[str, Any] = {
        "ZERO": 0.0,
        "ONE": 1.0,
        "MINUS_ONE": -1.0,
        "PI": math.pi,
        "TAU": math.tau,
        "LARGEST": 1e6,
        "LEAST": -1e6,
        "IS_HEADING": (np.arange(len(readings.names)) == readings.starts.get("heading", ABSENT)) * 1.0,
        "TILT": [readings.starts.get(part, ABSENT) for part in ("roll", "pitch")],
        "NO_GRAVITY": np.zeros(3),
        "SOURCES": readings.sources,
        "MIDDLES": readings.middles,
        "REACHES": readings.reaches,
        "HIGHEST": readings.bounds,
        "LOWEST": -readings.bounds,
        "MIDDLE_RAD": (robot.high_rad + robot.low_rad) / 2,
        "REACH_RAD": (robot.high_rad - robot.low_rad) / 2,
    }
    for number, (layer, _) in enumerate(program.layers, 1):
        tables |= {f"WEIGHTS_{number}": layer[:-1], f"BIASES_{number}": layer[-1]}
    return tables


def _feedback_tables(policy: FeedbackPolicy, data: Data) -> dict[str, Any]:
    limits, size = policy.limits, policy.controller.observation_size
    ahead, behind = (limits.towards(np.full(3, sign)) for sign in (1, -1))
    return {
        **data,
        "STANCE": data["AT_REST"],
        "TICKS": float(data["TICKS"]),
        "DIRECTIONS": DIRECTIONS,
        "COMMAND": np.arange(size - 3, size),
        "HEADING": [data["HEADING_INDEX"]],
        "TURN_RATE": [data["TURN_RATE_INDEX"]],
        "PER_AHEAD": np.divide(1.0, ahead, out=np.zeros(3), where=ahead > 0),
        "PER_BEHIND": np.divide(1.0, behind, out=np.zeros(3), where=behind > 0),
        "PERIOD_S": policy.period_s,
        "TURN_STEP_RAD": [0.0, 0.0, limits.turn_rad_s * policy.period_s],
        "TURN_AXIS": [0.0, 0.0, 1.0],
        "AS_COLUMN": [3, 1],
        "AS_ROW": [-1],
    }
