import numpy as np
import pytest

import quadruped


class Scripted:
    """A viewer whose user presses keys at set times."""

    is_open = is_watched = True

    def __init__(self, keys):
        self.keys, self.time_s, self.places_m, self.heights_m = keys, 0.0, {}, {}

    def open(self, robot, controls, port):
        self.controls = controls
        return self

    def show(self, elapsed_s, state, conditions):
        self.time_s = round(self.time_s + elapsed_s, 6)
        self.places_m[self.time_s] = np.array(state.position_m[:2])
        self.heights_m[self.time_s] = state.position_m[2]
        self.controls.press(self.keys.get(self.time_s, ""))

    def tell(self, news):
        self.news = news

    def close(self):
        pass


def test_a_push_moves_it_aside_and_a_reset_brings_it_back(monkeypatch):
    viewer = Scripted({1.0: "x", 2.5: "p", 3.5: "r"})
    monkeypatch.setattr("quadruped.runs.playback.open_viewer", viewer.open)
    quadruped.load("crawler").play(3.6)
    places_m = viewer.places_m
    assert places_m[2.5][0] > 0.3 and places_m[2.3] == pytest.approx(places_m[2.5], abs=0.002)
    assert places_m[3.5][1] - places_m[2.5][1] > 0.02
    assert places_m[3.6] == pytest.approx((0, 0), abs=0.01)


def test_keys_pose_the_trunk_and_make_it_sit_and_stand(monkeypatch):
    viewer = Scripted({0.1: "xtt", 1.5: "m", 3.0: "m"})
    monkeypatch.setattr("quadruped.runs.playback.open_viewer", viewer.open)
    run = quadruped.load("crawler")
    run.play(4.5, engine="mujoco")
    raised_m, seated_m, standing_m = (viewer.heights_m[time_s] for time_s in (1.5, 3.0, 4.5))
    assert raised_m - standing_m == pytest.approx(0.4 * run.policy.pose_limits.up_m, rel=0.25)
    assert standing_m - seated_m == pytest.approx(run.policy.pose_limits.down_m, rel=0.25)


def test_it_names_its_world_and_says_that_it_fell(monkeypatch):
    viewer = Scripted({})
    monkeypatch.setattr("quadruped.runs.playback.open_viewer", viewer.open)
    quadruped.load("strider").play(2, engine="mujoco", world={"side_slope_deg": 45, "friction": 2})
    assert viewer.news.startswith("World: friction=2, side_slope_deg=45\nIt fell after ")
