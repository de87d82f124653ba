"""The limits of a gait, and the blend that best gives each command within them."""

from collections.abc import Iterable

import numpy as np

from ..limits import Limits
from .blend_model import BlendModel

GRID = (9, 5, 9)  # points over the commands, on each axis
BLEND_NORM = 1.5  # a blend is at most 1 by this norm, so a blend may ask a little more than its parts
# A robot should be able to turn at its limit while it walks, so that limit is a share of its fastest spin.
TURN_SHARE = 0.4
BRISK_TURN_RAD_S = 0.85  # unless the share is below this
# The cost of a blend is its squared error in shares of the limits, and these times more.
SKEW_COST = 2.0  # for error across the command, so that one which is out of reach is scaled down
RISK_COST = 0.5
REGULARISATION_WEIGHT = 0.01  # for differing from the plain guess, which keeps neighbouring commands' blends alike
CANDIDATES = (13, 9, 25)  # blends on each axis, of which the best begins a search
STRIDES = (0.12, 0.08, 0.06, 0.04, 0.025, 0.015, 0.01, 0.005)  # of the search


def limits_of(model: BlendModel, top_m_s: float = np.inf) -> Limits:
    (forward, backward), sideways, spin = model.top_speeds().tolist()
    turn = max(TURN_SHARE * min(spin), min(*spin, BRISK_TURN_RAD_S))
    return Limits(min(forward, top_m_s), min(backward, forward, top_m_s), min(*sideways, top_m_s), turn)


def possible(blends: np.ndarray) -> np.ndarray:
    """The blends, scaled down where they are too large."""
    return np.asarray(blends / np.maximum(1.0, np.linalg.norm(blends, BLEND_NORM, axis=-1, keepdims=True)))


def blend_grid(model: BlendModel, limits: Limits) -> np.ndarray:
    """A blend for each command of a grid, from one limit to the other on each axis."""
    counts = [count if limit else 1 for count, limit in zip(GRID, (1.0, limits.sideways_m_s, limits.turn_rad_s))]
    shares = _lattice(counts)
    blends = _best_blends(model, limits, shares.reshape(-1, 3)).reshape(shares.shape)
    # An axis that it cannot move along needs no more than its two ends.
    return np.array(np.broadcast_to(blends, (*np.maximum(counts, 2), 3)))


def _lattice(counts: Iterable[int]) -> np.ndarray:
    """Points from -1 to 1 on each axis, or at 0 on one with a count of 1."""
    axes = [np.linspace(-1, 1, count) if count > 1 else np.zeros(1) for count in counts]
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)


def _best_blends(model: BlendModel, limits: Limits, shares: np.ndarray) -> np.ndarray:
    """For each command, a compass search from the best of a lattice of blends."""
    predict = model.fitted()
    reach = limits.towards(shares)
    per_velocity = np.divide(1.0, reach, out=np.zeros_like(reach), where=reach > 0)
    shares = shares * (reach > 0)
    tops = np.where(shares < 0, *model.top_speeds().T[::-1])
    guesses = possible(np.divide(shares * reach, tops, out=np.zeros_like(tops), where=tops > 0))
    directions = shares / np.maximum(np.linalg.norm(shares, axis=1, keepdims=True), 1e-9)

    def costs(blends: np.ndarray) -> np.ndarray:
        """The last two dimensions of `blends` broadcast against the commands'."""
        velocities, risks = predict(blends.reshape(-1, 3))
        errors = (velocities.reshape(blends.shape) * per_velocity) - shares
        squared = np.einsum("...i,...i", errors, errors)
        skew = squared - np.einsum("...i,...i", errors, directions) ** 2
        from_guess = np.einsum("...i,...i", blends - guesses, blends - guesses)
        return np.asarray(
            squared
            + SKEW_COST * skew
            + RISK_COST * risks.reshape(blends.shape[:-1]) ** 2
            + REGULARISATION_WEIGHT * from_guess
        )

    # Going straight, a symmetric robot has no use for a blend to one side.
    is_free = (reach > 0) & (shares[:, 1:].any(axis=1, keepdims=True) | (np.arange(3) == 0))
    moves = [sign * axis * is_free for axis in np.eye(3)[is_free.any(axis=0)] for sign in (1, -1)]
    candidates = possible(_lattice(np.where(is_free.any(axis=0), CANDIDATES, 1)).reshape(-1, 3))
    nearest = candidates[costs(candidates[:, None]).argmin(axis=0)]
    blends = np.where(is_free[:, 1:].any(axis=1, keepdims=True), nearest, guesses)
    least = costs(blends)
    for stride in STRIDES:
        for move in moves:
            tried = possible(blends + stride * move)
            cost = costs(tried)
            blends[cost < least] = tried[cost < least]
            least = np.minimum(cost, least)
    return blends
