"""An observation as named parts: the sensors that are asked for, and the task's own."""

from collections.abc import Mapping, Sequence

import numpy as np
from numba import njit

from quadruped.errors import InputError, unknown
from quadruped.mirror import Mirror
from quadruped.tasks.sensors import IMU, Part, sensors_of
from quadruped.tasks.state import State
from quadruped.tasks.task import Task

COMMAND = "command"
UNBOUNDED = 1e9  # Gymnasium warns of infinite bounds


class Layout:
    """The parts of an observation, in order."""

    def __init__(self, task: Task, listed: Sequence[str] | None, imu: bool, own: Mapping[str, np.ndarray]) -> None:
        """`own` is a sample of the task's own parts."""
        known = sensors_of(task.robot)
        for name in own.keys() & known.keys():
            raise InputError(f"The task's part '{name}' has the name of a sensor. Give it another.")
        known |= {name: _own_part(task, name, values.shape[1]) for name, values in own.items()}
        names = _names_in_order(task.sensors if listed is None else listed, imu, list(own))
        for name in names:
            if name not in known:
                raise unknown("part of the observation", name, known)
        self.parts = parts = {name: known[name] for name in names}
        ends = np.cumsum([part.size for part in parts.values()]).tolist()
        self.places = {name: slice(end - part.size, end) for (name, part), end in zip(parts.items(), ends)}
        self.bounds, self.middles, self.reaches = (self._joined(field) for field in ("bound", "middle", "reach"))

    @property
    def mirror(self) -> Mirror | None:
        """What swapping left and right does to an observation, if that is known of every part."""
        mirrors = [part.mirror for part in self.parts.values() if part.mirror]
        return Mirror.joined(*mirrors) if len(mirrors) == len(self.parts) else None

    def deviations(self, noise_rad: float, given: Mapping[str, float]) -> np.ndarray:
        """Of each reading, in its own unit. Those that are `given` for a part take the place of its usual one."""
        for name in given.keys() - self.parts.keys():
            raise InputError(f"world.noise.{name} is for a part that is not observed. List it in observe.")
        each = [given.get(name, noise_rad * part.noise) for name, part in self.parts.items()]
        return np.repeat(each, [part.size for part in self.parts.values()])

    def errors(self, offsets_rad: np.ndarray) -> np.ndarray:
        """What the errors in the servos' zeros add to each reading."""
        errors = np.zeros(len(self.bounds))
        if "angles" in self.places:
            errors[self.places["angles"]] = -offsets_rad
        return errors

    def readings(self, state: State, own: Mapping[str, np.ndarray]) -> np.ndarray:
        """Exact, and in their own units."""
        return np.concatenate(
            [part.read(state) if part.read else own[name] for name, part in self.parts.items()], 1, dtype=float
        )

    def scaled(self, readings: np.ndarray, errors: np.ndarray) -> np.ndarray:
        observations: np.ndarray = _scaled(readings, errors, self.middles, self.reaches, self.bounds)
        return observations

    def _joined(self, field: str) -> np.ndarray:
        return np.concatenate([np.zeros(part.size) + getattr(part, field) for part in self.parts.values()])


def _names_in_order(listed: Sequence[str], imu: bool, own: Sequence[str]) -> list[str]:
    if repeated := [name for name in listed if listed.count(name) > 1]:
        raise InputError(f"observe lists '{repeated[0]}' twice. Leave out one.")
    names = dict.fromkeys([*listed, *(IMU if imu else ()), *own])
    if not names:
        raise InputError("There is nothing to observe. List a part, such as angles.")
    return sorted(names, key=lambda name: name == COMMAND)


def _own_part(task: Task, name: str, size: int) -> Part:
    signs = (task.mirror_signs or {}).get(name)
    if task.mirror_signs is not None and len(signs or ()) != size:
        raise InputError(f"The task's mirror_signs must have {size} signs for its part '{name}'.")
    return Part(None, size, Mirror.of_signs(*signs) if signs else None, task.bounds.get(name, UNBOUNDED))


@njit(cache=True)
def _scaled(
    readings: np.ndarray, errors: np.ndarray, middle: np.ndarray, reach: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    observations = np.empty(readings.shape, np.float32)
    for row, k in np.ndindex(readings.shape):
        scaled = (readings[row, k] + errors[row, k] - middle[k]) / reach[k]
        observations[row, k] = min(max(scaled, -bounds[k]), bounds[k])
    return observations
