"""The one training loop, for every agent and any environment."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from quadruped.agents.protocol import Agent, Transition
from quadruped.agents.registry import policy_arrays
from quadruped.files import Arrays, prefixed, section, write_arrays, write_csv
from quadruped.runs.config import RunConfig
from quadruped.runs.environments import Env, episode_seed, score
from quadruped.runs.folder import RunFolder
from quadruped.runs.progress import Progress, is_row_step, snapshot_steps

CHECKPOINT_INTERVAL_S = 2.0  # on the clock

OnRow = Callable[[Progress], None]


@contextmanager
def deferred_interrupts() -> Iterator[threading.Event]:
    """Turn Ctrl-C into an event, so that it never lands in the middle of an update."""
    requested = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()

    def request(*_: Any) -> None:
        if requested.is_set():  # asked twice: the step is stuck, and the last checkpoint will do
            raise KeyboardInterrupt
        requested.set()

    handlers = {number: signal.signal(number, request) for number in numbers}
    try:
        yield requested
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


class Trainer:
    def __init__(self, config: RunConfig, folder: RunFolder, agent: Agent, env: Env, test_env: Env) -> None:
        self.config, self.folder, self.agent, self.env, self.test_env = config, folder, agent, env, test_env
        self.progress = Progress(None if config.gymnasium_id else config.env.period_s)
        self.on_row: OnRow = lambda progress: None
        self._actions: list[Any] = []  # since the reset; replaying them restores the environment
        self._clock_s: dict[int, float] = {0: 0.0}
        self._saved_at = self._started_at = time.perf_counter()

    def restore(self, state: Arrays) -> None:
        self.agent.restore(section("agent", state))
        self.progress.restore(section("progress", state))
        self._actions = list(state["actions"])
        self._clock_s |= {steps: s for steps, s in self.folder.read_clock_s().items() if steps <= self.progress.steps}

    def run(self) -> None:
        """Train until the budget is spent. Ctrl-C saves, and is then raised."""
        schedule = snapshot_steps(self.config.steps_per_minute, self.config.first_snapshot_minutes)
        self._snapshots = (steps for steps in schedule if steps > self.progress.steps)
        self._next_snapshot = next(self._snapshots)
        self._started_at = time.perf_counter() - max(self._clock_s.values())
        with deferred_interrupts() as interrupted:

            def record(transition: Transition) -> bool:
                self._record(transition)
                return self.progress.steps < self.config.total_steps and not interrupted.is_set()

            if hasattr(self.agent, "run_own_loop"):
                self.agent.run_own_loop(self.env, record)
            elif self.progress.steps < self.config.total_steps:
                self._loop(record)
            self.save()
        if self.progress.steps < self.config.total_steps:
            raise KeyboardInterrupt

    def _loop(self, record: Callable[[Transition], bool]) -> None:
        env, agent = self.env, self.agent
        observation, _ = env.reset(seed=episode_seed(self.config.seed, self.progress.episodes))
        for action in self._actions:
            observation = env.step(action)[0]
        while True:
            action = agent.act(observation)
            self._actions.append(np.array(action)[()])
            next_observation, reward, terminated, truncated, info = env.step(action)
            transition = Transition(observation, action, float(reward), next_observation, terminated, truncated, info)
            agent.learn(transition)
            if terminated or truncated:
                self._actions.clear()
                next_observation, _ = env.reset(seed=episode_seed(self.config.seed, self.progress.episodes + 1))
            if not record(transition):
                return
            observation = next_observation

    def _record(self, transition: Transition) -> None:
        progress = self.progress
        progress.count(transition)
        now = time.perf_counter()
        is_snapshot = progress.steps == self._next_snapshot
        if is_snapshot or is_row_step(progress.steps):
            self._clock_s[progress.steps] = now - self._started_at
            progress.close_row(self._take_snapshot() if is_snapshot else {})
            self._started_at += time.perf_counter() - now  # tests are no part of the time taken to learn
            self.on_row(progress)
        if now - self._saved_at > CHECKPOINT_INTERVAL_S:
            self.save()

    def _take_snapshot(self) -> dict[str, float]:
        self._next_snapshot = next(self._snapshots)
        policy, trials = self.agent.policy(), self.config.curve_trials
        arrays = prefixed("policy", policy_arrays(policy)) or prefixed("agent", self.agent.state())
        write_arrays(self.folder.snapshot(self.progress.steps), arrays)
        return score(self.test_env, policy, trials) if trials else {}

    def save(self) -> None:
        """state.npz alone decides where a run is. The tables are derived from it, for people to read."""
        progress = self.progress
        clock_s = {progress.steps: time.perf_counter() - self._started_at} | self._clock_s
        write_arrays(
            self.folder.state,
            prefixed("agent", self.agent.state())
            | prefixed("policy", policy_arrays(self.agent.policy()))
            | prefixed("progress", progress.state())
            | {"actions": np.array(self._actions)},
        )
        write_csv(self.folder.progress, progress.rows + progress.open_row())
        write_csv(self.folder.clock, [{"steps": steps, "clock_s": s} for steps, s in sorted(clock_s.items())])
        self._saved_at = time.perf_counter()
