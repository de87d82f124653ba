"""A study's folder that is used again."""

import csv
import json
from pathlib import Path

import pytest
from helpers import saved, urdf_text

from quadruped.studies import worker
from quadruped.studies.own_code import code_digest
from quadruped.studies.plan import plan
from quadruped.studies.study import Study, read_plan

pytestmark = pytest.mark.usefixtures("in_mujoco")


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch):
    """Pools have their own tests, and take seconds to start."""
    monkeypatch.setattr(
        "quadruped.studies.compare.map_unordered", lambda do, jobs, *_: ((job, do(job)) for job in jobs)
    )
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 0.8)
    monkeypatch.setattr("quadruped.scripts.compare.write_page", lambda *_, **__: None)
    monkeypatch.syspath_prepend(Path.cwd())


def compare(cli, *options):
    cli("compare", "--seeds", 1, "--minutes", 0.02, "--out", "study", *options)
    with Path("study/results.csv").open(newline="") as lines:
        return list(csv.DictReader(lines))


def labels(rows):
    return [(row["agent"], row["settings"], row["seed"]) for row in rows]


def test_rows_of_earlier_commands_stay_and_are_told_apart(cli):
    compare(cli, "--seeds", 2)
    assert labels(compare(cli, "--agents", "planner")) == [
        ("actor-critic", "", "0"),
        ("actor-critic", "", "1"),
        ("planner", "", "0"),
    ]
    rows = compare(cli, "--agents", "planner", "--set", "world.mass=1.2", "--minutes", 0.04)
    assert labels(rows)[2:] == [("planner", "minutes=0.02", "0"), ("planner", "world.mass=1.2, minutes=0.04", "0")]
    assert sorted(labels(compare(cli))) == sorted(labels(rows))


def test_a_study_of_an_earlier_release_keeps_the_rows_that_are_not_done_anew(cli):
    compare(cli, "--agents", "planner,cma-es")
    entries = json.loads(Path("study/study.json").read_text())
    for entry in entries:
        del entry["given"], entry["varied"], entry["versions"]
        entry["run"] = Path("study", entry["run"]).rename(f"study/runs/{entry['agent']}-0-seed0").as_posix()[6:]
    saved(json.dumps(entries), "study/study.json")
    rows = compare(cli, "--agents", "planner")
    assert labels(rows) == [("cma-es", "", "0"), ("planner", "", "0")] and rows[1]["run"] != entries[0]["run"]


def test_an_edited_robot_leaves_no_old_row(cli):
    options = ["--robots", saved(urdf_text()), "--set", "robot.range=0.3"]
    compare(cli, *options, "--agents", "planner")
    saved(urdf_text().replace('effort="1.5"', 'effort="1"'))
    assert labels(compare(cli, *options)) == [("actor-critic", "", "0")]


def test_an_edited_reward_is_run_anew_and_a_worker_with_the_old_one_says_so(cli):
    saved("def mine(step):\n    return 1.0\n", "edited_reward.py")
    (old,) = compare(cli, "--set", "reward=edited_reward:mine")
    saved("def mine(step):\n    return -10.0\n", "edited_reward.py")
    (job,) = plan(Study(seeds=1, minutes=0.02, set={"reward": "edited_reward:mine"}))
    assert job.name not in old["run"]
    with pytest.raises(ValueError, match="another version of edited_reward:mine"):
        worker.run_job(job)


def test_a_version_covers_what_the_users_code_imports_but_not_its_comments():
    files = {
        "lab/__init__.py": "",
        "lab/agent.py": "import numpy\nfrom . import parts\nclass Mine:\n    def act(self):\n        import lab_late\n",
        "lab/parts.py": "from lab_numbers import GAIN\n",
        "lab_numbers.py": "GAIN = 1\n",
        "lab_late.py": "",
        "lab_unused.py": "",
    }
    for name, text in files.items():
        saved(text, name)
    versions = [code_digest("lab.agent:Mine")]
    for name, text in files.items():
        saved(f"{text}# a comment\n".replace("\n", "\r\n"), name)
        assert code_digest("lab.agent:Mine") == versions[-1]
        saved(f"{text}MORE = 1\n", name)
        versions.append(code_digest("lab.agent:Mine"))
    assert len(set(versions)) == len(files) and versions[-1] == versions[-2]


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text('{"wal')])
def test_a_run_that_has_lost_its_result_is_done_again(damage, cli):
    (before,) = compare(cli)
    run = Path("study", before["run"])
    damage(run / "result.json")
    saved("mine", run / "notes.txt")
    (after,) = compare(cli)
    assert (after["error"], after["speed_m_s"]) == ("", before["speed_m_s"])
    assert run.with_name(f"{run.name}.old-1").joinpath("notes.txt").exists()


def test_options_win_over_the_file_whichever_way_each_gives_a_setting():
    file = saved("minutes = 3\n[set]\nagent.trace = 0.1\n[vary]\nworld.mass = [1, 2]", "study.toml")
    study = read_plan(file, {"seeds": 1}, ["world.mass=3", "steps=4"], ["agent.trace=0", "agent.trace=1"])
    chosen = [(job.config.total_steps, job.config.world.mass, job.config.agent["trace"]) for job in plan(study)]
    assert chosen == [(4, (3, 3), 0), (4, (3, 3), 1)]
