"""Learners and policies as named arrays, which are part of the run format."""

import json
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np

from quadruped.errors import FormatError, InputError
from quadruped.files import Arrays, prefixed, section


class Saved:
    """An object that is stored under a stable `KIND`, as the arrays that `STORED` names.

    Each is the attribute of that name, or the one that `RENAMED` gives for it, so the code can change and the files
    not. An attribute may hold an array, a number, a text, a random generator, a list of arrays or another Saved.
    """

    KIND: ClassVar[str]
    STORED: ClassVar[tuple[str, ...]]
    RENAMED: ClassVar[dict[str, str]] = {}
    GROWS: ClassVar[bool] = False  # whether its arrays gain and lose rows

    @classmethod
    def attributes(cls) -> dict[str, str]:
        """By their names in the file."""
        return {name: cls.RENAMED.get(name, name) for name in cls.STORED}

    def state(self) -> Arrays:
        """The object as arrays."""
        arrays = {"kind": np.array(self.KIND)}
        for name, attribute in self.attributes().items():
            arrays |= _encoded(name, getattr(self, attribute))
        return arrays

    def restore(self, state: Arrays) -> None:
        """Take over the `state()` of an object with the same settings. Raises FormatError for any other."""
        _require_names(type(self), state)
        for name, attribute in self.attributes().items():
            present = getattr(self, attribute)
            if isinstance(present, Saved):
                present.restore(section(name, state))
                continue
            if isinstance(present, np.random.Generator):
                present.bit_generator.state = json.loads(state[name].item())
                continue
            stored = _array_named(name, state)
            _require_fit(f"{self.KIND}'s '{name}'", stored, np.asarray(present), self.GROWS)
            setattr(self, attribute, _decoded(stored))

    def take_over(self, parent: object, *names: str) -> None:
        """Take these parts of another learner of its kind. Raises InputError if that is of another."""
        if not isinstance(parent, Saved) or parent.KIND != self.KIND:
            raise InputError(f"{self.KIND} can start only from a run of its own")
        taken = {key: array for key, array in parent.state().items() if key.partition(".")[0] in names}
        self.restore({key: array for key, array in self.state().items() if key.partition(".")[0] not in names} | taken)


def rebuilt(state: Arrays, classes: Iterable[type[Saved]]) -> Any:
    """The object that gave `state`. It and its parts must be of `classes`, and hold nothing but what is stored."""
    by_kind = {known.KIND: known for known in classes}
    kind = _array_named("kind", state).item()
    if kind not in by_kind:
        raise FormatError(f"'{kind}' is no known kind")
    _require_names(by_kind[kind], state)
    saved = object.__new__(by_kind[kind])
    for name, attribute in saved.attributes().items():
        inner = section(name, state)
        if "kind" in inner:
            value = rebuilt(inner, by_kind.values())
        elif inner:
            value = [_array_named(str(index), inner) for index in range(len(inner))]
        else:
            value = _decoded(state[name])
        setattr(saved, attribute, value)
    return saved


def _encoded(name: str, value: Any) -> Arrays:
    if isinstance(value, Saved):
        return prefixed(name, value.state())
    if isinstance(value, np.random.Generator):
        return {name: np.array(json.dumps(value.bit_generator.state))}
    if isinstance(value, list):
        return {f"{name}.{index}": np.array(item) for index, item in enumerate(value)}
    if isinstance(value, np.ndarray | np.generic | int | float | str):
        return {name: np.array(value)}
    raise TypeError(f"'{name}' is a {type(value).__name__}, which cannot be stored")


def _decoded(array: np.ndarray) -> Any:
    return array.copy() if array.ndim else array.item()


def _array_named(name: str, state: Arrays) -> np.ndarray:
    if name not in state:
        raise FormatError(f"'{name}' is missing")
    return state[name]


def _require_names(expected: type[Saved], state: Arrays) -> None:
    kind = _array_named("kind", state).item()
    if kind != expected.KIND:
        raise FormatError(f"it holds a '{kind}' in place of a '{expected.KIND}'")
    names = {key.partition(".")[0] for key in state} - {"kind"}
    if missing := set(expected.STORED) - names:
        raise FormatError(f"{kind} lacks '{min(missing)}'")
    if unknown := names - set(expected.STORED):
        raise FormatError(f"{kind} has an unknown '{min(unknown)}'")


def _require_fit(what: str, stored: np.ndarray, present: np.ndarray, grows: bool) -> None:
    first_axis = 1 if grows else 0
    same_shape = stored.ndim == present.ndim and stored.shape[first_axis:] == present.shape[first_axis:]
    if not same_shape or stored.dtype.kind != present.dtype.kind:
        raise FormatError(f"{what} is {stored.dtype}{list(stored.shape)}, not {present.dtype}{list(present.shape)}")
