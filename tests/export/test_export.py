import ast
import csv
import itertools
import runpy
from pathlib import Path

import numpy as np
import pytest
from exports import Compiled, exported
from helpers import saved, urdf_text

import quadruped
from quadruped.agents.network import NetworkPolicy

pytestmark = pytest.mark.usefixtures("in_mujoco")

EXPORTED = [
    ("actor-critic", {}),
    ("actor-critic", {"agent.actor": "grid", "agent.cuts": 2}),
    ("natural-actor-critic", {"env.imu": True}),
    ("mixture-actor-critic", {}),
    ("q-learning", {}),
    ("profit-sharing", {"agent.critic": "clustered"}),
    ("cma-es", {"agent.poses": 3, "agent.cycles": 1}),
    ("planner", {"env.imu": True}),
]


@pytest.fixture(autouse=True)
def _short_gait_tests(monkeypatch):
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 8.0)


def assert_exports_match(cli, run, policy):
    compiled, module = exported(cli, run.path)
    plain, robot, rng = module["Gait"](), run.robot, np.random.default_rng(0)
    policy = getattr(policy, "reset", lambda: None)() or policy
    for observation in rng.uniform(-1, 1, (60, 8 + 3 * run.config.env.imu)).astype(np.float32):
        action = policy(observation)
        assert compiled(observation) == pytest.approx(action, abs=1e-5)
        assert plain(observation) == pytest.approx(action, abs=1e-5)
    for reading in (np.nan, np.inf, -1e30):
        for targets in (compiled([reading] * 11, "step"), plain.step([reading] * 11)):
            assert (robot.low_rad - 1e-6 <= targets).all() and (targets <= robot.high_rad + 1e-6).all()


@pytest.mark.parametrize(("agent", "settings"), EXPORTED, ids=str)
def test_c_and_python_match_the_policy(agent, settings, cli):
    run = quadruped.train(agent=agent, minutes=2.4, settings=settings | {"curve_trials": 0})
    assert_exports_match(cli, run, run.policy)


@pytest.mark.parametrize("activations", [("relu", "tanh"), ("tanh", "clip")])
def test_a_network_exports(activations, cli, monkeypatch):
    run, rng = quadruped.train(minutes=0.1), np.random.default_rng(0)
    layers = [rng.normal(0, 0.3, shape) for shape in ((9, 16), (17, 16), (17, 8))]
    network = NetworkPolicy(run.policy.actions, layers, *activations)
    monkeypatch.setattr(quadruped.Run, "policy", network)
    assert_exports_match(cli, run, network)


def test_the_c_export_walks_the_robot_with_and_without_readings(walker, cli):
    compiled, module = exported(cli, walker.path)
    robot, plain = walker.robot, module["Gait"]()
    controllers = [
        lambda a: compiled(a, "step"),
        lambda a: compiled(a, "open_loop"),
        plain.step,
        lambda _: plain.open_loop_step(),
    ]
    for control in controllers:
        gait = quadruped.evaluate(
            lambda o, control=control: (
                2 * (control(robot.angles_rad(o)) - robot.low_rad) / (robot.high_rad - robot.low_rad) - 1
            )
        )
        assert gait.walks and gait.path_speed_m_s == pytest.approx(walker.evaluate().path_speed_m_s, rel=0.15)


@pytest.mark.parametrize("imu", [False, True])
def test_a_driven_export_sends_what_the_simulated_servos_were_sent(imu, cli):
    settings = {"env.imu": True, "env.engine": "mujoco", "curve_trials": 0}
    settings["world.terrain"] = "course"  # which has a cycle for slopes
    run = quadruped.train(start_from="crawler", minutes=0.2, settings=settings) if imu else quadruped.load("crawler")
    compiled, module = exported(cli, run.path)
    plain, robot, limits = module["Gait"](), run.robot, run.policy.limits
    compiled.reset()
    rng = np.random.default_rng(0)
    shares = [
        (0.3, 0, 0),
        (0.1, 0, 0),
        (0, 0, 0),
        (-0.1, 0, 0.05),
        (-2, 1, 3),
        (0, 0, -1),
        (0, 0, 0),
        *rng.uniform(-1, 1, (3, 3)),
    ]
    spans_rad = [np.pi / 3, np.pi / 3, np.pi][: 3 * imu]
    command = limits.command_at((1, 0, 0))  # until it is driven
    for share in shares:
        for step in range(70):
            sensed = [0.0] * 8 + [0.02, -0.004 * step, 0.901 + 0.002 * step][: 3 * imu]
            if sensed[-1] > 1:
                sensed[-1] -= 2
            sent_rad = robot.angles_rad(run.policy(np.array([*sensed, *command])))
            readings_rad = [*robot.stance_rad, *np.multiply(sensed[8:], spans_rad)]
            targets_rad = plain.step(readings_rad) if imu else plain.open_loop_step()
            assert [module["ease"](j, 9.0, targets_rad[j], 0.02) for j in range(8)] == pytest.approx(sent_rad, abs=1e-5)
            assert compiled(readings_rad, "step" if imu else "open_loop") == pytest.approx(sent_rad, abs=1e-3)
        command = limits.command_at(share)
        plain.drive(*command)
        compiled(command, "drive")
        pose = rng.uniform(-1, 1, 4) * (0.02, 0.1, 0.1, 0.1) * rng.integers(2, size=4)
        run.policy.pose(*pose)
        plain.pose(*pose)
        compiled(pose, "pose")
    plain.pose(np.nan)
    compiled([np.nan, 0, 0, 0], "pose")
    plain.drive(np.nan, np.nan, np.nan)
    compiled([np.nan] * 3, "drive")
    for step in (plain.open_loop_step, lambda: compiled([], "open_loop")):
        assert [step() for _ in range(60)][-1] == pytest.approx(robot.stance_rad, abs=1e-5)


def test_names_stay_text(cli):
    name = '=1+1 */ "); ??/ \\ é'
    saved(urdf_text().replace("front_left_swing", name.replace('"', "&quot;")))
    run = quadruped.train("robot.urdf", minutes=0.1)
    compiled, module = exported(cli, run.path)
    assert compiled.library.name(0).decode() == module["JOINT_NAMES"][0] == name
    imports = [
        node.names[0].name for node in ast.walk(ast.parse(Path("gait.py").read_text())) if isinstance(node, ast.Import)
    ]
    assert imports == ["math", "time"] and Path("gait.py").read_text().count("import ") == 3
    cli("export", run.path, "--format", "csv", "--out", "poses.csv")
    with Path("poses.csv").open(encoding="utf-8", newline="") as lines:
        assert next(csv.DictReader(lines))["joint"] == f"'{name}"
    assert "already exists" in cli.refusal("export", run.path, "--format", "python", "--out", "gait.py")


def test_the_csv_holds_a_forward_cycle_that_walks(cli):
    assert "commands" not in cli("export", "crawler", "--format", "csv", "--out", "poses.csv")
    with Path("poses.csv").open(newline="") as lines:
        rows = list(csv.DictReader(lines))
    run = quadruped.load("crawler")
    poses = itertools.cycle(np.reshape([float(row["angle_rad"]) for row in rows], (-1, 8)))
    period_s = float(rows[0]["period_s"])
    gait = quadruped.evaluate(lambda _: run.robot.action_for(next(poses)), task="drive", period_s=period_s)
    assert gait.path_speed_m_s == pytest.approx(run.policy.limits.forward_m_s, rel=0.1)


def test_a_driven_gait_exports_its_forward_cycle_alone(cli):
    assert "commands" not in cli("export", "crawler", "--format", "python", "--out", "gait.py", "--open-loop")
    module = runpy.run_path("gait.py")
    gait = module["Gait"]()
    poses, period_s = quadruped.load("crawler").policy.forward_cycle()
    assert not hasattr(gait, "drive") and module["PERIOD_S"] == pytest.approx(period_s)
    assert np.array([gait(np.zeros(8)) for _ in poses]) == pytest.approx(poses, abs=1e-5)


def test_what_cannot_be_exported_says_why_and_what_can(cli):
    run = quadruped.train(minutes=0.1, settings={"agent.actor": "rbf"})
    assert "--open-loop" in cli.refusal("export", run.path, "--format", "c", "--out", "sketch")
    cli("export", run.path, "--format", "c", "--out", "sketch", "--open-loop")
    assert np.abs(Compiled("sketch")(np.zeros(8))).max() <= 1


def test_c_and_python_follow_the_servo_file(cli):
    cli("export", "crawler", "--format", "python", "--out", "first.py")
    path = Path("crawler-servos.toml")
    usual = "direction = 1, centre_us = 1500, centre_deg = 0.00, us_per_deg = 10.0"
    saved(path.read_text().replace(usual, "direction = -1, centre_us = 1400, centre_deg = 5, us_per_deg = 8", 1), path)
    compiled, module = exported(cli, "crawler")
    angle_rad = np.radians(15)
    expected = (1320, np.radians(-180 / 8), angle_rad)
    servo_rad = module["to_servo"](0, angle_rad)
    assert (module["pulse_us"](0, angle_rad), servo_rad, module["from_servo"](0, servo_rad)) == pytest.approx(expected)
    assert compiled([angle_rad], "servo")[:3] == pytest.approx(expected, rel=1e-5)
    assert compiled([9], "servo")[0] == 600
