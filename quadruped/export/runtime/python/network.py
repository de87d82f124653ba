"""Dense layers."""

import math

from .common import clamp
from .tables import ACTIVATIONS, WEIGHTS, WIDTHS

LINEAR, RELU, TANH = range(3)


def activated(value: float, activation: int) -> float:
    if activation == TANH:  # which some boards lack
        return 1 - 2 / (math.exp(2 * clamp(value, -20, 20)) + 1)
    return max(value, 0.0) if activation == RELU else value


def network(values: list[float]) -> list[float]:
    """Each layer has a row of weights for each of its inputs, and then a row of biases."""
    start = 0
    for width, activation in zip(WIDTHS[1:], ACTIVATIONS):
        sums = [0.0] * width
        for value in values + [1.0]:
            sums = [total + value * weight for total, weight in zip(sums, WEIGHTS[start : start + width])]
            start += width
        values = [activated(total, activation) for total in sums]
    return values
