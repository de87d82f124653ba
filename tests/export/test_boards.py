import re
import runpy
import subprocess
from pathlib import Path

import pytest
from helpers import ROOT, need, saved
from uno import Uno, flashed

import quadruped
from quadruped import defaults
from quadruped.export import code, memory
from quadruped.export.boards import BOARDS

pytestmark = pytest.mark.usefixtures("in_mujoco", "_short_gait_tests")

RUNTIME = ROOT / "quadruped/export/runtime"
STAND_IN = ["-Wall", "-Werror", f"-I{ROOT / 'tests/export/stand_in'}", "-x", "c++"]
MARKS = {"r4": "ARDUINO_ARCH_RENESAS", "esp32": "ESP32", "pico": "ARDUINO_ARCH_RP2040", "nano": "ARDUINO_ARCH_MEGAAVR"}


def export(run, out, *options):
    return ["export", run, "--format", "c", "--out", out, "--servos", "mine.toml", *options]


@pytest.fixture
def estimates(monkeypatch):
    sizes, sketch_size = [], memory.sketch_size
    monkeypatch.setattr(memory, "sketch_size", lambda *arguments: sizes.append(sketch_size(*arguments)) or sizes[-1])
    return sizes


@pytest.mark.parametrize("board", MARKS)
@pytest.mark.parametrize("driver", defaults.DRIVERS)
def test_it_stands_up_on_a_stand_in_for_each_core_that_is_not_here(board, driver, twelve_joints, cli):
    cli(*export(twelve_joints.path, "sketch", "--board", board, "--driver", driver, "--imu", "mpu6050"))
    subprocess.run([need("g++"), "-O1", f"-D{MARKS[board]}", *STAND_IN, "sketch/sketch.ino", "-o", "board"], check=True)
    *said, pulses = subprocess.check_output("./board", input="stand\n", text=True, timeout=60).splitlines()
    assert said == ["limp", "waking", "imu: no answer, going on without it", "standing"] and int(pulses) > 12 * 100


@pytest.mark.parametrize("board", ["nano", "mega"])
def test_it_compiles_with_the_real_core_within_its_estimate(board, twelve_joints, estimates, cli):
    cli(*export(twelve_joints.path, "sketch", "--board", board, "--driver", "pca9685", "--imu", "mpu6050"))
    _, flash_bytes = Uno(Path.cwd(), board).compile("sketch/sketch.ino")
    assert flash_bytes <= estimates[0].flash_bytes + BOARDS[board].core_bytes[0] <= BOARDS[board].flash_bytes


@pytest.mark.parametrize("kind", ["driven", "actor", "cycle", "grid"])
def test_each_runtimes_estimate_is_a_little_over_its_size(kind, uno, walker, estimates):
    agents = {"cycle": "planner", "grid": "q-learning"}
    run = (
        quadruped.train(agent=agents[kind], steps=5)
        if kind in agents
        else walker
        if kind == "actor"
        else quadruped.load("crawler")
    )
    *_, program, flash_bytes = flashed(uno, run, "pins", "-DCLOSED_LOOP=1")
    ram_bytes = uno.run(program, [(0.02, "stand"), (2.1, "walk"), (2.2, "print")], 2.4).ram_bytes
    assert flash_bytes <= estimates[0].flash_bytes < 1.1 * flash_bytes
    assert ram_bytes <= estimates[0].ram_bytes


def test_a_first_file_has_pins_that_are_safe_on_its_board_and_remembers_the_board(twelve_joints, cli):
    assert tuple(BOARDS) == defaults.BOARDS
    cli(*export(twelve_joints.path, "uno"))
    assert "pin = 13," not in Path("mine.toml").read_text()
    assert "pin 3, which cannot drive a servo on an ESP32" in cli.refusal(
        *export(twelve_joints.path, "esp", "--board", "esp32")
    )
    unsafe = subprocess.run([need("g++"), "-E", "-DESP32", *STAND_IN, "uno/uno.ino"], capture_output=True, text=True)
    assert "--board esp32" in unsafe.stderr

    Path("mine.toml").unlink()
    cli(*export("strider", "mega", "--board", "mega"))
    saved(
        Path("mine.toml").read_text().replace("pin = 22,", 'pin = "A0",').replace("pin = 23", "pin = 20"), "mine.toml"
    )
    cli("export", "strider", "--format", "python", "--out", "gait.py", "--servos", "mine.toml")
    assert runpy.run_path("gait.py")["PIN"][:2] == [54, 20]
    assert "the IMU needs" in cli.refusal(*export("strider", "again", "--imu", "mpu6050"))


def test_what_does_not_fit_a_board_is_refused_with_those_that_it_fits(cli):
    run = quadruped.train(agent="q-learning", steps=5, settings={"env.imu": True})
    assert re.search(
        r"a Nano has 30,720. It fits --board r4, esp32, pico", cli.refusal(*export(run.path, "s", "--board", "nano"))
    )
    assert not Path("s").exists()
    assert "tables of" in cli.refusal(*export(run.path, "s", "--board", "mega"))
    cli(*export(run.path, "s", "--open-loop"))
    assert "It fits --board r4" in cli("export", run.path, "--format", "c", "--out", "unsaid")
    python = ["export", run.path, "--format", "python", "--out", "gait.py"]
    assert "MicroPython" in cli.refusal(*python, "--board", "pico") and "Raspberry Pi" in cli(*python)


def test_a_compiler_reads_the_runtimes_own_files_beside_generated_tables(cli):
    cli(*export("strider", "sketch"))
    header = Path("sketch/gait.h").read_text()
    saved(header[header.index("#include") : header.index("/* ---- The runtime")], "tables.h")
    for name in ("servos", *code.RUNTIMES["driven"]):
        saved(f'#include "{name}.h"\n', "part.c")
        subprocess.run(
            [need("gcc"), "-fsyntax-only", "-Wall", "-Werror", "-I.", f"-I{RUNTIME / 'c'}", "part.c"], check=True
        )
