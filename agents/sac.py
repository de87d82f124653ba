"""Stable-Baselines3's SAC, as a baseline on one environment."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from quadruped.errors import InputError, import_extra
from quadruped.settings import Settings

from .harness import PlainHarness
from .network import NetworkPolicy, inputs_of
from .practice import Budget, Practice, PracticePlan, Record
from .protocol import Policy, TaskSpec
from .saved import Saved
from .spaces import BoxActions


class SacSettings(Settings):
    discount: Annotated[float, Field(ge=0, lt=1)] = 0.9
    rate: Annotated[float, Field(gt=0, le=1)] = 0.01
    width: Annotated[int, Field(ge=1, le=1024)] = 64  # of each of two hidden layers


class Sac(Saved):
    KIND = "sac"
    STORED = ()
    Settings = SacSettings
    practice_plan = PracticePlan()
    can_resume = False  # a run keeps its policy, but not its replay buffer

    def __init__(self, task: TaskSpec, seed: int, **settings: Any) -> None:
        self.settings = SacSettings.checked(settings, "agent.")
        self.inputs = inputs_of(task.observation_space)
        self.actions = BoxActions(task.action_space)
        self.seed = seed % 2**32
        self.library = import_extra("stable_baselines3", "ppo")
        self.model: Any = None
        self._inherited: NetworkPolicy | None = None

    def run_own_loop(self, practice: Practice, budget: Budget, record: Record) -> None:
        from .vec_env import PracticeEnv

        torch = import_extra("torch", "ppo")
        settings = self.settings
        env = PracticeEnv(practice, PlainHarness(self.actions), len(self.actions))
        self.model = self.library.SAC(
            "MlpPolicy",
            env,
            gamma=settings.discount,
            learning_rate=settings.rate,
            batch_size=128,
            buffer_size=200_000,
            ent_coef="auto_0.05",
            policy_kwargs={"net_arch": [settings.width] * 2},
            seed=self.seed,
            device="cpu",
        )
        for module, weights in zip(self._linear_modules(), self._inherited.weights if self._inherited else ()):
            module.load_state_dict({"weight": torch.tensor(weights[:-1].T), "bias": torch.tensor(weights[-1])})
        env.train(self.model, record)

    def start_from(self, parent: object, policy: Any) -> None:
        """It takes the actor's network. The critic is not kept in a run, and is learned anew."""
        width = self.settings.width
        shapes = [(self.inputs + 1, width), (width + 1, width), (width + 1, len(self.actions))]
        if not isinstance(parent, Sac) or [layer.shape for layer in policy.weights] != shapes:
            raise InputError("sac can start only from a run of its own, with the same observations and width")
        self._inherited = policy

    def policy(self) -> Policy:
        if self.model is None:
            untrained = NetworkPolicy(self.actions, [np.zeros((self.inputs + 1, len(self.actions)))], "tanh", "tanh")
            return self._inherited or untrained
        layers = [np.vstack([m.weight.detach().numpy().T, m.bias.detach().numpy()]) for m in self._linear_modules()]
        return NetworkPolicy(self.actions, layers, "relu", "tanh")

    def _linear_modules(self) -> list[Any]:
        return [module for module in (*self.model.actor.latent_pi, self.model.actor.mu) if hasattr(module, "weight")]
