"""Playing a policy for people to see."""

import itertools
from collections.abc import Iterator

from quadruped.agents.protocol import Policy
from quadruped.env import Frame, QuadrupedEnv
from quadruped.render.film import STRIP_PICTURES, Shot
from quadruped.render.video import FPS
from quadruped.render.viewer import Viewer
from quadruped.runs.gait_test import start_trial

STRIDE_START_S = 8.0  # by when a gait has settled
STRIDE_PERIODS = 2


def shots(env: QuadrupedEnv, policy: Policy) -> Iterator[Shot]:
    """The state nearest to each video frame's time, without end. A fallen robot goes on trying."""
    observation = start_trial(env, policy)
    unseen = [(0.0, env.physics.state())]

    def keep(frame: Frame) -> None:
        unseen.append((frame.time_s, frame.state))

    count = 0
    with env.observed_by(keep):
        while True:
            for time_s, state in unseen:
                while count / FPS < time_s + env.physics.step_s / 2:
                    yield Shot(count / FPS, state, env.episode.conditions)
                    count += 1
            unseen.clear()
            observation = env.step(policy(observation))[0]


def stride_shots(env: QuadrupedEnv, policy: Policy) -> list[Shot]:
    """The shots of one stride of the settled gait."""
    start = round(STRIDE_START_S * FPS)
    count = max(STRIP_PICTURES, round(STRIDE_PERIODS * env.period_s * FPS))
    return list(itertools.islice(shots(env, policy), start, start + count))


def play(env: QuadrupedEnv, policy: Policy, viewer: Viewer, seconds: float) -> None:
    """Show the gait until the viewer is closed or the time is up. After a fall it starts again."""
    env.show_in(viewer)
    for trial in itertools.count():
        observation = start_trial(env, policy, trial)
        fell = False
        while not fell:
            if not viewer.is_open or seconds < 1e-9:
                return
            observation, _, fell, _, _ = env.step(policy(observation))
            seconds -= env.period_s
