import os
import subprocess
import sys

import pytest
from filelock import FileLock
from helpers import Cli, need
from hypothesis import settings

import quadruped

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _short_videos_in_reports(monkeypatch):
    monkeypatch.setattr("quadruped.reports.page.RUN_VIDEO_S", 0.3)
    monkeypatch.setattr("quadruped.reports.page.STUDY_VIDEO_S", 0.3)


@pytest.fixture(autouse=True)
def _no_workers_unless_they_are_asked_for(monkeypatch):
    """Each takes seconds to start, and knows nothing of what a test has shortened."""
    monkeypatch.setattr("quadruped.runs.ladders.process_cpu_count", lambda: 1)


@pytest.fixture(autouse=True)
def _no_browser_opens(monkeypatch):
    monkeypatch.setenv("BROWSER", f'"{sys.executable}" -c pass %s')


@pytest.fixture(autouse=True)
def _no_search_for_bullets_rate(request, monkeypatch):
    """It takes seconds for each robot file, and matters only to quick gaits in Bullet."""
    if "with_bullets_rate" not in request.fixturenames:
        monkeypatch.setattr("quadruped.robot_files.build.bullet_rate_factor", lambda robot: 1)


@pytest.fixture
def with_bullets_rate():
    """Robot files are calibrated in full."""


@pytest.fixture
def in_mujoco(monkeypatch):
    """As the default engine, for tests that are not about physics. It is several times as quick."""
    monkeypatch.setattr("quadruped.defaults.ENGINE", "mujoco")


@pytest.fixture
def without_bullet(in_mujoco, monkeypatch):
    """As far as this process can tell. `.ci/run` also runs all tests on a Python that really has none."""
    monkeypatch.setattr("quadruped.defaults.HAS_BULLET", False)


@pytest.fixture
def cli(capfd):
    return Cli(capfd)


@pytest.fixture(scope="session")
def crawler():
    return quadruped.load_robot("crawler")


@pytest.fixture(scope="session")
def walker(tmp_path_factory):
    """A run trained from scratch with the defaults. Tests must not change it."""
    base = tmp_path_factory.getbasetemp()
    out = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "walker"  # one for all of pytest's workers
    with FileLock(out.with_suffix(".lock")):
        return quadruped.load(out) if out.exists() else quadruped.train(minutes=20, seed=2001, out=out)


@pytest.fixture
def display(monkeypatch):
    """A virtual screen."""
    read, write = os.pipe()
    command = [need("Xvfb"), "-displayfd", str(write), "-screen", "0", "1100x800x24"]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server:
        os.close(write)
        with os.fdopen(read) as number:
            monkeypatch.setenv("DISPLAY", f":{number.readline().strip()}")
        yield
        server.terminate()
