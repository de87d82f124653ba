"""`play --serial`, on a pseudo-terminal that is joined to the sketch in simavr."""

import contextlib
import os
import select
import threading
import time

import pytest
import serial
from helpers import saved, wait_until
from uno import flashed

import quadruped
from quadruped.render.controls import SIT, STOP

pty = pytest.importorskip("pty")
pytestmark = pytest.mark.usefixtures("in_mujoco", "_short_gait_tests")


class Board:
    """The far end of a pseudo-terminal."""

    def __init__(self, sketch=None):
        self.sketch = sketch
        self.far, self._near = pty.openpty()
        self.port = os.ttyname(self._near)
        self.heard = b""
        self._is_plugged_in = True
        self._thread = threading.Thread(target=self._serve, daemon=True)
        if sketch:
            serial.Serial(self.port).close()  # which ends the terminal's echo
            self._thread.start()

    @property
    def mode(self):
        return [text for _, text in self.sketch.said if " " not in text][-1]

    def pull_out(self):
        if self._is_plugged_in:
            self._is_plugged_in = False
            self._thread.join()
            os.close(self.far)

    def _serve(self):
        while self._is_plugged_in:
            began_s, told = time.monotonic(), len(self.sketch.letters)
            if select.select([self.far], [], [], 0)[0]:
                self.sketch.send(data := os.read(self.far, 1000))
                self.heard += data
            self.sketch.run_until(self.sketch.now_s + 0.02)
            os.write(self.far, bytes(byte for _, byte in self.sketch.letters[told:]))
            time.sleep(max(0, began_s + 0.02 - time.monotonic()))


@contextlib.contextmanager
def board_of(run, uno):
    with uno.start(flashed(uno, run, "pca9685")[2]) as sketch:
        board = Board(sketch)
        try:
            yield board
        finally:
            board.pull_out()


def scripted(monkeypatch, script):
    """In place of a person at a viewer. `script` is given the controls, and goes on at each picture."""

    class Viewer:
        is_open = is_watched = True

        def __init__(self, robot, controls, port):
            self._steps = script(controls)

        def show(self, elapsed_s, *_):
            time.sleep(elapsed_s)
            self.is_open = self.is_open and next(self._steps, True) is None

        def tell(self, news):
            pass

        def close(self):
            pass

    monkeypatch.setattr("quadruped.runs.playback.open_viewer", Viewer)


def until(condition):
    deadline_s = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline_s
        yield


def test_the_keys_drive_it_and_it_stops_in_a_pause_and_at_ctrl_c(uno, cli, monkeypatch):
    def script(controls):
        assert board.mode == "standing" and b"drive" not in board.heard
        controls.press("wwa")
        yield from until(lambda: board.heard.count(b"drive") > 8 and board.mode == "walking")
        wait_until(lambda: board.heard.endswith(b"stop\n") and board.mode == "standing")  # as when it is paused
        controls.press(SIT)
        yield from until(lambda: b"pose -0.0" in board.heard)
        controls.press("w")
        yield from until(lambda: board.mode == "walking")
        raise KeyboardInterrupt

    scripted(monkeypatch, script)
    run = quadruped.load("crawler")
    with board_of(run, uno) as board:
        cli("play", "crawler", "--serial", board.port)
        wait_until(lambda: board.heard.endswith(b"stop\n") and board.mode == "standing")
    limits = run.policy.limits
    assert f"drive {limits.forward_m_s / 2:.3f} 0.000 {limits.turn_rad_s / 4:.3f}\n".encode() in board.heard
    assert "error" not in str(board.sketch.said)


def test_a_gait_of_poses_walks_and_stops_and_a_cable_that_is_pulled_out_ends_it(uno, walker, cli, monkeypatch):
    def script(controls):
        for key, mode in (("w", "walking"), (STOP, "standing")):
            controls.press(key)
            yield from until(lambda mode=mode: board.mode == mode)
        board.pull_out()
        yield from until(lambda: False)

    scripted(monkeypatch, script)
    with board_of(walker, uno) as board:
        assert "cable may be out" in cli.refusal("play", walker.path, "--serial", board.port)


def test_a_port_that_is_missing_busy_or_silent_is_named(cli, monkeypatch):
    monkeypatch.setattr("quadruped.runs.real_robot.ANSWER_S", 0.3)
    assert "no serial port nowhere" in cli.refusal("play", "crawler", "--serial", "nowhere")
    assert "no serial port" in cli.refusal("play", "crawler", "--serial", saved("a file", "notes.txt"))
    board = Board()
    with serial.Serial(board.port, exclusive=True):
        assert "is busy" in cli.refusal("play", "crawler", "--serial", board.port)
    assert "Nothing answers" in cli.refusal("play", "crawler", "--serial", board.port)
