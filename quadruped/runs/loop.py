"""The one training loop, for every agent and any environment."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from os import process_cpu_count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from quadruped.agents.policies import policy_arrays
from quadruped.agents.practice import Budget, OwnLoopLearner, Steps
from quadruped.agents.protocol import TrialLearner
from quadruped.agents.registry import make_agent
from quadruped.agents.transition import Transition
from quadruped.errors import HeldOpenError, InputError
from quadruped.files import prefixed, section, write_csv
from quadruped.practice import reward_terms
from quadruped.render.viewer import Viewer
from quadruped.robot.store import save_robot
from quadruped.runs.config import RunConfig
from quadruped.runs.folder import RunFolder, file_name, reading
from quadruped.runs.origin import origin_of
from quadruped.runs.problems import MeanReturn, Problem
from quadruped.runs.progress import Progress, next_row_step, snapshot_steps
from quadruped.tasks.verdict import GaitResult

if TYPE_CHECKING:
    from quadruped.runs.tensorboard import TensorBoardLog

CHECKPOINT_INTERVAL_S = 2.0  # on the clock
# A learner that is slow to save is saved less often.
MOST_SAVING_SHARE = 0.01  # of the time
MOST_CHECKPOINT_INTERVAL_S = 5.0
STUCK_S = 2.0  # after Ctrl-C, from when another one no longer waits for the step and the save

OnRow = Callable[[Progress], None]


@contextmanager
def deferred_interrupts(on_request: Callable[[], None]) -> Iterator[threading.Event]:
    """Turn Ctrl-C into an event, so that it never lands in the middle of an update."""
    requested = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    asked_at: list[float] = []

    def request(*_: Any) -> None:
        asked_at.append(time.perf_counter())
        if asked_at[-1] - asked_at[0] > STUCK_S:  # the last checkpoint will do
            raise KeyboardInterrupt
        requested.set()
        on_request()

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

    def __init__(
        self, config: RunConfig, problem: Problem, agent: str | type | None = None, threads: int | None = None
    ) -> None:
        """`agent` stands in for the config's name. Raises InputError, with nothing written, for what is refused."""
        self.problem = problem
        with ExitStack() as stack:
            self.env = stack.enter_context(problem.make_env())
            self._test_env = stack.enter_context(problem.make_env())
            settings = config.settings_of("agent")
            self.agent = make_agent(agent or config.agent_name, problem.task_spec(self.env), config.seed, settings)
            self.stepped: Any = self.env  # what the learner acts in
            if isinstance(self.agent, OwnLoopLearner):
                practice = problem.practice(self.env, self.agent.practice_plan, threads or process_cpu_count() or 1)
                self.stepped = stack.enter_context(closing(practice))
            # One BLAS thread is the fastest at these sizes, and gives the same bits on any number of cores.
            stack.enter_context(threadpool_limits(1, "blas"))
            self._stack = stack.pop_all()
        self.config = config = problem.resolved(config.with_defaults_of(self.agent), self.env)
        self.progress = Progress(problem.robot, config.env.action_s)
        self.on_row: OnRow = lambda progress: None
        self._origin = origin_of(config, problem.robot)
        self._curriculum = problem.curriculum(self.stepped)
        self._viewer: Viewer | None = None
        self._log: TensorBoardLog | None = None
        self._period_s = config.env.action_s
        self._total_steps = config.total_steps
        self._actions: list[Any] = []  # since the reset; replaying them restores the environment
        self._tested: dict[tuple[int, int], GaitResult | MeanReturn] = {}  # the last test, by its step and trials
        self._clock_s: dict[int, float] = {0: 0.0}
        self._started_at = time.perf_counter()
        self._next_save_at = self._started_at + CHECKPOINT_INTERVAL_S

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
        self.folder = folder
        self._stack.enter_context(folder.locked())
        state = folder.read_state(folder.state, self._origin)
        with reading(folder.state):
            self.agent.restore(section("agent", state))
            self.progress.restore(section("progress", state))
            self._actions = list(state["actions"])
            if self._curriculum:
                self._curriculum.restore(section("course", state))
        if isinstance(self.agent, OwnLoopLearner) and self.progress.steps and not self.agent.can_resume:
            raise InputError(
                f"{folder.path} holds {config.agent_name}'s policy but not its optimiser, and cannot be resumed. "
                "Start a new run from it, with --from."
            )
        if (steps := self.progress.steps) > config.total_steps:
            done = f"{steps} steps" if config.steps else f"{steps / config.steps_per_minute:g} minutes"
            raise InputError(f"{folder.path} has already trained for {done}. The budget is a total: give a larger one.")
        self._clock_s |= {at: s for at, s in folder.read_clock_s().items() if at <= steps}
        folder.write_config(config)

    def watch(self, port: int | None) -> None:
        """Show the exploring robot in a window, or with a `port` in a browser."""
        self._viewer = self.problem.watch(self.stepped, port)

    def log_to_tensorboard(self) -> None:
        from quadruped.runs.tensorboard import TensorBoardLog  # which is slow to import

        self._log = self._stack.enter_context(closing(TensorBoardLog(self.folder.tensorboard, self.progress.steps)))

    def run(self) -> None:
        """Train until the budget is spent. Ctrl-C saves, and is then raised."""
        schedule = snapshot_steps(self.config.steps_per_minute, self.config.first_snapshot_minutes)
        self._snapshots = (steps for steps in schedule if steps > self.progress.steps)
        self._next_snapshot = next(self._snapshots)
        self._next_row = min(next_row_step(self.progress.steps, self._period_s), self._next_snapshot)
        self._started_at = time.perf_counter() - max(self._clock_s.values())
        self._tell_viewer("Training")
        with deferred_interrupts(self._viewer.release if self._viewer else lambda: None) as interrupted:

            def goes_on() -> bool:
                return self.progress.steps < self._total_steps and not interrupted.is_set()

            if goes_on() and isinstance(self.agent, OwnLoopLearner):
                self._own_loop(self.agent, goes_on)
            elif goes_on():
                self._loop(goes_on)
            if self._log and (rows := self.progress.open_row()):
                self._log.write(rows[0])
            if stale := self.save():
                logging.getLogger("quadruped").warning(
                    f"{' and '.join(stale)} is open in another program, and lacks the last rows. The run is saved: "
                    "close the file, and --resume writes it again."
                )
        is_cut_short = self.progress.steps < self._total_steps
        self._tell_viewer("Training was stopped" if is_cut_short else "Training has finished")
        if is_cut_short:
            raise KeyboardInterrupt

    def _tell_viewer(self, news: str) -> None:
        if self._viewer:
            done, total = (steps / self.config.steps_per_minute for steps in (self.progress.steps, self._total_steps))
            self._viewer.tell(f"{news}: {done:.1f} of {total:.4g} robot minutes.\nIt is saved in {self.folder.path}")

    def _loop(self, goes_on: Callable[[], bool]) -> None:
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
            self.progress.count(transition, is_for_speed)
            if self._log:
                self._log.add(reward_terms(info))
            self._after_counting()
            if not goes_on():
                return
            observation = next_observation

    def _reset(self, episode: int, asker: TrialLearner | None) -> Any:
        """Begin an episode, which is the agent's trial if it asks for one, and return the first observation."""
        options = {"trial": asker.ask()} if asker else None
        return self.env.reset(seed=episode_seed(self.config.seed, episode), options=options)[0]

    def _own_loop(self, agent: OwnLoopLearner, goes_on: Callable[[], bool]) -> None:
        practice, progress = self.stepped, self.progress
        practice.begin(agent.practice_plan, np.random.default_rng([self.config.seed, progress.steps]))
        returns = np.zeros(practice.copies)

        def record(steps: Steps) -> bool:
            """The copies are counted in parts, so that rows and the budget's end fall on their very steps."""
            returns[:] += steps.rewards
            first = 0
            while first < practice.copies and progress.steps < self._total_steps:
                copies = slice(first, first + min(self._next_row, self._total_steps) - progress.steps)
                progress.count_copies(steps, copies, returns)
                if self._log:
                    self._log.add({name: float(values[copies].sum()) for name, values in steps.terms.items()})
                self._after_counting()
                first = copies.stop
            returns[steps.has_ended] = 0.0
            return goes_on()

        agent.run_own_loop(practice, Budget(progress.steps, self._total_steps), record)

    def _after_counting(self) -> None:
        """End a row, and save a checkpoint, if either is due."""
        now = time.perf_counter()
        if self.progress.steps == self._next_row:
            self._close_row(now)
        if now > self._next_save_at:
            with suppress(HeldOpenError):  # the next checkpoint tries again
                self.save()

    def _close_row(self, now: float) -> None:
        progress = self.progress
        self._clock_s[progress.steps] = now - self._started_at
        progress.close_row(self._take_snapshot() if progress.steps == self._next_snapshot else {})
        if self._curriculum:
            progress.rows[-1]["difficulty"] = self._curriculum.difficulty.mean().item()
        if self._log:
            self._log.write(progress.rows[-1])
        self._next_row = min(next_row_step(progress.steps, self._period_s), self._next_snapshot)
        self._started_at += time.perf_counter() - now  # tests are no part of the time taken to learn
        self._tell_viewer("Training")
        self.on_row(progress)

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
        began_at = time.perf_counter()
        clock_s = {progress.steps: began_at - self._started_at} | self._clock_s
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
        now = time.perf_counter()
        self._next_save_at = now + min(
            max(CHECKPOINT_INTERVAL_S, (now - began_at) / MOST_SAVING_SHARE), MOST_CHECKPOINT_INTERVAL_S
        )
        return stale
