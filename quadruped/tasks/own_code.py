"""Calling a user's reward or task. What it returns is checked before any learner sees it."""

import traceback
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from quadruped.agents.registry import code_name
from quadruped.errors import RewardError
from quadruped.tasks.state import Reward, State, Step

LARGEST = 1e30  # learners square rewards, and add those up


def is_reward(value: object) -> bool:
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    return isinstance(value, int | float) and abs(value) <= LARGEST


def called(function: Callable[..., Any], what: str, *arguments: Any) -> Any:
    """Raises RewardError, which names the line, if it fails."""
    try:
        return function(*arguments)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[1:]
        own = [frame for frame in frames if frame.filename == frames[0].filename]  # and not within a library
        where = f" at {own[-1].filename}, line {own[-1].lineno}" if own else ""
        raise RewardError(f"{what} failed{where}: {error!r}.") from error


def own_reward_terms(reward: Reward, state: State) -> dict[str, np.ndarray]:
    """A reward function is called for one copy at a time."""
    copies = len(state.fell)
    terms: dict[str, np.ndarray] = {}
    for copy in range(copies):
        for name, value in _terms_of_one(reward, Step(state, copy)).items():
            terms.setdefault(name, np.zeros(copies))[copy] = np.ravel(value)[0]
    return terms


def _terms_of_one(reward: Reward, step: Step) -> Mapping[str, Any]:
    what = f"The reward {code_name(reward)}"
    given = called(reward, what, step)
    has_terms = isinstance(given, Mapping) and len(given) > 0
    terms: Mapping[str, Any] = given if has_terms else {"custom": given}
    for name, value in terms.items():
        if not is_reward(value):
            term = f" for its term '{name}'" if has_terms else ""
            raise RewardError(f"{what} gave {_shown(value)}{term}. It must give one finite number, or a dict of them.")
    return terms


def task_terms(method: Callable[[State], Any], kind: type, state: State) -> dict[str, np.ndarray]:
    """A number of that `kind` for each copy, by name."""
    copies = len(state.fell)
    terms: dict[str, np.ndarray] = {}
    for name, values in _numbers_by_name(method, state).items():
        if values.shape not in ((), (copies,)):
            raise _misshapen(method, name, values, f"one number for each copy, in the shape ({copies},)")
        terms[name] = np.full(copies, values, kind)
    return terms


def task_parts(method: Callable[[State], Any], state: State) -> dict[str, np.ndarray]:
    """A row of numbers for each copy, by name."""
    copies = len(state.fell)
    parts = {}
    for name, values in _numbers_by_name(method, state).items():
        if values.shape[:1] != (copies,) or not values.size:
            raise _misshapen(method, name, values, f"a row for each copy, in the shape ({copies}, size)")
        parts[name] = values.reshape(copies, -1)
    return parts


def _numbers_by_name(method: Callable[[State], Any], state: State) -> dict[str, np.ndarray]:
    given = called(method, _title(method), state)
    if not isinstance(given, Mapping):
        raise RewardError(f"{_title(method)} gave {_shown(given)}. It must give a dict of arrays.")
    arrays = {str(name): np.asarray(values) for name, values in given.items()}
    for name, values in arrays.items():
        if values.dtype.kind not in "biuf" or not (np.abs(values.astype(float)) <= LARGEST).all():
            raise RewardError(f"{_title(method)} gave {_shown(values)} for '{name}'. It must give finite numbers.")
    return {name: values.astype(float) for name, values in arrays.items()}


def _misshapen(method: Callable[[State], Any], name: str, values: np.ndarray, wanted: str) -> RewardError:
    return RewardError(f"{_title(method)} gave the shape {values.shape} for '{name}'. It must give {wanted}.")


def _title(method: Callable[[State], Any]) -> str:
    return f"The task's {code_name(method)}"


def _shown(value: object) -> str:
    return " ".join(repr(value).split())[:80]
