"""The reward's terms that keep a robot on its feet. They are in leg lengths."""

import numpy as np

from quadruped.tasks.state import State

OFF_FEET_COST = 2.0  # for each second
DRAG_COST = 0.3  # for each leg length that the average foot moves near the ground
FALL_COST = 1.0


def off_feet(state: State) -> np.ndarray:
    return np.asarray(state.off_feet * (-OFF_FEET_COST * state.period))


def drag(state: State) -> np.ndarray:
    return np.asarray(state.drag * (-DRAG_COST / state.leg_length))


def fall(state: State) -> np.ndarray:
    return np.asarray(state.fell * -FALL_COST)
