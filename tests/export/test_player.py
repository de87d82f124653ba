"""The Python export's own loop, on a clock that only its sleeps move."""

import runpy
from types import SimpleNamespace

import numpy as np
import pytest

import quadruped


def played(run, is_micropython=False, **arguments):
    """The angles that were sent, with NaN for a limp servo, and when."""
    clock = SimpleNamespace(now_s=5.0, monotonic=lambda: clock.now_s)
    clock.sleep = lambda seconds: setattr(clock, "now_s", clock.now_s + seconds + 0.001)
    if is_micropython:  # whose ticks wrap
        clock.ticks_us = lambda: round(1e6 * clock.now_s) % 2**20
        clock.ticks_diff = lambda later, earlier: (later - earlier) % 2**20
    play = runpy.run_path(run.export("python", "gait.py")[0])["play"]
    play.__globals__["time"] = clock
    sent = []
    play(lambda angles_rad: sent.append([clock.now_s, *angles_rad]), **arguments)
    return np.array(sent, float)[:, 1:], np.array(sent, float)[:, 0]


@pytest.mark.parametrize("is_driven", [True, False])
def test_it_wakes_the_servos_in_turn_walks_and_comes_to_a_stand(is_driven, walker):
    run = quadruped.load("crawler") if is_driven else walker
    angles_rad, times_s = played(run, is_micropython=is_driven, seconds=6)
    assert np.diff(times_s[1:396]) == pytest.approx(0.02, abs=1e-5)
    assert np.isnan(angles_rad).sum(axis=0).tolist() == list(range(0, 96, 12))
    assert angles_rad[-1] == pytest.approx(run.robot.stance_rad, abs=1e-4)
    with run.make_env(task="drive", period_s=0.02) as env:
        env.reset(seed=0)
        forward_m = [env.step(action)[4]["forward"] for action in env.robot.action_for(angles_rad[96:])]
    assert np.mean(forward_m[140:300]) / 0.02 > 0.9 * run.evaluate().forward_m_s


def test_it_stands_when_commands_cease_and_at_ctrl_c():
    def commands():
        yield (0.3, 0, 0.2)
        yield from [None] * 149
        yield from [(0.3, 0, 0)] * 50
        raise KeyboardInterrupt

    run = quadruped.load("crawler")
    angles_rad, _ = played(run, command=commands().__next__)
    off_stance_rad = np.abs(angles_rad[96:] - run.robot.stance_rad).max(axis=1)
    assert off_stance_rad[40:50].max() > 0.1 and off_stance_rad[100:150].max() < 1e-4
    assert off_stance_rad[190:200].max() > 0.1 and off_stance_rad[-1] < 1e-4
