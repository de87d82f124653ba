"""A viewer in PyBullet's window."""

import contextlib
import pickle
import subprocess
import sys
from typing import Any

from anyascii import anyascii

from quadruped.errors import InputError
from quadruped.physics.interface import Conditions
from quadruped.physics.track import Configuration
from quadruped.render.controls import PUSH, RESET, SIT, STOP, Controls
from quadruped.render.scene import size_of
from quadruped.robot.model import Robot

KEYS = "space: pause   up, down: faster, slower   ctrl-drag, wheel: camera   q: close"
LEAST_FRAME_S = 1 / 100


class Window:
    def __init__(self, robot: Robot, controls: Controls | None, speed: float) -> None:
        """Opens it, to run at `speed` times real time. Raises InputError where there is no display."""
        self.is_open = True
        self._unshown_s = 0.0
        self._controls = controls
        self._news: list[str] = []
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "quadruped.physics.bullet_window"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        radius_m, _ = size_of(robot)
        self._send(robot, radius_m, speed)
        if not self.is_open:
            raise InputError(
                "No window can be opened: there is no display here, or it has no OpenGL. "
                "Use 'quadruped play RUN --browser', or make a video with 'quadruped record RUN --out gait.mp4'."
            )
        if controls:
            print(KEYS, flush=True)

    @property
    def is_watched(self) -> bool:
        return self.is_open

    def show(self, elapsed_s: float, state: Configuration, conditions: Conditions) -> None:
        self._unshown_s += elapsed_s
        if self.is_open and self._unshown_s >= LEAST_FRAME_S:
            keys = _captions(self._controls) if self._controls else []
            self._send(self._unshown_s, state, conditions.terrain, keys + self._news)
            self._unshown_s = 0.0

    def tell(self, news: str) -> None:
        self._news = anyascii(news).splitlines()

    def release(self) -> None:
        self._process.kill()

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
                if self._controls:
                    self._controls.press(answer.decode().strip())
                return
        self.close()


def _captions(controls: Controls) -> list[str]:
    """The keys, each with what it has now asked for."""
    lines = [f"{RESET}: reset   {PUSH}: push"]
    if not (controls.limits and controls.command):
        return [*lines, f"w: walk   {STOP}: stop"] if controls.is_real else lines
    forward_m_s, sideways_m_s, turn_rad_s = controls.command
    lines.append(f"w, s: forward, back   {forward_m_s:+z.2f} m/s")
    lines.append(f"a, d: turn left, right   {turn_rad_s:+z.2f} rad/s")
    if controls.limits.sideways_m_s:
        lines.append(f"z, c: step left, right   {sideways_m_s:+z.2f} m/s")
    lines.append(f"{STOP}: stop")
    if controls.pose_limits:
        rise_m, roll_rad, pitch_rad, yaw_rad = controls.pose
        lines.append(f"t, g: rise {1000 * rise_m:+z.0f} mm   {SIT}: sit, stand")
        lines.append(f"f, h: roll {roll_rad:+z.2f}   y, n: pitch {pitch_rad:+z.2f}")
        lines += [f"v, b: yaw {yaw_rad:+z.2f}"] if controls.pose_limits.yaw_rad else []
    return lines
