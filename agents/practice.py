"""What a library's learner trains in: copies of the environment, each of which starts anew when its episode ends."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from quadruped.mirror import Mirror

from .limits import Limits


class PracticePlan(NamedTuple):
    """What a learner asks for."""

    copies: int = 1
    world: Mapping[str, Any] = {}  # `world.*` settings, for those that the user has left out
    limits: Limits | None = None  # within which to draw the drive task's commands, in short episodes
    is_privileged: bool = False  # whether its critic is told what no robot can sense


class Motions(Protocol):
    """How each copy of a robot moved in one action. docs/tasks.md has these under "The state"."""

    forward: np.ndarray
    sideways: np.ndarray
    turn: np.ndarray
    tilt: np.ndarray
    slip: np.ndarray
    drag: np.ndarray
    off_feet: np.ndarray

    @property
    def contacts(self) -> np.ndarray: ...


class Sight(NamedTuple):
    """Each has a row for each copy."""

    observations: np.ndarray
    privileged: np.ndarray


class Steps(NamedTuple):
    """One action of each copy."""

    sight: Sight  # after it, and before any reset
    rewards: np.ndarray
    terms: Mapping[str, np.ndarray]  # of the rewards
    terminated: np.ndarray
    truncated: np.ndarray
    forward_m: np.ndarray  # NaN where it does not belong on the learning curve
    motions: Motions | None = None
    is_crossing: np.ndarray | bool = False  # an obstacle of the course

    @property
    def has_ended(self) -> np.ndarray:
        return np.asarray(self.terminated | self.truncated)


class Practice(Protocol):
    copies: int
    privileged_mirror: Mirror | None

    def reset(self, copies: np.ndarray) -> Sight:
        """Begin an episode for each of the copies with these numbers. The sight has their rows alone."""

    def step(self, actions: np.ndarray) -> Steps:
        """A copy whose episode has ended must be reset first."""


Record = Callable[[Steps], bool]  # returns whether to go on


class Budget(NamedTuple):
    """In steps."""

    spent: int
    total: int


@runtime_checkable
class OwnLoopLearner(Protocol):
    """A library's learner, which steps its copies itself, in the place of `act` and `learn`."""

    @property
    def practice_plan(self) -> PracticePlan: ...

    @property
    def can_resume(self) -> bool:
        """Whether the state that it was restored from has all that it needs to go on."""

    def run_own_loop(self, practice: Practice, budget: Budget, record: Record) -> None:
        """Train, and hand each step to `record` until it returns false."""
