"""The course: the highest step, stairs, blocks, ramp and push that a policy passes. docs/terrain.md defines it."""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from quadruped.agents.protocol import Policy
from quadruped.course import KINDS, TOP_LEVELS, settings_for, size_at
from quadruped.env import QuadrupedEnv
from quadruped.physics.layout import BLOCK_SIDE
from quadruped.physics.track import turned
from quadruped.robot.geometry import transformed
from quadruped.robot.kinematics import Kinematics
from quadruped.runs.gait_test import FIRST_TRIAL_SEED, MaybeCommand, played
from quadruped.runs.ladders import OnProgress, Outcome, Rung, climbed
from quadruped.world import World

FIGURES = {
    "step": "step_legs",
    "stairs": "stairs_legs",
    "blocks": "blocks_legs",
    "ramp": "ramp_deg",
    "push": "push_legs_s",
}
TRIES = 10
LEAST_PASSES = 8
FIRST_TRY = 1000  # among the gait test's trials, of which it shares none
FRICTION = (0.7, 1.0)
BLOCK_ROWS = 6
PAST_END_LEGS = 0.3
LEAST_SPEED_LEGS_S = 0.5
PUSH_TIMES_S = (1.5, 3.0)  # by when a gait is under way, and for longer than any cycle
RECOVERY_S = 2.0

Attempt = Iterator[bool | None]  # for each action: whether the try is passed, once that is known


def course_test(
    env: QuadrupedEnv,
    policy: Policy,
    command: MaybeCommand = None,
    workers: int | None = None,
    on_progress: OnProgress | None = None,
) -> dict[str, float]:
    """Each obstacle is added to the environment's world. A gait that can be driven is given the `command`."""
    env.simulation.start_for({"command": command})  # which refuses a bad one
    ladders = {
        kind: [
            Rung({"world": world_at(env.world, kind, size)}, functools.partial(_passes, kind, size, command))
            for size in (size_at(kind, level) for level in range(1, TOP_LEVELS[kind] + 1))
        ]
        for kind in KINDS
    }
    outcomes = climbed(env, policy, ladders, workers, on_progress)
    return {FIGURES[kind]: size_at(kind, sum(outcome.passes for outcome in outcomes[kind])) for kind in KINDS}


def world_at(world: World, kind: str, size: float) -> World:
    """The world with one obstacle in place of its own ground. A push is given by the test, on a level floor."""
    settings: dict[str, Any] = dict.fromkeys(("terrain", "terrain_height", "terrain_size", "ramp_deg"))
    if kind != "push":
        settings |= settings_for(kind, size)
    if kind == "blocks":
        settings["terrain_size"] = BLOCK_ROWS * BLOCK_SIDE
    return world.changed(settings).filled_with({"friction": FRICTION})


def attempt(kind: str, size: float, command: MaybeCommand, env: QuadrupedEnv, policy: Policy, number: int) -> Attempt:
    """One try, in an environment whose world is `world_at` that size. It ends with its outcome."""
    actions = played(env, policy, itertools.repeat(command), FIRST_TRY + number)
    if kind == "push":
        return _pushed(env, actions, size, np.random.default_rng([FIRST_TRIAL_SEED, number]), (-1) ** number)
    return _crossing(env, actions)


def _passes(kind: str, size: float, command: MaybeCommand, env: QuadrupedEnv, policy: Policy) -> Outcome:
    """It stops as soon as the rest of the tries could change nothing."""
    passes = failures = 0
    while passes < LEAST_PASSES and failures <= TRIES - LEAST_PASSES:
        *_, has_passed = attempt(kind, size, command, env, policy, passes + failures)
        passes += bool(has_passed)
        failures += not has_passed
    return Outcome(passes == LEAST_PASSES)


def _crossing(env: QuadrupedEnv, actions: Iterator[float]) -> Attempt:
    kinematics = Kinematics(env.robot)
    length_m = env.robot.leg_length_m
    start_m = kinematics.feet_m(env.robot.stance_rad)[:, 0].min()
    for count, _ in enumerate(actions, 1):
        terrain = env.episode.conditions.terrain
        assert terrain
        finish_m = terrain.end_m + PAST_END_LEGS * length_m
        is_late = count * env.period_s > (finish_m - start_m) / (LEAST_SPEED_LEGS_S * length_m)
        if env.last_step.fell or is_late:
            yield False
            return
        if env.last_step.position[0] > finish_m:  # the feet are dear to place, and the last is never ahead of it
            now = env.physics.configuration()
            if transformed(now.pose, kinematics.feet_m(np.array(now.angles_rad)))[:, 0].min() >= finish_m:
                yield True
                return
        yield None


def _pushed(env: QuadrupedEnv, actions: Iterator[float], legs_s: float, rng: np.random.Generator, side: int) -> Attempt:
    push_at = math.ceil(rng.uniform(*PUSH_TIMES_S) / env.period_s)
    for count, _ in enumerate(actions, 1):
        if env.last_step.fell or (count - push_at) * env.period_s > RECOVERY_S - 1e-9:
            yield not env.last_step.fell
            return
        yield None
        if count == push_at:
            env.physics.push(turned((0.0, side * legs_s * env.robot.leg_length_m, 0.0), env.last_step.heading))


def size_in_words(kind: str, size: float, leg_length_m: float) -> str:
    if kind == "ramp":
        return f"{size:g} degrees"
    if kind == "push":
        return f"{size:g} leg lengths a second ({size * leg_length_m:.2f} m/s)"
    return f"{size:g} leg lengths ({1000 * size * leg_length_m:.0f} mm)"


def course_table(course: Mapping[str, float], leg_length_m: float) -> list[dict[str, str]]:
    rows = []
    for kind, figure in FIGURES.items():
        size = course[figure]
        words = size_in_words(kind, size or size_at(kind, 1), leg_length_m)
        if size == size_at(kind, TOP_LEVELS[kind]):
            words += ", the most that is tried"
        rows.append({"obstacle": kind, "the highest that it passes": words if size else f"none, not even {words}"})
    return rows
