"""A testbed in which a simulated legged robot learns to walk."""

import pkgutil
from typing import TYPE_CHECKING, Any

import gymnasium

from quadruped.errors import InputError

if TYPE_CHECKING:
    from quadruped.api import course_test, evaluate, load, play, record, stress_test, train
    from quadruped.robot_files.load import load_robot
    from quadruped.run import Run
    from quadruped.tasks.task import Task

__all__ = [
    "InputError",
    "Run",
    "Task",
    "course_test",
    "evaluate",
    "load",
    "load_robot",
    "play",
    "record",
    "stress_test",
    "train",
]

# Imported on first use, so that `quadruped --help` does not wait for them.
_MODULES = {
    "Run": "run",
    "Task": "tasks.task",
    "load_robot": "robot_files.load",
    **dict.fromkeys(("course_test", "evaluate", "load", "play", "record", "stress_test", "train"), "api"),
}

gymnasium.register("Quadruped-v0", "quadruped.env:QuadrupedEnv", vector_entry_point="quadruped.batch:make_batch")
gymnasium.register("GridWorld-v0", "quadruped.grid_world:GridWorld")


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'quadruped' has no attribute '{name}'")
    return pkgutil.resolve_name(f"quadruped.{_MODULES[name]}:{name}")
