"""What a run trains on: the robot, or another Gymnasium environment. All that differs between them is here."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import gymnasium
import numpy as np

from quadruped import defaults
from quadruped.agents.practice import PracticePlan
from quadruped.agents.protocol import Policy, TaskSpec
from quadruped.agents.registry import import_named
from quadruped.agents.transition import Motion
from quadruped.course import Curriculum
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError, RewardError
from quadruped.practice import GymnasiumPractice, RobotPractice
from quadruped.render.viewer import Viewer, open_viewer
from quadruped.robot.model import Robot
from quadruped.runs.config import RunConfig
from quadruped.runs.gait_test import FIRST_TRIAL_SEED, TRIALS, gait_test, reset_policy
from quadruped.tasks.own_code import is_reward
from quadruped.tasks.registry import TaskLike, task_class
from quadruped.tasks.state import Reward
from quadruped.tasks.verdict import WALKS, GaitResult

Env = gymnasium.Env[Any, Any]

MAX_EPISODE_STEPS = 10_000  # for an environment that has no limit of its own
TEST_EPISODES = 20
WATCHING_SPEED = 4.0  # times real time


@dataclass(frozen=True)
class MeanReturn:
    """The test's result where there is no robot."""

    mean_return: float

    def numbers(self) -> dict[str, float]:
        return vars(self)


class Curve(NamedTuple):
    """The columns of progress.csv that make a learning curve, and their labels."""

    along: str
    along_label: str
    exploring: str
    tested: str
    label: str
    walking: float | None  # the level at which a robot walks


class Problem(ABC):
    name: str
    robot: Robot | None  # as it is stored, with every task's range
    curve: Curve
    test_trials: int  # of a full test

    @abstractmethod
    def make_env(self, **changes: Any) -> Env:
        """The run's environment, with any of its arguments changed."""

    @abstractmethod
    def task_spec(self, env: Any) -> TaskSpec:
        """What an agent is told."""

    @abstractmethod
    def resolved(self, config: RunConfig, env: Any) -> RunConfig:
        """The config, with the defaults that its environment has chosen."""

    @abstractmethod
    def practice(self, env: Any, plan: PracticePlan, threads: int) -> RobotPractice | GymnasiumPractice:
        """Copies of `env`, for a library's learner."""

    @abstractmethod
    def watch(self, env: Any, port: int | None) -> Viewer:
        """Show every step of an environment or a practice in a viewer. Raises InputError if that cannot be done."""

    @abstractmethod
    def motion(self, env: Any) -> Motion | None:
        """How the robot moved in the last step."""

    @abstractmethod
    def test(self, env: Any, policy: Policy, trials: int) -> GaitResult | MeanReturn: ...

    def curriculum(self, env: Any) -> Curriculum | None:
        """What the environment keeps from one episode to the next, if it keeps anything."""
        return None


class RobotProblem(Problem):
    robot: Robot
    test_trials = TRIALS

    def __init__(
        self, config: RunConfig, robot: Robot, reward: Reward | None = None, task: TaskLike | None = None
    ) -> None:
        """`task` stands in for the config's name. A user's own is imported with the first environment."""
        self.name = robot.name
        self.robot = robot
        walking_m_s = WALKS.least_speed_legs_s * robot.leg_length_m
        self.curve = Curve("minutes", "robot minutes", "path_speed_m_s", "test_speed_m_s", "speed (m/s)", walking_m_s)
        if config.env.has_own_task:
            self.curve = Curve("minutes", "robot minutes", "episode_return", "test_mean_return", "return", None)
        self._settings = config.env
        self._arguments: dict[str, Any] = {"world": config.world, "reward": reward, "task": task or config.env.task}

    def make_env(self, **changes: Any) -> QuadrupedEnv:
        settings = self._settings
        if changes.get("engine", settings.engine) != settings.engine:
            settings = settings.in_engine(changes["engine"], self.robot, task_class(self._arguments["task"]))
        return QuadrupedEnv(self.robot, **settings.model_dump() | self._arguments | changes)

    def task_spec(self, env: QuadrupedEnv) -> TaskSpec:
        return env.task_spec

    def resolved(self, config: RunConfig, env: QuadrupedEnv) -> RunConfig:
        return config.model_copy(update={"env": env.settings.model_copy(update={"task": config.env.task})})

    def practice(self, env: QuadrupedEnv, plan: PracticePlan, threads: int) -> RobotPractice:
        return RobotPractice(env, self._arguments["reward"], plan, threads)

    def watch(self, env: QuadrupedEnv | RobotPractice, port: int | None) -> Viewer:
        viewer = open_viewer(env.simulation.robot, speed=WATCHING_SPEED, port=port)
        env.show_in(viewer)
        return viewer

    def motion(self, env: QuadrupedEnv) -> Motion:
        return cast(Motion, env.last_step)

    def test(self, env: QuadrupedEnv, policy: Policy, trials: int) -> GaitResult:
        return gait_test(env, policy, trials)

    def curriculum(self, env: QuadrupedEnv | RobotPractice) -> Curriculum | None:
        return env.simulation.curriculum if env.simulation.world.is_course else None


class Checked(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Stops at a step that would ruin a learner."""

    def step(self, action: Any) -> Any:
        result = self.env.step(action)
        observation, reward, *_ = result
        if not is_reward(reward):
            raise RewardError(f"{self.env.unwrapped} gave a reward of {reward!r}. It must be one finite number.")
        if isinstance(observation, np.ndarray) and np.isnan(observation).any():
            raise InputError(f"{self.env.unwrapped} gave an observation with a NaN in it.")
        return result


class GymnasiumProblem(Problem):
    robot = None
    curve = Curve("steps", "steps", "episode_return", "test_mean_return", "return", None)
    test_trials = TEST_EPISODES

    def __init__(self, gymnasium_id: str) -> None:
        self.name = gymnasium_id

    def make_env(self, **changes: Any) -> Env:
        module, _, _ = self.name.rpartition(":")
        if module:
            import_named(module)  # Gymnasium would not look in the current folder
        try:
            env = gymnasium.make(self.name, **changes)
        except (gymnasium.error.Error, ImportError) as error:
            raise InputError(f"Cannot make the environment '{self.name}': {error}") from None
        is_limited = env.spec is not None and env.spec.max_episode_steps
        return Checked(env if is_limited else gymnasium.wrappers.TimeLimit(env, MAX_EPISODE_STEPS))

    def task_spec(self, env: Env) -> TaskSpec:
        steps = (env.spec and env.spec.max_episode_steps) or MAX_EPISODE_STEPS
        return TaskSpec(env.observation_space, env.action_space, episode_s=steps * defaults.PERIOD_S)

    def resolved(self, config: RunConfig, env: Env) -> RunConfig:
        return config

    def practice(self, env: Env, plan: PracticePlan, threads: int) -> GymnasiumPractice:
        return GymnasiumPractice(env)

    def watch(self, env: Env, port: int | None) -> Viewer:
        raise InputError("--watch is for the robot. Leave it out with --env.")

    def motion(self, env: Env) -> None:
        return None

    def test(self, env: Env, policy: Policy, trials: int) -> MeanReturn:
        total = 0.0
        for episode in range(trials):
            reset_policy(policy)
            observation, _ = env.reset(seed=FIRST_TRIAL_SEED + episode)
            ended = False
            while not ended:
                observation, reward, terminated, truncated, _ = env.step(policy(observation))
                total += float(reward)
                ended = terminated or truncated
        return MeanReturn(total / trials)


def problem_of(
    config: RunConfig, get_robot: Callable[[], Robot], reward: Reward | None, task: TaskLike | None
) -> Problem:
    """The config's problem. `get_robot` is called only if that is a robot."""
    if config.gymnasium_id:
        return GymnasiumProblem(config.gymnasium_id)
    return RobotProblem(config, get_robot(), reward, task)


def reward_function(reward: Reward | str | None) -> Reward | None:
    """A user's reward, imported if it is given by name."""
    function = import_named(reward) if isinstance(reward, str) else reward
    if reward and not callable(function):
        raise InputError(f"The reward '{reward}' is no function. Give package.module:function.")
    return function
