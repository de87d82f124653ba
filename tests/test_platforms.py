"""Machines with no PyBullet, and what Windows and macOS do otherwise. Their behaviour is imitated here."""

import os
import shutil
from pathlib import Path

import pytest
from helpers import assert_same_run, saved, start, urdf_text

import quadruped
from quadruped.reports.advice import shell_words
from quadruped.studies import pool

pytestmark = pytest.mark.usefixtures("in_mujoco")


def test_a_run_from_bullet_is_played_in_mujoco_and_says_so(without_bullet, cli, caplog):
    run = quadruped.load(shutil.copytree(quadruped.load("crawler").path, "run"))
    assert run.config.env.engine == "bullet" and run.evaluate().clean
    with run.make_env() as env:
        assert (env.settings.engine, env.settings.physics_hz) == ("mujoco", 200)
    assert caplog.messages == ["It was trained in PyBullet, which is not installed, so it is played in MuJoCo."]
    assert ".[bullet]" in cli.refusal("evaluate", "run", "--engine", "bullet")
    assert "--engine mujoco" in cli.refusal("train", "--resume", "run", "--minutes", 30.1)
    assert "in MuJoCo" in cli("train", "--resume", "run", "--minutes", 30.1, "--engine", "mujoco")
    assert not quadruped.load("run").engine_note


def test_tables_that_are_open_in_a_spreadsheet_do_not_end_training(monkeypatch, caplog):
    quadruped.train(minutes=1, out="whole")
    replace = Path.replace

    def as_on_windows(scratch, path):
        if path.suffix == ".csv" and path.exists():
            raise PermissionError(13, "Access is denied", str(path))
        return replace(scratch, path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        assert quadruped.train(minutes=1, out="held").minutes == 1
    assert "progress.csv" in caplog.text and not list(Path("held").glob(".partial*"))
    quadruped.train(resume="held")
    assert_same_run("whole", "held")


def test_a_file_that_is_open_for_a_moment_is_waited_for(monkeypatch):
    refusals = [PermissionError()] * 2
    replace = Path.replace

    def scanned(scratch, path):
        if path.name == "state.npz" and refusals:
            raise refusals.pop()
        return replace(scratch, path)

    monkeypatch.setattr(Path, "replace", scanned)
    assert quadruped.train(steps=5).steps == 5 and not refusals


def test_a_pool_on_windows_has_61_workers_at_most(monkeypatch):
    def refuse(workers, **_):
        raise ValueError(workers)

    monkeypatch.setattr("loky.ProcessPoolExecutor", refuse)
    monkeypatch.setattr("quadruped.workers.sys", type("Windows", (), {"platform": "win32"}))
    with pytest.raises(ValueError, match=r"^61$"):
        list(pool.map_unordered(abs, range(200), 128))


def test_suggested_commands_are_quoted_for_the_platforms_shell(monkeypatch):
    words = [r"runs\a-1", "my robot&.urdf"]
    for platform, typed in (("win32", r'runs\a-1 "my robot&.urdf"'), ("darwin", r"'runs\a-1' 'my robot&.urdf'")):
        monkeypatch.setattr("quadruped.reports.advice.sys", type("System", (), {"platform": platform}))
        assert shell_words(words) == typed


def test_a_name_that_the_terminal_cannot_encode_is_no_error():
    saved(urdf_text().replace('"crawler"', '"犬"'))
    options = ["--robot", "robot.urdf", "--steps", 1, "--set", "robot.range=0.3"]
    with start("train", *options, env=os.environ | {"PYTHONIOENCODING": "cp1252"}) as process:
        assert r"\u72ac" in process.communicate()[0] and process.returncode == 0


def test_a_folder_that_a_file_manager_has_looked_into_is_still_empty():
    saved(b"", "run/.DS_Store")
    assert quadruped.train(steps=5, out="run").steps == 5


@pytest.mark.parametrize("path", [r"C:\Users\me\robot.urdf", r"C:\my\robot.urdf"])
def test_a_windows_path_in_toml_gets_a_hint(path, cli):
    assert "single quotes" in cli.refusal("train", "--config", saved(f'robot = "{path}"', "mine.toml"))
