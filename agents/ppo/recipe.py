"""PPO's hyperparameters, for each kind of task."""

import math
from typing import NamedTuple

from ..protocol import TaskSpec

HOBBY_SERVO_RAD_S = 7.0
LEAST_EXPLORATION_SHARE = 0.55
LEAST_VARIANCE = 1e-4  # of an input, so that normalising does not blow up one that never changes


class Recipe(NamedTuple):
    copies: int
    rollout_steps: int  # of all copies together, between updates
    minibatches: int
    epochs: int
    rate: float  # at the start
    last_rate_share: float  # to which it falls by the end of the budget
    gae_lambda: float
    width: int
    hidden: str  # the activation
    deviation: float  # of the exploration at the start, in outputs
    last_deviation: float  # to which it falls, or 0 if it is learned
    foresight_s: float  # the time constant of the discount
    discount: float = 0.0  # which follows from that and the task's period


# For an action every 20 ms, where steps are plenty.
FOR_SMOOTH_TASKS = Recipe(
    copies=250,
    rollout_steps=6000,
    minibatches=4,
    epochs=3,
    rate=0.0012,
    last_rate_share=0.05,
    gae_lambda=0.9,
    width=96,
    hidden="relu",
    deviation=0.35,
    last_deviation=0.1,
    foresight_s=1.0,
)
# For poses and for other environments, where they are few.
FOR_POSES = Recipe(
    copies=4,
    rollout_steps=64,
    minibatches=2,
    epochs=10,
    rate=0.005,
    last_rate_share=1.0,
    gae_lambda=0.95,
    width=64,
    hidden="tanh",
    deviation=0.7,
    last_deviation=0.0,
    foresight_s=1.8,
)


def recipe_for(task: TaskSpec) -> Recipe:
    recipe = FOR_SMOOTH_TASKS if task.is_smooth else FOR_POSES
    share = 1.0
    if task.legs:  # a quick servo does not smooth the exploration, which would throw the robot about
        share = min(max(math.sqrt(HOBBY_SERVO_RAD_S / task.legs.servo_speed_rad_s), LEAST_EXPLORATION_SHARE), 1.0)
    return recipe._replace(
        discount=round(math.exp(-task.period_s / recipe.foresight_s), 3),
        deviation=share * recipe.deviation,
        last_deviation=share * recipe.last_deviation,
    )
