"""Legs and feet in words."""

import numpy as np

from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot


def leg_names(robot: Robot) -> list[str]:
    """Each leg by where its foot stands, such as "front left"."""
    feet_m = Kinematics(robot).feet_m(robot.stance_rad)
    is_left = feet_m[:, 1] > feet_m[:, 1].mean()
    names = []
    for foot_m, left in zip(feet_m, is_left):
        same_side_m = feet_m[is_left == left]
        ahead = int(np.sum(same_side_m[:, 0] > foot_m[0]))
        names.append(f"{_row_name(ahead, len(same_side_m))} {'left' if left else 'right'}")
    return names


def _row_name(ahead: int, rows: int) -> str:
    if ahead == 0:
        return "front"
    if ahead == rows - 1:
        return "rear"
    return "middle" if rows == 3 else f"{ahead + 1}."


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
