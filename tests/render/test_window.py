import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_same_run, need, needs_bullet, start, wait_until
from PIL import ImageGrab

import quadruped

pytestmark = needs_bullet


def screen():
    return np.asarray(ImageGrab.grab().convert("RGB")).astype(int)


def is_still():
    before = screen()
    time.sleep(0.7)
    return np.mean(np.abs(before - screen()) > 20) < 1e-4  # an edge may flicker by a pixel


def is_moving():
    return not is_still()


def press(key):
    subprocess.run([need("xdotool"), "mousemove", "300", "300", "key", "--delay", "150", key], check=True)


def press_until(key, is_done):
    """A busy window may not have the keyboard yet, and takes two taps within one frame for one."""
    wait_until(lambda: press(key) or any(is_done() for _ in range(6)))


@pytest.mark.parametrize("arguments", [["play", "crawler"], ["train", "--watch"]])
def test_without_a_display_it_points_to_the_browser_and_to_record(arguments, cli, monkeypatch):
    need("Xvfb")  # only X11 can be made to have no display
    monkeypatch.delenv("DISPLAY", raising=False)
    message = cli.refusal(*arguments)
    assert "--browser" in message and "quadruped record" in message
    assert not list(Path().iterdir())


def test_the_window_shows_the_robot_pauses_is_driven_and_closes(display):
    with start("play", "crawler") as process:
        try:
            assert "pause" in process.stdout.readline()
            wait_until(lambda: np.mean(screen() @ (1, 0, -1) > 70) > 0.002)  # crawler is orange
            wait_until(is_moving)
            press_until("x", is_still)
            press_until("a", is_moving)
            press_until("space", is_still)
            press_until("space", is_moving)
            press("q")
            assert process.wait(30) == 0 and process.stderr.read() == ""
        finally:
            process.kill()


def test_play_takes_real_time(display, cli):
    started = time.monotonic()
    cli("play", "strider", "--seconds", 3.2)
    assert time.monotonic() - started > 2.6


def test_watching_does_not_change_what_is_learned(display, cli):
    cli("train", "--watch", "--minutes", 0.1, "--out", "watched")
    quadruped.train(minutes=0.1, out="unwatched")
    assert_same_run("watched", "unwatched")
