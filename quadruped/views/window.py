"""A window that shows an environment in real time."""

import contextlib
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from quadruped.agents.protocol import Policy
from quadruped.env import Frame, QuadrupedEnv
from quadruped.errors import InputError
from quadruped.runs.gait_test import start_trial
from quadruped.views.scene import size_of

KEYS = "space: pause   up, down: faster, slower   ctrl-drag, wheel: camera   q: close"
LEAST_FRAME_S = 1 / 100


class Window:
    """Paces the environment while it is open. Once the user closes it, the environment runs freely."""

    def __init__(self, env: QuadrupedEnv, speed: float = 1.0) -> None:
        self._env, self._unshown_s = env, 0.0
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "quadruped.physics.bullet_window"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        env.observers = [*env.observers, self._show]
        self._send(env.robot, env.world.is_rough, size_of(env.robot)[0], speed)
        if not self.is_open:
            raise InputError(
                "No window can be opened: there is no display here, or it has no OpenGL. "
                "Make a video instead, with: quadruped record RUN --out gait.mp4"
            )

    @property
    def is_open(self) -> bool:
        return self._show in self._env.observers

    def _show(self, frame: Frame) -> None:
        self._unshown_s += self._env.physics.step_s
        if self._unshown_s >= LEAST_FRAME_S:
            self._send(self._unshown_s, frame.state, self._env.episode.conditions.bumps)
            self._unshown_s = 0.0

    def _send(self, *message: Any) -> None:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None and answers is not None
        with contextlib.suppress(OSError):
            pickle.dump(message, requests)
            requests.flush()
            if answers.read(1):
                return
        self.close()

    def close(self) -> None:
        self._env.observers = [observer for observer in self._env.observers if observer != self._show]
        self._process.kill()
        with contextlib.suppress(OSError), self._process:  # leaving it closes the pipes and waits
            pass


def play(env: QuadrupedEnv, policy: Policy, seconds: float, on_open: Callable[[], None]) -> None:
    """Show the gait until the window is closed or the time is up. After a fall it starts again."""
    with contextlib.closing(Window(env)) as window:
        on_open()
        trial, fell = 0, True
        while window.is_open and seconds > 1e-9:
            if fell:
                observation, trial = start_trial(env, policy, trial), trial + 1
            observation, _, fell, _, _ = env.step(policy(observation))
            seconds -= env.period_s
