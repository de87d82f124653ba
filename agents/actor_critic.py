"""The actor-critic of Kimura and Kobayashi (figure 1)."""

import copy
import math
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from .actor import ActorSettings, GaussianActor
from .critic import Critic
from .features import FEATURES, Experience, FeatureName
from .kernels import portable_kernel
from .protocol import Policy, Task, Transition
from .saved import Saved
from .shared_weights import SharedWeights
from .spaces import BoxActions, States

Rate = Annotated[float, Field(ge=0, le=100)]
Share = Annotated[float, Field(ge=0, le=1)]

ERROR_MEMORY_STEPS = 200
MAX_DEVIATIONS = 3.0
# A pose pays off within a step or two. In most other tasks an action's effect comes slowly.
OTHER_TASKS = {
    "discount": 0.98,
    "critic_rate": 0.3,
    "trace": 0.3,
    "recoil": 0.0,
    "halving_steps": 1e5,
    "sigma_rate": 0.005,
    "sigma_start": 0.45,
    "sigma_max": 0.7,
}


class ActorCriticSettings(ActorSettings):
    critic: FeatureName = "grid"
    discount: Annotated[float, Field(ge=0, lt=1)] = 0.8
    critic_rate: Share = 0.1
    actor_rate: Rate = 0.6
    sigma_rate: Rate = 0.2
    trace: Share = 0.65  # lambda: what is left of an eligibility a step later; 0 turns traces off
    halving_steps: Annotated[float, Field(gt=0)] = 2000.0  # after which the actor's rate has halved
    mirror: bool = False  # whether left and right share their weights


class ActorCritic(Saved):
    Settings: type[ActorCriticSettings] = ActorCriticSettings
    # Shared weights cannot veer by their own noise, so they bear a higher rate.
    mirror_defaults: ClassVar[dict[str, float]] = {"actor_rate": 0.8, "halving_steps": 1000}

    def __init__(self, task: Task, seed: int, **settings: Any) -> None:
        defaults = {} if task.targets_poses else OTHER_TASKS
        if self.Settings.checked(defaults | settings, "agent.").mirror:
            defaults = defaults | self.mirror_defaults
        self.settings = chosen = self.Settings.checked(defaults | settings, "agent.")
        self.rng = np.random.default_rng(seed)
        states = States(task.observation_space)
        self.critic = Critic(FEATURES[chosen.critic](states, chosen, self.rng), chosen.critic_rate, chosen.discount)
        self.actor = self.make_actor(states, BoxActions(task.action_space))
        self.shared = SharedWeights(task, self.actor) if chosen.mirror else None
        self.trace = np.zeros_like(self.actor.theta)
        self.steps, self.error_mean, self.error_variance = 0, 0.0, 0.0

    def make_actor(self, states: States, actions: BoxActions) -> GaussianActor:
        features = FEATURES[self.settings.actor](states, self.settings, self.rng)
        return GaussianActor(states, actions, features, self.settings)

    def act(self, observation: Any) -> np.ndarray:
        actor = self.actor
        return actor.actions(actor.explore(actor.states(observation), self.rng, self.trace))

    def learn(self, transition: Transition) -> None:
        actor, critic = self.actor, self.critic
        state, next_state = actor.states(transition.observation), actor.states(transition.next_observation)
        delta = critic.learn(state, transition.reward, next_state, transition.terminated)
        ended = transition.terminated or transition.truncated
        # A shared weight takes the sum of its twins' steps, which is the mean of twice each.
        self.reinforce(self._standardised(delta) * (2 if self.shared else 1), 0.0 if ended else self.settings.trace)
        if self.shared:
            self.shared.average(actor.theta)
        if critic.features.adapts or actor.features.adapts:
            experience = Experience(state, transition.reward, next_state, ended, actor.relative_entropy())
            critic.features.update(experience, critic.weights)
            actor.features.update(experience, actor.theta)

    def reinforce(self, delta: float, trace_decay: float) -> None:
        settings = self.settings
        ascend(self.actor.theta, self.trace, self.actor_rate() * delta, settings.sigma_rate * delta, trace_decay)

    def actor_rate(self) -> float:
        """It falls with experience, or the weights' own noise would keep the robot from going straight."""
        rate = self.settings.actor_rate / self.actor.features.norm_squared
        return rate / (1.0 + self.steps / self.settings.halving_steps)

    def _standardised(self, delta: float) -> float:
        """The TD error in units of its recent deviation, so that one rate suits every robot and reward."""
        self.steps += 1
        weight = 1.0 / min(self.steps, ERROR_MEMORY_STEPS)
        delta -= self.error_mean
        self.error_mean += weight * delta
        self.error_variance += weight * (delta * delta - self.error_variance)
        return max(-MAX_DEVIATIONS, min(MAX_DEVIATIONS, delta / (math.sqrt(self.error_variance) + 1e-9)))

    def policy(self) -> Policy:
        return copy.deepcopy(self.actor)


@portable_kernel
def ascend(theta: np.ndarray, eligibility: np.ndarray, mean_step: float, sigma_step: float, decay: float) -> None:
    """theta += alpha delta e (equation 1); then the eligibility fades. The last row is the deviations'."""
    for row in range(len(theta)):
        step = sigma_step if row == len(theta) - 1 else mean_step
        for column in range(theta.shape[1]):
            theta[row, column] += step * eligibility[row, column]
            # A trace left to fade for ever turns into subnormal numbers, which are slow.
            faded = decay * eligibility[row, column]
            eligibility[row, column] = faded if abs(faded) > 1e-30 else 0.0
