"""The ppo agent: its settings for each kind of task, and what it saves."""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field

from quadruped.errors import FormatError, InputError, import_extra
from quadruped.files import Arrays, prefixed, section
from quadruped.mirror import Mirror
from quadruped.settings import Settings

from ..cpg.agent import MOST_PERIOD_S, Cpg
from ..harness import PlainHarness
from ..network import NetworkPolicy, inputs_of
from ..practice import Budget, Practice, PracticePlan, Record
from ..protocol import Policy, TaskSpec
from ..saved import rebuilt
from ..spaces import BoxActions
from .controller import Controller
from .gait import BaseGait, gait_of_cpg, gait_on_the_spot
from .harness import CRITIC_MIRROR, GaitHarness
from .policy import FeedbackPolicy
from .recipe import LEAST_VARIANCE, recipe_for

if TYPE_CHECKING:
    from .training import Training

OUTPUT_RAD = 0.45  # of a joint on a smooth task, for an output of 1
SUITED = ("discount", "rate", "width", "copies")
INHERITED = ("actor", "critic", "inputs", "returns")
# The errors of a real robot, among which a gait with feedback is trained.
PRACTICE_WORLD = {
    "friction": (0.6, 1.05),
    "mass": (0.93, 1.07),
    "strength": (0.9, 1.1),
    "spin_up": (0.8, 1.2),
    "latency_s": (0.0, 0.025),
    "offset_rad": (0.0, 0.02),
    "noise_rad": (0.0, 0.02),
}


class PpoSettings(Settings):
    """Each that is None suits the task."""

    discount: Annotated[float, Field(ge=0, lt=1)] | None = None
    rate: Annotated[float, Field(gt=0, le=1)] | None = None  # at the start
    width: Annotated[int, Field(ge=1, le=1024)] | None = None  # of each of two hidden layers
    copies: Annotated[int, Field(ge=1, le=4096)] | None = None
    mirror: bool = True  # where the robot, the world and the task have that symmetry


class Ppo:
    KIND = "ppo"
    Settings = PpoSettings

    def __init__(self, task: TaskSpec, seed: int, **settings: Any) -> None:
        given = PpoSettings.checked(settings, "agent.")
        self._observation_size = inputs_of(task.observation_space)
        self._actions = BoxActions(task.action_space)
        self._library = import_extra("stable_baselines3", "ppo")
        self._task = task
        self._seed = seed
        self._recipe = recipe_for(task)._replace(**given.model_dump(exclude_none=True, exclude={"mirror"}))
        self.settings = given.model_copy(update={name: getattr(self._recipe, name) for name in SUITED})
        self._is_mirrored = given.mirror and task.observation_mirror_order is not None
        self._controller: Controller | None = None
        if task.legs and task.limits and task.period_s <= MOST_PERIOD_S:
            self._take_up(gait_on_the_spot(task.legs, task.limits, task.period_s, task.has_course))
        self._arrays: Arrays = {}  # what it had learned before any training in this process
        self._training: Training | None = None

    @property
    def practice_plan(self) -> PracticePlan:
        if not self._controller:
            return PracticePlan(self._recipe.copies, is_privileged=self._task.is_smooth)
        return PracticePlan(self._recipe.copies, PRACTICE_WORLD, self._controller.gait.limits, is_privileged=True)

    @property
    def can_resume(self) -> bool:
        return "critic.0" in self._arrays

    def run_own_loop(self, practice: Practice, budget: Budget, record: Record) -> None:
        from ..vec_env import PracticeEnv
        from .training import Training

        env = PracticeEnv(practice, self._harness(practice.copies), len(self._actions))
        mirrors = self._mirrors(practice) if self._is_mirrored else None
        seed = int(np.random.SeedSequence([self._seed, budget.spent]).generate_state(1)[0])
        self._training = Training(env, self._recipe, self._emphases, mirrors, self._arrays, budget, seed)
        self._training.run(record)

    def start_from(self, parent: object, policy: Any) -> None:
        """It takes a gait of cpg's as its base, or all of a ppo's but its exploration and its optimiser."""
        task = self._task
        if isinstance(parent, Cpg) and task.legs:
            self._take_up(gait_of_cpg(task.legs, policy, task.has_course and not parent.task.has_course))
            return
        if not (isinstance(parent, Ppo) and self._is_shaped_like(parent)):
            raise InputError(
                "ppo starts from a run of cpg, or from one of its own with the same observations and width"
            )
        if task.is_smooth and not parent.can_resume:
            raise InputError("it has no critic, and its actor is not of the kind that ppo learns on this task")
        self._controller = parent._controller
        self._is_mirrored &= parent._is_mirrored
        self._arrays = {name: array for name, array in parent._arrays.items() if name.partition(".")[0] in INHERITED}

    def policy(self) -> Policy:
        """The normalisation of its inputs is folded into its first layer."""
        inputs, arrays = self._actor_inputs, self._learned()
        layers = [layer.astype(float) for layer in section("actor", arrays).values()]
        if layers:
            layers[0][:-1] *= self._emphases[:, None] / np.sqrt(arrays["inputs.var"][:inputs, None] + LEAST_VARIANCE)
            layers[0][-1] -= arrays["inputs.mean"][:inputs] @ layers[0][:-1]
        else:
            layers = [np.zeros((inputs + 1, len(self._actions)))]
        if self._controller:
            return FeedbackPolicy(self._controller, [x.astype(np.float32) for x in layers], self._recipe.hidden)
        rest, scale = self._rest_and_scale()
        layers[-1] *= scale
        layers[-1][-1] += rest
        return NetworkPolicy(self._actions, [x.astype(np.float32) for x in layers], self._recipe.hidden, "clip")

    def state(self) -> Arrays:
        arrays = {"kind": np.array(self.KIND), "is_mirrored": np.array(self._is_mirrored)}
        gait = self._controller.gait.state() if self._controller else {}
        return arrays | prefixed("gait", gait) | prefixed("learned", self._learned())

    def restore(self, state: Arrays) -> None:
        if state["kind"] != self.KIND:
            raise FormatError(f"it holds a '{state['kind']}' in place of a '{self.KIND}'")
        self._is_mirrored = bool(state["is_mirrored"])
        self._arrays = section("learned", state)
        if gait := section("gait", state):
            self._take_up(rebuilt(gait, [BaseGait]))

    @property
    def _actor_inputs(self) -> int:
        return self._controller.inputs if self._controller else self._observation_size

    @property
    def _emphases(self) -> np.ndarray:
        return self._controller.emphases if self._controller else np.ones(self._observation_size)

    def _is_shaped_like(self, other: Ppo) -> bool:
        return (self._task.parts, self._actor_inputs, self._recipe.width) == (
            other._task.parts,
            other._actor_inputs,
            other._recipe.width,
        )

    def _take_up(self, gait: BaseGait) -> None:
        self._controller = Controller(gait, OUTPUT_RAD * self._task.action_per_rad, self._task.parts)

    def _learned(self) -> Arrays:
        return self._training.arrays() if self._training else self._arrays

    def _rest_and_scale(self) -> tuple[np.ndarray | float, np.ndarray | float]:
        task = self._task
        return (task.stance_action, OUTPUT_RAD * task.action_per_rad) if task.is_smooth else (0.0, 1.0)

    def _harness(self, copies: int) -> GaitHarness | PlainHarness:
        if self._controller and self._task.legs:
            return GaitHarness(self._controller, self._task.legs, copies, self._task.has_own_reward)
        return PlainHarness(self._actions, *self._rest_and_scale())

    def _mirrors(self, practice: Practice) -> tuple[Mirror, Mirror]:
        """Of the critic's inputs, and of the actor's outputs."""
        task: Any = self._task
        of_actions = Mirror(task.mirror_order, task.mirror_sign)
        of_inputs = [Mirror(task.observation_mirror_order, task.observation_mirror_sign)]
        if self._controller:
            of_inputs = [self._controller.mirror(of_inputs[0], of_actions), CRITIC_MIRROR]
        return Mirror.joined(*of_inputs, *filter(None, [practice.privileged_mirror])), of_actions
