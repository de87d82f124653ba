"""Objects whose whole state is plain arrays, so that saving them needs no pickle."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from quadruped.files import Arrays, prefixed, section


class Saved:
    """Saves every attribute that is an array, a number, a text, a generator or another Saved.

    Class and attribute names are part of the run format: renaming one needs a migration.
    """

    classes: ClassVar[dict[str, type["Saved"]]] = {}

    def __init_subclass__(cls) -> None:
        Saved.classes.setdefault(cls.__name__, cls)

    def state(self) -> Arrays:
        arrays = {"class": np.array(type(self).__name__)}
        for name, value in vars(self).items():
            if isinstance(value, Saved):
                arrays |= prefixed(name, value.state())
            elif isinstance(value, np.random.Generator):
                arrays[f"{name}.generator"] = np.array(json.dumps(value.bit_generator.state))
            elif isinstance(value, np.ndarray | np.generic | int | float | str):
                arrays[name] = np.array(value)
        return arrays

    def restore(self, state: Arrays) -> None:
        for name in {key.partition(".")[0] for key in state} - {"class"}:
            value: Any
            if name in state:
                value = state[name].copy() if state[name].ndim else state[name].item()
            elif f"{name}.generator" in state:
                value = np.random.default_rng()
                value.bit_generator.state = json.loads(state[f"{name}.generator"].item())
            elif isinstance(vars(self).get(name), Saved):
                value = vars(self)[name]
                value.restore(section(name, state))
            else:
                value = rebuilt(section(name, state))
            vars(self)[name] = value

    def append(self, row: Mapping[str, Any], dropping: Sequence[Any] = ()) -> None:
        """Add a row to each of the named arrays, and take out the rows numbered in `dropping`."""
        for name, value in row.items():
            vars(self)[name] = np.concatenate([np.delete(vars(self)[name], list(dropping), axis=0), [value]])


def rebuilt(state: Arrays) -> Any:
    """The object that gave `state`. Only a class that is already imported can be named."""
    saved = object.__new__(Saved.classes[state["class"].item()])
    saved.restore(state)
    return saved
