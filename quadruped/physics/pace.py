"""Keeping simulated time in step with the clock, for a viewer."""

import time

import numpy as np

SPEEDS = (1 / 16, 512)
LEAST_DRAW_INTERVAL_S = 1 / 70
MOST_DRAW_INTERVAL_S = 1 / 20  # when behind, poses are skipped for this long at most
MAX_LAG_S = 0.5
FOLLOW_LAG_S = 0.3
MOST_TRAIL = 0.12  # radii of the robot
MEASURED_S = 1.0


class Pace:
    def __init__(self, speed: float) -> None:
        self.speed = speed  # times real time
        self._due = self._drawn = self._measured = time.perf_counter()
        self._shown_s = 0.0  # since it was measured
        self.reached = speed  # the speed that this computer keeps up

    def set_speed(self, speed: float) -> None:
        self.speed = self.reached = float(np.clip(speed, *SPEEDS))

    def double(self, times: int) -> None:
        """Double the speed so many times; -1 halves it."""
        if times:
            self.set_speed(self.speed * 2.0**times)

    def wait(self, elapsed_s: float) -> float:
        """Sleep until a pose is due. Returns the share of its way to the robot that a following camera goes.

        That is 0 for a pose that need not be drawn.
        """
        now = time.perf_counter()
        if now - self._measured > MEASURED_S:
            self.reached = self._shown_s / (now - self._measured)
            self._measured, self._shown_s = now, 0.0
        self._shown_s += elapsed_s
        self._due = max(self._due + elapsed_s / self.speed, now - MAX_LAG_S)
        time.sleep(max(0.0, self._due - now))
        is_behind = self._due < now - MOST_DRAW_INTERVAL_S
        undrawn_s = time.perf_counter() - self._drawn
        if undrawn_s < (MOST_DRAW_INTERVAL_S if is_behind else LEAST_DRAW_INTERVAL_S):
            return 0.0
        self._drawn += undrawn_s
        return min(1.0, undrawn_s * max(1.0, self.speed) / FOLLOW_LAG_S)

    def idle(self) -> None:
        """Let a moment of a pause go by, which is not made up for later."""
        time.sleep(MOST_DRAW_INTERVAL_S)
        self._due = self._drawn = self._measured = time.perf_counter()
        self._shown_s = 0.0


def followed(aim_m: np.ndarray, trunk_m: np.ndarray, share: float, radius_m: float) -> np.ndarray:
    """Where a following camera aims next. It trails a little, so that it does not shake with each step."""
    gap_m = (trunk_m - aim_m) * (1.0 - share)
    return np.asarray(trunk_m - gap_m / max(1.0, float(np.linalg.norm(gap_m)) / (MOST_TRAIL * radius_m)))
