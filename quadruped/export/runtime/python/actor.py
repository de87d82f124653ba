"""A network that gives the action."""

import math

from .common import clamp
from .network import network
from .tables import COMPONENTS, HAS_SIGMAS, JOINTS, LEAST_SWING, MODE, MODE_SIZE, SIGMAS


def started(observation: list[float]) -> list[float]:
    """The gait grows out of a pattern of angles. A robot at rest is taken to have a little of it, so that it starts."""
    swing = sum(part * value for part, value in zip(MODE, observation))
    if not MODE_SIZE or abs(swing) >= LEAST_SWING:
        return observation
    missing = (-LEAST_SWING if swing < 0 else LEAST_SWING) - swing
    return [value + missing * part for part, value in zip(MODE, observation)]


def mean(mu: float, sigma: float) -> float:
    """Of a normal that is cut off at -1 and 1. Its tails are Abramowitz and Stegun's 26.2.17."""
    pull, mass = 0.0, 1.0
    for side in (-1, 1):
        z = (1 - side * mu) / sigma
        t, density = 1 / (1 + 0.2316419 * z), 0.39894228 * math.exp(-z * z / 2)
        mass -= density * t * (0.31938153 + t * (-0.35656378 + t * (1.7814779 + t * (-1.821256 + t * 1.3302744))))
        pull -= side * density
    return mu + sigma * pull / mass


class Policy:
    def act(self, observation: list[float]) -> list[float]:
        """The outputs are a pose for each component of a mixture, and then their gates. The largest picks one."""
        outputs = network(started(observation))
        gates = outputs[-COMPONENTS:]
        first = gates.index(max(gates)) * JOINTS if COMPONENTS > 1 else 0
        return [clamp(mean(outputs[i], SIGMAS[i]) if HAS_SIGMAS else outputs[i]) for i in range(first, first + JOINTS)]
