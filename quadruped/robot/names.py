"""Legs and feet in words."""

import numpy as np

from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot

MIDDLE_SHARE = 0.15  # of the widest foot's distance from the middle line
ORDINALS = {2: "second", 3: "third", 4: "fourth", 5: "fifth"}


def leg_names(robot: Robot) -> list[str]:
    """Each leg by where its foot stands, such as "front left". One on the middle line has no side."""
    feet_m = Kinematics(robot).feet_m(robot.stance_rad)
    left_m = feet_m[:, 1] - feet_m[:, 1].mean()
    sides = np.sign(left_m) * (np.abs(left_m) > MIDDLE_SHARE * np.abs(left_m).max())
    names = []
    for foot_m, side in zip(feet_m, sides):
        same_side_m = feet_m[sides == side, 0]
        if side:
            row = _row_name(int(np.sum(same_side_m > foot_m[0])), len(same_side_m))
            names.append(f"{row} {'left' if side > 0 else 'right'}".strip())
        else:
            names.append("front" if foot_m[0] > feet_m[:, 0].mean() else "rear")
    return names


def _row_name(ahead: int, rows: int) -> str:
    if rows == 1:
        return ""
    if ahead == 0:
        return "front"
    if ahead == rows - 1:
        return "rear"
    return "middle" if rows == 3 else ORDINALS.get(ahead + 1, f"{ahead + 1}th")


def feet_in_words(robot: Robot, is_chosen: np.ndarray) -> str:
    """Some of the feet, such as "rear feet" or "front left foot"."""
    names = leg_names(robot)
    chosen = [name for name, is_in in zip(names, is_chosen) if is_in]
    if len(chosen) == 1:
        return f"{chosen[0]} foot"
    for word in chosen[0].split():
        if chosen == [name for name in names if word in name.split()]:
            return f"{word} feet"
    return "feet" if chosen == names else f"{', '.join(chosen[:-1])} and {chosen[-1]} feet"
