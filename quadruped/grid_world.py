"""The 8 x 8 grid of Arifuku, Kajikawa and Nomura (their figure 1)."""

from typing import Any

import gymnasium
import numpy as np

SIZE = 8
MOVES = ((-1, 0), (1, 0), (0, -1), (0, 1))  # up, down, left, right, as changes of row and column
RIM = [(row, column) for row in range(SIZE) for column in range(SIZE) if {row, column} & {0, SIZE - 1}]
# The paper leaves these open.
MAX_MOVES = 20
GOAL_REWARD, WALL_REWARD = 1.0, -0.01


class GridWorld(gymnasium.Env[np.ndarray, Any]):
    """Start on the rim and reach a goal, which is drawn inside it from `goal_seed` and then stays."""

    def __init__(self, goal_seed: int = 0) -> None:
        self.observation_space = gymnasium.spaces.MultiDiscrete([SIZE, SIZE])
        self.action_space = gymnasium.spaces.Discrete(len(MOVES))
        self.goal = tuple(np.random.default_rng(goal_seed).integers(1, SIZE - 1, 2).tolist())

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._cell, self._moves = RIM[self.np_random.integers(len(RIM))], 0
        return np.array(self._cell), {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        row, column = self._cell[0] + MOVES[action][0], self._cell[1] + MOVES[action][1]
        is_inside = 0 <= row < SIZE and 0 <= column < SIZE
        self._cell, self._moves = (row, column) if is_inside else self._cell, self._moves + 1
        arrived = self._cell == self.goal
        reward = GOAL_REWARD if arrived else 0.0 if is_inside else WALL_REWARD
        return np.array(self._cell), reward, arrived, self._moves >= MAX_MOVES, {}
