import pytest
from uno import Uno

import quadruped
from quadruped.agents.cpg.schedule import Schedule
from quadruped.agents.cpg.stages import AdoptCrawl, Map, ValidateCrawl
from quadruped.new_robot.write import write_robot


@pytest.fixture(scope="session")
def uno(tmp_path_factory):
    return Uno(tmp_path_factory.mktemp("uno"))


def first_guesses_alone(schedule, number):
    yield from schedule._surveys(schedule.ahead, schedule.back, schedule.sidestep, schedule.spin)
    yield ValidateCrawl(schedule.crawl, schedule.repertoire)
    yield AdoptCrawl(schedule.crawl, schedule.repertoire)
    yield Map(schedule.repertoire, 1e9)


@pytest.fixture(scope="session")
def twelve_joints(tmp_path_factory):
    """A cpg run with no IMU."""
    folder = tmp_path_factory.mktemp("twelve")
    write_robot(folder / "dog.urdf", {"joints": 3})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Schedule, "on_the_level", first_guesses_alone)
        run = quadruped.train(
            folder / "dog.urdf", "cpg", minutes=0.8, engine="mujoco", settings={"curve_trials": 0}, out=folder / "run"
        )
    assert run.policy.mixer.crawl.is_played
    return run


@pytest.fixture
def _short_gait_tests(monkeypatch):
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 0.4)
