"""Playing a policy for people to see."""

import itertools
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack

import numpy as np

from quadruped.agents.cpg.policy import DrivenPolicy
from quadruped.agents.policies import cycle_of
from quadruped.agents.ppo.policy import FeedbackPolicy
from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError
from quadruped.physics.track import turned
from quadruped.render.controls import Controls
from quadruped.render.film import STRIP_PICTURES, Shot
from quadruped.render.video import FPS
from quadruped.render.viewer import open_viewer
from quadruped.runs.gait_test import played, reset_policy
from quadruped.runs.real_robot import RealRobot
from quadruped.runs.tour import Cue

STRIDE_START_S = 8.0  # by when a gait has settled
STRIDE_PERIODS = 2  # of a gait that does not say what its cycle is
MEASURED_S = 0.8  # over which the velocity that a viewer shows is averaged
PUSH_FROUDE_SPEED = 0.7  # times sqrt(g x leg length)


def shots(env: QuadrupedEnv, policy: Policy, cues: Iterator[Cue]) -> Iterator[Shot]:
    """The robot at each video frame's time. A fallen robot goes on trying."""
    asked, shown = itertools.tee(cues)
    actions = played(env, policy, (cue.command for cue in asked))
    return shots_of(env, (cue.name for _, cue in zip(actions, shown)))


def shots_of(env: QuadrupedEnv, notes: Iterator[str]) -> Iterator[Shot]:
    """Of an episode that takes an action whenever it is asked for its next note."""
    frame = 0
    for action, note in enumerate(notes):
        track = env.last_step.state.track[0]
        while (into_action_s := frame / FPS - action * env.period_s) < env.period_s - 1e-9:
            configuration = track.configuration_after(max(0.0, into_action_s) / env.physics.step_s)
            yield Shot(frame / FPS, configuration, env.episode.conditions, note)
            frame += 1


def stride_shots(env: QuadrupedEnv, policy: Policy, command: Sequence[float] | None = None) -> list[Shot]:
    """The shots of one stride of the settled gait."""
    periods = len(policy.controller.gait.clock) if isinstance(policy, FeedbackPolicy) else STRIDE_PERIODS
    poses, period_s = cycle_of(policy, env.period_s) or (range(periods), env.period_s)
    start = round(STRIDE_START_S * FPS)
    count = max(STRIP_PICTURES, round(len(poses) * period_s * FPS))
    return list(itertools.islice(shots(env, policy, itertools.repeat(Cue(command=command))), start, start + count))


def play(
    env: QuadrupedEnv,
    moments: Mapping[str, Callable[[], Policy]],
    seconds: float,
    port: int | None,
    serial: str | None = None,
) -> None:
    """Show a policy until the viewer is closed or the time is up. It starts again when an episode ends.

    The viewer offers the `moments` of its training by name, and begins with the last.
    """
    if not seconds > 0:
        raise InputError("--seconds must be above 0.")
    names = list(moments)
    last = moments[names[-1]]()
    pose_limits = last.pose_limits if isinstance(last, DrivenPolicy) else None
    controls = Controls(names, env.task.limits_of(last), pose_limits, is_real=serial is not None)
    with ExitStack() as stack:
        if serial is not None:
            real_robot = stack.enter_context(RealRobot(serial, controls))
            stack.enter_context(env.observed_by(real_robot.keep_going))
        viewer = open_viewer(env.robot, controls, port=port)
        env.show_in(viewer)
        stack.enter_context(env.observed_by(lambda _: _push_if_asked(env, controls)))
        world = env.world.off_the_course().in_words()
        news = ""
        for trial in itertools.count():
            viewer.tell(f"World: {world or 'perfect'}\n{news}".strip())
            played_s = 0.0
            for _ in _controlled(env, moments, controls, trial):
                seconds -= env.period_s
                played_s += env.period_s
                if not viewer.is_open or seconds < 1e-9:
                    return
            ending = "It fell" if env.last_ending == "fell" else f"Its episode ended with '{env.last_ending}'"
            news = f"{ending} after {played_s:.1f} s, and has started again." if env.last_ending else ""


def _controlled(
    env: QuadrupedEnv, moments: Mapping[str, Callable[[], Policy]], controls: Controls, trial: int
) -> Iterator[None]:
    """Take actions as the controls ask, until the episode ends or they ask for another start."""
    controls.played_moment = controls.moment
    controls.wants_reset = False
    policy = moments[controls.played_moment]()
    controls.limits = env.task.limits_of(policy)
    controls.measured = np.zeros(3)
    recent: deque[tuple[float, ...]] = deque(maxlen=max(STRIDE_PERIODS, round(MEASURED_S / env.period_s)))
    player = policy if controls.limits or not controls.is_real else _stoppable(policy, controls, env)
    for _ in played(env, player, (controls.command for _ in itertools.repeat(None)), trial):
        step = env.last_step
        recent.append((step.forward, step.sideways, step.turn))
        controls.measured = np.mean(recent, axis=0) / env.period_s
        if isinstance(policy, DrivenPolicy):
            policy.pose(*controls.pose)
        yield
        if env.last_ending or controls.wants_restart:
            return


def _push_if_asked(env: QuadrupedEnv, controls: Controls) -> None:
    """From its right. It need not wait for the end of an action."""
    if controls.wants_push:
        controls.wants_push = False
        push_m_s = PUSH_FROUDE_SPEED * env.robot.leg_length_m / env.robot.pendulum_time_s
        env.physics.push(turned((0.0, push_m_s, 0.0), env.simulation.state.heading.item()))


def _stoppable(policy: Policy, controls: Controls, env: QuadrupedEnv) -> Policy:
    """A gait that takes no commands, which stands while it is not asked to move, as its sketch does."""

    def act(observation: np.ndarray) -> np.ndarray:
        if controls.is_asked_to_move:
            return np.asarray(policy(observation))
        reset_policy(policy)
        return env.robot.action_for(env.robot.stance_rad)

    return act
