"""PyBullet's window, as a program of its own that shows the poses it is sent.

PyBullet allows one window a process, prints from its own threads, and ends the process when there is no
display. Here none of that touches the caller, which pickles to standard input and reads a line for each answer:
the letters that have been pressed.
"""

import os
import pickle
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pybullet_data

from quadruped.physics.bullet_captions import Captions
from quadruped.physics.bullet_engine import base_frame
from quadruped.physics.bullet_ground import BulletGround
from quadruped.physics.bullet_map import DrawnMap
from quadruped.physics.bullet_model import load, pybullet
from quadruped.physics.pace import Pace, followed
from quadruped.physics.terrain import Terrain
from quadruped.physics.track import LEVEL, ORIGIN, Configuration
from quadruped.robot.model import Robot

MAX_START_S = 5.0
YAW_DEG = 30
SKY_RGB = (0.90, 0.93, 0.97)
TERRAIN_RGB = (0.80, 0.68, 0.50)
TERRAIN_REACH = 2.5  # radii of the robot
FASTER, SLOWER = (pybullet.B3G_UP_ARROW, ord("+"), ord("=")), (pybullet.B3G_DOWN_ARROW, ord("-"))
PAUSE, QUIT = (pybullet.B3G_SPACE, ord(" ")), (ord("q"),)


class BulletWindow:
    def __init__(self, robot: Robot, radius_m: float, speed: float) -> None:
        options = " ".join(
            f"--background_color_{name}={value}" for name, value in zip(("red", "green", "blue"), SKY_RGB)
        )
        client = pybullet.connect(pybullet.GUI, options=options)
        for feature in ("GUI", "KEYBOARD_SHORTCUTS", "MOUSE_PICKING"):
            pybullet.configureDebugVisualizer(getattr(pybullet, f"COV_ENABLE_{feature}"), 0)
        self._tile_m, self._radius_m = 2 * robot.leg_length_m, radius_m
        floor = Path(pybullet_data.getDataPath(), "plane.urdf")
        self._floor = pybullet.loadURDF(str(floor), globalScaling=self._tile_m / 2)
        self._ground = BulletGround(client, rgb=TERRAIN_RGB)
        self._map = DrawnMap(TERRAIN_RGB)
        self._body, self._base = load(robot, client, drawn=True), base_frame(robot)
        self._aim_m = np.zeros(3)
        self._pace = Pace(speed)
        pybullet.resetDebugVisualizerCamera(2.2 * radius_m, YAW_DEG, -22, self._aim_m)
        # The window's own thread applies it, and until then would report the old camera.
        deadline = time.perf_counter() + MAX_START_S
        while abs(pybullet.getDebugVisualizerCamera()[8] - YAW_DEG) > 1 and time.perf_counter() < deadline:
            self._pace.idle()
        links = [pybullet.getJointInfo(self._body, link) for link in range(pybullet.getNumJoints(self._body))]
        self._joints = [link[0] for link in links if link[2] != pybullet.JOINT_FIXED]
        self._paused = False
        self._held: set[int] = set()
        self._captions = Captions()
        self._lines: Sequence[str] = ()
        self.letters = ""  # pressed since the last answer

    def show(self, step_s: float, state: Configuration, terrain: Terrain | None, lines: Sequence[str]) -> None:
        """Show the state when it is due."""
        self._lines = lines
        if follow_share := self._pace.wait(step_s):
            self._draw(state, terrain, follow_share)
        while self._paused:
            self._pace.idle()
            self._draw(state, terrain, 0.0)

    def _draw(self, state: Configuration, terrain: Terrain | None, follow_share: float) -> None:
        self._read_keys()
        base = pybullet.multiplyTransforms(state.position_m, state.quaternion, ORIGIN, self._base)
        pybullet.resetBasePositionAndOrientation(self._body, *base)
        angles = [[angle] for angle in state.angles_rad]
        pybullet.resetJointStatesMultiDof(self._body, self._joints, angles)
        self._aim_m = followed(self._aim_m, np.array(state.position_m), follow_share, self._radius_m)
        yaw, pitch, distance = pybullet.getDebugVisualizerCamera()[8:11]  # the mouse may have changed them
        pybullet.resetDebugVisualizerCamera(distance, yaw, pitch, self._aim_m)
        # The floor follows in whole tiles, so that it has no edge.
        tiles = np.round(self._aim_m / self._tile_m) * (1, 1, 0)
        pybullet.resetBasePositionAndOrientation(self._floor, tiles * self._tile_m, LEVEL)
        self._map.draw(terrain, state.position_m)
        self._ground.lay(
            terrain and replace(terrain, height_map=None), state.position_m, TERRAIN_REACH * self._radius_m
        )
        pace = "paused" if self._paused else f"{self._pace.speed:g}x"
        self._captions.show([f"up, down: playback   {pace}", "space: pause   q: close", *self._lines], self._aim_m)

    def _read_keys(self) -> None:
        for key, event in pybullet.getKeyboardEvents().items():
            # Of a tap within one slow frame, PyBullet reports only the release.
            is_pressed = event & pybullet.KEY_WAS_TRIGGERED or key not in self._held
            if event & pybullet.KEY_IS_DOWN:
                self._held.add(key)
            else:
                self._held.discard(key)
            if not is_pressed:
                continue
            if key in QUIT:
                raise EOFError
            if ord("a") <= key <= ord("z"):
                self.letters += chr(key)
            self._paused ^= key in PAUSE
            self._pace.double((key in FASTER) - (key in SLOWER))


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)

    def receive() -> Any:
        return pickle.load(sys.stdin.buffer)

    viewer = BulletWindow(*receive())
    try:
        while answers.write(f"{viewer.letters}\n".encode()):
            viewer.letters = ""
            viewer.show(*receive())
    except EOFError, BrokenPipeError, pybullet.error:  # either side has closed
        os._exit(0)


if __name__ == "__main__":
    serve()
