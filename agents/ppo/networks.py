"""The actor and the critic as Stable-Baselines3 trains them. Importing this imports PyTorch."""

import functools
from typing import Any, NamedTuple

import numpy as np
import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.running_mean_std import RunningMeanStd
from torch import nn

from quadruped.mirror import Mirror

ACTIVATIONS = {"tanh": nn.Tanh, "relu": nn.ReLU}


class Shape(NamedTuple):
    emphases: np.ndarray  # a factor for each of the actor's inputs, which are the first of the critic's
    width: int
    hidden: str


class Towers(nn.Module):
    """The hidden layers. The critic is told more than the actor."""

    def __init__(self, shape: Shape, critic_inputs: int) -> None:
        super().__init__()
        self.latent_dim_pi = self.latent_dim_vf = width = shape.width
        self._emphases = torch.as_tensor(shape.emphases).float()
        activation = ACTIVATIONS[shape.hidden]
        self.actor, self.critic = (
            nn.Sequential(nn.Linear(inputs, width), activation(), nn.Linear(width, width), activation())
            for inputs in (len(shape.emphases), critic_inputs)
        )

    def forward(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward_actor(inputs), self.forward_critic(inputs)

    def forward_actor(self, inputs: torch.Tensor) -> Any:
        return self.actor(inputs[:, : len(self._emphases)] * self._emphases)

    def forward_critic(self, inputs: torch.Tensor) -> Any:
        return self.critic(inputs)


class Networks(ActorCriticPolicy):
    def __init__(self, *arguments: Any, shape: Shape, **settings: Any) -> None:
        self._shape = shape
        settings["optimizer_kwargs"] = {"eps": 1e-5, "fused": True}
        super().__init__(*arguments, **settings)

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor: Any = Towers(self._shape, self.features_dim)

    @property
    def actor_layers(self) -> list[Any]:
        return [*self.mlp_extractor.actor[::2], self.action_net]

    @property
    def critic_layers(self) -> list[Any]:
        return [*self.mlp_extractor.critic[::2], self.value_net]

    def keep_symmetric(self, of_inputs: Mirror, of_outputs: Mirror) -> None:
        """Mirrored inputs then give mirrored outputs and the same value, at no cost in the forward pass.

        Hidden units come in pairs that swap in the mirror. The weights start so, and every gradient is made so.
        """
        width, inputs = self._shape.width, len(self._shape.emphases)
        of_units = Mirror(np.arange(width)[::-1].copy(), np.ones(width))
        of_actor = Mirror(of_inputs.order[:inputs], of_inputs.sign[:inputs])
        towers = (
            {
                (of_actor, of_units, of_units, of_outputs): self.actor_layers,
                (of_inputs, of_units, of_units, Mirror.of_signs(1)): self.critic_layers,
            }
            if False
            else [
                ((of_actor, of_units, of_units, of_outputs), self.actor_layers),
                ((of_inputs, of_units, of_units, Mirror.of_signs(1)), self.critic_layers),
            ]
        )
        _keep_symmetric(self.log_std, [Mirror(of_outputs.order, np.abs(of_outputs.sign))], 1.0)
        gain = np.sqrt(2)  # the mean of two random weights is smaller than either
        for mirrors, layers in towers:
            for layer, before, after in zip(layers, mirrors, mirrors[1:]):
                _keep_symmetric(layer.weight, [after, before], gain)
                _keep_symmetric(layer.bias, [after], gain)


def _keep_symmetric(parameter: nn.Parameter, mirrors: list[Mirror], gain: float) -> None:
    """It has a mirror for each of its dimensions."""
    places = np.arange(parameter.numel()).reshape(parameter.shape)
    order = torch.as_tensor(places[np.ix_(*(mirror.order for mirror in mirrors))])
    sign = torch.as_tensor(functools.reduce(np.multiply.outer, [mirror.sign for mirror in mirrors])).float()

    def symmetric(tensor: torch.Tensor) -> torch.Tensor:
        return (tensor + sign * tensor.take(order)) / 2

    parameter.data = gain * symmetric(parameter.data)
    parameter.register_hook(symmetric)


class MirroredStatistics(RunningMeanStd):
    """Of the inputs and their mirror images together."""

    def __init__(self, mirror: Mirror) -> None:
        super().__init__(shape=mirror.sign.shape)
        self._mirror = mirror

    def update_from_moments(self, batch_mean: np.ndarray, batch_var: np.ndarray, batch_count: float) -> None:
        image = self._mirror(batch_mean)
        variance = (batch_var + batch_var[self._mirror.order]) / 2 + np.square((batch_mean - image) / 2)
        super().update_from_moments((batch_mean + image) / 2, variance, batch_count)
