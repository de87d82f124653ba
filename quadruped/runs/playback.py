"""Playing a policy for people to see."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from quadruped.agents.cpg.policy import DrivenPolicy
from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.physics.interface import QUATERNION, State, state_in
from quadruped.render.film import STRIP_PICTURES, Shot
from quadruped.render.video import FPS
from quadruped.render.viewer import Viewer
from quadruped.runs.gait_test import start_trial
from quadruped.runs.keys import Keys
from quadruped.runs.tour import Order, obey

STRIDE_START_S = 8.0  # by when a gait has settled
STRIDE_PERIODS = 2


def shots(env: QuadrupedEnv, policy: Policy, orders: Iterator[Order]) -> Iterator[Shot]:
    """The state at each video frame's time. A fallen robot goes on trying."""
    frame = 0
    for action, (order, _) in enumerate(obey(env, policy, orders)):
        track = env.last_movement.track
        while (into_action_s := frame / FPS - action * env.period_s) < env.period_s - 1e-9:
            state = _state_at(track, max(0.0, into_action_s) / env.physics.step_s)
            yield Shot(frame / FPS, state, env.episode.conditions, order.name)
            frame += 1


def _state_at(track: np.ndarray, steps: float) -> State:
    """Between two rows of a track, so that motion is smooth at any rate of the physics."""
    before, after = track[int(steps)], track[int(steps) + 1].copy()
    after[QUATERNION] *= np.sign(before[QUATERNION] @ after[QUATERNION])  # q and -q are one orientation
    row = before + (steps - int(steps)) * (after - before)
    row[QUATERNION] /= np.linalg.norm(row[QUATERNION])
    return state_in(row)


def stride_shots(env: QuadrupedEnv, policy: Policy, command: Sequence[float] | None = None) -> list[Shot]:
    """The shots of one stride of the settled gait."""
    start = round(STRIDE_START_S * FPS)
    stride_s = STRIDE_PERIODS * env.period_s
    if isinstance(policy, DrivenPolicy):
        poses, period_s = policy.forward_cycle()
        stride_s = len(poses) * period_s
    count = max(STRIP_PICTURES, round(stride_s * FPS))
    return list(itertools.islice(shots(env, policy, itertools.repeat(Order(command=command))), start, start + count))


def play(env: QuadrupedEnv, policy: Policy, viewer: Viewer, seconds: float) -> None:
    """Show the gait until the viewer is closed or the time is up. After a fall it starts again."""
    env.show_in(viewer)
    limits = env.task.limits_of(policy)
    keys = Keys(limits) if limits else None
    for trial in itertools.count():
        observation = start_trial(env, policy, trial)
        fell = False
        while not fell:
            if not viewer.is_open or seconds < 1e-9:
                return
            if keys:
                keys.press(viewer.take_letters())
                viewer.write(keys.lines())
                env.drive(*keys.command)
            observation, _, fell, _, _ = env.step(policy(observation))
            seconds -= env.period_s
