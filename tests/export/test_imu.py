"""The sketch with an MPU6050 that reads the simulated robot, which its pulses drive."""

import numpy as np
import pytest
from uno import FRAME_S, angles_rad, assert_safe_and_on_time, flashed, repeated, walked

import quadruped
from quadruped.env import QuadrupedEnv

pytestmark = pytest.mark.usefixtures("_short_gait_tests")

ON_ITS_SIDE = {"imu_forward": "-y", "imu_up": "+x"}
TO_CHIP = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])


def test_on_a_nano_it_holds_its_heading_in_spite_of_servo_offsets_and_the_gyros_bias(uno, twelve_joints):
    servos, wires, program, flash_bytes = flashed(uno, twelve_joints, "pca9685", imu="mpu6050", **ON_ITS_SIDE)
    assert flash_bytes <= 30_720
    offsets_rad = 0.03 * np.array([1, 1, 1, 1, -1, -1, -1, 1, 1, -1, -1, -1])
    script = [(0.02, "stand"), *repeated("walk", 3.2, 13)]
    with twelve_joints.make_env() as env:
        with uno.start(program, script) as sketch:
            held_rad = walked(sketch, env, servos, wires, 13, offsets_rad, TO_CHIP)
        blind_rad = walked(uno.run(program, script, 13), env, servos, wires, 13, offsets_rad)
    assert_safe_and_on_time(servos, wires, sketch)
    assert [text for _, text in sketch.said] == ["limp", "waking", "imu: ready", "standing", "walking"]
    assert abs(np.mean(held_rad[-25:])) < np.radians(5) < np.radians(20) < abs(blind_rad[-1])


def test_it_levels_its_trunk_and_goes_on_when_the_imu_is_lost(uno):
    run = quadruped.load("crawler")
    servos, wires, program, _ = flashed(uno, run, "pins", imu="mpu6050")
    with uno.start(program, [(0.02, "stand"), *repeated("walk", 4.1, 5.5)]) as sketch:
        for state, up_g, until_s in ((1, (0, 0, -1), 1.2), (1, (0, 0.1, 1), 4), (0, (0, 0, 1), 5.5)):
            sketch.set_imu(state, up_g)
            sketch.run_until(until_s)
        sketch.set_imu(2)
        sketch.run_until(8.5)
    assert_safe_and_on_time(servos, wires, sketch)
    told = [text.removeprefix("imu: ").split(",")[0] for _, text in sketch.said if text.startswith("imu")]
    assert told == ["not upright", "ready", "no answer", "keep still", "ready"]
    assert np.ptp(sketch.widths_at(wires, np.arange(5, 5.5, FRAME_S)), axis=0).max() > 100
    with QuadrupedEnv("crawler", task="drive", observe=["roll"]) as env:
        env.reset(seed=0)
        action = env.robot.action_for(angles_rad(servos, sketch.widths_at(wires, [4])[0]))
        roll_rad = [env.step(action)[0][0] for _ in range(40)][-1] * np.pi / 3
    assert roll_rad < -0.08  # against the 0.1 that it reads


def test_an_imu_is_refused_for_a_gait_that_cannot_use_it(walker, cli):
    assert "no use for an IMU" in cli.refusal("export", walker.path, "--format", "c", "--out", "s", "--imu", "mpu6050")
