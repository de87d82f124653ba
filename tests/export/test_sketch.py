"""The compiled sketch, on a simulated Uno whose pulses drive the simulated robot."""

import re
import runpy
import tomllib
from pathlib import Path

import numpy as np
import pytest
from helpers import saved
from uno import FRAME_S, WIRES, angles_rad, assert_safe_and_on_time, flashed, joints_of, repeated

import quadruped

JUNK = [
    *("drive", "drive 1", "drive 0.3 0 0 0", "drive 0,3 0 0", "drive nan 0 0", "drive 1e9 0 0", "drive 0.3 0 0x"),
    *("walk 1", "walker", "jog 50", "calibrate 8", "calibrate -1", "calibrate 0.5", "centre", "angle 0", "relax now"),
    *(
        b"wa\0lk",
        b"walk\xff",
        "drive . 0 0",
        "drive 1.2.3 0 0",
        "pose 0.01",
        "tempo 0",
        "lift 9",
        "height 10",
        "x" * 57 + " walk",
        "help",
    ),
]


@pytest.fixture(autouse=True)
def _short_gait_tests(monkeypatch):
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 4.8)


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


@pytest.mark.parametrize("driver", WIRES)
def test_commands_make_it_stand_walk_turn_stop_and_relax(driver, uno):
    run = quadruped.load("crawler")
    servos, wires, program, _ = flashed(uno, run, driver)
    limits = run.policy.limits
    script = [(0.1, "walk"), (0.3, "STAND\r"), *((2.3 + 0.022 * index, junk) for index, junk in enumerate(JUNK))]
    script += [*repeated("walk", 3, 5.5), *repeated(f"drive 0 0 {limits.turn_rad_s:.3f}", 5.5, 8.5), (4, "print")]
    script += [(8.5, "stop"), (9.6, "drive -3e-1 +0 .0"), (11.8, "relax")]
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
    servos, wires, program, _ = flashed(uno, walker, "pins", "-DCLOSED_LOOP=1")
    recording = uno.run(program, [(0.02, "stand"), *repeated("walk", 2.1, 7), (2.05, "drive 0 0 1")], 8.6)
    assert_safe_and_on_time(servos, wires, recording)
    assert "only goes straight" in str(recording.said)
    made = velocities(walker, servos, wires, recording, 2.1, 7.7)
    assert made[-120:, 0].mean() > 0.9 * walker.evaluate().forward_m_s
    stopping_us = recording.widths_at(wires, np.arange(8.05, 8.6, FRAME_S))
    assert np.abs(np.diff(stopping_us, axis=0)).max() < 30
    assert stopping_us[-1] == pytest.approx([servo["centre_us"] for servo in servos], abs=3)


@pytest.mark.parametrize("driver", WIRES)
def test_twelve_joints_keep_time_with_all_of_the_gait_at_work_and_a_flood_of_bytes(driver, uno, twelve_joints):
    servos, wires, program, _ = flashed(uno, twelve_joints, driver, imu="mpu6050", thigh_share=0.5)
    script = [(0.02, "stand"), (3.1, "pose 0.01 0.05 0.05 0.05"), (3.2, "lift 1.3"), (3.3, "trim 5")]
    script += [*repeated("drive 0.16 0.03 0.2", 3.05, 4.4), (3.9, np.random.default_rng(0).bytes(3000))]
    with uno.start(program, script) as sketch:
        sketch.set_imu(1, up_g=(0.1, 0.1, 1))
        sketch.run_until(4.5)
    assert_safe_and_on_time(servos, wires, sketch)
    assert np.ptp(sketch.widths_at(wires, np.arange(3.5, 4, FRAME_S)), axis=0).max() > 100


def test_the_pulses_are_right_on_a_pca9685_whose_clock_is_fast(uno):
    servos, wires, program, _ = flashed(uno, quadruped.load("crawler"), "pca9685", pca9685_clock_mhz=26.8)
    sketch = uno.run(program, [(0.02, "stand")], 2.1, pca9685_mhz=26.8)
    assert sketch.widths_at(wires, [2.1])[0] == pytest.approx([servo["centre_us"] for servo in servos], abs=3)


def test_it_is_tuned_posed_and_sat_down_as_the_python_export_is(uno):
    run = quadruped.load("strider")
    servos, wires, program, _ = flashed(uno, run, "pca9685", thigh_share=-0.6, lift_factor=1.2)
    script = ["height 0.01", "tempo 0.8", "trim -12.5", "pose 0 0.1 0 0", "sit", "stand", "print"]
    times_s = [0.3, 0.4, 0.5, 2.2, 3.2, 4.4, 5.5]
    sketch = uno.run(program, [(0.02, "stand"), *zip(times_s, script)], 6.3)
    assert_safe_and_on_time(servos, wires, sketch)
    said = [text for _, text in sketch.said]
    assert said[2:5] == ["height_m = 0.010", "tempo_factor = 0.800", "trim_deg_per_m = -12.500"]

    saved("\r\n".join(said[said.index('robot_name = "strider"') :]), "printed.toml")
    module = runpy.run_path(run.export("python", "tuned.py", servos="printed.toml")[0])
    assert module["TUNING"] == (-12.5, 0.8, 1.2, 0.01)
    gait = module["Gait"]()
    gait.drive(0, 0, 0)
    for time_s, ask in ((3.2, lambda: gait.pose(0, 0.1)), (4.4, gait.sit), (5.5, gait.pose)):
        ask()
        posed_rad = [gait.open_loop_step() for _ in range(70)][-1]
        sent_rad = angles_rad(servos, sketch.widths_at(wires, [time_s])[0])
        assert np.abs(sent_rad - posed_rad).max() > 0.02  # each knee's servo also makes up for its thigh
        assert module["uncouple"](sent_rad) == pytest.approx(posed_rad, abs=0.012)


def test_a_knee_on_a_rod_is_calibrated_with_its_thigh_at_its_centre(uno):
    servos, wires, program, _ = flashed(uno, quadruped.load("strider"), "pca9685", thigh_share=1.0)
    sketch = uno.run(program, [(0.05, "calibrate 1"), (0.2, "calibrate 0")], 0.35)
    centres_us = [servo["centre_us"] for servo in servos]
    assert sketch.widths_at(wires[:3], [0.2, 0.35]) == pytest.approx(
        np.array([[*centres_us[:2], 0], [centres_us[0], 0, 0]]), abs=3
    )
    assert re.fullmatch(r"front_left_knee = \{.*thigh_share = 1.000 \}  # joint 1", sketch.said[1][1])


def test_calibration_jogs_one_joint_and_prints_the_lines_for_the_file(uno):
    run = quadruped.load("crawler")
    servos, wires, program, _ = flashed(uno, run, "pins")
    commands = ["calibrate 1", "jog 65", "centre", "min", "jog -200", "jog -100", "angle 30", "jog -200", "min"]
    commands += ["jog -200", "jog 201", "print"]
    recording = uno.run(program, [(0.1 + 0.1 * index, text) for index, text in enumerate(commands)], 1.7)
    assert list(recording.pulses) == [wires[1]]
    widths_us = recording.pulses[wires[1]][:, 1]
    assert np.abs(np.diff(widths_us)).max() < 23 and 1000 <= widths_us.min() < 1006
    assert sum(text.startswith("error") for _, text in recording.said) == 2
    saved("\r\n".join(text for _, text in recording.said[-8:]), "printed.toml")
    servos[1] |= {"centre_us": 1500, "direction": -1, "us_per_deg": 10, "min_us": 1000}
    printed = tomllib.loads(Path("printed.toml").read_text())
    assert joints_of(printed) == [pytest.approx(servo, abs=0.006) for servo in servos]
    run.export("c", "calibrated", servos="printed.toml")
