"""Runs a command, and then prints its seconds in the physics and its peak memory."""

import json
import resource
import sys
import time

from quadruped.physics.bullet_engine import BulletPhysics
from quadruped.scripts.main import main

physics_s = 0.0
_advance = BulletPhysics.advance


def _timed_advance(self: BulletPhysics, steps: int) -> None:
    global physics_s
    started = time.perf_counter()
    _advance(self, steps)
    physics_s += time.perf_counter() - started


if __name__ == "__main__":
    BulletPhysics.advance = _timed_advance  # type: ignore[method-assign]
    try:
        main()
    finally:
        peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(json.dumps([physics_s, peak_bytes / 1e6]))
