"""What the training loop asks of an agent, and what it gives one."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from gymnasium import Space

from quadruped import defaults
from quadruped.errors import InputError

from .legs import Legs
from .stretch import Stretch
from .transition import Transition

Policy = Callable[[Any], Any]  # observation -> action, with no exploration; it may have a reset()
# The reward for a mean step of a stretch from anywhere in an episode, had it begun so many radians off course.
Score = Callable[[Stretch, float], float]


def mean_reward(stretch: Stretch, off_course_rad: float) -> float:
    """The Score of a task that has no course."""
    return stretch.reward / stretch.steps


@dataclass(frozen=True, eq=False)
class TaskSpec:
    """All that an agent is told about its task. An environment other than the robot has only the spaces."""

    observation_space: Space[Any]
    action_space: Space[Any]
    parts: Mapping[str, slice] = field(default_factory=dict)  # of the observation, by name
    period_s: float = defaults.PERIOD_S
    episode_s: float = math.inf
    # If the body has a left-right symmetry, an action's image is `mirror_sign * action[mirror_order]`.
    mirror_order: np.ndarray | None = None
    mirror_sign: np.ndarray | None = None
    sensor_mirror_sign: tuple[float, ...] = ()  # what the mirror does to the numbers after the joint angles
    score: Score = mean_reward
    rewards_heading: bool = False  # whether the reward is known to favour the starting heading
    legs: Legs | None = None  # on the drive task

    def require_episodes_of(self, steps: int, agent: str) -> None:
        """Raises InputError if episodes are too short for an agent that needs so many steps to judge a gait."""
        if round(self.episode_s / self.period_s) < steps:
            raise InputError(
                f"{agent} would learn nothing, since it needs episodes of {steps} actions to judge a gait. "
                f"Make env.episode_s {steps * self.period_s:g} or more."
            )

    @property
    def targets_poses(self) -> bool:
        """Whether an action is a whole pose: a target for the observed angles, which they have time to reach."""
        return "angles" in self.parts and "command" not in self.parts

    @property
    def heading_index(self) -> int | None:
        """Where the observation holds the heading over pi, if it does."""
        return self.parts["heading"].start if "heading" in self.parts else None


class Lesson(NamedTuple):
    """An episode that an agent asks for. One that has a `lesson` ends an episode by taking up another."""

    command: tuple[float, float, float]
    world: Mapping[str, Any]  # `world.*` settings, for those that the user has left out
    world_seed: int  # lessons with the same seed and world have the same conditions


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
