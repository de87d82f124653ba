import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, assume, given, settings
from hypothesis import strategies as st

import quadruped
from quadruped.env import QuadrupedEnv
from quadruped.new_robot.write import write_robot
from quadruped.robot.kinematics import Kinematics, hips_m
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


DOG = ("--joints", 3, "--thigh", "11cm", "--shank", "13cm", "--mass", 1.9, "--servo", "DS3218")


@pytest.mark.usefixtures("in_mujoco")
@pytest.mark.parametrize(
    ("knees", "ways"),
    [("back", "back back"), ("forward", "forward forward"), ("inward", "back forward"), ("outward", "forward back")],
)
def test_the_robot_is_as_it_was_measured(knees, ways, cli):
    shape = ("--hips", "21cm", "8cm", "--height", "19cm", "--offset", "4cm", "--knees", knees)
    cli("new", "dog.urdf", *DOG, *shape, "--centre-of-mass", "back", "20mm", "left", "3mm")
    robot, facts = quadruped.load_robot("dog.urdf", {"range": 0.2}), cli.json("inspect", "dog.urdf")
    hips, kinematics = hips_m(robot), Kinematics(robot)
    assert np.ptp(hips, axis=0) == pytest.approx((0.21, 0.08, 0), abs=1e-4)
    assert (kinematics.centre_of_mass_m(robot.stance_rad) - hips.mean(axis=0))[:2] == pytest.approx(
        (-0.02, 0.003), abs=1e-4
    )
    assert kinematics.feet_m(robot.stance_rad)[0, 1] - hips[0, 1] == pytest.approx(0.04, abs=1e-4)
    assert (facts["standing_height_m"], facts["mass_kg"]) == pytest.approx((0.19, 1.9), abs=1e-3)
    assert [facts["joints"][hip]["limb_way"].split()[0] for hip in (1, 7)] == ways.split()
    assert facts["stands"] and not robot.stance_rad.any() and not robot.repairs


@pytest.mark.usefixtures("in_mujoco")
@pytest.mark.parametrize("joints", [2, 3])
def test_inspect_gives_the_angles_that_a_protractor_would(joints, cli):
    legs = ("--kind", "sprawling", "--joints", joints, "--thigh", "5cm", "--shank", "9cm")
    cli("new", "ant.urdf", *legs, "--height", "7cm")
    facts = cli.json("inspect", "ant.urdf")
    swing, *lifts = facts["joints"][:joints]
    from_down = {"up from level": 90, "down from level": -90, "out from straight down": 0}
    drop_m = (
        np.cos(np.radians([joint["limb_deg"] + from_down[joint["limb_way"]] for joint in lifts]))
        @ [0.05, 0.09][-len(lifts) :]
    )
    assert (facts["standing_height_m"], drop_m) == pytest.approx((0.07, 0.07), abs=0.003)
    assert swing["limb_deg"] == pytest.approx(0, abs=0.01) and lifts[-1]["limb_way"] == "out from straight down"
    assert np.ptp(lifts[-1]["wide_range_rad"]) > np.ptp(lifts[-1]["range_rad"])
    assert re.search(r"hips are 70 mm above.*wide range.*straight out", cli("inspect", "ant.urdf"), re.S)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--height 24cm", "--height"),
        ("--height 190", "--height"),
        ("--hips 2cm 8cm", "--hips"),
        ("--offset 40", "--offset"),
        ("--knees sideways", "--knees"),
        ("--kind sprawling --knees back", "--knees"),
        ("--centre-of-mass back", "direction and a length"),
        ("--centre-of-mass back 15cm", "outside the body"),
    ],
)
def test_an_impossible_shape_is_refused(options, words, cli):
    assert words in cli.refusal("new", "dog.urdf", *DOG, *options.split())
    assert not Path("dog.urdf").exists()
