"""Every example in the manual runs as it is written, but for its budget."""

import re
import shlex
from pathlib import Path

import pytest
from helpers import ROOT, saved, urdf_text

from quadruped.course import KINDS
from quadruped.scripts.parser import make_parser

pytestmark = pytest.mark.usefixtures("in_mujoco")

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.S | re.M)
BUDGETS = {r"(minutes[ =]+)[\d.]+": r"\g<1>0.2", r"(seeds[ =]+)\d+": r"\g<1>1", r"(--steps )\d+": r"\g<1>50"}
# What `.ci/run` and the cluster's own test run for real.
SET_UP = ("python3 -m venv", ". .venv", "pip install", "pytest", "dask ")
# The command that reads each page's settings file, and the name that the page gives the file.
TOML_READERS = {
    "runs.md": ("mine.toml", "train --config mine.toml"),
    "experiments.md": ("study.toml", "compare --config study.toml --out from-file"),
    "own-robot.md": ("my_robot.quadruped.toml", "inspect my_robot.urdf"),
}


@pytest.fixture(autouse=True)
def _a_users_folder(monkeypatch):
    neck = '<link name="head"/><joint name="neck" type="continuous"><parent link="trunk"/><child link="head"/></joint>'
    saved(urdf_text("strider").replace("</robot>", f"{neck}</robot>"), "my_robot.urdf")
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 2.0)
    monkeypatch.setattr("quadruped.robot_files.calibrate.TRIAL_ACTIONS", 10)
    monkeypatch.setattr("quadruped.runs.stress.RANDOM_WORLDS", 1)
    monkeypatch.setattr("quadruped.runs.stress.LADDERS", {})
    monkeypatch.setattr("quadruped.runs.course_test.TOP_LEVELS", dict.fromkeys(KINDS, 0))
    monkeypatch.setattr("quadruped.runs.recording.FIGURES", {"step": "step_legs"})
    monkeypatch.setattr("quadruped.runs.recording.TRIES", 1)


def shortened(text):
    for pattern, short in BUDGETS.items():
        text = re.sub(pattern, short, text)
    return text


def run_command(line, cli):
    program, *arguments = shlex.split(line, comments=True)
    assert program == "quadruped"
    options = make_parser().parse_args(arguments)
    if "--cluster" in arguments:  # its address is an example, and is never called
        return
    if options.script == "train" and not (options.minutes or options.steps):
        arguments += ["--minutes", "0.2"]
    if options.script == "compare":  # each worker takes seconds to start
        arguments += ["--workers", "1"]
    if options.script in ("play", "record") and "--course" not in arguments:
        arguments += ["--seconds", "0.4"]
    if options.script == "play":  # the window is slow to open with no graphics card, and has its own tests
        arguments += ["--port", "0"]
    cli(*arguments)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_the_examples_run(page, cli):
    if page.name == "ppo.md":
        pytest.importorskip("stable_baselines3")
    text = page.read_text()
    for block in BLOCK.finditer(text):
        language, code = block[1], shortened(block[2])
        if language == "sh":
            for line in re.split(r"\n| && ", code.strip()):
                if not line.startswith(SET_UP):
                    run_command(line, cli)
        elif language == "toml":
            name, command = TOML_READERS[page.name]
            saved(code, name)
            cli(*command.split())
        elif named := re.search(r"`(\w+\.py)`:\s*$", text[: block.start()]):
            saved(code, named[1])
        else:
            assert language == "python"
            exec(code, {})
