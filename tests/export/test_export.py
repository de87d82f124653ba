import ast
import csv
import ctypes
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import need, saved, urdf_text

import quadruped
from quadruped.agents.network import NetworkPolicy

HARNESS = """
#include "gait.h"
static GaitState state;
static const char *names[] = GAIT_JOINT_NAMES;
const char *name(int joint) { return names[joint]; }
void reset(void) { gait_reset(&state); }
void policy(const float *in, float *out) { gait_policy(&state, in, out); }
void step(const float *in, float *out) { gait_step(&state, in, out); }
void open_loop(const float *in, float *out) { (void)in; gait_open_loop_step(&state, out); }
"""
ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")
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


class Compiled:
    def __init__(self, folder):
        library = Path(folder, "gait.so").resolve()
        strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
        subprocess.run([need("gcc"), *strict, saved(HARNESS, f"{folder}/harness.c"), "-o", library, "-lm"], check=True)
        self.library = ctypes.CDLL(library)
        self.library.name.restype = ctypes.c_char_p
        self.reset = self.library.reset

    def __call__(self, values, function="policy"):
        values, out = np.array(values, np.float32), np.zeros(8, np.float32)
        getattr(self.library, function)(values.ctypes, out.ctypes)
        return out


def exported(cli, run):
    cli("export", run, "--format", "c", "--out", "sketch")
    cli("export", run, "--format", "python", "--out", "gait.py")
    return Compiled("sketch"), runpy.run_path("gait.py")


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


@pytest.mark.parametrize("closed_loop", [0, 1])
def test_the_sketch_fits_an_arduino_uno(closed_loop, walker, cli):
    compiler = need("avr-gcc")
    cli("export", walker.path, "--format", "c", "--out", "gait.h")
    core = ARDUINO / "cores/arduino"
    flags = f"-mmcu=atmega328p -DF_CPU=16000000L -DCLOSED_LOOP={closed_loop} -DDECIMAL_DIG=9"
    flags += " -Os -Wl,--gc-sections -ffunction-sections"
    sources = [core / name for name in ("main.cpp", "wiring.c", "wiring_digital.c", "hooks.c")]
    includes = [f"-I{core}", f"-I{ARDUINO}/variants/standard"]
    subprocess.run(
        [compiler, *flags.split(), *includes, *sources, "-x", "c++", "gait.ino", "-o", "gait.elf", "-lm"], check=True
    )
    code, data, zeroed = map(
        int, subprocess.check_output(["avr-size", "gait.elf"], text=True).splitlines()[1].split()[:3]
    )
    assert 1000 < code + data < 32_256 and data + zeroed < 1024  # half the RAM is left for the stack


def test_names_stay_text(cli):
    name = '=1+1 */ "); ??/ \\ é'
    saved(urdf_text().replace("front_left_swing", name.replace('"', "&quot;")))
    run = quadruped.train("robot.urdf", minutes=0.1)
    compiled, module = exported(cli, run.path)
    assert compiled.library.name(0).decode() == module["JOINT_NAMES"][0] == name
    imports = [
        node.names[0].name for node in ast.walk(ast.parse(Path("gait.py").read_text())) if isinstance(node, ast.Import)
    ]
    assert imports == ["math"]
    cli("export", run.path, "--format", "csv", "--out", "poses.csv")
    with Path("poses.csv").open(encoding="utf-8", newline="") as lines:
        assert next(csv.DictReader(lines))["joint"] == f"'{name}"
    assert "already exists" in cli.refusal("export", run.path, "--format", "python", "--out", "gait.py")


def test_the_csv_holds_the_gaits_poses(cli):
    cli("export", "crawler", "--format", "csv", "--out", "poses.csv")
    with Path("poses.csv").open(newline="") as lines:
        angles = np.reshape([float(row["angle_rad"]) for row in csv.DictReader(lines)], (-1, 8))
    run = quadruped.load("crawler")
    assert angles == pytest.approx(run.robot.angles_rad(run.policy.poses.clip(-1, 1)), abs=1e-6)


def test_what_cannot_be_exported_says_why_and_what_can(cli):
    run = quadruped.train(minutes=0.1, settings={"agent.actor": "rbf"})
    assert "--open-loop" in cli.refusal("export", run.path, "--format", "c", "--out", "sketch")
    cli("export", run.path, "--format", "c", "--out", "sketch", "--open-loop")
    assert np.abs(Compiled("sketch")(np.zeros(8))).max() <= 1
