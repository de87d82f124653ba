"""The compiled sketch, on a simulated Uno whose pulses drive the simulated robot."""

import tomllib
from pathlib import Path

import numpy as np
import pytest
import tomli_w
from helpers import saved
from uno import Uno

import quadruped
from quadruped.agents.cpg.schedule import Schedule
from quadruped.agents.cpg.stages import AdoptCrawl, Map, ValidateCrawl
from quadruped.export import uno as estimates
from quadruped.export.program import program_of
from quadruped.new_robot.write import write_robot

FRAME_S = 0.02
WIRE = {"pins": "pin", "pca9685": "channel"}
JUNK = [
    *("drive", "drive 1", "drive 0.3 0 0 0", "drive 0,3 0 0", "drive nan 0 0", "drive 1e9 0 0", "drive 0.3 0 0x"),
    *("walk 1", "walker", "jog 50", "calibrate 8", "calibrate -1", "calibrate 0.5", "centre", "angle 0", "relax now"),
    *(b"wa\0lk", b"walk\xff", "x" * 57 + " walk", "help"),
]


@pytest.fixture(scope="module")
def uno(tmp_path_factory):
    return Uno(tmp_path_factory.mktemp("uno"))


def first_guesses_alone(schedule, number):
    yield from schedule._surveys(schedule.ahead, schedule.back, schedule.sidestep, schedule.spin)
    yield ValidateCrawl(schedule.crawl, schedule.repertoire)
    yield AdoptCrawl(schedule.crawl, schedule.repertoire)
    yield Map(schedule.repertoire, 1e9)


@pytest.fixture(scope="module")
def twelve_joints(tmp_path_factory):
    folder = tmp_path_factory.mktemp("twelve")
    write_robot(folder / "dog.urdf", {"joints": 3})
    settings = {"curve_trials": 0, "env.imu": True}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Schedule, "on_the_level", first_guesses_alone)
        run = quadruped.train(
            folder / "dog.urdf", "cpg", minutes=0.8, engine="mujoco", settings=settings, out=folder / "run"
        )
    assert run.policy.mixer.crawl.is_played
    return run


@pytest.fixture(autouse=True)
def _short_gait_tests(monkeypatch):
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 4.8)


def a_makers_servos(run):
    """Wired in another order, and each fitted a little differently."""
    run.export("python", "first.py", servos="mine.toml")
    servos = tomllib.loads(Path("mine.toml").read_text())
    for index, servo in enumerate(servos.values()):
        servo |= {"pin": 19 - index, "channel": 17 - index, "direction": (-1) ** index}
        servo |= {"centre_us": 1420 + 15 * index, "us_per_deg": 9 + index / 8}
    saved(tomli_w.dumps(servos), "mine.toml")
    return list(servos.values())


def flashed(uno, run, driver, closed_loop=0):
    servos = a_makers_servos(run)
    run.export("c", "sketch", driver=driver, servos="mine.toml")
    return servos, [servo[WIRE[driver]] for servo in servos], *uno.compile("sketch/sketch.ino", closed_loop)


def repeated(text, start_s, end_s):
    return [(time_s, text) for time_s in np.arange(start_s, end_s, 0.187)]


def angles_rad(servos, widths_us):
    centre_us, centre_deg, direction, us_per_deg = (
        np.array([servo[name] for servo in servos]) for name in ("centre_us", "centre_deg", "direction", "us_per_deg")
    )
    return np.radians(centre_deg + direction * (widths_us - centre_us) / us_per_deg)


def velocities(run, servos, wires, recording, start_s, end_s):
    """Of the simulated robot under the pulses, in each frame."""
    widths_us = recording.widths_at(wires, np.arange(start_s, end_s, FRAME_S) + 0.01)
    with run.make_env(task="drive", period_s=FRAME_S) as env:
        env.reset(seed=0)
        made = []
        for action in env.robot.action_for(angles_rad(servos, widths_us)):
            assert not env.step(action)[2]
            made.append((env.last_step.forward, env.last_step.sideways, env.last_step.turn))
    return np.array(made) / FRAME_S


def assert_safe_and_on_time(servos, wires, recording):
    assert recording.ram_bytes < 1800
    for servo, wire in zip(servos, wires):
        times_s, widths_us = recording.pulses[wire][recording.pulses[wire][:, 1] > 0].T
        assert servo["min_us"] <= widths_us.min() and widths_us.max() <= servo["max_us"]
        assert np.diff(times_s) == pytest.approx(FRAME_S, abs=0.001)
        assert np.diff(times_s).mean() == pytest.approx(FRAME_S, rel=0.002)


@pytest.mark.parametrize("driver", WIRE)
def test_commands_make_it_stand_walk_turn_stop_and_relax(driver, uno):
    run = quadruped.load("crawler")
    servos, wires, program, _ = flashed(uno, run, driver)
    limits = run.policy.limits
    script = [(0.1, "walk"), (0.3, "STAND\r"), *((2.3 + 0.03 * index, junk) for index, junk in enumerate(JUNK))]
    script += [*repeated("walk", 3, 5.5), *repeated(f"drive 0 0 {limits.turn_rad_s:.3f}", 5.5, 8.5), (4, "print")]
    script += [(8.5, "stop"), (9.6, "drive -0.3 0 0"), (11.8, "relax")]
    recording = uno.run(program, script, 12)
    assert_safe_and_on_time(servos, wires, recording)

    woken_s = [recording.pulses[wire][recording.pulses[wire][:, 1] > 0][0, 0] for wire in wires]
    assert woken_s[0] > 0.3 and np.diff(woken_s).min() > 0.2
    standing_us = recording.widths_at(wires, np.arange(2.2, 3, FRAME_S))
    assert np.abs(standing_us - [servo["centre_us"] for servo in servos]).max() < 3
    assert all(rows[-1, 0] < 11.86 or rows[-1, 1] == 0 for rows in recording.pulses.values())
    said = [text for _, text in recording.said]
    assert said[:4] == ["limp", "error: stand first", "waking", "standing"] and said[-1] == "limp"

    made = velocities(run, servos, wires, recording, 2.5, 11.8)

    def during(start_s, end_s):
        return made[round((start_s - 2.5) / FRAME_S) : round((end_s - 2.5) / FRAME_S)].mean(axis=0)

    assert during(4, 5.5)[0] > 0.9 * run.evaluate().forward_m_s
    assert during(6.7, 8.5)[2] > 0.9 * run.evaluate(drive=(0, 0, limits.turn_rad_s)).turn_rad_s
    assert np.abs(during(9.4, 9.6)).max() < 0.01
    assert during(10.2, 10.6)[0] < -0.2
    assert np.abs(during(11.6, 11.8)).max() < 0.01  # commands have ceased


def test_a_gait_of_poses_walks_with_readings_and_stops_gently(uno, walker):
    servos, wires, program, _ = flashed(uno, walker, "pins", closed_loop=1)
    recording = uno.run(program, [(0.02, "stand"), *repeated("walk", 2.1, 7), (2.05, "drive 0 0 1")], 8.6)
    assert_safe_and_on_time(servos, wires, recording)
    assert "only goes straight" in str(recording.said)
    made = velocities(walker, servos, wires, recording, 2.1, 7.7)
    assert made[-120:, 0].mean() > 0.9 * walker.evaluate().forward_m_s
    stopping_us = recording.widths_at(wires, np.arange(8.05, 8.6, FRAME_S))
    assert np.abs(np.diff(stopping_us, axis=0)).max() < 30
    assert stopping_us[-1] == pytest.approx([servo["centre_us"] for servo in servos], abs=3)


@pytest.mark.parametrize("driver", WIRE)
def test_a_cpg_gait_of_twelve_joints_fits_an_uno_and_keeps_time(driver, uno, twelve_joints):
    servos, wires, program, flash_bytes = flashed(uno, twelve_joints, driver, closed_loop=1)
    estimate = estimates.sketch_bytes(program_of(twelve_joints.policy, 12, True), 12, driver)
    assert flash_bytes <= estimate <= min(32_256, 1.08 * flash_bytes)
    flood = [(3.9, np.random.default_rng(0).bytes(3000))]
    recording = uno.run(program, [(0.02, "stand"), *repeated("drive 0.05 0.03 0.2", 3.05, 4.4), *flood], 4.5)
    assert_safe_and_on_time(servos, wires, recording)
    assert np.ptp(recording.widths_at(wires, np.arange(3.5, 4, FRAME_S)), axis=0).max() > 100


def test_calibration_jogs_one_joint_and_prints_the_lines_for_the_file(uno):
    run = quadruped.load("crawler")
    servos, wires, program, _ = flashed(uno, run, "pins")
    commands = ["calibrate 1", "jog 65", "centre", "min", "jog -200", "jog -100", "angle 30", "jog -200", "min"]
    commands += ["jog -200", "jog 201", "print"]
    recording = uno.run(program, [(0.1 + 0.1 * index, text) for index, text in enumerate(commands)], 1.5)
    assert list(recording.pulses) == [wires[1]]
    widths_us = recording.pulses[wires[1]][:, 1]
    assert np.abs(np.diff(widths_us)).max() < 23 and 1000 <= widths_us.min() < 1006
    assert sum(text.startswith("error") for _, text in recording.said) == 2
    saved("\r\n".join(text for _, text in recording.said[-8:]), "printed.toml")
    servos[1] |= {"centre_us": 1500, "direction": -1, "us_per_deg": 10, "min_us": 1000}
    printed = tomllib.loads(Path("printed.toml").read_text())
    assert list(printed.values()) == [pytest.approx(servo, abs=0.006) for servo in servos]
    run.export("c", "calibrated", servos="printed.toml")
