"""Other people's robots: those of pybullet_data, and those in ../shared/robots where that folder exists."""

import pytest
from helpers import BULLET_DATA as DATA
from helpers import ROOT, needs_bullet

import quadruped
from quadruped.env import QuadrupedEnv
from quadruped.robot_files.expand_xacro import expand
from quadruped.robot_files.overrides import Overrides
from quadruped.robot_files.xmlfile import read_xml

SHARED = ROOT.parent / "shared" / "robots"
LEGGED = {
    DATA / "a1/a1.urdf": (4, 12, "+x"),
    DATA / "aliengo/aliengo.urdf": (4, 12, "+x"),
    DATA / "laikago/laikago_toes.urdf": (4, 12, "+z"),
    DATA / "mini_cheetah/mini_cheetah.urdf": (4, 12, "+x"),
    DATA / "quadruped/spirit40.urdf": (4, 12, "+x"),
    DATA / "quadruped/vision60.urdf": (4, 12, "+x"),
    SHARED / "ant/urdf/ant.urdf": (4, 8, "+y"),
    SHARED / "bittle_esp32/models/bittle_esp32.urdf": (4, 8, "+x"),
    SHARED / "champ/champ_description/urdf/champ.urdf": (4, 12, "+x"),
    SHARED / "mini_pupper/mini_pupper_description/urdf/mini_pupper/mini_pupper_description.urdf.xacro": (4, 12, "+x"),
    SHARED / "phantomx/urdf/phantomx.urdf": (6, 18, "+x"),
    SHARED / "pupper/puppersim/data/pupper_v2a.urdf": (4, 12, "-y"),
}
OTHERS = {
    DATA / "quadruped/minitaur.urdf": "closed linkages",
    DATA / "kuka_iiwa/model.urdf": "robot arm",
    DATA / "racecar/racecar.urdf": "car",
    DATA / "humanoid/humanoid.urdf": "humanoid or another biped",
}


def present(paths):
    return [pytest.param(p, id=p.name, marks=pytest.mark.skipif(not p.exists(), reason="not here")) for p in paths]


@pytest.mark.parametrize("path", present(LEGGED))
def test_it_loads_weighs_what_its_file_says_and_stands(path, cli, monkeypatch):
    monkeypatch.setattr("quadruped.robot_files.calibrate.TRIAL_ACTIONS", 5)  # they choose only the range
    facts = cli.json("inspect", path)
    root = expand(path, Overrides()) if path.suffix == ".xacro" else read_xml(path)
    assert facts["mass_kg"] == pytest.approx(
        sum(float(m.get("value")) for m in root.findall("link/inertial/mass")), rel=0.01
    )
    assert (len(facts["legs"]), len(facts["joints"]), facts["forward"]) == LEGGED[path]
    assert facts["stands"] and facts["symmetric"] and facts["urdf"] == str(path.resolve())


@pytest.mark.parametrize("path", present([DATA / "laikago/laikago_toes.urdf", SHARED / "phantomx/urdf/phantomx.urdf"]))
def test_long_legs_hold_their_stance_and_do_not_creep(path):
    with QuadrupedEnv(path) as env:
        robot = env.robot
        env.reset(seed=1)
        stance = 2 * (robot.stance_rad - robot.low_rad) / (robot.high_rad - robot.low_rad) - 1
        steps = [env.step(stance)[4] for _ in range(30)]
    assert steps[-1]["angles"] == pytest.approx(robot.stance_rad, abs=0.04)
    assert steps[-1]["position"] == pytest.approx(steps[5]["position"], abs=0.002)


@pytest.mark.parametrize("path", present(OTHERS))
def test_what_is_not_legged_is_named(path, cli):
    assert OTHERS[path] in cli.refusal("inspect", path).removeprefix(f"error: {path}")


@needs_bullet
@pytest.mark.parametrize(
    "path", present([DATA / "mini_cheetah/mini_cheetah.urdf", SHARED / "bittle_esp32/models/bittle_esp32.urdf"])
)
def test_either_engine_calibrates_it_alike(path, request):
    in_bullet = quadruped.load_robot(path)
    request.getfixturevalue("without_bullet")
    in_mujoco = quadruped.load_robot(path)
    assert in_mujoco.stands and in_mujoco.stance_rad == pytest.approx(in_bullet.stance_rad)
    assert in_mujoco.high_rad - in_mujoco.low_rad == pytest.approx(in_bullet.high_rad - in_bullet.low_rad, rel=0.21)
    assert len(in_mujoco.wide_colliding_bodies) == pytest.approx(len(in_bullet.wide_colliding_bodies), rel=0.2)
