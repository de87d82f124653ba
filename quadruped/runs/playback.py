"""Playing a policy for people to see."""

import functools
import itertools
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from quadruped.agents.cpg.policy import DrivenPolicy
from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.physics.interface import QUATERNION, State, state_in, turned
from quadruped.render.controls import Controls
from quadruped.render.film import STRIP_PICTURES, Shot
from quadruped.render.video import FPS
from quadruped.render.viewer import open_viewer
from quadruped.runs.run import Run
from quadruped.runs.tour import Order, obey

STRIDE_START_S = 8.0  # by when a gait has settled
STRIDE_PERIODS = 2
MEASURED_S = 0.8  # over which the velocity that a viewer shows is averaged
PUSH_FROUDE_SPEED = 0.7  # times sqrt(g x leg length)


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


def play(run: Run, env: QuadrupedEnv, seconds: float, port: int | None = None) -> None:
    """Show the run's gait until the viewer is closed or the time is up. After a fall it starts again."""
    moments = {f"{steps / run.config.steps_per_minute:.4g} minutes": steps for steps in run.moments}
    controls = Controls(list(moments), env.task.limits_of(run.policy))
    viewer = open_viewer(env.robot, env.world.is_rough, controls, port=port)
    env.show_in(viewer)
    policy_at = functools.cache(run.policy_at)
    for trial in itertools.count():
        for _ in _controlled(env, policy_at(moments[controls.moment]), controls, trial):
            seconds -= env.period_s
            if not viewer.is_open or seconds < 1e-9:
                return


def _controlled(env: QuadrupedEnv, policy: Policy, controls: Controls, trial: int) -> Iterator[None]:
    """Take actions as the controls ask, until it falls or they ask for another start."""
    moment = controls.moment
    controls.limits = env.task.limits_of(policy)
    controls.wants_reset = False
    orders = (Order(command=controls.command) for _ in itertools.repeat(None))
    recent: deque[tuple[float, ...]] = deque(maxlen=max(STRIDE_PERIODS, round(MEASURED_S / env.period_s)))
    for _ in obey(env, policy, orders, trial):
        step = env.last_step
        recent.append((step.forward, step.sideways, step.turn))
        controls.measured = np.mean(recent, axis=0) / env.period_s
        yield
        if step.fell or controls.wants_reset or controls.moment != moment:
            return
        if controls.wants_push:
            controls.wants_push = False
            push_m_s = PUSH_FROUDE_SPEED * env.robot.leg_length_m / env.robot.pendulum_time_s
            env.physics.push(turned((0.0, push_m_s, 0.0), step.heading))
