"""A testbed in which a simulated legged robot learns to walk."""

import pkgutil
from typing import TYPE_CHECKING, Any

import gymnasium

from quadruped.errors import InputError

if TYPE_CHECKING:
    from quadruped.api import Run, load, train
    from quadruped.robot_files.load import load_robot
    from quadruped.runs.run import evaluate

__all__ = ["InputError", "Run", "evaluate", "load", "load_robot", "train"]

# Imported on first use, so that `quadruped --help` does not wait for them.
_MODULES = {
    "Run": "api",
    "evaluate": "runs.run",
    "load": "api",
    "load_robot": "robot_files.load",
    "train": "api",
}

gymnasium.register("Quadruped-v0", "quadruped.env:QuadrupedEnv")
gymnasium.register("GridWorld-v0", "quadruped.grid_world:GridWorld")


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'quadruped' has no attribute '{name}'")
    return pkgutil.resolve_name(f"quadruped.{_MODULES[name]}:{name}")
