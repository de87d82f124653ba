"""The exports of networks, which need no PyTorch. The networks here have random weights."""

import json

import numpy as np
import pytest
from exports import exported
from scipy.spatial.transform import Rotation

import quadruped
from quadruped.agents.network import NetworkPolicy
from quadruped.agents.ppo.controller import Controller
from quadruped.agents.ppo.gait import gait_of_cpg
from quadruped.agents.ppo.policy import FeedbackPolicy
from quadruped.agents.spaces import BoxActions

pytestmark = pytest.mark.usefixtures("in_mujoco")

JOINTS = quadruped.load("crawler").robot.joint_names
GYRO = ["gyro_x", "gyro_y", "gyro_z"]
SPEEDS = [f"{joint}_speed" for joint in JOINTS]
SHARES = [(1, 0, 0), (0.3, 0, 0.9), (-3, 1, 2), (0, 0, 0), (0, 0, 0), (0.5, 0, -1), (0, 0, 1), (0, 0, 1)]


def random_layers(inputs):
    rng = np.random.default_rng(0)
    return [rng.normal(0, 0.1, shape).astype(np.float32) for shape in ((inputs + 1, 16), (17, 16), (17, 8))]


def run_with(monkeypatch, observe, has_gait=True):
    """A run of the drive task, whose policy is a network."""
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 2.0)
    run = quadruped.train(steps=1, settings={"agent.critic": "linear", "env.task": "drive", "env.observe": observe})
    with run.make_env() as env:
        task = env.task_spec
    policy = NetworkPolicy(BoxActions(task.action_space), random_layers(task.parts["command"].stop), "tanh", "clip")
    if has_gait:
        gait = gait_of_cpg(task.legs, quadruped.load("crawler").policy, needs_high_steps=False)
        controller = Controller(gait, 0.2 * task.action_per_rad, task.parts)
        policy = FeedbackPolicy(controller, random_layers(controller.inputs), "relu")
    monkeypatch.setattr(quadruped.Run, "policy", policy)
    return run


def readings_of(env):
    """By name, as a robot would report them. Its heading is not wrapped."""
    state = env.simulation.state
    _, pitch, roll = Rotation.from_quat(env.physics.configuration().quaternion).as_euler("ZYX")
    numbers = [*state.angles[0], *state.speeds[0], *state.gyro[0], roll, pitch, state.heading[0] - 4 * np.pi]
    return dict(zip([*JOINTS, *SPEEDS, *GYRO, "roll", "pitch", "heading"], numbers))


@pytest.mark.parametrize(
    ("observe", "names", "has_gait"),
    [
        ("angles,speeds,roll,pitch,heading,gyro", [*JOINTS, *SPEEDS, "roll", "pitch", "heading", *GYRO], True),
        ("gyro,gravity,last_action", [*GYRO, "roll", "pitch"], True),
        ("pitch,gravity", ["pitch", "roll"], True),
        ("last_action,heading,angles", ["heading", *JOINTS], False),
    ],
)
def test_each_export_gives_the_policys_targets_from_named_readings(observe, names, has_gait, cli, monkeypatch):
    onnxruntime = pytest.importorskip("onnxruntime")
    run = run_with(monkeypatch, observe, has_gait)
    compiled, module = exported(cli, run.path)
    cli("export", run.path, "--format", "onnx", "--out", "gait.onnx")
    session = onnxruntime.InferenceSession("gait.onnx")
    assert list(module["READING_NAMES"]) == names
    assert json.loads(session.get_modelmeta().custom_metadata_map["READING_NAMES"]) == names

    plain, state = module["Gait"](), np.zeros(session.get_inputs()[-1].shape, np.float32)
    compiled.reset()
    getattr(run.policy, "reset", lambda: None)()
    with run.make_env() as env:
        env.reset(seed=0)
        for shares in SHARES:
            command = env.task.limits_of(run.policy).command_at(shares)
            for drive in (env.drive, plain.drive, lambda *numbers: compiled(numbers, "drive")):
                drive(*command)
            for _ in range(45):
                readings = [readings_of(env)[name] for name in names]
                action = run.policy(env.simulation.observations()[0])
                feed = {"readings": np.float32(readings), "command": np.float32(command), "state": state}
                onnx_rad, state = session.run(None, feed)
                for targets_rad in (plain.step(readings), compiled(readings, "step"), onnx_rad):
                    assert targets_rad == pytest.approx(run.robot.angles_rad(action), abs=5e-5)
                env.step(action)

    for reading in (np.nan, np.inf, -1e30, 0.0):
        readings = np.full(len(names), reading, np.float32)
        onnx_rad, state = session.run(None, feed | {"readings": readings, "state": state})
        assert np.isfinite(state).all()
        for targets_rad in (plain.step(readings.tolist()), compiled(readings, "step"), onnx_rad):
            assert (run.robot.low_rad - 1e-6 <= targets_rad).all() and (targets_rad <= run.robot.high_rad + 1e-6).all()


def test_it_comes_to_its_stance_at_a_command_of_zero_whatever_it_reads(monkeypatch):
    run = run_with(monkeypatch, "angles,gyro")
    readings = np.random.default_rng(0).uniform(-1, 1, (100, 11))
    actions = [run.policy([*each, 0.3 * (step < 40), 0, 0]) for step, each in enumerate(readings)]
    stance = run.robot.action_for(run.robot.stance_rad)
    assert np.abs(actions[39] - stance).max() > 0.1 and actions[-1] == pytest.approx(stance, abs=1e-6)


@pytest.mark.parametrize("part", ["velocity", "heights", "contacts"])
def test_what_a_robot_cannot_sense_is_refused_by_name(part, cli, monkeypatch):
    run = run_with(monkeypatch, f"angles,{part}")
    for format_ in ("python", "c", "onnx"):
        assert f"'{part}'" in cli.refusal("export", run.path, "--format", format_, "--out", "out")


def test_onnx_is_for_networks(cli):
    assert "ppo and sac" in cli.refusal("export", "crawler", "--format", "onnx", "--out", "gait.onnx")
