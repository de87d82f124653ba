"""Stable-Baselines3's PPO at work, and all that it has learned as arrays. Importing this imports PyTorch."""

import math
from typing import Any, cast

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from quadruped.files import Arrays, prefixed, section
from quadruped.mirror import Mirror

from ..practice import Budget, Record, Steps
from ..vec_env import PracticeEnv
from .networks import MirroredStatistics, Networks, Shape
from .recipe import LEAST_VARIANCE, Recipe

STATISTICS = ("mean", "var", "count")


class Training:
    def __init__(
        self,
        env: PracticeEnv,
        recipe: Recipe,
        emphases: np.ndarray,
        mirrors: tuple[Mirror, Mirror] | None,
        learned: Arrays,
        budget: Budget,
        seed: int,
    ) -> None:
        """`mirrors` are those of the critic's inputs and of the actor's outputs."""
        torch.set_num_threads(1)  # the first weights would differ with the number of cores
        self._env = env
        self._recipe = recipe
        self._budget = budget
        self._steps = budget.spent
        self._normaliser = VecNormalize(
            env, clip_obs=math.inf, clip_reward=math.inf, gamma=recipe.discount, epsilon=LEAST_VARIANCE
        )
        horizon = max(2, round(recipe.rollout_steps / env.num_envs))
        horizon += -horizon % (
            recipe.minibatches // math.gcd(recipe.minibatches, env.num_envs)
        )  # for equal minibatches
        self.model = PPO(
            Networks,
            self._normaliser,
            learning_rate=lambda _: recipe.rate * max(1.0 - self._spent_share, recipe.last_rate_share),
            n_steps=horizon,
            batch_size=horizon * env.num_envs // recipe.minibatches,
            n_epochs=recipe.epochs,
            gamma=recipe.discount,
            gae_lambda=recipe.gae_lambda,
            max_grad_norm=1.0,
            policy_kwargs={
                "shape": Shape(emphases, recipe.width, recipe.hidden),
                "log_std_init": math.log(recipe.deviation),
            },
            seed=seed,
            device="cpu",
        )
        self._networks = cast(Networks, self.model.policy)
        if mirrors:
            self._normaliser.obs_rms = cast(Any, MirroredStatistics(mirrors[0]))
            self._networks.keep_symmetric(*mirrors)
        self._load(learned)

    def run(self, record: Record) -> None:
        recipe = self._recipe

        def goes_on(steps: Steps) -> bool:
            """Exploration follows a schedule: if it were learned, the cost on jerks would end it early."""
            self._steps += len(steps.rewards)
            if recipe.last_deviation:
                deviation = np.interp(self._spent_share, (0, 1), (recipe.deviation, recipe.last_deviation))
                self._networks.log_std.data.fill_(math.log(deviation))
            return record(steps)

        self._env.train(self.model, goes_on)

    def arrays(self) -> Arrays:
        """Each layer has a row of weights for each input, then a row of biases."""
        networks = self._networks
        arrays = {"log_std": networks.log_std.detach().numpy().copy()}
        for name, layers in self._layers.items():
            for number, layer in enumerate(layers):
                arrays[f"{name}.{number}"] = np.vstack([layer.weight.detach().numpy().T, layer.bias.detach().numpy()])
        for name, statistics in self._statistics.items():
            arrays |= {f"{name}.{each}": np.array(getattr(statistics, each)) for each in STATISTICS}
        for number, moments in networks.optimizer.state_dict()["state"].items():
            arrays |= prefixed(f"optimiser.{number}", {name: tensor.numpy().copy() for name, tensor in moments.items()})
        return arrays

    @property
    def _spent_share(self) -> float:
        return self._steps / self._budget.total

    @property
    def _layers(self) -> dict[str, list[Any]]:
        return {"actor": self._networks.actor_layers, "critic": self._networks.critic_layers}

    @property
    def _statistics(self) -> dict[str, Any]:
        return {"inputs": self._normaliser.obs_rms, "returns": self._normaliser.ret_rms}

    def _load(self, arrays: Arrays) -> None:
        """What the arrays lack stays as it is."""
        networks = self._networks
        if "log_std" in arrays:
            networks.log_std.data.copy_(torch.tensor(arrays["log_std"]))
        for name, layers in self._layers.items():
            for layer, weights in zip(layers, section(name, arrays).values()):
                layer.load_state_dict({"weight": torch.tensor(weights[:-1].T), "bias": torch.tensor(weights[-1])})
        for name, statistics in self._statistics.items():
            vars(statistics).update({each: arrays[f"{name}.{each}"] for each in STATISTICS if section(name, arrays)})
        optimiser = networks.optimizer.state_dict()
        for key, array in section("optimiser", arrays).items():
            number, name = key.split(".")
            optimiser["state"].setdefault(int(number), {})[name] = torch.tensor(array)
        networks.optimizer.load_state_dict(optimiser)
