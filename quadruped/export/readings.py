"""What a robot must report to an exported policy, and how that becomes the policy's observation."""

from typing import Any, NamedTuple

import numpy as np

from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError
from quadruped.robot.model import Robot
from quadruped.tasks.sensors import IMU

ABSENT = -1
LARGEST_COMMAND = 1e6


class Readings(NamedTuple):
    """The observation is picked from these sources: the readings, gravity's direction, the last action, the command.

    Each of its numbers is then (source - middle) / reach, within its bound.
    """

    names: list[str]
    sources: list[int]
    middles: np.ndarray
    reaches: np.ndarray
    bounds: np.ndarray
    starts: dict[str, int]  # the number of each part's first reading
    has_gravity: bool  # which is worked out from the roll and the pitch

    def with_imu(self) -> Readings:
        """With the roll, the pitch and the heading at the end, where they are missing."""
        added = [name for name in IMU if name not in self.starts]
        starts = {name: len(self.names) + number for number, name in enumerate(added)}
        return self._replace(names=self.names + added, starts=self.starts | starts)

    def places(self) -> dict[str, int]:
        """For a runtime."""
        inputs = {f"{part.upper()}_INPUT": self.starts.get(part, ABSENT) for part in ("angles", *IMU, "gyro")}
        return inputs | {"INPUTS": len(self.names), "OBSERVED": len(self.sources)}

    def scaling(self) -> dict[str, Any]:
        """For a runtime that makes the observation."""
        tables = {"SOURCES": self.sources, "MIDDLES": self.middles, "REACHES": self.reaches, "BOUNDS": self.bounds}
        return tables | {"OBSERVES_GRAVITY": self.has_gravity}


def readings_of(env: QuadrupedEnv, instead: str) -> Readings:
    """Raises InputError, with the advice `instead`, if the policy observes what a robot cannot report."""
    robot, layout = env.robot, env.layout
    reported = _reported(robot)
    derived = {"gravity": 3, "last_action": len(robot.joints)} | ({"command": 3} if env.task.legs else {})
    for name in [name for name in layout.parts if name not in reported | derived][:1]:
        raise InputError(
            f"This policy observes '{name}', which a robot cannot report. An export takes "
            f"{', '.join([*reported, 'gravity', 'last_action'])}. Train with an env.observe of those. {instead}"
        )
    needed = (("roll", "pitch") if name == "gravity" else (name,) for name in layout.parts)
    parts = [name for name in dict.fromkeys(name for names in needed for name in names) if name in reported]
    sizes = {name: len(reported[name]) for name in parts} | derived
    starts = dict(zip(sizes, np.cumsum([0, *sizes.values()]).tolist()))
    bounds = layout.bounds.copy()
    bounds[layout.places.get("command", slice(0))] = LARGEST_COMMAND  # the policy scales it down itself
    return Readings(
        names=[name for part in parts for name in reported[part]],
        sources=[starts[name] + number for name in layout.parts for number in range(sizes[name])],
        middles=layout.middles,
        reaches=layout.reaches,
        bounds=bounds,
        starts={part: starts[part] for part in parts},
        has_gravity="gravity" in layout.parts,
    )


def angles_alone(robot: Robot) -> Readings:
    """For a bare cycle, which ignores them."""
    joints = len(robot.joints)
    middles_rad = robot.angles_rad(np.zeros(joints))
    scales = (middles_rad, robot.high_rad - middles_rad, np.ones(joints))
    return Readings(list(robot.joint_names), list(range(joints)), *scales, {"angles": 0}, has_gravity=False)


def _reported(robot: Robot) -> dict[str, list[str]]:
    """The readings' names, by the part of the observation that they make."""
    joints = list(robot.joint_names)
    of_joints = {"angles": joints, "speeds": [f"{joint}_speed" for joint in joints]}
    return of_joints | {name: [name] for name in IMU} | {"gyro": [f"gyro_{axis}" for axis in "xyz"]}
