"""Runs a command, and then prints its seconds in the physics and its peak memory."""

import json
import resource
import runpy
import sys
import time

import numpy as np

from quadruped.physics.interface import Physics

physics_s = 0.0
_advance = Physics.advance


def _timed_advance(self: Physics, commands_rad: np.ndarray) -> np.ndarray:
    global physics_s
    started = time.perf_counter()
    track = _advance(self, commands_rad)
    physics_s += time.perf_counter() - started
    return track


def _peak_mb(whose: int) -> float:
    return resource.getrusage(whose).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


if __name__ == "__main__":
    Physics.advance = _timed_advance  # type: ignore[method-assign]
    try:
        runpy.run_module("quadruped", run_name="__main__")
    finally:
        print(json.dumps([physics_s, _peak_mb(resource.RUSAGE_SELF), _peak_mb(resource.RUSAGE_CHILDREN)]))
