"""Runs a command, and then prints its seconds in the physics and its peak memory."""

import json
import runpy
import sys
import time

import numpy as np

from quadruped.physics.interface import Physics
from quadruped.physics.track import Track

physics_s = 0.0
_advance = Physics.advance


def _timed_advance(self: Physics, commands_rad: np.ndarray) -> Track:
    global physics_s
    started = time.perf_counter()
    track = _advance(self, commands_rad)
    physics_s += time.perf_counter() - started
    return track


def _peaks_mb() -> list[float | None]:
    """Its own, and its largest child's. Python on Windows has no measure of them."""
    if sys.platform == "win32":
        return [None, None]
    import resource

    unit_bytes = 1 if sys.platform == "darwin" else 1024
    return [
        resource.getrusage(who).ru_maxrss * unit_bytes / 1e6 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    ]


if __name__ == "__main__":
    Physics.advance = _timed_advance  # type: ignore[method-assign]
    try:
        runpy.run_module("quadruped", run_name="__main__")
    finally:
        print(json.dumps([physics_s, *_peaks_mb()]))
