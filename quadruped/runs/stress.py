"""The gait test in ever harsher worlds, to find where a gait stops walking."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.physics import is_installed
from quadruped.runs.gait_test import TRIALS, gait_test
from quadruped.runs.ladders import OnProgress, Outcome, Rung, climbed
from quadruped.tasks.verdict import WALKS, GaitResult

FINE_HZ = 960
RANDOM_WORLDS = 100
WORLDS_IN_A_JOB = 10
MOST_ADVICE = 3  # lines


class Trouble(NamedTuple):
    """Its ladder climbs until the gait no longer walks. The first rung is as mild as real robots often meet."""

    setting: str
    levels: tuple[float, ...]
    words: str  # with a place for the level
    remedy: str  # beside training in it
    mild: float  # the other end of the spread to train in


LADDERS = {
    "slippery floor (friction)": Trouble("friction", (0.5, 0.3, 0.2, 0.1), "a friction of {}", "Fit rubber feet", 1),
    "grippy floor (friction)": Trouble("friction", (1.0, 1.5), "a friction of {}", "Keep it off carpets", 0.5),
    "heavier (times the mass)": Trouble(
        "mass", (1.25, 1.5, 2, 3), "{} times the mass", "Weigh it and set robot.mass", 1
    ),
    "payload (share of the mass)": Trouble(
        "payload", (0.25, 0.5, 1, 2), "a load of {} times its mass", "Carry less", 0
    ),
    "weaker servos (times the torque)": Trouble(
        "strength", (0.7, 0.5, 0.3, 0.15), "{} times the torque", "Keep its battery charged", 1
    ),
    "quicker servos (times the spin-up)": Trouble(
        "spin_up", (0.7, 0.5), "{} times the spin-up time", "Measure robot.spin_up_s", 1
    ),
    "more sluggish servos (times the spin-up)": Trouble(
        "spin_up", (1.5, 2, 3), "{} times the spin-up time", "Measure robot.spin_up_s", 1
    ),
    "latency (s)": Trouble(
        "latency_s", (0.02, 0.05, 0.1, 0.2), "a delay of {} s", "Run the gait on the robot itself", 0
    ),
    "servo zero offset (rad)": Trouble(
        "offset_rad", (0.02, 0.05, 0.1, 0.2), "servo zeros off by {} rad", "Calibrate each servo with care", 0
    ),
    "sensor noise (rad)": Trouble("noise_rad", (0.02, 0.05, 0.1, 0.2), "noise of {} rad", "Filter the readings", 0),
    "pushes (leg lengths/s)": Trouble(
        "push", (1, 2, 4, 8), "pushes of {} leg lengths a second", "Guard it from knocks", 0
    ),
    "uphill (degrees)": Trouble("slope_deg", (3, 6, 10, 20), "a slope of {} degrees", "Keep to level ground", 0),
    "downhill (degrees)": Trouble("slope_deg", (-3, -6, -10, -20), "a slope of {} degrees", "Keep to level ground", 0),
    "side slope (degrees)": Trouble(
        "side_slope_deg", (3, 6, 10, 20), "a side slope of {} degrees", "Keep to level ground", 0
    ),
    "rough ground (leg lengths)": Trouble(
        "roughness", (0.03, 0.06, 0.12, 0.25), "bumps of {} leg lengths", "Keep to smooth floors", 0
    ),
}
VEERS = "veers"
STUCK = "stuck"
FINER, OTHER_ENGINE = "finer time step (Hz)", "other engine"

Cases = dict[Any, dict[str, Any]]  # by level: changes to the environment's arguments


def stress_test(
    env: QuadrupedEnv, policy: Policy, workers: int | None = None, on_progress: OnProgress | None = None
) -> dict[str, Any]:
    """A row for each kind of trouble, added to the environment's world, and how many random worlds it walks in."""
    cases = dict(_cases(env))
    ladders = {name: [Rung(changes, _walks) for changes in each.values()] for name, each in cases.items()}
    for first in range(0, RANDOM_WORLDS, WORLDS_IN_A_JOB):
        worlds = range(first, min(first + WORLDS_IN_A_JOB, RANDOM_WORLDS))
        ladders[str(worlds)] = [Rung({"world": {"randomize": True}}, functools.partial(_walks_in, worlds))]
    outcomes = climbed(env, policy, ladders, workers, on_progress)
    rows = [{"condition": name} | _row(list(levels), outcomes.pop(name)) for name, levels in cases.items()]
    untroubled = gait_test(env, policy)
    return {
        "untroubled_world": untroubled.world,
        "untroubled_m_s": untroubled.speed_m_s,
        "advice": _advice(rows, untroubled, has_imu="heading" in env.parts),
        "stress": rows,
        "random_worlds_walked": sum(outcome.findings for (outcome,) in outcomes.values()),
        "random_worlds": RANDOM_WORLDS,
    }


def _cases(env: QuadrupedEnv) -> Iterator[tuple[str, Cases]]:
    def with_world(**settings: Any) -> dict[str, Any]:
        return {"world": env.world.changed(settings)}

    for name, trouble in LADDERS.items():
        yield name, {level: with_world(**{trouble.setting: level}) for level in trouble.levels}
    # One leg's joints stand for the others'.
    for index in env.robot.legs[0].joints:
        joint = env.robot.joints[index].name
        weaker = {share: with_world(weak_joint=joint, weak_strength=share) for share in (0.3, 0.1, 0.0)}
        yield f"weak {joint} (times the torque)", weaker
        yield f"stuck {joint}", {STUCK: with_world(stuck_joint=joint)}
    yield FINER, {FINE_HZ: {"physics_hz": FINE_HZ}}
    other = "mujoco" if env.settings.engine == "bullet" else "bullet"
    settings = env.settings.in_engine(other, env.robot, type(env.task)).model_dump(exclude={"task"})
    yield OTHER_ENGINE, {other: settings} if is_installed(other) else {}


def _walks(env: QuadrupedEnv, policy: Policy) -> Outcome:
    gait = gait_test(env, policy)
    return Outcome(gait.walks, gait)


def _walks_in(worlds: range, env: QuadrupedEnv, policy: Policy) -> Outcome:
    return Outcome(True, sum(gait_test(env, policy, 1, TRIALS + world).walks for world in worlds))


def _row(levels: list[Any], outcomes: list[Outcome]) -> dict[str, Any]:
    """The last level at which it walks, and the first at which it does not."""
    row: dict[str, Any] = dict.fromkeys(("walks_at", "speed_m_s", "stops_at", "because"))
    for level, (walks, gait) in zip(levels, outcomes):
        row |= (
            {"walks_at": level, "speed_m_s": gait.speed_m_s} if walks else {"stops_at": level, "because": _reason(gait)}
        )
    return row if levels else row | {"because": "not tried"}


def _reason(gait: GaitResult) -> str:
    if gait.fell:
        return "falls"
    if gait.speed_legs_s >= WALKS.least_speed_legs_s:
        return gait.faults[0].removeprefix("it ")
    return VEERS if gait.path_speed_m_s >= WALKS.least_speed_legs_s * gait.leg_length_m else "too slow"


def _clause(reason: str) -> str:
    return reason if reason.startswith("its ") else f"it {'is ' * (reason == 'too slow')}{reason}"


def _advice(rows: list[dict[str, Any]], untroubled: GaitResult, has_imu: bool) -> list[str]:
    """What breaks the gait first, and what to do about it."""
    if not untroubled.walks:
        return [f"It does not walk even with no trouble added: {untroubled.faults[0]}. Train it for longer first."]
    stops = {row["condition"]: row for row in rows if row["stops_at"] is not None}
    lines = [
        f"With the {name.partition(' (')[0]}, {_clause(stops[name]['because'])}, so it leans on a quirk of the "
        "simulation. Train it again with --agent cpg, or with --set world.randomize=true."
        for name in (FINER, OTHER_ENGINE)
        if name in stops
    ]
    rungs = {name: trouble.levels.index(stops[name]["stops_at"]) for name, trouble in LADDERS.items() if name in stops}
    for name in sorted(rungs, key=rungs.__getitem__):
        trouble, level, reason = LADDERS[name], stops[name]["stops_at"], stops[name]["because"]
        low, high = sorted((level, trouble.mild))
        training = f'--set "world.{trouble.setting}=[{low:g},{high:g}]"'
        if reason == VEERS and not has_imu:
            training = "--set env.imu=true, so that an IMU holds its heading"
        lines.append(
            f"With {trouble.words.format(level)}, {_clause(reason)}. {trouble.remedy}, or train with {training}."
        )
    return lines[:MOST_ADVICE] or ["It walks in every world that was tried, as long as no joint is damaged."]


def stress_start(result: dict[str, Any]) -> str:
    """What the table starts from. The tests that earlier releases kept lack the speed there."""
    world = f"a world with {result['untroubled_world']}" if result.get("untroubled_world") else "the perfect world"
    speed = f", where it makes {result['untroubled_m_s']:z.3g} m/s" if "untroubled_m_s" in result else ""
    return f"It starts from {world}{speed}. One trouble at a time is added, and made worse until the gait fails."


def stress_table(result: dict[str, Any]) -> list[dict[str, Any]]:
    def level(value: Any) -> Any:
        return "that joint stuck" if value == STUCK else value

    def outcome(row: dict[str, Any]) -> str:
        if row["stops_at"] is None:
            return row["because"] or "nothing harsher was tried"
        return _clause(row["because"])

    return [
        {
            "trouble": row["condition"],
            "walks with": level(row["walks_at"]),
            "m/s there": row["speed_m_s"],
            "fails with": level(row["stops_at"]),
            "why": outcome(row),
        }
        for row in result["stress"]
    ]
