"""Calling a user's reward. What it returns is checked before any learner sees it."""

import traceback
from collections.abc import Mapping
from typing import Any

import numpy as np

from quadruped.agents.registry import code_name
from quadruped.errors import RewardError
from quadruped.tasks.step import Reward, Step

LARGEST = 1e30  # learners square rewards, and add those up


def own_terms(reward: Reward, step: Step) -> dict[str, float]:
    """Raises RewardError, which names the function and the term, unless each term is one finite number."""
    try:
        given = reward(step)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise RewardError(
            f"The reward {code_name(reward)} failed at {place.filename}, line {place.lineno}: {error!r}."
        ) from error
    has_terms = isinstance(given, Mapping) and len(given) > 0
    terms: Mapping[str, Any] = given if isinstance(given, Mapping) and has_terms else {"custom": given}
    for name, value in terms.items():
        if not is_reward(value):
            term = f" for its term '{name}'" if has_terms else ""
            shown = " ".join(repr(value).split())[:80]
            raise RewardError(
                f"The reward {code_name(reward)} gave {shown}{term}. It must give one finite number, or a dict of them."
            )
    return {name: float(np.ravel(value)[0]) for name, value in terms.items()}


def is_reward(value: object) -> bool:
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    return isinstance(value, int | float) and abs(value) <= LARGEST
