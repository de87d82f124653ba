"""The one training loop, for every agent and any environment."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from quadruped.agents.policies import policy_arrays
from quadruped.agents.protocol import OwnLoopLearner, TrialLearner
from quadruped.agents.registry import make_agent
from quadruped.agents.transition import Transition
from quadruped.errors import HeldOpenError, InputError
from quadruped.files import prefixed, section, write_csv
from quadruped.robot.store import save_robot
from quadruped.runs.config import RunConfig
from quadruped.runs.folder import RunFolder, file_name, reading
from quadruped.runs.origin import origin_of
from quadruped.runs.problems import MeanReturn, Problem
from quadruped.runs.progress import Progress, is_row_step, snapshot_steps
from quadruped.tasks.verdict import GaitResult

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


class Trainer:
    """`begin` a run or `resume` one, and then `run` it. Leaving it closes its environments and frees its folder."""

    def __init__(self, config: RunConfig, problem: Problem, agent: str | type | None = None) -> None:
        """`agent` stands in for the config's name. Raises InputError, with nothing written, for what is refused."""
        self.problem = problem
        with ExitStack() as stack:
            self.env = stack.enter_context(problem.make_env())
            self._test_env = stack.enter_context(problem.make_env())
            settings = config.settings_of("agent")
            self.agent = make_agent(agent or config.agent_name, problem.task_spec(self.env), config.seed, settings)
            # One BLAS thread is the fastest at these sizes, and gives the same bits on any number of cores.
            stack.enter_context(threadpool_limits(1))
            self._stack = stack.pop_all()
        self.config = config = problem.resolved(config.with_defaults_of(self.agent), self.env)
        self.progress = Progress(problem.robot, config.env.action_s)
        self.on_row: OnRow = lambda progress: None
        self._origin = origin_of(config, problem.robot)
        self._curriculum = problem.curriculum(self.env)
        self._period_s = config.env.action_s
        self._total_steps = config.total_steps
        self._actions: list[Any] = []  # since the reset; replaying them restores the environment
        self._tested: dict[tuple[int, int], GaitResult | MeanReturn] = {}  # the last test, by its step and trials
        self._clock_s: dict[int, float] = {0: 0.0}
        self._saved_at = self._started_at = time.perf_counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def begin(self, out: Path | None) -> None:
        """Start a run in a new folder: `out`, or one under runs/."""
        name = f"{file_name(self.problem.name)}-{file_name(self.config.agent_name)}-seed{self.config.seed}"
        self.folder = RunFolder.create(out, name)
        self._stack.enter_context(self.folder.locked())
        self.folder.refuse_if_used()
        self.save()  # first, since it is what marks the folder's files as ours
        if self.problem.robot:
            save_robot(self.problem.robot, self.folder.robot)
        if self.config.world.picture:
            self.config.world.picture.save(self.folder.terrain)
        self.folder.write_config(self.config)

    def resume(self, folder: RunFolder) -> None:
        """Take up a run where its folder has it."""
        config = self.config
        if isinstance(self.agent, OwnLoopLearner):
            raise InputError(
                f"{config.agent_name} keeps its own training loop, and cannot be resumed. Start a new run."
            )
        self.folder = folder
        self._stack.enter_context(folder.locked())
        state = folder.read_state(folder.state, self._origin)
        with reading(folder.state):
            self.agent.restore(section("agent", state))
            self.progress.restore(section("progress", state))
            self._actions = list(state["actions"])
            if self._curriculum:
                self._curriculum.restore(section("course", state))
        if (steps := self.progress.steps) > config.total_steps:
            done = f"{steps} steps" if config.steps else f"{steps / config.steps_per_minute:g} minutes"
            raise InputError(f"{folder.path} has already trained for {done}. The budget is a total: give a larger one.")
        self._clock_s |= {at: s for at, s in folder.read_clock_s().items() if at <= steps}
        folder.write_config(config)

    def run(self) -> None:
        """Train until the budget is spent. Ctrl-C saves, and is then raised."""
        schedule = snapshot_steps(self.config.steps_per_minute, self.config.first_snapshot_minutes)
        self._snapshots = (steps for steps in schedule if steps > self.progress.steps)
        self._next_snapshot = next(self._snapshots)
        self._started_at = time.perf_counter() - max(self._clock_s.values())
        with deferred_interrupts() as interrupted:

            def record(transition: Transition, is_for_speed: bool = True) -> bool:
                self._record(transition, is_for_speed)
                return self.progress.steps < self._total_steps and not interrupted.is_set()

            if isinstance(self.agent, OwnLoopLearner):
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

    def _loop(self, record: Callable[[Transition, bool], bool]) -> None:
        env, agent = self.env, self.agent
        asker = agent if isinstance(agent, TrialLearner) else None
        observation = self._reset(self.progress.episodes, asker)
        for action in self._actions:
            observation = env.step(action)[0]
        while True:
            action = agent.act(observation)
            self._actions.append(np.array(action)[()])
            next_observation, reward, terminated, truncated, info = env.step(action)
            motion = self.problem.motion(env)
            transition = Transition(
                observation, action, float(reward), next_observation, terminated, truncated, info, motion
            )
            is_for_speed = asker.ask().is_for_speed if asker else True
            agent.learn(transition)
            if asker and asker.is_trial_over and not transition.ends_episode:
                transition = transition._replace(truncated=True)
            if transition.ends_episode:
                self._actions.clear()
                next_observation = self._reset(self.progress.episodes + 1, asker)
            if not record(transition, is_for_speed):
                return
            observation = next_observation

    def _reset(self, episode: int, asker: TrialLearner | None) -> Any:
        """Begin an episode, which is the agent's trial if it asks for one, and return the first observation."""
        options = {"trial": asker.ask()} if asker else None
        return self.env.reset(seed=episode_seed(self.config.seed, episode), options=options)[0]

    def _with_motion(self, transition: Transition) -> Transition:
        return transition._replace(motion=self.problem.motion(self.env))

    def _record(self, transition: Transition, is_for_speed: bool) -> None:
        progress = self.progress
        progress.count(transition, is_for_speed)
        now = time.perf_counter()
        is_snapshot = progress.steps == self._next_snapshot
        if is_snapshot or is_row_step(progress.steps, self._period_s):
            self._clock_s[progress.steps] = now - self._started_at
            progress.close_row(self._take_snapshot() if is_snapshot else {})
            if self._curriculum:
                progress.rows[-1]["difficulty"] = self._curriculum.difficulty.mean().item()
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
        result = self.problem.test(self._test_env, policy, trials)
        self._tested = {(self.progress.steps, trials): result}
        return {name: float(value) for name, value in result.numbers().items()}

    def final_test(self) -> GaitResult | MeanReturn:
        """The full test of the policy as it is now, unless the last snapshot has just had it."""
        trials = self.problem.test_trials
        made = self._tested.get((self.progress.steps, trials))
        return made or self.problem.test(self._test_env, self.agent.policy(), trials)

    def save(self) -> list[str]:
        """state.npz alone decides where a run is. The tables are derived from it, for people to read.

        Returns the names of any that could not be replaced, since someone is reading them.
        """
        progress = self.progress
        clock_s = {progress.steps: time.perf_counter() - self._started_at} | self._clock_s
        self.folder.write_state(
            self.folder.state,
            self._origin,
            prefixed("agent", self.agent.state())
            | prefixed("policy", policy_arrays(self.agent.policy()))
            | prefixed("progress", progress.state())
            | prefixed("course", self._curriculum.state() if self._curriculum else {})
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
