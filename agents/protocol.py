"""What the training loop asks of an agent, and what it gives one."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from gymnasium import Space

from quadruped import defaults
from quadruped.errors import InputError

from .legs import Legs
from .limits import Limits
from .rollout import Rollout
from .transition import Transition

USUAL_PARTS = ("angles", "roll", "pitch", "heading", "command")  # that a robot's environment has unasked, or with imu

Policy = Callable[[Any], Any]  # observation -> action, with no exploration; it may have a reset()
# The reward for a mean step of a rollout from anywhere in an episode, had it begun so many radians off course.
Score = Callable[[Rollout, float], float]


def mean_reward(rollout: Rollout, off_course_rad: float) -> float:
    """The Score of a task that has no course."""
    return rollout.reward / rollout.steps


def never_clean(rollout: Rollout) -> bool:
    return False


@dataclass(frozen=True, eq=False)
class TaskSpec:
    """All that an agent is told about its task. An environment other than the robot has only the spaces."""

    observation_space: Space[Any]
    action_space: Space[Any]
    parts: Mapping[str, slice] = field(default_factory=dict)  # of the observation, by name
    period_s: float = defaults.PERIOD_S
    episode_s: float = math.inf
    targets_poses: bool = False  # whether an action is a target for the observed angles, which they have time to reach
    # If the body has a left-right symmetry, an action's image is `mirror_sign * action[mirror_order]`.
    mirror_order: np.ndarray | None = None
    mirror_sign: np.ndarray | None = None
    observation_mirror_order: np.ndarray | None = None  # likewise
    observation_mirror_sign: np.ndarray | None = None
    score: Score = mean_reward
    rewards_heading: bool = False  # whether the reward is known to favour the starting heading
    legs: Legs | None = None  # on the drive task
    is_clean: Callable[[Rollout], bool] = never_clean  # by a margin, if that is what the task asks for
    has_course: bool = False
    is_damaged: bool = False  # whether a joint is weak or stuck
    is_smooth: bool = False  # whether actions go to the servos as they are, and are not poses to ease to
    has_own_reward: bool = False  # whether the reward is a user's, by itself or in their task
    limits: Limits | None = None  # of the drive task's random commands
    stance_action: np.ndarray = field(default_factory=lambda: np.zeros(0))
    action_per_rad: np.ndarray = field(default_factory=lambda: np.zeros(0))  # for each joint

    def require_episodes_of(self, steps: int, agent: str) -> None:
        """Raises InputError if episodes are too short for an agent that needs so many steps to judge a gait."""
        if round(self.episode_s / self.period_s) < steps:
            raise InputError(
                f"{agent} would learn nothing, since it needs episodes of {steps} actions to judge a gait. "
                f"Make env.episode_s {steps * self.period_s:g} or more."
            )

    def require_open_loop(self, agent: str) -> None:
        """Raises InputError for a part of the observation that an agent which plays a fixed cycle would ignore."""
        for name in [name for name in self.parts if name not in USUAL_PARTS][:1]:
            raise InputError(
                f"{agent} cannot use the observation's '{name}', since its gaits read nothing but the heading. "
                "Leave that part out, or train actor-critic, sac or ppo."
            )

    @property
    def sensor_mirror_sign(self) -> tuple[float, ...]:
        """What the mirror does to the signs of the numbers after the joint angles."""
        signs = self.observation_mirror_sign
        return () if signs is None else tuple(signs[self.parts.get("angles", slice(0)).stop :].tolist())

    @property
    def heading_index(self) -> int | None:
        """Where the observation holds the heading over pi, if it does."""
        return self.parts["heading"].start if "heading" in self.parts else None


class Trial(NamedTuple):
    """An episode that an agent asks for."""

    command: tuple[float, float, float]
    world: Mapping[str, Any]  # `world.*` settings, for those that the user has left out
    world_seed: int  # trials with the same seed and world have the same conditions
    obstacle: tuple[str, int] | None = None  # on the course: its kind and its level, or None for the level floor
    is_for_speed: bool = True  # whether its speed belongs on the learning curve


class Agent(Protocol):
    """Built as `Class(task, seed, **settings)`."""

    def act(self, observation: Any) -> Any:
        """The next action, with exploration."""

    def learn(self, transition: Transition) -> None:
        """Learn from what the last action led to."""

    def policy(self) -> Policy:
        """The best policy so far. Calling this, or it, must not change the agent."""

    def state(self) -> dict[str, np.ndarray]:
        """Everything that `restore` needs in order to go on exactly, the random generator included."""

    def restore(self, state: dict[str, np.ndarray]) -> None:
        """Go on from a `state()`, on a newly built agent."""


@runtime_checkable
class TrialLearner(Protocol):
    """An Agent that chooses its episodes, and how long each lasts."""

    def ask(self) -> Trial:
        """The trial that is under way, or that begins with the next action."""

    @property
    def is_trial_over(self) -> bool:
        """Whether the last transition that it learned from has ended one."""


@runtime_checkable
class Heir(Protocol):
    """An Agent that can start from what another has learned. Any other starts from a `state()` of its own kind."""

    def start_from(self, parent: Any, policy: Any) -> None:
        """Take up a run's learner or its policy. Raises InputError, with the reason, if it can do neither."""
