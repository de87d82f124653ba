"""Figures of a gait's stride and cost, beyond those of the gait test."""

import numpy as np

from quadruped.robot.model import GRAVITY_M_S2, Robot
from quadruped.tasks.trace import Trace
from quadruped.tasks.verdict import LEAST_TRAVEL_LEGS

MAX_CYCLE_S = 4.8
CYCLE_TOLERANCE = 0.05  # of the -1 to 1 range, over the mismatch of the best cycle


def cycle_length(actions: np.ndarray, period_s: float) -> int:
    """The fewest actions after which the second half of a trial nearly repeats."""
    late = actions[len(actions) // 2 :]
    lengths = range(1, min(round(MAX_CYCLE_S / period_s), len(late) // 2) + 1)
    mismatches = np.array([np.abs(late[length:] - late[:-length]).mean() for length in lengths] or [0.0])
    return 1 + int(np.argmax(mismatches <= mismatches.min() + CYCLE_TOLERANCE))


def stride_figures(robot: Robot, trace: Trace) -> dict[str, float]:
    """For the part of the trial after the gait has settled."""
    settled = trace.settled()
    stride_s = 1 / settled.cadence_hz()
    distance_m = np.hypot(settled.total("forward"), settled.total("sideways"))
    per_metre = 1 / distance_m if distance_m > LEAST_TRAVEL_LEGS * robot.leg_length_m else np.nan
    return {
        "stride length (m)": float(distance_m * np.nan_to_num(stride_s) / settled.duration_s),
        "stride time (s)": stride_s,
        "duty factor": float(settled.footfalls().feet_down.mean()),
        "cost of transport": float(settled.effort().work_j / (robot.mass_kg * GRAVITY_M_S2) * per_metre),
    }
