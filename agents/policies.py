"""The built-in policies: as arrays and back, and the environments that they fit."""

import math

import numpy as np

from quadruped.errors import InputError
from quadruped.files import Arrays

from .actor import GaussianActor
from .cpg.crawl import Crawl
from .cpg.mixer import Mixer
from .cpg.policy import DrivenPolicy
from .cpg.posture import Posture
from .cpg.senses import Senses
from .cycle import CyclePolicy
from .features import FEATURES
from .mixture_actor_critic import MixtureActor
from .network import NetworkPolicy
from .ppo.controller import Controller
from .ppo.gait import BaseGait
from .ppo.policy import FeedbackPolicy
from .protocol import Policy, TaskSpec
from .saved import Saved, rebuilt
from .spaces import BoxActions, States
from .tables import GreedyPolicy

POLICIES: tuple[type[Saved], ...] = (
    GaussianActor,
    MixtureActor,
    GreedyPolicy,
    CyclePolicy,
    NetworkPolicy,
    DrivenPolicy,
    FeedbackPolicy,
)
PARTS: tuple[type[Saved], ...] = (
    States,
    BoxActions,
    Mixer,
    Crawl,
    Senses,
    Posture,
    Controller,
    BaseGait,
    *FEATURES.values(),
)


def policy_arrays(policy: Policy) -> Arrays:
    """The policy as arrays, or nothing if it is a user's own code."""
    return policy.state() if isinstance(policy, Saved) and type(policy) in POLICIES else {}


def policy_from(arrays: Arrays) -> Policy:
    """The policy that gave these arrays. Raises FormatError if none did."""
    policy: Policy = rebuilt(arrays, POLICIES + PARTS)
    return policy


def require_fit(policy: Policy, task: TaskSpec) -> None:
    """Raises InputError if a built-in policy would misread the task's observations, or play at another pace."""
    size = math.prod(task.observation_space.shape or ())
    if not _can_observe(policy, size):
        raise InputError(
            f"This gait was not trained on observations of {size} numbers. "
            "Give it the task and the imu that it was trained with, as its run's make_env() does."
        )
    if isinstance(policy, DrivenPolicy | FeedbackPolicy) and not math.isclose(policy.period_s, task.period_s):
        raise InputError(
            f"This gait keeps time by acting every {policy.period_s:g} s. Leave out period_s, or train with it."
        )


def cycle_of(policy: Policy, period_s: float) -> tuple[np.ndarray, float] | None:
    """The actions of its forward cycle and the time between them, if it is made of one."""
    if isinstance(policy, DrivenPolicy):
        return policy.forward_cycle()
    return (policy.poses.clip(-1, 1), period_s) if isinstance(policy, CyclePolicy) else None


def _can_observe(policy: Policy, size: int) -> bool:
    if isinstance(policy, GaussianActor | GreedyPolicy):
        return size == len(policy.states)
    if isinstance(policy, NetworkPolicy):
        return size == len(policy.weights[0]) - 1
    if isinstance(policy, DrivenPolicy):
        return size == policy.command_index + 3
    if isinstance(policy, FeedbackPolicy):
        return size == policy.controller.observation_size
    return not isinstance(policy, CyclePolicy) or policy.heading_index < size
