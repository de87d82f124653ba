"""The one training loop, for every agent and any environment."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np

from quadruped.agents.policies import policy_arrays
from quadruped.agents.protocol import Agent, Lesson
from quadruped.agents.transition import Transition
from quadruped.errors import HeldOpenError
from quadruped.files import prefixed, section, write_csv
from quadruped.runs.config import RunConfig
from quadruped.runs.folder import RunFolder, reading
from quadruped.runs.origin import origin_of
from quadruped.runs.progress import Progress, is_row_step, snapshot_steps
from quadruped.runs.subjects import Env, MeanReturn, Subject
from quadruped.tasks.verdict import Gait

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


def episode_seed(seed: int, episode: int) -> int:
    return int(np.random.SeedSequence([seed, episode]).generate_state(1)[0])


class Stage(NamedTuple):
    """A subject's open environments."""

    subject: Subject
    env: Env
    test_env: Env


class Trainer:
    def __init__(self, config: RunConfig, folder: RunFolder, agent: Agent, stage: Stage) -> None:
        self.config = config
        self.folder = folder
        self.agent = agent
        self.subject, self.env, self.test_env = stage
        self.progress = Progress(self.subject.robot, config.env.action_s)
        self._origin = origin_of(config, self.subject.robot)
        self._period_s = config.env.action_s
        self._total_steps = config.total_steps
        self.on_row: OnRow = lambda progress: None
        self._actions: list[Any] = []  # since the reset; replaying them restores the environment
        self._tested: dict[tuple[int, int], Gait | MeanReturn] = {}  # the last test, by its step and trials
        self._clock_s: dict[int, float] = {0: 0.0}
        self._saved_at = self._started_at = time.perf_counter()

    def restore(self) -> None:
        """Take up the run where its folder has it."""
        state = self.folder.read_state(self.folder.state, self._origin)
        with reading(self.folder.state):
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
                return self.progress.steps < self._total_steps and not interrupted.is_set()

            if hasattr(self.agent, "run_own_loop"):
                self.agent.run_own_loop(self.env, lambda transition: record(self._with_motion(transition)))
            elif self.progress.steps < self._total_steps:
                self._loop(record)
            if stale := self.save():
                logging.getLogger("quadruped").warning(
                    f"{' and '.join(stale)} is open in another program, and lacks the last rows. The run is saved: "
                    "close the file, and --resume writes it again."
                )
        if self.progress.steps < self._total_steps:
            raise KeyboardInterrupt

    def _loop(self, record: Callable[[Transition], bool]) -> None:
        env, agent = self.env, self.agent
        observation = self._reset(self.progress.episodes)
        for action in self._actions:
            observation = env.step(action)[0]
        while True:
            action = agent.act(observation)
            self._actions.append(np.array(action)[()])
            next_observation, reward, terminated, truncated, info = env.step(action)
            motion = self.subject.motion(env)
            transition = Transition(
                observation, action, float(reward), next_observation, terminated, truncated, info, motion
            )
            agent.learn(transition)
            if getattr(agent, "lesson", None) is not self._lesson and not transition.ends_episode:
                transition = transition._replace(truncated=True)
            if transition.ends_episode:
                self._actions.clear()
                next_observation = self._reset(self.progress.episodes + 1)
            if not record(transition):
                return
            observation = next_observation

    def _reset(self, episode: int) -> Any:
        """Begin an episode, which is the agent's lesson if it has one, and return the first observation."""
        self._lesson = getattr(self.agent, "lesson", None)
        options = {"lesson": self._lesson} if isinstance(self._lesson, Lesson) else None
        return self.env.reset(seed=episode_seed(self.config.seed, episode), options=options)[0]

    def _with_motion(self, transition: Transition) -> Transition:
        return transition._replace(motion=self.subject.motion(self.env))

    def _record(self, transition: Transition) -> None:
        progress = self.progress
        progress.count(transition)
        now = time.perf_counter()
        is_snapshot = progress.steps == self._next_snapshot
        if is_snapshot or is_row_step(progress.steps, self._period_s):
            self._clock_s[progress.steps] = now - self._started_at
            progress.close_row(self._take_snapshot() if is_snapshot else {})
            self._started_at += time.perf_counter() - now  # tests are no part of the time taken to learn
            self.on_row(progress)
        if now - self._saved_at > CHECKPOINT_INTERVAL_S:
            with suppress(HeldOpenError):  # the next checkpoint tries again
                self.save()

    def _take_snapshot(self) -> dict[str, float]:
        self._next_snapshot = next(self._snapshots)
        policy = self.agent.policy()
        trials = self.config.curve_trials
        arrays = prefixed("policy", policy_arrays(policy)) or prefixed("agent", self.agent.state())
        self.folder.write_state(self.folder.snapshot(self.progress.steps), self._origin, arrays)
        if not trials:
            return {}
        result = self.subject.test(self.test_env, policy, trials)
        self._tested = {(self.progress.steps, trials): result}
        return {name: float(value) for name, value in result.numbers().items()}

    def final_test(self) -> Gait | MeanReturn:
        """The full test of the policy as it is now, unless the last snapshot has just had it."""
        trials = self.subject.test_trials
        made = self._tested.get((self.progress.steps, trials))
        return made or self.subject.test(self.test_env, self.agent.policy(), trials)

    def save(self) -> list[str]:
        """state.npz alone decides where a run is. The tables are derived from it, for people to read.

        Returns the names of any that could not be replaced, since someone is reading them.
        """
        progress = self.progress
        self._saved_at = time.perf_counter()
        clock_s = {progress.steps: self._saved_at - self._started_at} | self._clock_s
        self.folder.write_state(
            self.folder.state,
            self._origin,
            prefixed("agent", self.agent.state())
            | prefixed("policy", policy_arrays(self.agent.policy()))
            | prefixed("progress", progress.state())
            | {"actions": np.array(self._actions)},
        )
        tables = {
            self.folder.progress: progress.rows + progress.open_row(),
            self.folder.clock: [{"steps": steps, "clock_s": s} for steps, s in sorted(clock_s.items())],
        }
        stale = []
        for path, rows in tables.items():
            try:
                write_csv(path, rows)
            except HeldOpenError:
                stale.append(path.name)
        self._saved_at = time.perf_counter()
        return stale
