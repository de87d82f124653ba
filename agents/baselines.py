"""Stable-Baselines3's SAC and PPO, which keep their own loop and hand over a policy and their steps."""

from collections.abc import Callable
from typing import Annotated, Any

import gymnasium
import numpy as np
from pydantic import Field

from quadruped.errors import InputError, import_extra
from quadruped.settings import Settings

from .network import NetworkPolicy
from .protocol import Policy, TaskSpec
from .saved import Saved
from .spaces import BoxActions
from .transition import Transition

Record = Callable[[Transition], bool]  # returns whether to go on
Discount = Annotated[float, Field(ge=0, lt=1)]


class BaselineSettings(Settings):
    discount: Discount = 0.9
    rate: Annotated[float, Field(gt=0, le=1)] = 0.01
    width: Annotated[int, Field(ge=1, le=1024)] = 64  # of each of two hidden layers


class PpoSettings(BaselineSettings):
    discount: Discount = 0.7


class Recorded(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Reports each step, and takes actions from -1 to 1."""

    def __init__(self, env: gymnasium.Env[Any, Any], actions: BoxActions) -> None:
        super().__init__(env)
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (len(actions),), np.float32)
        self._actions = actions
        self.last: Transition | None = None

    def step(self, action: Any) -> Any:
        result = self.env.step(self._actions(action))
        observation, reward, terminated, truncated, info = result
        self.last = Transition(None, action, float(reward), observation, terminated, truncated, info)
        return result


class Baseline(Saved):
    """Only its policy is stored, so it cannot be resumed."""

    STORED = ()
    Settings: type[BaselineSettings] = BaselineSettings

    def __init__(self, task: TaskSpec, seed: int, **settings: Any) -> None:
        self.settings = self.Settings.checked(settings, "agent.")
        if not isinstance(task.observation_space, gymnasium.spaces.Box):
            raise InputError(f"sac and ppo observe Box spaces here, not {task.observation_space}.")
        self.actions = BoxActions(task.action_space)
        self.seed = seed % 2**32
        self.inputs = int(np.prod(task.observation_space.shape))
        self.library = import_extra("stable_baselines3", "baselines")
        self.model: Any = None
        self._inherited: NetworkPolicy | None = None

    def run_own_loop(self, env: gymnasium.Env[Any, Any], record: Record) -> None:
        """Train in `env`, and hand each step to `record` until it returns false."""
        torch = import_extra("torch", "baselines")
        torch.set_num_threads(1)  # more are slower on networks this small
        settings = self.settings
        recorded = Recorded(env, self.actions)
        self.model = self.make_model(
            policy="MlpPolicy",
            env=recorded,
            gamma=settings.discount,
            learning_rate=settings.rate,
            policy_kwargs={"net_arch": [settings.width] * 2},
            seed=self.seed,
            device="cpu",
        )
        for module, weights in zip(self._linear_modules(), self._inherited.weights if self._inherited else ()):
            module.load_state_dict({"weight": torch.tensor(weights[:-1].T), "bias": torch.tensor(weights[-1])})
        self.model.learn(2**62, callback=lambda *_: recorded.last is not None and record(recorded.last))

    def start_from(self, parent: object, policy: Any) -> None:
        """It takes the actor's network. The critic is not kept in a run, and is learned anew."""
        width = self.settings.width
        shapes = [(self.inputs + 1, width), (width + 1, width), (width + 1, len(self.actions))]
        if type(parent) is not type(self) or [layer.shape for layer in policy.weights] != shapes:
            raise InputError(f"{self.KIND} can start only from a run of its own, with the same observations and width")
        self._inherited = policy

    def policy(self) -> Policy:
        if self.model is None:
            untrained = NetworkPolicy(self.actions, [np.zeros((self.inputs + 1, len(self.actions)))], "tanh", "tanh")
            return self._inherited or untrained
        _, hidden, output = self.network()
        layers = [np.vstack([m.weight.detach().numpy().T, m.bias.detach().numpy()]) for m in self._linear_modules()]
        return NetworkPolicy(self.actions, layers, hidden, output)

    def _linear_modules(self) -> list[Any]:
        return [module for module in self.network()[0] if hasattr(module, "weight")]

    def make_model(self, **arguments: Any) -> Any:
        raise NotImplementedError

    def network(self) -> tuple[list[Any], str, str]:
        """The modules from observation to mean action, and the hidden and output activations."""
        raise NotImplementedError


class Sac(Baseline):
    KIND = "sac"

    def make_model(self, **arguments: Any) -> Any:
        return self.library.SAC(batch_size=128, buffer_size=200_000, ent_coef="auto_0.05", **arguments)

    def network(self) -> tuple[list[Any], str, str]:
        return [*self.model.actor.latent_pi, self.model.actor.mu], "relu", "tanh"


class Ppo(Baseline):
    KIND = "ppo"
    Settings = PpoSettings

    def make_model(self, **arguments: Any) -> Any:
        return self.library.PPO(n_steps=256, **arguments)

    def network(self) -> tuple[list[Any], str, str]:
        return [*self.model.policy.mlp_extractor.policy_net, self.model.policy.action_net], "tanh", "clip"
