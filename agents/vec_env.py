"""A practice as Stable-Baselines3 wants it. Importing this imports PyTorch."""

from typing import Any, Protocol

import numpy as np
import torch
from gymnasium.spaces import Box
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import VecEnv

from .practice import Practice, Record, Sight, Steps

ENDLESS_STEPS = 2**62


class Harness(Protocol):
    """What stands between a network and the environment."""

    most_output: float

    def inputs(self, sight: Sight, copies: np.ndarray | None = None) -> np.ndarray:
        """The network's, for every copy, or for the `copies` that have just been reset."""

    def actions(self, outputs: np.ndarray) -> np.ndarray: ...

    def rewards(self, steps: Steps) -> np.ndarray:
        """Those to learn from."""


class PracticeEnv(VecEnv):
    def __init__(self, practice: Practice, harness: Harness, outputs: int) -> None:
        self._practice = practice
        self._harness = harness
        everyone = np.arange(practice.copies)
        self._inputs = harness.inputs(practice.reset(everyone), everyone).astype(np.float32)
        observation_space = Box(-np.inf, np.inf, self._inputs.shape[1:])
        super().__init__(practice.copies, observation_space, Box(-harness.most_output, harness.most_output, (outputs,)))

    def train(self, model: BaseAlgorithm, record: Record) -> None:
        """Until `record` returns false."""
        torch.set_num_threads(1)  # more gain little on networks this small, and spin while the physics needs the cores
        model.learn(ENDLESS_STEPS, lambda *_: record(self._steps), log_interval=None)  # type: ignore[arg-type, unused-ignore]

    def reset(self) -> np.ndarray:
        return self._inputs

    def step_async(self, actions: np.ndarray) -> None:
        self._steps = self._practice.step(self._harness.actions(actions))

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        steps, harness = self._steps, self._harness
        rewards = harness.rewards(steps).astype(np.float32)
        self._inputs = inputs = harness.inputs(steps.sight).astype(np.float32)
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        ended = np.flatnonzero(steps.has_ended)
        for copy in ended:
            is_cut_short = not steps.terminated[copy]
            infos[copy] = {"terminal_observation": inputs[copy].copy(), "TimeLimit.truncated": is_cut_short}
        if len(ended):
            inputs[ended] = harness.inputs(self._practice.reset(ended), ended)
        return inputs, rewards, steps.has_ended, infos

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [None] * self.num_envs  # only the render mode is asked for

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise NotImplementedError

    def env_method(self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any) -> list[Any]:
        raise NotImplementedError

    def close(self) -> None:
        """The trainer closes the practice."""
