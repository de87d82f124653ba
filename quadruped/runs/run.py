"""A finished or interrupted run, and what can be asked of it."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from quadruped import defaults
from quadruped.agents.policies import policy_from
from quadruped.agents.protocol import Agent, Policy
from quadruped.agents.registry import code_name, make_agent
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError
from quadruped.files import Arrays, section
from quadruped.physics import ENGINE_TITLES, is_installed
from quadruped.robot.model import Robot
from quadruped.robot_files.load import RobotLike
from quadruped.robot_files.other_body import other_body
from quadruped.runs.folder import Row, RunFolder, reading
from quadruped.runs.gait_test import gait_test
from quadruped.runs.origin import origin_of
from quadruped.runs.progress import Progress
from quadruped.runs.subjects import Env, RobotSubject, Subject, reward_function, subject_of
from quadruped.tasks.registry import TASKS
from quadruped.tasks.step import Reward
from quadruped.tasks.verdict import Gait


class Run:
    def __init__(
        self,
        folder: RunFolder,
        agent: str | type | None = None,
        env: str | None = None,
        reward: Reward | str | None = None,
    ) -> None:
        """`agent`, `env` and `reward` name the user's own code again, if the run was made with it."""
        self.folder = folder
        self.path = folder.path
        self.config = folder.read_config()
        self._agent = agent if "--agent" in self.config.code_names() else None
        self._named = {"--agent": code_name(agent) if agent else None, "--env": env}
        if reward and code_name(reward) != self.config.reward:
            raise InputError(f"{self.path} was not trained on the reward '{code_name(reward)}'. Leave it out.")
        self._reward = reward_function(reward)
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
    def subject(self) -> Subject:
        """The robot or the other environment that it was trained on."""
        return subject_of(self.config, self.folder.read_robot, self._reward)

    @cached_property
    def robot(self) -> Robot:
        """With the working range that the run's actions span."""
        return TASKS[self.config.env.task].robot_for(self._stored_robot())

    def _stored_robot(self) -> Robot:
        if self.subject.robot is None:
            raise InputError(f"{self.path} was trained on {self.subject.name}, and this needs a robot.")
        return self.subject.robot

    @cached_property
    def state(self) -> Arrays:
        """The arrays of state.npz."""
        return self._read_state(self.folder.state)

    def _read_state(self, path: Path) -> Arrays:
        return self.folder.read_state(path, origin_of(self.config, self.subject.robot))

    @cached_property
    def progress(self) -> list[Row]:
        """The rows of progress.csv."""
        progress = Progress(self.subject.robot, self.config.env.action_s)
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
        self.config.require_named(self._named, "--env")
        subject = self.subject if robot is None else self._robot_subject(robot)
        return subject.make_env(**self._in_installed_engine(changes))

    def make_test_env(self, robot: RobotLike | None = None, **changes: Any) -> QuadrupedEnv:
        """As `make_env`, but it raises InputError if there is no robot."""
        return self._robot_subject(robot).make_env(**self._in_installed_engine(changes))

    def evaluate(self, robot: RobotLike | None = None, drive: Sequence[float] | None = None, **changes: Any) -> Any:
        """The gait test's `Gait`, in the world that the run was trained in; `world=None` gives the perfect one.

        A gait that can be driven is asked for its top forward speed, or for the command `drive`.
        For another environment, an object with `mean_return`.
        """
        self.config.require_named(self._named, "--env")
        self.require_same_task(changes)
        subject = self._robot_subject(robot) if robot or changes or drive is not None else self.subject
        with subject.make_env(**self._in_installed_engine(changes)) as env:
            if isinstance(env, QuadrupedEnv):
                result: Any = gait_test(env, self.policy, command=drive)
            else:
                result = subject.test(env, self.policy, subject.test_trials)
        return result if self.has_reward else replace(result, mean_return=math.nan)

    def require_same_task(self, changes: Mapping[str, Any]) -> None:
        """Raises InputError for a change after which its policy's observations or actions would mean other things."""
        for name in ("task", "imu"):
            trained = getattr(self.config.env, name)
            if changes.get(name, trained) != trained:
                raise InputError(
                    f"This gait was trained with {name}={trained!r}. Leave out {name}, or train a new run with it."
                )

    def _in_installed_engine(self, changes: dict[str, Any]) -> dict[str, Any]:
        if not self.engine_note or "engine" in changes:
            return changes
        if not self._has_told_of_engine:
            logging.getLogger("quadruped").warning(self.engine_note)
            self._has_told_of_engine = True
        return changes | {"engine": defaults.ENGINE}

    def _robot_subject(self, other: RobotLike | None) -> RobotSubject:
        robot = self._stored_robot()
        if other is not None:
            robot = other_body(other, robot, self.config.settings_of("robot"))
        return RobotSubject(self.config, robot, self._reward)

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
            task = self.subject.task_spec(env)
        settings = self.config.settings_of("agent")
        agent = make_agent(self._agent or self.config.agent_name, task, self.config.seed, settings)
        with reading(path):
            agent.restore(section("agent", self._arrays_in(path)))
        return agent


def evaluate(
    policy: Policy, robot: RobotLike = defaults.ROBOT, world: Mapping[str, Any] | None = None, **settings: Any
) -> Gait:
    """The gait test of any callable. `settings` are the environment's."""
    with QuadrupedEnv(robot, world=world, **settings) as env:
        return gait_test(env, policy)
