import csv
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import assert_same_run, saved, start, urdf_text, urdf_tree, wait_until

import quadruped
from quadruped.agents.actor_critic import ActorCritic
from quadruped.studies.index import read_study
from quadruped.studies.plan import plan
from quadruped.studies.statistics import bootstrap, median_to_walk, summary_rows, wilson
from quadruped.studies.study import Study

pytestmark = pytest.mark.usefixtures("in_mujoco")
STUDY = ["compare", "--engine", "mujoco", "--seeds", 6, "--minutes", 2, "--set", "curve_trials=0"]


def results(folder):
    with Path(folder, "results.csv").open(newline="") as lines:
        return [{k: v for k, v in row.items() if "clock" not in k} for row in csv.DictReader(lines)]


def finished(folder):
    return {path: path.stat().st_mtime_ns for path in Path(folder).glob("runs/[!.]*/result.json")}


@pytest.fixture(scope="module")
def on_one_worker(tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    with start(*STUDY, "--workers", 1, "--out", out) as process:
        assert " of 6" in process.communicate()[0]
    return out


def test_a_killed_study_goes_on_and_does_not_depend_on_the_workers(on_one_worker, cli):
    with start(*STUDY, "--workers", 2, "--out", "study") as process:
        wait_until(lambda: finished("study"))
        workers = psutil.Process(process.pid).children()
        process.kill()
    wait_until(lambda: all(not w.is_running() or w.status() == psutil.STATUS_ZOMBIE for w in workers), 20)
    before = finished("study")
    assert len(before) < 6
    cli(*STUDY, "--workers", 2, "--out", "study")
    assert before.items() < finished("study").items()
    assert results("study") == results(on_one_worker)
    quadruped.train(seed=3, minutes=2, settings={"curve_trials": 0}, out="alone")
    assert_same_run("alone", Path("study", results("study")[3]["run"]))


@pytest.fixture
def cluster():
    """A scheduler's process and address, and a function that starts a worker."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def dask(program, *arguments):
            folder = Path(f"machine-{len(list(Path().iterdir()))}")  # no two share a working folder
            folder.mkdir()
            command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments, *local]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        yield (
            dask("scheduler", "--port", str(port)),
            address,
            lambda: dask("worker", address, "--nthreads", "1", "--no-nanny"),
        )


def test_a_cluster_gives_the_same_results_though_its_only_worker_is_killed(on_one_worker, cluster):
    _, address, start_worker = cluster
    with start(*STUDY, "--cluster", address, "--out", "study") as process:
        assert any("has no workers" in line for line in process.stderr)
        first = start_worker()
        wait_until(lambda: finished("study"))
        first.kill()
        assert any("has no workers" in line for line in process.stderr)
        start_worker()
        message = process.communicate(timeout=120)[1]
    assert process.returncode == 0, message
    assert results("study") == results(on_one_worker)


def test_a_lost_scheduler_ends_the_study_with_one_line(cluster):
    scheduler, address, _ = cluster
    with start(*STUDY, "--cluster", address, "--out", "study") as process:
        assert any("has no workers" in line for line in process.stderr)
        scheduler.kill()
        message = process.communicate(timeout=120)[1]
    assert process.returncode == 1 and "Traceback" not in message
    assert message.splitlines()[-1].startswith(f"error: the Dask scheduler at {address} is gone")


def test_a_failed_or_crashed_run_is_reported_and_the_others_go_on(cli):
    status, _, message = cli.status(
        "compare", "--agents", "troublesome:FailsOnSomeSeeds", "--seeds", 4, "--minutes", 0.2, "--out", "study"
    )
    assert status == 1 and "2 of 4 runs failed" in message
    assert [row["error"].split(":")[0] for row in results("study")] == ["", "RuntimeError", "TerminatedWorkerError", ""]
    assert "a bug in the agent" in Path("study/report.html").read_text()


def test_a_study_from_a_file_crosses_settings_and_keeps_names_as_text(cli):
    saved(urdf_text().replace('"crawler"', '"=1+1"'), "plans/mine.urdf")
    study = 'agents = ["actor-critic", "planner"]\nrobots = ["mine.urdf"]\nseeds = 1\nminutes = 0.2\n'
    study += "[set]\nrobot.range = 0.3\n[vary]\nagent.trace = [0, 0.5]"
    cli("compare", "--config", saved(study, "plans/study.toml"), "--out", "study")
    rows = results("study")
    assert [(row["agent"], row["settings"]) for row in rows] == [
        ("actor-critic", "agent.trace=0"),
        ("actor-critic", "agent.trace=0.5"),
        ("planner", ""),
    ]
    assert {row["robot"] for row in rows} == {"'=1+1"}
    assert float(rows[0]["speed_m_s"]) == pytest.approx(
        cli.json("evaluate", Path("study", rows[0]["run"]))["speed_m_s"]
    )
    assert Path("study/report.html").read_text().count("<video") == 3


def test_robots_that_differ_only_in_a_shape_are_not_taken_for_each_other(cli):
    tree = urdf_tree()
    saved(tree, "a.urdf")
    tree.find("link/collision/geometry/box").set("size", "0.1 0.05 0.02")
    saved(tree, "b.urdf")
    study = ["compare", "--seeds", 1, "--minutes", 0.1, "--set", "robot.range=0.2", "--out", "study", "--robots"]
    cli(*study, "a.urdf,b.urdf")
    assert [row["robot"] for row in results("study")] == ["a.urdf", "b.urdf"]
    edited = results("study")[1]["run"]
    saved(tree, "a.urdf")
    cli(*study, "a.urdf")
    assert [row["run"] for row in results("study")] == [edited]


def test_runs_made_with_other_defaults_are_not_taken_for_todays(monkeypatch):
    study = Study(seeds=1)
    before = plan(study)[0].name
    assert plan(study)[0].name == before
    monkeypatch.setattr(ActorCritic, "mirror_defaults", {"actor_rate": 0.1})
    assert plan(study)[0].name != before


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--agents sarsa", "Unknown agent"),
        ("--vary agent.trce=0,1", "agent.trace"),
        ("--seeds 0", "--seeds"),
        ("--seeds 99999 --vary agent.trace=0,1", "at most"),
        ("--set seed=7", "--first-seed"),
        ("--vary seed=5,6", "--first-seed"),
        ("--vary robot=crawler,strider", "--robots"),
        ("--set agent.name=planner", "--agents"),
        ("--agents planner --vary agent.name=cpg,cma-es", "--agents"),
        ("--minutes 2 --set steps=5", "twice"),
        ("--engine mujoco --vary env.engine=bullet,mujoco", "both varied and set"),
        ("--cluster tcp://127.0.0.1:1 --workers 2", "--workers"),
    ],
)
def test_a_bad_study_is_refused_before_it_starts(options, words, cli):
    assert words in cli.refusal("compare", "--out", "study", *options.split())
    assert not Path("study").exists()


def test_intervals_are_those_of_the_textbook():
    samples = np.random.default_rng(0).normal(size=100)
    reach = 1.96 * samples.std() / 10
    assert bootstrap(samples, np.mean) == pytest.approx(samples.mean() + np.array([0, -reach, reach]), abs=0.03)
    assert np.isnan(bootstrap(np.ones((1, 2)))).tolist() == [[False] * 2, [True] * 2, [True] * 2]
    assert wilson(9, 10) == pytest.approx((0.596, 0.982), abs=1e-3)
    assert median_to_walk([1, 3, None]) == 3 and median_to_walk([1, None, None]) is None


def test_reproduce_makes_figures_and_tables(cli, monkeypatch):
    monkeypatch.setattr("quadruped.reports.reproduce.ABLATIONS", [{}, {"agent.name": "q-learning"}])
    for name, rows in (("state-merging", 7), ("gaits", 2), ("ablations", 2)):
        cli("reproduce", name, "--seeds", 2, *["--minutes", 0.2] * (name != "state-merging"), "--out", "out")
        assert Path(f"out/{name}.png").stat().st_size > 10_000
        assert len(Path(f"out/{name}.csv").read_text().splitlines()) == rows + 1
    _, unmerged, merged, *_ = Path("out/state-merging.csv").read_text().splitlines()[-1].split(",")
    assert float(merged) < float(unmerged) == 64


def test_a_stopped_study_counts_only_the_runs_that_ended(on_one_worker, cli):
    shutil.copytree(on_one_worker, "study")
    for folder in sorted(Path("study/runs").iterdir())[1:]:
        shutil.rmtree(folder)
    (row,) = summary_rows(read_study(Path("study")))
    assert row["walk"].endswith(" of 1") and row["95% of m/s"] is None
    cli("report", "study")
    page = Path("study/report.html").read_text()
    assert "stopped after 1 of its 6 runs" in page and "failed" not in page
    shutil.rmtree("study/runs")
    cli("report", "study")
    assert "stopped after 0 of" in Path("study/report.html").read_text()


def test_a_setting_goes_only_to_the_runs_that_it_can_change():
    study = Study.checked({"seeds": 1, "set": {"agent.tilings": 4}, "vary": {"agent.critic": ["grid", "cmac"]}})
    assert [job.config.agent.get("tilings") for job in plan(study)] == [None, 4]
    with pytest.raises(quadruped.InputError, match="for cmac features"):
        plan(Study.checked({"set": {"agent.tilings": 4}}))
