"""The gait test in ever harsher worlds, to find where a gait stops walking."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.physics import is_installed
from quadruped.runs.gait_test import TRIALS, gait_test
from quadruped.tasks.verdict import WALKS, GaitResult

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
        [Case(other, env.settings.in_engine(other, env.robot, type(env.task)).model_dump(exclude={"task"}))]
        if is_installed(other)
        else [],
    )


def stress_test(env: QuadrupedEnv, policy: Policy) -> dict[str, Any]:
    """A row for each kind of trouble, added to the environment's world, and how many random worlds it walks in."""
    arguments: dict[str, Any] = env.settings.model_dump() | {"task": type(env.task), "world": env.world}

    def make_env(**changes: Any) -> QuadrupedEnv:
        return QuadrupedEnv(env.robot, **arguments | changes)

    rows = [{"condition": name} | _climb(make_env, policy, cases) for name, cases in _ladders(env)]
    with make_env(world={"randomize": True}) as random_env:
        walks = [gait_test(random_env, policy, 1, TRIALS + world).walks for world in range(RANDOM_WORLDS)]
    return {"stress": rows, "random_worlds_walked": sum(walks), "random_worlds": RANDOM_WORLDS}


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


def _reason(gait: GaitResult) -> str:
    if gait.fell:
        return "falls"
    if gait.speed_legs_s >= WALKS.least_speed_legs_s:
        return gait.faults[0].removeprefix("it ")
    return "veers" if gait.path_speed_m_s >= WALKS.least_speed_legs_s * gait.leg_length_m else "too slow"


def stress_table(result: dict[str, Any]) -> list[dict[str, Any]]:
    headings = {
        "condition": "condition",
        "walks_at": "still walks at",
        "speed_m_s": "m/s there",
        "stops_at": "stops at",
        "because": "because it",
    }
    return [{heading: row[key] for key, heading in headings.items()} for row in result["stress"]]
