"""A viewer in PyBullet's window."""

import contextlib
import pickle
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from quadruped.errors import InputError
from quadruped.physics.bumps import Bumps
from quadruped.physics.interface import State
from quadruped.render.scene import size_of
from quadruped.robot.model import Robot

KEYS = "space: pause   up, down: faster, slower   ctrl-drag, wheel: camera   q: close"
LEAST_FRAME_S = 1 / 100


class Window:
    def __init__(self, robot: Robot, rough: bool, speed: float = 1.0) -> None:
        """Opens it, to run at `speed` times real time. Raises InputError where there is no display."""
        self.is_open = True
        self._unshown_s = 0.0
        self._lines: Sequence[str] = ()
        self._letters = ""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "quadruped.physics.bullet_window"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        radius_m, _ = size_of(robot)
        self._send(robot, rough, radius_m, speed)
        if not self.is_open:
            raise InputError(
                "No window can be opened: there is no display here, or it has no OpenGL. "
                "Make a video instead, with: quadruped record RUN --out gait.mp4"
            )

    def show(self, elapsed_s: float, state: State, bumps: Bumps | None) -> None:
        self._unshown_s += elapsed_s
        if self.is_open and self._unshown_s >= LEAST_FRAME_S:
            self._send(self._unshown_s, state, bumps, self._lines)
            self._unshown_s = 0.0

    def write(self, lines: Sequence[str]) -> None:
        self._lines = lines

    def take_letters(self) -> str:
        letters = self._letters
        self._letters = ""
        return letters

    def close(self) -> None:
        self.is_open = False
        self._process.kill()
        with contextlib.suppress(OSError), self._process:  # leaving it closes the pipes and waits
            pass

    def _send(self, *message: Any) -> None:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None and answers is not None
        with contextlib.suppress(OSError):
            pickle.dump(message, requests)
            requests.flush()
            if answer := answers.readline():
                self._letters += answer.decode().strip()
                return
        self.close()
