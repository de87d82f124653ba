"""A gait as it is played with no readings."""

from typing import NamedTuple

import numpy as np

from quadruped.agents.cpg.policy import DrivenPolicy
from quadruped.agents.cycle import CyclePolicy
from quadruped.agents.policies import cycle_of
from quadruped.agents.ppo.policy import FeedbackPolicy
from quadruped.agents.protocol import Policy
from quadruped.agents.spaces import BoxActions
from quadruped.env import QuadrupedEnv
from quadruped.runs.gait_figures import cycle_length
from quadruped.runs.gait_test import trace_trial


class OpenLoop(NamedTuple):
    policy: Policy
    poses: np.ndarray  # of its cycle, going forward
    period_s: float  # between them


def open_loop_of(env: QuadrupedEnv, policy: Policy, is_cycle_alone: bool) -> OpenLoop:
    """A gait that can be driven still is, unless its forward cycle is wanted alone."""
    poses, period_s = cycle_of(policy, env.period_s) or (_settled_cycle(env, policy), env.period_s)
    if isinstance(policy, DrivenPolicy) and not is_cycle_alone:
        return OpenLoop(policy.open_loop(), poses, period_s)
    return OpenLoop(CyclePolicy(BoxActions(env.action_space), poses), poses, period_s)


def _settled_cycle(env: QuadrupedEnv, policy: Policy) -> np.ndarray:
    actions = trace_trial(env, policy).each("action")
    if isinstance(policy, FeedbackPolicy):
        return actions[-len(policy.controller.gait.clock) :]
    return actions[-cycle_length(actions, env.period_s) :]
