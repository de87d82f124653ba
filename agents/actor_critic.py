"""The actor-critic of Kimura and Kobayashi (figure 1). Equation numbers are theirs."""

import copy
import math
from typing import Annotated, Any, ClassVar

import numpy as np
from numba import njit
from pydantic import Field

from quadruped.errors import InputError

from .actor import ActorSettings, GaussianActor
from .critic import Critic
from .features import FEATURES, Experience
from .protocol import Policy, TaskSpec
from .restarts import Restarts
from .saved import Saved
from .shared_weights import SharedWeights
from .spaces import BoxActions, States
from .transition import Transition

Rate = Annotated[float, Field(ge=0, le=100)]
Share = Annotated[float, Field(ge=0, le=1)]

ERROR_MEMORY_STEPS = 200
MAX_DEVIATIONS = 3.0
STARTS = 5  # with shared weights, which show within a start what they will come to
# A pose pays off within a step or two. In most other tasks an action's effect comes slowly.
OTHER_TASKS = {
    "discount": 0.98,
    "critic_rate": 0.3,
    "trace": 0.3,
    "recoil": 0.0,
    "halving_steps": 1e5,
    "sigma_rate": 0.005,
    "sigma_min": 0.08,
    "sigma_start": 0.45,
    "sigma_max": 0.7,
}


class ActorCriticSettings(ActorSettings):
    discount: Annotated[float, Field(ge=0, lt=1)] = 0.75
    critic_rate: Share = 0.1
    actor_rate: Rate = 0.6
    sigma_rate: Rate = 0.25
    trace: Share = 0.5  # lambda: what is left of an eligibility a step later; 0 turns traces off
    halving_steps: Annotated[float, Field(gt=0)] = 2000.0  # after which the actor's rate has halved
    mirror: bool = False  # whether left and right share their weights; by default, wherever they can
    starts: Annotated[int, Field(ge=1, le=100)] = 1  # of which it goes on with the best


class ActorCritic(Saved):
    KIND = "actor-critic"
    STORED: ClassVar[tuple[str, ...]] = (
        "rng",
        "critic",
        "actor",
        "trace",
        "steps",
        "error_mean",
        "error_variance",
        "restarts",
    )
    Settings: type[ActorCriticSettings] = ActorCriticSettings
    has_one_actor: ClassVar[bool] = True
    # Shared weights cannot veer by their own noise, so they bear a higher rate.
    mirror_defaults: ClassVar[dict[str, float]] = {"actor_rate": 0.7, "halving_steps": 2500}

    def __init__(self, task: TaskSpec, seed: int, **settings: Any) -> None:
        self.settings = self._resolved(task, settings)
        self.targets_poses = task.targets_poses
        self.angles = _angles_in(task)
        self.rng = np.random.default_rng(seed)
        states = States(task.observation_space)
        self.critic = Critic(FEATURES[self.settings.critic](states, self.settings, self.rng))
        self.actor = self.make_actor(states, BoxActions(task.action_space))
        self.shared = SharedWeights(task, self.actor) if self.settings.mirror else None
        self.trace = np.zeros_like(self.actor.theta)  # of d ln pi / d theta
        if self.settings.starts > 1 and self.actor.features.adapts:
            raise InputError("agent.starts needs an actor whose features stay as they are. Leave it out.")
        self.restarts = Restarts(self.settings.starts, [self.actor.theta, self.critic.w])
        self.steps = 0  # that the present weights have learned from
        self.error_mean = 0.0
        self.error_variance = 0.0

    def act(self, observation: Any) -> np.ndarray:
        """Draw an action (5), and add its eligibility (6, 7) to the trace."""
        point = self.actor.explore(self.actor.states(observation), self.rng, self.trace)
        return self.actor.actions(point)

    def learn(self, transition: Transition) -> None:
        critic, actor, settings = self.critic, self.actor, self.settings
        state = actor.states(transition.observation)
        next_state = actor.states(transition.next_observation)
        x = critic.features(state)
        self.steps += 1

        # The TD error (figure 1): delta = r + gamma V(s') - V(s), with V = w . x (2).
        next_value = 0.0 if transition.terminated else critic.value(critic.features(next_state))
        delta = transition.reward + settings.discount * next_value - critic.value(x)

        # The critic (4): w += alpha delta x.
        np.add.at(critic.w, x.numbers, settings.critic_rate * delta * x.unit_step())

        # The actor (1): theta += alpha_pi delta d ln pi / d theta.
        actor.theta += self._actor_rates() * self.policy_gradient(self._standardised(delta))

        fade(self.trace, 0.0 if transition.ends_episode else settings.trace)
        if self.shared:
            self.shared.average(actor.theta)
        self._adapt_features(state, transition, next_state)
        if self.restarts.is_choosing:
            self.steps = self.restarts.count(transition.reward, self.steps, [actor.theta, critic.w])

    def policy_gradient(self, delta: float) -> np.ndarray:
        """The direction in which theta moves: the TD error times the eligibility's trace."""
        return delta * self.trace

    def policy(self) -> Policy:
        policy = copy.deepcopy(self.actor)
        self.restarts.recall_best([policy.theta])
        if self.targets_poses and self.angles:
            policy.find_mode(self.angles)
        return policy

    def start_from(self, parent: ActorCritic, policy: Policy) -> None:
        """It makes no further starts, and its rate is high again, since its world may have changed."""
        self.take_over(parent, "actor", "critic")
        parent.restarts.recall_best([self.actor.theta, self.critic.w])
        self.trace = np.zeros_like(self.actor.theta)
        self.restarts.done = self.settings.starts

    def make_actor(self, states: States, actions: BoxActions) -> GaussianActor:
        features = FEATURES[self.settings.actor](states, self.settings, self.rng)
        return GaussianActor(states, actions, features, self.settings, self.angles)

    def _resolved(self, task: TaskSpec, given: dict[str, Any]) -> ActorCriticSettings:
        """The given settings, over the defaults that suit the task."""
        defaults = {} if task.targets_poses else OTHER_TASKS
        asked = self.Settings.checked(defaults | given, "agent.")
        can_mirror = task.observation_mirror_order is not None and asked.actor == "linear" and self.has_one_actor
        if asked.mirror or (can_mirror and "mirror" not in given):
            defaults = defaults | self.mirror_defaults | {"mirror": True}
            if task.targets_poses and self.mirror_defaults:
                defaults["starts"] = STARTS
        return self.Settings.checked(defaults | given, "agent.")

    def _actor_rates(self) -> np.ndarray:
        """alpha_pi for each row of theta. The means' falls with experience, or their noise would make it veer."""
        settings = self.settings
        first_rate = settings.actor_rate / self.actor.features.norm_squared
        rates = np.full((len(self.trace), 1), first_rate / (1.0 + self.steps / settings.halving_steps))
        rates[-1] = settings.sigma_rate
        return rates

    def _standardised(self, delta: float) -> float:
        """The TD error in units of its recent deviation, so that one rate suits every robot and reward."""
        weight = 1.0 / min(self.steps, ERROR_MEMORY_STEPS)
        centred = delta - self.error_mean
        self.error_mean += weight * centred
        self.error_variance += weight * (centred * centred - self.error_variance)
        deviations = centred / (math.sqrt(self.error_variance) + 1e-9)
        deviations = max(-MAX_DEVIATIONS, min(MAX_DEVIATIONS, deviations))
        # A shared weight takes the sum of its twins' steps, which is the mean of twice each.
        return 2 * deviations if self.shared else deviations

    def _adapt_features(self, state: np.ndarray, transition: Transition, next_state: np.ndarray) -> None:
        critic, actor = self.critic, self.actor
        if critic.features.adapts or actor.features.adapts:
            entropy = actor.relative_entropy(self.settings.sigma_start)
            experience = Experience(state, transition.reward, next_state, transition.ends_episode, entropy)
            critic.features.update(experience, critic.w)
            actor.features.update(experience, actor.theta)


def _angles_in(task: TaskSpec) -> slice | None:
    """Where the joints' angles are observed. Another environment is taken to begin with them, if it has room."""
    if task.parts:
        return task.parts.get("angles")
    joints = len(BoxActions(task.action_space))
    return slice(joints) if len(States(task.observation_space)) >= joints else None


@njit(cache=True)
def fade(trace: np.ndarray, share: float) -> None:
    """Keep a share of a trace. One left to fade for ever would turn into subnormal numbers, which are slow."""
    for index in np.ndindex(trace.shape):
        faded = share * trace[index]
        trace[index] = faded if abs(faded) > 1e-30 else 0.0
