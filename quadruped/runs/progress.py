"""A run's learning curve. When rows and snapshots fall due depends on the step alone, never on the budget."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import astuple, dataclass

import numpy as np

from quadruped.agents.practice import Steps
from quadruped.agents.transition import Transition
from quadruped.errors import FormatError
from quadruped.files import Arrays
from quadruped.robot.model import Robot
from quadruped.runs.folder import Row

SNAPSHOT_MINUTES = (1, 1.5, 2, 3, 4, 5, 6, 8)  # times any power of ten
ROW_S = 20.0
ROWS_PER_DOUBLING = 120  # of the run's length, so that a run of any length has few rows


def snapshot_steps(steps_per_minute: float, first_minutes: float) -> Iterator[int]:
    """The steps at which snapshots fall due, without end."""
    for power in itertools.count(math.floor(math.log10(first_minutes))):
        for minutes in SNAPSHOT_MINUTES:
            if (steps := round(minutes * 10**power * steps_per_minute)) >= round(first_minutes * steps_per_minute):
                yield steps


def next_row_step(steps: int, period_s: float) -> int:
    """At which a row falls due. Rows thin out as the run grows."""
    row_steps = max(1, round(ROW_S / period_s))
    doublings = max(0, (steps // (row_steps * ROWS_PER_DOUBLING)).bit_length() - 1)
    stride = row_steps << doublings
    return (steps // stride + 1) * stride


@dataclass
class Sums:
    """Over the steps since the last row. The order of the fields is part of the run format."""

    steps: float = 0.0
    reward: float = 0.0
    forward_m: float = 0.0
    falls: float = 0.0
    episodes: float = 0.0
    returns: float = 0.0
    timed_steps: float = 0.0  # those whose travel is in forward_m


class Progress:
    def __init__(self, robot: Robot | None, period_s: float) -> None:
        self.steps = 0
        self.episodes = 0
        self.episode_return = 0.0
        self.rows: list[Row] = []
        self._leg_length_m = robot.leg_length_m if robot else 0.0
        self._period_s = period_s
        self._sums = Sums()

    def count(self, transition: Transition, is_for_speed: bool = True) -> None:
        sums = self._sums
        self.steps += 1
        self.episode_return += transition.reward
        sums.steps += 1
        sums.reward += transition.reward
        sums.falls += transition.terminated
        if transition.motion and is_for_speed:
            sums.timed_steps += 1
            sums.forward_m += transition.motion.forward_legs * self._leg_length_m
        if transition.ends_episode:
            sums.episodes += 1
            sums.returns += self.episode_return
            self.episodes += 1
            self.episode_return = 0.0

    def count_copies(self, steps: Steps, copies: slice, returns: np.ndarray) -> None:
        """Count an action of each of these copies. `returns` has what each has earned in its episode."""
        sums = self._sums
        rewards, forward_m, has_ended = steps.rewards[copies], steps.forward_m[copies], steps.has_ended[copies]
        self.steps += len(rewards)
        self.episodes += int(has_ended.sum())
        sums.steps += len(rewards)
        sums.reward += float(rewards.sum())
        sums.falls += int(steps.terminated[copies].sum())
        sums.timed_steps += int(np.isfinite(forward_m).sum())
        sums.forward_m += float(np.nansum(forward_m))
        sums.episodes += int(has_ended.sum())
        sums.returns += float(returns[copies] @ has_ended)

    def open_row(self) -> list[Row]:
        """The row for the steps since the last one, if there are any."""
        sums = self._sums
        if not sums.steps:
            return []
        row = {"steps": float(self.steps), "episodes": float(self.episodes)}
        if self._leg_length_m:
            row["minutes"] = self.steps * self._period_s / 60
            row["path_speed_m_s"] = sums.forward_m / sums.timed_steps / self._period_s if sums.timed_steps else math.nan
            row["falls"] = sums.falls
        row["mean_reward"] = sums.reward / sums.steps
        row["episode_return"] = sums.returns / sums.episodes if sums.episodes else math.nan
        return [row]

    def close_row(self, tested: Row) -> None:
        """End a row, with the figures of a test if one was made."""
        (row,) = self.open_row()
        self.rows.append(row | {f"test_{name}": value for name, value in tested.items()})
        self._sums = Sums()

    def state(self) -> Arrays:
        columns = list(dict.fromkeys(name for row in self.rows for name in row))
        return {
            "counts": np.array([self.steps, self.episodes, self.episode_return, *astuple(self._sums)]),
            "columns": np.array(columns, str),
            "rows": np.array([[row.get(name, math.nan) for name in columns] for row in self.rows]),
        }

    def restore(self, state: Arrays) -> None:
        if odd := state.keys() ^ self.state().keys():
            raise FormatError(f"the progress's '{min(odd)}' is missing or unknown")
        steps, episodes, self.episode_return, *sums = state["counts"].tolist()
        self.steps = int(steps)
        self.episodes = int(episodes)
        self._sums = Sums(*sums)
        self.rows = [dict(zip(state["columns"].tolist(), row)) for row in state["rows"].tolist()]
