"""The gait test in ever harsher worlds, to find where a gait stops walking."""

import contextlib
import json
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any, NamedTuple

from quadruped.env import QuadrupedEnv
from quadruped.files import write_text
from quadruped.runs.gait_test import TRIALS, gait_test
from quadruped.runs.run import Run

FINE_HZ = 960
RANDOM_WORLDS = 100
# Each ladder climbs until the gait no longer walks.
LADDERS: dict[str, tuple[str, tuple[float, ...]]] = {
    "slippery floor (friction)": ("friction", (0.5, 0.3, 0.2, 0.1)),
    "grippy floor (friction)": ("friction", (1.0, 1.5)),
    "heavier (times the mass)": ("mass", (1.25, 1.5, 2, 3)),
    "payload (share of the mass)": ("payload", (0.25, 0.5, 1, 2)),
    "weaker servos (times the torque)": ("strength", (0.7, 0.5, 0.3, 0.15)),
    "latency (s)": ("latency_s", (0.02, 0.05, 0.1, 0.2)),
    "servo zero offset (rad)": ("offset_rad", (0.02, 0.05, 0.1, 0.2)),
    "sensor noise (rad)": ("noise_rad", (0.02, 0.05, 0.1, 0.2)),
    "pushes (leg lengths/s)": ("push", (1, 2, 4, 8)),
    "uphill (degrees)": ("slope_deg", (3, 6, 10, 20)),
    "downhill (degrees)": ("slope_deg", (-3, -6, -10, -20)),
    "side slope (degrees)": ("side_slope_deg", (3, 6, 10, 20)),
    "rough ground (leg lengths)": ("roughness", (0.03, 0.06, 0.12, 0.25)),
}


class Case(NamedTuple):
    level: Any
    changes: dict[str, Any]  # to the environment's arguments


def _ladders(env: QuadrupedEnv) -> Iterator[tuple[str, list[Case]]]:
    world = env.world.model_dump(exclude_defaults=True)
    for name, (setting, levels) in LADDERS.items():
        possible = [level for level in levels if setting != "latency_s" or level <= env.period_s]
        yield name, [Case(level, {"world": world | {setting: level}}) for level in possible]
    # One leg's joints stand for the others'.
    for index in env.robot.legs[0].joints:
        joint = env.robot.joints[index].name
        weaker = [Case(s, {"world": world | {"weak_joint": joint, "weak_strength": s}}) for s in (0.3, 0.1, 0.0)]
        yield f"weak {joint} (times the torque)", weaker
        yield f"stuck {joint}", [Case("stuck", {"world": world | {"stuck_joint": joint}})]
    yield "finer time step (Hz)", [Case(FINE_HZ, {"physics_hz": FINE_HZ})]
    other = "mujoco" if env.settings.engine == "bullet" else "bullet"
    yield "other engine", [Case(other, {"engine": other})] if other == "bullet" or find_spec(other) else []


def stress_test(run: Run, **changes: Any) -> dict[str, Any]:
    """A row for each kind of trouble, and the share of random worlds in which one trial walks."""
    with run.make_test_env(**changes) as env:
        ladders, robot = list(_ladders(env)), env.robot
        arguments: dict[str, Any] = {**env.settings.model_dump(), "world": env.world}
    rows = []
    for name, cases in ladders:
        row: dict[str, Any] = {"condition": name, "walks_at": None, "speed_m_s": None, "stops_at": None}
        row["because"] = None if cases else "not tried"
        for case in cases:
            with QuadrupedEnv(robot, **arguments | case.changes) as env:
                gait = gait_test(env, run.policy)
            if not gait.walks:
                is_slow = gait.path_speed_m_s < 1.5 * max(gait.speed_m_s, 0.25 * gait.leg_length_m)
                row |= {"stops_at": case.level, "because": "falls" if gait.fell else "too slow" if is_slow else "veers"}
                break
            row |= {"walks_at": case.level, "speed_m_s": gait.speed_m_s}
        rows.append(row)
    arguments["world"] = {"randomize": True}
    with QuadrupedEnv(robot, **arguments) as env:
        walks = [gait_test(env, run.policy, 1, TRIALS + world).walks for world in range(RANDOM_WORLDS)]
    result = {"stress": rows, "random_worlds_walked": sum(walks), "random_worlds": RANDOM_WORLDS}
    if not changes and not run.folder.is_bundled:
        with contextlib.suppress(PermissionError):  # a read-only run can still be tested
            write_text(run.folder.stress, json.dumps(result | {"steps": run.steps}))
    return result


def saved_stress(run: Run) -> dict[str, Any] | None:
    """The last stress test, if the run has not been trained further since."""
    try:
        result: dict[str, Any] = json.loads(run.folder.stress.read_bytes())
        return result if result["steps"] == run.steps else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def stress_table(result: dict[str, Any]) -> list[dict[str, Any]]:
    headings = {
        "condition": "condition",
        "walks_at": "still walks at",
        "speed_m_s": "m/s there",
        "stops_at": "stops at",
        "because": "because it",
    }
    return [{heading: row[key] for key, heading in headings.items()} for row in result["stress"]]
