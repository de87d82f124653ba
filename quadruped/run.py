"""A finished or interrupted run, and all that can be asked of it."""

import functools
import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from quadruped import defaults
from quadruped.agents.policies import policy_from
from quadruped.agents.protocol import Agent, Policy
from quadruped.agents.registry import code_name, make_agent
from quadruped.bars import counting
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError
from quadruped.files import Arrays, section
from quadruped.paths import PathLike, user_path
from quadruped.physics import ENGINE_TITLES, is_installed
from quadruped.render.camera import SIZE
from quadruped.robot.model import Robot
from quadruped.robot_files.load import RobotLike
from quadruped.robot_files.other_body import other_body
from quadruped.runs.course_test import course_test
from quadruped.runs.folder import Row, RunFolder, reading
from quadruped.runs.gait_test import gait_test
from quadruped.runs.origin import origin_of
from quadruped.runs.problems import Env, Problem, RobotProblem, problem_of, reward_function
from quadruped.runs.progress import Progress
from quadruped.runs.stress import stress_test
from quadruped.tasks.registry import TaskLike, task_class, task_name
from quadruped.tasks.state import Reward

MONTAGE_MOMENTS = 4
MEANINGS = ("task", "imu", "observe")  # the settings that give a policy's observations and actions their meaning


class Run:
    """Plots and encoders are slow to import, so each method imports its own."""

    def __init__(
        self,
        folder: RunFolder,
        agent: str | type | None = None,
        env: str | None = None,
        reward: Reward | str | None = None,
        task: TaskLike | None = None,
    ) -> None:
        """`agent`, `env`, `reward` and `task` name the user's own code again, if the run was made with it."""
        self.folder = folder
        self.path = folder.path
        self.config = folder.read_config()
        self._agent = agent if "--agent" in self.config.code_names() else None
        self._named = {
            "--agent": code_name(agent) if agent else None,
            "--env": env,
            "--task": task_name(task) if task else None,
        }
        if reward and code_name(reward) != self.config.reward:
            raise InputError(f"{self.path} was not trained on the reward '{code_name(reward)}'. Leave it out.")
        if task and task_name(task) != self.config.env.task:
            raise InputError(f"{self.path} was not trained on the task '{task_name(task)}'. Leave it out.")
        self._reward = reward_function(reward)
        self._task = task
        self._has_told_of_engine = False

    @property
    def has_reward(self) -> bool:
        """Whether its environments give the reward that it was trained on. A user's own must be named for that."""
        return bool(self._reward) or not self.config.reward

    @property
    def engine_note(self) -> str:
        """That it is played in another engine than it was trained in, if that is so."""
        trained = self.config.env.engine
        if self.config.gymnasium_id or is_installed(trained):
            return ""
        return (
            f"It was trained in {ENGINE_TITLES[trained]}, which is not installed, "
            f"so it is played in {ENGINE_TITLES[defaults.ENGINE]}."
        )

    @cached_property
    def problem(self) -> Problem:
        """The robot or the other environment that it was trained on."""
        return problem_of(self.config, self.folder.read_robot, self._reward, self._task)

    @cached_property
    def robot(self) -> Robot:
        """With the working range that the run's actions span."""
        self._require_named()
        return task_class(self._task or self.config.env.task).robot_for(self._stored_robot())

    @cached_property
    def state(self) -> Arrays:
        """The arrays of state.npz."""
        return self._read_state(self.folder.state)

    @cached_property
    def progress(self) -> list[Row]:
        """The rows of progress.csv."""
        progress = Progress(self.problem.robot, self.config.env.action_s)
        with reading(self.folder.state):
            progress.restore(section("progress", self.state))
        return progress.rows + progress.open_row()

    @property
    def steps(self) -> int:
        return int(self.progress[-1]["steps"]) if self.progress else 0

    @property
    def minutes(self) -> float:
        return self.steps / self.config.steps_per_minute

    @property
    def moments(self) -> list[int]:
        """The steps that `policy_at` takes: those of its snapshots, and last that of its end."""
        return [*(steps for steps in self.folder.snapshot_steps() if steps < self.steps), self.steps]

    @cached_property
    def policy(self) -> Policy:
        """Observation -> action, with no exploration."""
        return self._policy_in(self.folder.state)

    def policy_at(self, steps: int) -> Policy:
        """The policy at one of its `moments`."""
        return self._policy_in(self.folder.state if steps == self.steps else self.folder.snapshot(steps))

    def learner(self) -> Agent:
        """The agent as it was at the run's end."""
        return self._learner_in(self.folder.state)

    def make_env(self, robot: RobotLike | None = None, **changes: Any) -> Env:
        """The environment that the run was trained in, with any of its arguments changed."""
        self._require_named()
        return self.make_test_env(robot, **changes) if self.problem.robot or robot else self.problem.make_env(**changes)

    def make_test_env(self, robot: RobotLike | None = None, **changes: Any) -> QuadrupedEnv:
        """As `make_env`, but it raises InputError if there is no robot."""
        body = self._stored_robot()
        self._require_named()
        if robot is not None:
            body = other_body(robot, body, self.config.settings_of("robot"))
        if self.engine_note and "engine" not in changes:
            changes["engine"] = defaults.ENGINE
            if not self._has_told_of_engine:
                logging.getLogger("quadruped").warning(self.engine_note)
            self._has_told_of_engine = True
        return RobotProblem(self.config, body, self._reward, self._task).make_env(**changes)

    def evaluate(self, robot: RobotLike | None = None, drive: Sequence[float] | None = None, **changes: Any) -> Any:
        """The gait test, in the world that the run was trained in; `world=None` gives the perfect one.

        A gait that can be driven is asked for its top forward speed, or for the command `drive`.
        For another environment, an object with `mean_return`.
        """
        if not (self.problem.robot or robot or changes or drive is not None):
            with self.make_env() as other_env:
                return self.problem.test(other_env, self.policy, self.problem.test_trials)
        with self._env_for_policy(robot=robot, **changes) as env:
            result = gait_test(env, self.policy, command=drive)
        return result if self.has_reward else replace(result, mean_return=math.nan)

    def stress_test(self, workers: int | None = None, progress: bool = False, **changes: Any) -> dict[str, Any]:
        """Each trouble is added to the perfect world, unless a `world` is given. The plain test's result is kept."""
        return self._kept("stress", functools.partial(stress_test, workers=workers), progress, changes)

    def course_test(
        self, drive: Sequence[float] | None = None, workers: int | None = None, progress: bool = False, **changes: Any
    ) -> dict[str, float]:
        """The highest of each obstacle that it passes, in the perfect world unless a `world` is given.

        The result is kept, unless anything was changed.
        """
        test = functools.partial(course_test, command=drive, workers=workers)
        return self._kept("course" if drive is None else None, test, progress, changes)

    def _kept(self, name: str | None, test: Callable[..., Any], progress: bool, changes: dict[str, Any]) -> Any:
        with (
            self._env_for_policy(**{"world": None} | changes) as env,
            self.make_test_env(world=None) as own_env,
            counting("levels settled", progress) as on_progress,
        ):
            result = test(env, self.policy, on_progress=on_progress)
        is_runs_own = changes.get("robot") is None and (env.settings, env.world) == (own_env.settings, own_env.world)
        if name and is_runs_own and not self.folder.is_bundled:
            self.folder.write_test(name, result, self.steps)
        return result

    def record(
        self,
        out: PathLike,
        seconds: float | None = None,
        montage: bool = False,
        drive: Sequence[float] | None = None,
        size: tuple[int, int] = SIZE,
        course: bool = False,
        progress: bool = False,
        **changes: Any,
    ) -> Path:
        """Write an .mp4, a .gif or a film strip's .png. A montage shows several moments of training at once.

        With `course`, the video shows each obstacle in turn, at the highest level that the gait passes.
        """
        from quadruped.runs.recording import record, record_course, require_course_video

        path = user_path(out)
        if course:
            require_course_video(path, seconds, montage)
            kept = None if changes or drive is not None else self.folder.read_test("course", self.steps)
            figures = kept or self.course_test(drive, progress=progress, **changes)
            make_env = functools.partial(self._env_for_policy, **{"world": None} | changes)
            record_course(make_env, self.policy, figures, path, drive, size)
            return path
        moments = self.moments
        shown = np.unique(np.linspace(0, len(moments) - 1, MONTAGE_MOMENTS).round().astype(int)) if montage else [-1]
        policies = [(f"{self._minutes_at(moments[index]):.4g} min", self.policy_at(moments[index])) for index in shown]
        record(functools.partial(self._env_for_policy, **changes), policies, path, seconds, drive, size)
        return path

    def play(
        self, seconds: float = math.inf, port: int | None = None, serial: str | None = None, **changes: Any
    ) -> None:
        """Show the gait in a window, or with a `port` in a browser, until that is closed or the time is up.

        With a `serial` port, the keys and sliders also drive the real robot on it.
        """
        from quadruped.runs.playback import play

        policy_at = functools.cache(self.policy_at)
        moments = {_in_minutes(self._minutes_at(at)): functools.partial(policy_at, at) for at in self.moments}
        with self._env_for_policy(**changes) as env:
            play(env, moments, seconds, port, serial)

    def export(
        self,
        format: str,
        out: PathLike,
        open_loop: bool = False,
        driver: str | None = None,
        servos: PathLike | None = None,
        board: str | None = None,
        imu: str | None = None,
    ) -> list[Path]:
        """Write the gait for a robot, as `quadruped export` does, and return the files."""
        from quadruped.export.files import export
        from quadruped.export.options import ExportOptions

        servo_path = user_path(servos) if servos else None
        options = ExportOptions(format, user_path(out), open_loop, driver, servo_path, board, imu)
        exported = export(self.make_test_env, self.policy, options)
        for note in exported.notes:
            logging.getLogger("quadruped").warning(note)
        return exported.paths

    def report(self, out: PathLike | None = None) -> Path:
        """Write the HTML page: by default in the run's folder, or here for a bundled gait."""
        from quadruped.reports.page import REPORT, write_page

        path = user_path(out or (REPORT if self.folder.is_bundled else self.path / REPORT))
        write_page(path, runs=[self])
        return path

    def _repr_html_(self) -> str:
        from quadruped.reports.page import cell

        return cell(self)

    def _minutes_at(self, steps: int) -> float:
        return steps / self.config.steps_per_minute

    def _require_named(self) -> None:
        self.config.require_named(self._named, "--env", "--task")

    def _stored_robot(self) -> Robot:
        if self.problem.robot is None:
            raise InputError(f"{self.path} was trained on {self.problem.name}, and this needs a robot.")
        return self.problem.robot

    def _env_for_policy(self, **changes: Any) -> QuadrupedEnv:
        """Raises InputError for a change after which its observations or actions would mean other things."""
        for name in changes.keys() & MEANINGS:
            trained = getattr(self.config.env, name)
            asked = task_name(changes[name]) if name == "task" else changes[name]
            if not np.array_equal(asked, trained):
                raise InputError(
                    f"This gait was trained with {name}={trained!r}. Leave out {name}, or train a new run with it."
                )
        return self.make_test_env(**changes)

    def _read_state(self, path: Path) -> Arrays:
        return self.folder.read_state(path, origin_of(self.config, self.problem.robot))

    def _arrays_in(self, path: Path) -> Arrays:
        return self.state if path == self.folder.state else self._read_state(path)

    def _policy_in(self, path: Path) -> Policy:
        stored = section("policy", self._arrays_in(path))
        if not stored:  # a user's own policy is had from their agent
            return self._learner_in(path).policy()
        with reading(path):
            return policy_from(stored)

    def _learner_in(self, path: Path) -> Agent:
        self.config.require_named(self._named, "--agent")
        with self.make_env() as env:
            task = self.problem.task_spec(env)
        settings = self.config.settings_of("agent")
        agent = make_agent(self._agent or self.config.agent_name, task, self.config.seed, settings)
        with reading(path):
            agent.restore(section("agent", self._arrays_in(path)))
        return agent


def _in_minutes(minutes: float) -> str:
    return "1 minute" if minutes == 1 else f"{minutes:.4g} minutes"
