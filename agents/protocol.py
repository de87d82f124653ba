"""What the training loop asks of an agent, and what it gives one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from gymnasium import Space

Policy = Callable[[Any], Any]  # observation -> action, with no exploration; it may have a reset()


@dataclass(frozen=True, eq=False)
class Task:
    """All that an agent is told about its environment."""

    observation_space: Space[Any]
    action_space: Space[Any]
    targets_poses: bool = False  # whether an action is a target for the first numbers of the observation
    # If the body has a left-right symmetry, an action's image is `mirror_sign * action[mirror_order]`.
    mirror_order: np.ndarray | None = None
    mirror_sign: np.ndarray | None = None
    heading_index: int | None = None  # where the observation holds the heading over pi, if it does
    sensor_mirror_sign: tuple[float, ...] = ()  # what the mirror does to the numbers after the joint angles


class Transition(NamedTuple):
    observation: Any
    action: Any
    reward: float
    next_observation: Any
    terminated: bool  # the task ended, as in a fall
    truncated: bool  # only the episode's time ran out
    info: dict[str, Any]


class Agent(Protocol):
    """Built as `Class(task, seed, **settings)`."""

    def act(self, observation: Any) -> Any:
        """The next action, with exploration."""

    def learn(self, transition: Transition) -> None: ...

    def policy(self) -> Policy:
        """The best policy so far. Calling this, or it, must not change the agent."""

    def state(self) -> dict[str, np.ndarray]:
        """Everything that `restore` needs in order to go on exactly, the random generator included."""

    def restore(self, state: dict[str, np.ndarray]) -> None: ...
