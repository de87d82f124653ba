"""Learners work in a cube from -1 to 1. These map Gymnasium's spaces to it and back."""

from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Discrete, MultiDiscrete

from quadruped.errors import InputError

from .saved import Saved

UNBOUNDED = 1e6  # environments write "no bound" as infinity or as a huge number
MAX_DIMENSIONS = 256
MAX_DISCRETE_ACTIONS = 4096


def _is_cube(low: np.ndarray, high: np.ndarray) -> bool:
    return bool((low == -1).all() and (high == 1).all())


class States(Saved):
    """Observations as points in the cube. An unbounded number is squashed by tanh."""

    KIND = "states"
    STORED = ("levels", "unbounded", "middle", "reach", "is_cube")

    def __init__(self, space: Space[Any]) -> None:
        if isinstance(space, Box):
            low, high = space.low.astype(float).ravel(), space.high.astype(float).ravel()
            self.levels = np.zeros(len(low), np.int64)
        elif isinstance(space, Discrete | MultiDiscrete):
            self.levels = np.ravel(space.n if isinstance(space, Discrete) else space.nvec).astype(np.int64)
            low = np.ravel(space.start) - 0.5
            high = low + self.levels
        else:
            raise InputError(f"The agents observe Box, Discrete or MultiDiscrete spaces, not {space}.")
        if len(low) > MAX_DIMENSIONS:
            raise InputError(f"The agents observe {MAX_DIMENSIONS} numbers at most, not {len(low)}.")
        self.unbounded = np.maximum(-low, high) > UNBOUNDED
        low = np.where(self.unbounded, -1.0, low)
        high = np.where(self.unbounded, 1.0, high)
        self.middle = (low + high) / 2
        self.reach = np.maximum((high - low) / 2, 1e-12)
        self.is_cube = _is_cube(low, high) and not self.unbounded.any() and space.shape == low.shape

    def __len__(self) -> int:
        return len(self.middle)

    def __call__(self, observation: Any) -> np.ndarray:
        if self.is_cube:
            return np.array(observation, float)
        scaled = (np.ravel(observation) - self.middle) / self.reach
        return np.where(self.unbounded, np.tanh(scaled), scaled)


class BoxActions(Saved):
    """Points in the cube as actions."""

    KIND = "box-actions"
    STORED = ("middle", "reach", "is_cube")

    def __init__(self, space: Space[Any]) -> None:
        if not isinstance(space, Box) or len(space.shape) != 1 or not space.is_bounded():
            raise InputError(
                f"This agent needs actions that are a bounded vector, not {space}. "
                "For discrete actions, use q-learning or profit-sharing."
            )
        low, high = space.low.astype(float), space.high.astype(float)
        self.middle = (low + high) / 2
        self.reach = (high - low) / 2
        self.is_cube = _is_cube(low, high)

    def __len__(self) -> int:
        return len(self.middle)

    def __call__(self, point: np.ndarray) -> np.ndarray:
        return (point if self.is_cube else self.middle + self.reach * point).astype(np.float32)


def action_table(space: Space[Any], levels: int) -> np.ndarray:
    """Every discrete action; for a Box, every combination of `levels` values in each dimension."""
    if isinstance(space, Discrete):
        return np.arange(space.n) + space.start
    actions = BoxActions(space)
    if levels ** len(actions) > MAX_DISCRETE_ACTIONS:
        raise InputError(
            f"{levels} levels for each of {len(actions)} joints make {levels ** len(actions):,} actions, over "
            f"the limit of {MAX_DISCRETE_ACTIONS:,}. Lower agent.levels, or use an actor-critic."
        )
    points = np.indices((levels,) * len(actions)).reshape(len(actions), -1).T
    return actions(2 * points / (levels - 1) - 1)
