"""The gait test's figures against motions whose figures are known, and its words."""

import numpy as np
import pytest
from helpers import ENGINES, trot

import quadruped
from quadruped import defaults
from quadruped.env import QuadrupedEnv
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.names import feet_in_words
from quadruped.robot_files.load import robot_file
from quadruped.runs.gait_test import trace_trial


def still(_):
    return np.zeros(8)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_standing_robot_has_every_foot_down_and_nothing_else(engine):
    gait = quadruped.evaluate(still, engine=engine)
    assert (gait.off_feet_share, gait.servo_limit_share, gait.walks) == (0, 0, False)
    assert gait.foot_lift_legs < 0.005 and gait.tilt_deg < 0.5
    assert gait.faults == ("it is slower than 0.5 leg lengths a second", "it drags its feet")


@pytest.mark.parametrize("engine", ENGINES)
def test_a_robot_that_slides_downhill_slips_as_far_as_it_travels_and_does_not_walk(engine):
    gait = quadruped.evaluate(still, engine=engine, world={"friction": 0.01, "slope_deg": -0.7})
    assert gait.speed_legs_s > 0.5 and gait.foot_slip == pytest.approx(1, rel=0.05)
    assert not gait.walks and gait.faults[0] == "it drags its feet"
    assert gait.world == "friction=0.01, slope_deg=-0.7"


@pytest.mark.parametrize("engine", ENGINES)
def test_the_feets_heights_are_those_of_the_plain_kinematics(engine):
    env = QuadrupedEnv(engine=engine)
    frames = []
    with env.observed_by(frames.append):
        trace = trace_trial(env, trot())
    kinematics, feet = Kinematics(env.robot), [leg.foot_body for leg in env.robot.legs]
    for frame, heights_m in list(zip(frames, trace.footfalls().heights_m, strict=True))[::37]:
        poses = frame.state.pose @ kinematics.body_poses(np.array(frame.state.angles_rad))
        lowest = [(poses[body] @ [*kinematics.hulls[body][-1, :3], 1])[2] - 0.011 for body in feet]
        assert heights_m == pytest.approx(lowest, abs=1e-6)
    tilts = [frame.state.tilt_rad for frame in frames]
    assert trace.footfalls().tilts_rad == pytest.approx(tilts, abs=1e-6)


def test_a_robot_on_its_knees_is_told_so():
    folded = quadruped.load_robot(robot_file("strider"), {"range": 0.5})
    gait = quadruped.evaluate(lambda _: np.tile([-1.0, -1.0], 4), folded)
    assert gait.off_feet_share == 1 and "it kneels for 100% of the time" in gait.faults


def test_weak_servos_are_said_to_be_at_their_limit():
    assert quadruped.evaluate(trot()).strain == ""
    weak = quadruped.evaluate(trot(), world={"spin_up": 10})
    assert weak.servo_limit_share > 0.5 and "servos are at their limit" in weak.strain


@pytest.mark.parametrize(
    ("chosen", "words"),
    [
        ([0, 0, 1, 1], "rear feet"),
        ([1, 0, 1, 0], "left feet"),
        ([0, 1, 0, 0], "front right foot"),
        ([1, 0, 0, 1], "front left and rear right feet"),
        ([1, 1, 1, 1], "feet"),
    ],
)
def test_feet_are_named(chosen, words, crawler):
    assert feet_in_words(crawler, np.array(chosen, bool)) == words


def test_a_run_is_judged_in_its_own_world(cli, monkeypatch):
    monkeypatch.setattr("quadruped.runs.gait_test.TRIAL_S", 6.0)
    options = ["--set", "world.slope_deg=40", "--set", "world.friction=0.5", "--minutes", 0.5, "--out"]
    printed = cli("train", *options, "run")
    assert "does not walk" in printed and "a world with friction=0.5, slope_deg=40" in printed
    assert "--set 'world.slope_deg=" in printed and "--perfect-world" in printed
    assert cli.json("evaluate", "run")["speed_m_s"] < (-1 if defaults.HAS_BULLET else -0.2)  # in MuJoCo it falls
    perfect = cli.json("evaluate", "run", "--perfect-world")
    assert perfect["world"] == "" and abs(perfect["speed_m_s"]) < 0.4
    assert cli.json("evaluate", "run", "--set", "world.slope_deg=1")["world"] == "friction=0.5, slope_deg=1"
    assert "slope_deg=40" in cli("compare", "--seeds", 1, *options, "study")


def test_a_users_reward_is_judged_by_its_return(in_mujoco, cli):
    name = "troublesome:backwards"
    printed = cli("train", "--agent", "planner", "--reward", name, "--minutes", 3, "--out", "run")
    verdict = printed.splitlines()[1]
    assert verdict.startswith("By your reward, its mean return is") and "It goes backwards at" in verdict
    assert "longer" not in printed and f"play run --reward {name}" in printed
    named = cli.json("evaluate", "run", "--reward", name)
    assert named["mean_return"] == pytest.approx(-20 * named["path_speed_m_s"] / named["leg_length_m"], rel=0.05)
    assert named["path_speed_m_s"] < -0.08 and cli.json("evaluate", "run")["mean_return"] is None
    assert f"add --reward {name}" in cli("evaluate", "run")
    assert "--reward" in cli.refusal("train", "--resume", "run", "--minutes", 4)


@pytest.mark.parametrize("agent", ["planner", "cma-es", "actor-critic"])
def test_every_term_of_a_reward_is_honoured(agent):
    def work_j(cost):
        def reward(step):
            return {"forward": step.forward / step.leg_length, "energy": -cost * step.work}

        settings = {"curve_trials": 0, "env.engine": "mujoco"}
        run = quadruped.train(agent=agent, minutes=12, reward=reward, settings=settings)
        return trace_trial(run.make_env(), run.policy).total("work")

    assert work_j(cost=20) < 0.6 * work_j(cost=0)


def test_a_step_has_contacts_slip_torques_and_work():
    env, policy, frames = QuadrupedEnv(), trot(), []
    env.reset(seed=0)
    env.step(policy(None))
    before_rad = env.last_step.angles
    with env.observed_by(frames.append):
        env.step(policy(None))
    step = env.last_step
    torques = np.array([frame.torques_nm for frame in frames])
    turned = np.diff([before_rad, *(frame.state.angles_rad for frame in frames)], axis=0)
    assert step.torques == pytest.approx(np.sqrt(np.mean(torques**2, axis=0)))
    assert step.work == pytest.approx(np.maximum(torques * turned, 0).sum())
    touching = [[leg.foot_body in dict(frame.contacts) for leg in env.robot.legs] for frame in frames]
    assert step.contacts == pytest.approx(np.mean(touching, axis=0), abs=0.15 if defaults.HAS_BULLET else 0.2)
    assert 0 < step.slip < step.drag and step.lifts.max() > 0.01


@pytest.mark.parametrize("period_s", [0.02, 0.4])
def test_latency_delays_the_commands_at_any_period(period_s):
    def first_motion_s(latency_s):
        env, frames = QuadrupedEnv(period_s=period_s, world={"latency_s": latency_s}), []
        env.observers.append(frames.append)
        env.reset(seed=0)
        for _ in range(round(0.8 / period_s)):
            env.step(np.ones(8))
        return next(frame.time_s for frame in frames if frame.state.angles_rad[0] > 0.2)

    assert first_motion_s(0.5) - first_motion_s(0.0) == pytest.approx(0.5, abs=0.011)
