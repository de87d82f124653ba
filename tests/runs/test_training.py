import re
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    ENGINES,
    ROOT,
    assert_same_run,
    needs_posix,
    saved,
    start,
    tensorboard_scalars,
    urdf_text,
    wait_until,
)

import quadruped
from quadruped.agents.features import FEATURES
from quadruped.agents.registry import AGENTS
from quadruped.runs.progress import next_row_step

OURS = [name for name in AGENTS if name not in ("sac", "ppo", "cpg")]
QUICK = {"curve_trials": 0, "env.period_s": 0.1, "env.episode_s": 3}
RESUMED = [
    *((agent, {}) for agent in OURS),
    *(("actor-critic", {"agent.critic": name, "agent.actor": name}) for name in FEATURES if name != "clustered"),
    ("actor-critic", {"agent.critic": "clustered", "agent.actor": "clustered", "agent.merge_entropy": 1}),
    ("actor-critic", {"agent.mirror": False, "env.imu": True}),
    ("planner", {"world.randomize": True, "env.imu": True}),
    *(("actor-critic", {"env.engine": engine, "world.randomize": True}) for engine in ENGINES),
]


def test_the_default_agent_learns_to_walk_from_scratch(walker):
    gait = walker.evaluate()
    assert gait.walks and gait.speed_legs_s > 1
    assert not quadruped.train(steps=1, seed=walker.config.seed).evaluate().walks
    assert quadruped.evaluate(quadruped.load(walker.path).policy) == gait


@pytest.mark.parametrize(("agent", "settings"), RESUMED, ids=str)
def test_a_resumed_run_ends_where_an_unbroken_one_does(agent, settings, in_mujoco, monkeypatch):
    monkeypatch.setattr("quadruped.agents.restarts.START_STEPS", 70)
    quadruped.train(agent=agent, steps=420, settings=QUICK | settings, out="whole")
    quadruped.train(agent=agent, steps=97, settings=QUICK | settings, out="parts")
    for steps in (300, 377, 420):
        quadruped.train(resume="parts", steps=steps)
    assert_same_run("whole", "parts")


@pytest.mark.parametrize("agent", OURS)
def test_every_agent_runs_on_another_environment(agent, cli):
    for out, steps in (("whole", 500), ("parts", 230)):
        cli("train", "--agent", agent, "--env", "Pendulum-v1", "--steps", steps, "--out", out)
    assert "Mean return" in cli("train", "--resume", "parts", "--steps", 500)
    assert_same_run("whole", "parts")
    assert "needs a robot" in cli.refusal("record", "parts", "--out", "a.mp4")


@needs_posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_resumes_exactly(stop, cli):
    with start("train", "--out", "stopped", "--minutes", 9999, "--set", "curve_trials=0") as process:
        wait_until(lambda: Path("stopped/config.toml").exists() and quadruped.load("stopped").steps > 0)
        assert "in use" in cli.refusal("train", "--resume", "stopped")
        process.send_signal(signal.Signals[stop])
        message = process.communicate()[1]
    assert "Traceback" not in message and (stop == "SIGKILL" or "--resume stopped" in message)
    steps = quadruped.load("stopped").steps + 70
    quadruped.train(resume="stopped", steps=steps)
    quadruped.train(out="whole", steps=steps, settings={"curve_trials": 0})
    assert_same_run("whole", "stopped")


def test_a_full_disk_leaves_the_last_checkpoint():
    resource = pytest.importorskip("resource")
    quadruped.train(out="run", minutes=1, settings={"agent.critic": "rbf", "agent.count": 2000})
    before = Path("run/state.npz").read_bytes()
    limit = len(before) // 2
    process = start(
        "train",
        "--resume",
        "run",
        "--minutes",
        1.2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    message = process.communicate()[1]
    assert process.returncode == 1 and "--resume run" in message and "Traceback" not in message
    assert Path("run/state.npz").read_bytes() == before and not list(Path("run").glob(".partial*"))


def test_a_run_is_never_overwritten(cli, in_mujoco):
    first = cli("train", "--minutes", 0.1)
    assert "does not walk" in first and "--agent cpg" in first
    assert "seed0-2" in cli("train", "--minutes", 0.1)
    run = "runs/crawler-actor-critic-seed0"
    assert Path(run, "curve.png").stat().st_size > 5000
    assert "never overwritten" in cli.refusal("train", "--out", run)
    assert "seed would change" in cli.refusal("train", "--resume", run, "--seed", 4)
    assert "already trained" in cli.refusal("train", "--resume", run, "--minutes", 0.05)
    assert "never changed" in cli.refusal("train", "--resume", "crawler")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--set agent.discont=0.9", "Did you mean 'agent.discount'.*agent.trace"),
        ("--set agent.discount=2", "agent.discount.*less than 1"),
        ("--set agent.discount=0,9", "'0,9' for agent.discount"),
        ("--set agent.critic=gird", "'grid', 'cmac'"),
        ("--set env.period=1", "env.period_s"),
        ("--set robot.foward=x", "robot.forward"),
        ("--set discount", "KEY=VALUE"),
        ("--agent plannner", "Did you mean 'planner'"),
        ("--agent nowhere:Agent", "Cannot import"),
        ("--robot crawlr", "crawler, strider"),
        ("--minutes -1", "greater than 0"),
        ("--minutes nan", "finite"),
        ("--seed x", "--seed"),
        ("--env Pendulum-v1", "--steps"),
        ("--env Nothing-v0 --steps 5", "Nothing-v0"),
        ("--env CartPole-v1 --steps 5", "q-learning"),
        ("--config none.toml", "none.toml"),
        ("--resume nothing", "not a run"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, words, cli):
    assert re.search(words, cli.refusal("train", *arguments.split()))
    assert not list(Path().iterdir())


def test_flags_override_a_config_file_and_the_saved_config_repeats_the_run(cli, in_mujoco):
    saved('\ufeffrobot = "strider"\r\nminutes = 0.3\r\nseed = 1\r\n[agent]\r\ntrace = 0.1\r\n', "mine.toml")
    cli("train", "--config", "mine.toml", "--seed", 7, "--set", "agent.discount=0.6", "--out", "first")
    config = tomllib.loads(Path("first/config.toml").read_text())
    assert (config["format"], config["seed"], config["robot"]["file"]) == (6, 7, "strider")
    assert [config["agent"][name] for name in ("trace", "discount", "critic")] == [0.1, 0.6, "grid"]
    cli("train", "--config", "first/config.toml", "--out", "second")
    assert_same_run("first", "second")


def test_the_manuals_own_agent_learns_and_is_imported_only_when_named(cli, in_mujoco):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/own-agent.md").read_text(), re.S)[1]
    saved(code + "\nopen('imported', 'w').close()\n", "hill_climber.py")
    name = "hill_climber:HillClimber"
    cli("train", "--agent", name, "--minutes", 15, "--set", "agent.step=0.3", "--set", "curve_trials=0", "--out", "run")
    assert cli.json("evaluate", "run", "--agent", name)["path_speed_m_s"] > 0.08
    Path("imported").unlink()
    for arguments in (["evaluate", "run"], ["train", "--resume", "run"], ["train", "--config", "run/config.toml"]):
        process = start(*arguments)
        assert "name it again" in process.communicate()[1] and process.returncode == 2
    assert not Path("imported").exists()
    cli("train", "--resume", "run", "--agent", name, "--minutes", 15.5)


@pytest.mark.parametrize("file", ["config.toml", "state.npz", "robot/robot.json", "robot/meshes.npz"])
def test_a_damaged_run_is_refused_by_file(file, walker, cli):
    path = Path(shutil.copytree(walker.path, "run"), file)
    path.write_bytes(path.read_bytes()[:8])
    assert path.name in cli.refusal("evaluate", "run")


def test_a_run_with_a_pickle_or_from_a_later_release_is_refused(walker, cli):
    run = Path(shutil.copytree(walker.path, "run"))
    np.savez(run / "state.npz", code=np.array([print], object))
    assert "damaged" in cli.refusal("evaluate", run)
    (run / "config.toml").write_text("format = 7\nnovelty = 1")
    assert "Upgrade" in cli.refusal("evaluate", run)


def test_a_gait_is_tried_on_another_body_with_the_same_joints(walker, cli, monkeypatch):
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 8.0)

    def speed(*options):
        return cli.json("evaluate", walker.path, *options)["path_speed_m_s"]

    tree = urdf_text().split("\n\n")
    reordered = saved("\n\n".join([*tree[:2], *tree[6:10], *tree[2:6], *tree[10:]]), "reordered.urdf")
    assert quadruped.load_robot(reordered).joint_names[0] == "front_right_swing"
    assert speed("--robot", reordered) == pytest.approx(speed(), rel=0.02)
    assert speed("--robot", saved(urdf_text().replace('velocity="6.18"', 'velocity="2"'))) < 0.8 * speed()
    assert speed("--engine", "mujoco") == pytest.approx(speed(), rel=0.15)
    assert "same joints" in cli.refusal("evaluate", walker.path, "--robot", "strider")


def test_snapshots_can_start_early():
    run = quadruped.train(minutes=1, settings={"first_snapshot_minutes": 0.3, "curve_trials": 0})
    assert run.folder.snapshot_steps() == [45, 60, 75, 90, 120, 150]


def test_a_run_of_any_length_has_few_rows():
    assert len({next_row_step(steps, 0.4) for steps in range(0, 50_000_000, 50)}) < 2000


def test_a_script_runs_alone():
    assert "It walks" in subprocess.check_output([sys.executable, ROOT / "scripts/evaluate.py", "crawler"], text=True)


def test_tensorboard_has_the_curve_and_each_term_of_the_reward_across_a_resume(cli):
    cli("train", "--steps", 100, "--out", "run", "--engine", "mujoco", "--tensorboard")
    cli("train", "--resume", "run", "--steps", 175, "--tensorboard")
    logged = tensorboard_scalars("run")
    rewards = {row["steps"]: row["mean_reward"] for row in quadruped.load("run").progress}
    assert logged["curve/mean_reward"] == pytest.approx(rewards) and list(rewards) == [50, 100, 150, 175]
    terms = [logged[f"reward/{name}"] for name in ("forward", "heading", "off_feet", "drag", "low_foot", "fall")]
    assert {steps: sum(term[steps] for term in terms) for steps in rewards} == pytest.approx(rewards, abs=1e-6)
    assert list(logged["test/speed_m_s"]) == [150]
