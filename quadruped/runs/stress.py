"""The gait test in ever harsher worlds, to find where a gait stops walking."""

import contextlib
import functools
import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.files import FORMAT, write_text
from quadruped.physics import is_installed
from quadruped.runs.gait_test import TRIALS, gait_test
from quadruped.runs.run import Run
from quadruped.tasks.verdict import WALKS, Gait

FINE_HZ = 960
RANDOM_WORLDS = 100
# Each ladder climbs until the gait no longer walks.
LADDERS: dict[str, tuple[str, tuple[float, ...]]] = {
    "slippery floor (friction)": ("friction", (0.5, 0.3, 0.2, 0.1)),
    "grippy floor (friction)": ("friction", (1.0, 1.5)),
    "heavier (times the mass)": ("mass", (1.25, 1.5, 2, 3)),
    "payload (share of the mass)": ("payload", (0.25, 0.5, 1, 2)),
    "weaker servos (times the torque)": ("strength", (0.7, 0.5, 0.3, 0.15)),
    "quicker servos (times the spin-up)": ("spin_up", (0.7, 0.5)),
    "more sluggish servos (times the spin-up)": ("spin_up", (1.5, 2, 3)),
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
        yield name, [Case(level, {"world": world | {setting: level}}) for level in levels]
    # One leg's joints stand for the others'.
    for index in env.robot.legs[0].joints:
        joint = env.robot.joints[index].name
        weaker = [Case(s, {"world": world | {"weak_joint": joint, "weak_strength": s}}) for s in (0.3, 0.1, 0.0)]
        yield f"weak {joint} (times the torque)", weaker
        yield f"stuck {joint}", [Case("stuck", {"world": world | {"stuck_joint": joint}})]
    yield "finer time step (Hz)", [Case(FINE_HZ, {"physics_hz": FINE_HZ})]
    other = "mujoco" if env.settings.engine == "bullet" else "bullet"
    yield (
        "other engine",
        [Case(other, env.settings.in_engine(other, env.robot).model_dump())] if is_installed(other) else [],
    )


def stress_test(run: Run, **changes: Any) -> dict[str, Any]:
    """A row for each kind of trouble, and the share of random worlds in which one trial walks.

    Each trouble is added to the perfect world, unless a `world` is given.
    """
    run.require_same_task(changes)
    with run.make_test_env(**{"world": None} | changes) as env, run.make_test_env(world=None) as own_env:
        is_runs_own = changes.get("robot") is None and (env.settings, env.world) == (own_env.settings, own_env.world)
        ladders = list(_ladders(env))
        make_env = functools.partial(QuadrupedEnv, env.robot, world=env.world, **env.settings.model_dump())
    rows = [{"condition": name} | _climb(make_env, run.policy, cases) for name, cases in ladders]
    with make_env(world={"randomize": True}) as env:
        walks = [gait_test(env, run.policy, 1, TRIALS + world).walks for world in range(RANDOM_WORLDS)]
    result = {"stress": rows, "random_worlds_walked": sum(walks), "random_worlds": RANDOM_WORLDS}
    if is_runs_own and not run.folder.is_bundled:
        with contextlib.suppress(OSError):  # a run that cannot be written to can still be tested
            write_text(run.folder.stress, json.dumps(result | {"steps": run.steps, "format": FORMAT}))
    return result


def _climb(make_env: Callable[..., QuadrupedEnv], policy: Policy, cases: list[Case]) -> dict[str, Any]:
    """The last case in which it walks, and the first in which it does not."""
    row: dict[str, Any] = dict.fromkeys(("walks_at", "speed_m_s", "stops_at", "because"))
    for case in cases:
        with make_env(**case.changes) as env:
            gait = gait_test(env, policy)
        if not gait.walks:
            return row | {"stops_at": case.level, "because": _reason(gait)}
        row |= {"walks_at": case.level, "speed_m_s": gait.speed_m_s}
    return row if cases else row | {"because": "not tried"}


def _reason(gait: Gait) -> str:
    if gait.fell:
        return "falls"
    if gait.speed_legs_s >= WALKS.least_speed_legs_s:
        return gait.faults[0].removeprefix("it ")
    return "veers" if gait.path_speed_m_s >= WALKS.least_speed_legs_s * gait.leg_length_m else "too slow"


def saved_stress(run: Run) -> dict[str, Any] | None:
    """The last stress test, if the run has not been trained further since, and the physics was today's."""
    try:
        result: dict[str, Any] = json.loads(run.folder.stress.read_bytes())
        return result if (result["steps"], result["format"]) == (run.steps, FORMAT) else None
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
