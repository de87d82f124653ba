"""A finished or interrupted run, and what can be asked of it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from quadruped.agents.protocol import Policy
from quadruped.agents.registry import code_name, make_agent, policy_from
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError
from quadruped.files import Arrays, read_arrays, section
from quadruped.robot.load import RobotLike
from quadruped.robot.model import Robot
from quadruped.robot.store import read_robot
from quadruped.runs.environments import Env, make_env, mean_return, task_of
from quadruped.runs.folder import Row, RunFolder
from quadruped.runs.gait_test import Gait, gait_test
from quadruped.runs.progress import Progress

TEST_EPISODES = 20  # of an environment other than the robot


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, AttributeError, TypeError) as error:
        raise InputError(f"{path} is damaged, or is not this run's ({error!r}). Restore it from a copy.") from None


class Run:
    def __init__(self, folder: RunFolder, agent: str | type | None = None, env: str | None = None) -> None:
        self.folder, self.path, self.config = folder, folder.path, folder.read_config()
        self._agent = agent
        self._named = {"--agent": code_name(agent) if agent else None, "--env": env}

    @cached_property
    def robot(self) -> Robot:
        if self.config.gymnasium_id:
            raise InputError(f"{self.path} was trained on {self.config.gymnasium_id}, and this needs a robot.")
        return read_robot(self.folder.robot)

    @cached_property
    def state(self) -> Arrays:
        return read_arrays(self.folder.state)

    @cached_property
    def progress(self) -> list[Row]:
        """The rows of progress.csv."""
        progress = Progress(None if self.config.gymnasium_id else self.config.env.period_s)
        with reading(self.folder.state):
            progress.restore(section("progress", self.state))
        return progress.rows + progress.open_row()

    @property
    def steps(self) -> int:
        return int(self.progress[-1]["steps"]) if self.progress else 0

    @property
    def minutes(self) -> float:
        return self.steps / self.config.steps_per_minute

    @cached_property
    def policy(self) -> Policy:
        """Observation -> action, with no exploration."""
        return self._policy_in(self.state)

    def policy_at(self, steps: int) -> Policy:
        """The policy at one of `folder.snapshot_steps()`, or at the run's end."""
        return self._policy_in(self.state if steps == self.steps else read_arrays(self.folder.snapshot(steps)))

    def _policy_in(self, arrays: Arrays) -> Policy:
        if stored := section("policy", arrays):
            with reading(self.folder.state):
                return policy_from(stored)
        self.config.require_named(self._named, "--agent")
        with self.make_env() as env:
            settings = self.config.settings_of("agent")
            agent = make_agent(self._agent or self.config.agent_name, task_of(env), self.config.seed, settings)
        agent.restore(section("agent", arrays))
        return agent.policy()

    def make_env(self, robot: RobotLike | None = None, **changes: Any) -> Env:
        """The environment that the run was trained in, with any of its arguments changed."""
        if self.config.gymnasium_id:
            self.config.require_named(self._named, "--env")
            return make_env(self.config, None, **changes)
        if robot is None:
            return make_env(self.config, self.robot, **changes)
        from quadruped.robot.other_body import other_body

        return make_env(self.config, other_body(robot, self.robot, self.config.settings_of("robot")), **changes)

    def make_test_env(self, robot: RobotLike | None = None, **changes: Any) -> QuadrupedEnv:
        """The robot's environment in a perfect world, unless `world` is given."""
        env = self.make_env(robot, **({"world": None} | changes)) if self.robot else None
        assert isinstance(env, QuadrupedEnv)
        return env

    def evaluate(self, robot: RobotLike | None = None, **changes: Any) -> Any:
        """The gait test's `Gait`. For another environment, an object with `mean_return`."""
        if self.config.gymnasium_id and not robot and not changes:
            with self.make_env() as env:
                return SimpleNamespace(mean_return=mean_return(env, self.policy, TEST_EPISODES))
        with self.make_test_env(robot, **changes) as test_env:
            return gait_test(test_env, self.policy)


def load(run: str | os.PathLike[str], agent: str | type | None = None, env: str | None = None) -> Run:
    """A run folder, or a bundled robot's gait. Name `agent` or `env` again if they were your own code."""
    return Run(RunFolder.find(os.fspath(run)), agent, env)


def evaluate(
    policy: Policy, robot: RobotLike = "crawler", world: Mapping[str, Any] | None = None, **settings: Any
) -> Gait:
    """The gait test of any callable. `settings` are the environment's."""
    with QuadrupedEnv(robot, world=world, **settings) as env:
        return gait_test(env, policy)
