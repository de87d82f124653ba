import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st

import quadruped
from quadruped.env import QuadrupedEnv
from quadruped.new_robot.write import write_robot
from quadruped.robot.statics import standing_shares
from quadruped.robot_files.servo_table import SERVOS


@st.composite
def options(draw):
    legs, joints = draw(st.sampled_from([4, 6, 8])), draw(st.sampled_from([2, 3]))
    servo = draw(st.sampled_from(SERVOS))
    shank_m = draw(st.floats(0.04, 0.2))
    thigh_m = shank_m * draw(st.floats(0.25, 2.5))
    shares = [draw(st.floats(0.15, 0.5)) * legs, draw(st.floats(0.25, 1.2)), draw(st.floats(0.1, 0.5))]
    return {
        "kind": draw(st.sampled_from(["upright", "sprawling"])),
        "legs": legs,
        "joints": joints,
        "body": [share * (thigh_m + shank_m) for share in shares],
        "thigh": thigh_m,
        "shank": shank_m,
        "mass": legs * joints * servo.mass_kg * draw(st.floats(1.1, 4)),
        "servo": servo.name,
    }


@settings(max_examples=20, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(options())
def test_every_robot_whose_servos_can_carry_it_stands(tmp_path_factory, chosen):
    path = tmp_path_factory.mktemp("new") / "robot.urdf"
    try:
        write_robot(path, chosen)
    except quadruped.InputError:
        assume(False)
    robot = quadruped.load_robot(path, {"range": 0.2})
    assume(standing_shares(robot).max() < 0.6)
    assert robot.stands and robot.mirror is not None and (robot.forward, robot.up) == ("+x", "+z")
    assert (len(robot.legs), len(robot.joints)) == (chosen["legs"], chosen["legs"] * chosen["joints"])
    assert robot.mass_kg == pytest.approx(chosen["mass"], rel=1e-3)
    assert robot.leg_length_m == pytest.approx(chosen["thigh"] + chosen["shank"], rel=1e-3)
    assert not [line for line in robot.repairs if "Inertia" in line or "cannot be real" in line]


def test_a_new_robot_needs_no_repair_and_walks(cli, in_mujoco):
    assert "It stands" in cli("new", "a&b 'c'.urdf", "--thigh", "7cm", "--mass", "900g", "--servo", "sts3215")
    facts = cli.json("inspect", "a&b 'c'.urdf")
    assert (facts["name"], facts["joints"][0]["spin_up_s"]) == ("a&b 'c'", 0.047)
    assert not [line for line in facts["repairs"] if "steps" not in line]
    assert quadruped.train("a&b 'c'.urdf", "cpg", minutes=2, settings={"curve_trials": 0}).evaluate().walks
    before = Path("a&b 'c'.urdf").read_bytes()
    assert "never overwritten" in cli.refusal("new", "a&b 'c'.urdf") and Path("a&b 'c'.urdf").read_bytes() == before


def test_a_hexapod_with_light_links_stands_still():
    write_robot(Path("light.urdf"), {"kind": "sprawling", "legs": 6, "joints": 3, "servo": "AX-12A"})
    text = Path("light.urdf").read_text().split("<joint", 1)
    light = re.sub(r'mass value="[^"]*"', 'mass value="0.002"', text[1])
    Path("light.urdf").write_text(f"{text[0]}<joint{light}")
    with QuadrupedEnv(quadruped.load_robot("light.urdf", {"range": 0.2})) as env:
        env.reset(seed=0)
        positions_m = [env.step(np.zeros(18))[4]["position"] for _ in range(12)]
        assert np.ptp(env.last_step.state.track.angles_rad[0], axis=0).max() < 0.002
    assert positions_m[-1] == pytest.approx(positions_m[4], abs=0.001)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--thigh 80", "--thigh has 80 m"),
        ("--shank -0.1", "--shank"),
        ("--shank nan", "--shank"),
        ("--thigh 0.3 --shank 0.02", "--thigh must be"),
        ("--legs 5", "--legs"),
        ("--joints four", "--joints"),
        ("--kind biped", "--kind"),
        ("--legs 8 --body 0.05 0.1 0.03 --thigh 0.1", "--body is too short"),
        ("--body 0.3 0.03 0.3", "--body is too narrow or too tall"),
        ("--mass 0.2 --servo AX-12A", "servos alone weigh 0.44"),
        ("--mass 900", "--mass is 900 kg"),
        ("--servo SG900", "Did you mean 'SG90'"),
    ],
)
def test_what_is_impossible_is_refused_by_name(arguments, words, cli):
    assert words in cli.refusal("new", "robot.urdf", *arguments.split())
    assert not list(Path().iterdir())


def test_pybullet_itself_loads_a_new_robot(cli, in_mujoco):
    pybullet = pytest.importorskip("pybullet")
    cli("new", "a&b.urdf")
    client = pybullet.connect(pybullet.DIRECT)
    assert pybullet.getNumJoints(pybullet.loadURDF("a&b.urdf", physicsClientId=client), client) == 8
    pybullet.disconnect(client)
