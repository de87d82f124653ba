"""A test's result in plain words."""

from quadruped.runs.gait_test import WALKING_LEGS_S, Gait
from quadruped.runs.subjects import MeanReturn

NOT_STANDING = "It does not stand. Check its masses, robot.torque and robot.stance."


def verdict(result: Gait | MeanReturn) -> str:
    if not isinstance(result, Gait):
        return f"Mean return without exploration: {result.mean_return:.4g}"
    speed = f"{result.speed_m_s:z.3f} m/s ({result.speed_legs_s:z.2f} leg lengths a second)"
    heading = f"Its heading changes by {result.heading_change_deg:.0f} degrees in 20 s."
    if result.walks:
        return f"It walks, at {speed}. {heading}"
    if result.fell:
        return f"It does not walk: it falls in the gait test, and averages {speed}."
    return f"It does not walk: it gains {speed}, and walking is {WALKING_LEGS_S} or more. {heading}"
