"""Telling a run's own arrays from those of another run, which would load and give wrong results."""

import json

import numpy as np

from quadruped.errors import FormatError
from quadruped.physics import is_installed
from quadruped.robot.model import Robot
from quadruped.robot.store import robot_digest
from quadruped.runs.config import RunConfig
from quadruped.settings import dotted

DECISIVE = {"seed", "agent", "reward", "gymnasium_id", "env", "world"}  # the rest change no step of learning
ENGINES_OWN = ("env.engine", "env.physics_hz", "env.solver_iterations")


def origin_of(config: RunConfig, robot: Robot | None) -> np.ndarray:
    """What is stored beside a learner's arrays: the settings and the robot that made them, as JSON."""
    facts = dotted(config.model_dump(mode="json", include=DECISIVE))
    return np.array(json.dumps(facts | {"robot": robot and robot_digest(robot)}))


def require_origin(stored: np.ndarray, expected: np.ndarray) -> None:
    """Raises FormatError if they differ. A setting that is newer than the arrays is not in them."""
    theirs, ours = json.loads(stored.item()), json.loads(expected.item())
    for name, value in theirs.items():
        may_differ = name in ENGINES_OWN and not is_installed(theirs["env.engine"])  # it can resume in the other
        if json.dumps(value) != json.dumps(ours.get(name)) and not may_differ:
            made = "on another robot" if name == "robot" else f"with {name} = {value}, and not {ours.get(name)}"
            raise FormatError(f"it was made {made}")
