import json
import os
import shutil
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from lxml import etree
from PIL import Image
from tensorboardX.proto.event_pb2 import Event

from quadruped import defaults
from quadruped.agents.cycle import CyclePolicy
from quadruped.agents.spaces import BoxActions
from quadruped.env import QuadrupedEnv
from quadruped.files import read_arrays
from quadruped.physics import is_installed
from quadruped.robot_files.load import load_robot, robot_file
from quadruped.runs.gait_test import FIRST_TRIAL_SEED
from quadruped.scripts.main import main

ROOT = Path(__file__).parents[2]
ENGINES = [engine for engine in defaults.ENGINES if is_installed(engine)]
needs_bullet = pytest.mark.skipif(not defaults.HAS_BULLET, reason="PyBullet is not installed")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals or limits that only POSIX has")
# Other people's robots come with PyBullet.
BULLET_DATA = Path(find_spec("pybullet_data").origin).parent if defaults.HAS_BULLET else ROOT / "absent"


class Cli:
    """Runs commands in this process, which saves starting Python for each."""

    def __init__(self, capfd):
        self.capfd = capfd

    def status(self, *arguments):
        self.capfd.readouterr()
        with pytest.raises(SystemExit) as exit_:
            main([str(argument) for argument in arguments])
        return exit_.value.code, *self.capfd.readouterr()

    def __call__(self, *arguments):
        status, out, err = self.status(*arguments)
        assert status == 0, err
        return out

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def refusal(self, *arguments):
        status, out, err = self.status(*arguments)
        assert (status, out) == (2, "")
        assert len(err.strip().splitlines()) == 1
        return err


def start(*arguments, **options):
    command = [sys.executable, "-m", "quadruped", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def need(program, is_program=True):
    """A program or a file from the system. CI installs them all, so there a missing one is a failure."""
    path = shutil.which(program, os.X_OK if is_program else os.F_OK)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path


def urdf_text(name="crawler"):
    return robot_file(name).read_text()


def urdf_tree(name="crawler"):
    return etree.parse(robot_file(name)).getroot()


def saved(content, name="robot.urdf"):
    """Write text, bytes or an XML tree under the current folder."""
    if etree.iselement(content):
        content = etree.tostring(content)
    path = Path(name).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def load(content, **settings):
    return load_robot(saved(content), settings)


def reported(robot, words):
    return any(words in line for line in robot.repairs)


def trot(lift=0.7, turn=0.0):
    """A scripted trot for crawler. `turn` shortens the strides on its left."""
    left = 1 - turn
    pose = np.array([left, lift, -1, -lift, -left, -lift, 1, lift])
    with QuadrupedEnv() as env:
        return CyclePolicy(BoxActions(env.action_space), np.array([pose, -pose]))


def driven(env, policy, *legs):
    """The steps of each (command, seconds), one after the other."""
    policy.reset()
    observation, _ = env.reset(seed=FIRST_TRIAL_SEED, options={"command": legs[0][0]})
    for command, seconds in legs:
        env.drive(*command)
        steps = []
        for _ in range(round(seconds / env.period_s)):
            observation = env.step(policy(observation))[0]
            steps.append(env.last_step)
        yield steps


def velocity(steps):
    return np.mean([(step.forward, step.sideways, step.turn) for step in steps], axis=0) / steps[0].period


def hills(name, seed=0):
    """Write a smooth height map."""
    coarse = np.random.default_rng(seed).integers(256, size=(4, 6), dtype=np.uint8)
    Image.fromarray(coarse).resize((60, 40), Image.Resampling.BICUBIC).save(name)
    return name


def assert_same_run(a, b):
    first, second = (read_arrays(Path(run, "state.npz")) for run in (a, b))
    assert first.keys() == second.keys()
    for name in first:
        np.testing.assert_array_equal(first[name], second[name], err_msg=name)
    assert Path(a, "progress.csv").read_bytes() == Path(b, "progress.csv").read_bytes()


def tensorboard_scalars(run):
    """By tag and step. A record is its length, a checksum, the event, and another checksum."""
    scalars = {}
    for path in sorted(Path(run, "tensorboard").iterdir(), key=os.path.getmtime):
        records = path.read_bytes()
        while records:
            size = int.from_bytes(records[:8], "little")
            event, records = Event.FromString(records[12 : 12 + size]), records[16 + size :]
            for value in event.summary.value:
                scalars.setdefault(value.tag, {})[event.step] = value.simple_value
    return scalars
