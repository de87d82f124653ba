"""A run's learning curve. When rows and snapshots fall due depends on the step alone, never on the budget."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from quadruped.agents.protocol import Transition
from quadruped.files import Arrays
from quadruped.runs.folder import Row

SNAPSHOT_MINUTES = (1, 1.5, 2, 3, 4, 5, 6, 8)  # times any power of ten
ROW_STEPS = 50
ROWS_PER_DOUBLING = 120  # of the run's length, so that a run of any length has few rows


def snapshot_steps(steps_per_minute: float, first_minutes: float) -> Iterator[int]:
    for power in itertools.count(math.floor(math.log10(first_minutes))):
        for minutes in SNAPSHOT_MINUTES:
            if (steps := round(minutes * 10**power * steps_per_minute)) >= round(first_minutes * steps_per_minute):
                yield steps


def is_row_step(steps: int) -> bool:
    return steps % (ROW_STEPS << max(0, (steps // (ROW_STEPS * ROWS_PER_DOUBLING)).bit_length() - 1)) == 0


class Progress:
    def __init__(self, period_s: float | None) -> None:
        self.period_s = period_s  # None where there is no robot
        self.steps, self.episodes, self.episode_return = 0, 0, 0.0
        self.rows: list[Row] = []
        self._since_row = [0.0] * 6  # steps, reward, metres forward, falls, episodes, their returns

    def count(self, transition: Transition) -> None:
        since = self._since_row
        self.steps += 1
        self.episode_return += transition.reward
        since[0] += 1
        since[1] += transition.reward
        since[2] += transition.info["forward"] if self.period_s else 0.0
        since[3] += transition.terminated
        if transition.terminated or transition.truncated:
            since[4] += 1
            since[5] += self.episode_return
            self.episodes, self.episode_return = self.episodes + 1, 0.0

    def open_row(self) -> list[Row]:
        """The row for the steps since the last one, if there are any."""
        steps, reward, forward_m, falls, episodes, returns = self._since_row
        if not steps:
            return []
        row = {"steps": float(self.steps), "episodes": float(self.episodes)}
        if self.period_s:
            row["minutes"] = self.steps * self.period_s / 60
            row |= {"path_speed_m_s": forward_m / steps / self.period_s, "falls": falls}
        return [row | {"mean_reward": reward / steps, "episode_return": returns / episodes if episodes else math.nan}]

    def close_row(self, tested: Row) -> None:
        self.rows.append(self.open_row()[0] | {f"test_{name}": value for name, value in tested.items()})
        self._since_row = [0.0] * len(self._since_row)

    def state(self) -> Arrays:
        columns = list(dict.fromkeys(name for row in self.rows for name in row))
        return {
            "counts": np.array([self.steps, self.episodes, self.episode_return, *self._since_row]),
            "columns": np.array(columns, str),
            "rows": np.array([[row.get(name, math.nan) for name in columns] for row in self.rows]),
        }

    def restore(self, state: Arrays) -> None:
        steps, episodes, self.episode_return, *self._since_row = state["counts"].tolist()
        self.steps, self.episodes = int(steps), int(episodes)
        self.rows = [dict(zip(state["columns"].tolist(), row)) for row in state["rows"].tolist()]
