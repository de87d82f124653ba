import re
import runpy
import tomllib
from pathlib import Path

import numpy as np
import pytest
from helpers import saved

import quadruped

pytestmark = pytest.mark.usefixtures("_short_gait_tests")


def export(out, *options):
    return ["export", "strider", "--format", "c", "--out", out, "--servos", "mine.toml", *options]


def edited(old, new):
    saved(Path("mine.toml").read_text().replace(old, new, 1), "mine.toml")


def test_the_first_export_writes_the_file_and_no_later_one_changes_it(cli):
    assert "Wrote mine.toml" in cli(*export("first"))
    robot = quadruped.load("strider").robot
    servos = {
        name: value for name, value in tomllib.loads(Path("mine.toml").read_text()).items() if isinstance(value, dict)
    }
    assert list(servos) == robot.joint_names
    assert [servo["centre_deg"] for servo in servos.values()] == pytest.approx(np.degrees(robot.stance_rad), abs=0.01)

    lines = Path("mine.toml").read_text().replace("pin = 2,", 'pin = "a0",').replace("centre", "center").splitlines()
    as_typed = "\ufeff" + "\r\n".join(reversed(lines)) + "\r\n"
    saved(as_typed, "mine.toml")
    cli(*export("second"))
    assert Path("mine.toml").read_bytes() == as_typed.encode()
    assert Path("second/gait.h").read_text() == Path("first/gait.h").read_text().replace("{2, 0,", "{14, 0,")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("pin = 2,", "pin = 3,", "both on pin 3"),
        ("pin = 2,", "", "has no pin"),
        ("pin = 2,", "pin = 1,", "pin 1, which cannot drive a servo on an Uno"),
        ("pin = 2,", "pin = 22,", "Name your --board"),
        ("pin = 2,", 'pin = "A6",', "pin A6, which cannot"),
        ("pin = 2,", "pin = 2.5,", "front_left_hip.pin"),
        ("channel = 0,", "channel = 1,", "both on channel 1"),
        ("direction = 1,", "direction = 1, thigh_share = 1,", "has no thigh"),
        ("channel = 1,", "channel = 1, thigh_share = 4,", "at 'front_left_knee'.*its thigh"),
        ('imu_up = "+z"', 'imu_up = "X"', "different axes"),
        ("mhz = 25.0", "mhz = 25000000", "pca9685_clock_mhz"),
        ("tempo_factor = 1.0", "tempo = 1.0", "Unknown setting.*tempo_factor"),
        ('"strider"', '"other"', "for the robot 'other'"),
        ("direction = 1,", "direction = 0,", "1 or -1"),
        ("direction = 1,", "", "front_left_hip.direction is missing"),
        ("centre_us = 1500", "centre_us = 2500", "between min_us and max_us"),
        ("us_per_deg = 10.0", "us_per_deg = nan", "us_per_deg"),
        ("us_per_deg = 10.0", "us_per_deg = 10.0, trim = 3", "Unknown setting"),
        ("front_left_hip =", "front_left_hipp =", "Did you mean 'front_left_hip'"),
        ("front_left_hip =", "# front_left_hip =", "'front_left_hip' needs a line"),
        ("max_us = 2400", "max_us = 1520", "at 'front_left_hip'.*refit its horn.*robot.range"),
    ],
)
def test_a_bad_servo_file_is_refused_and_nothing_is_written(old, new, words, cli):
    cli(*export("first"))
    edited(old, new)
    assert re.search(words, cli.refusal(*export("second")))
    assert not Path("second").exists()


def test_the_ends_that_are_checked_hold_all_that_any_commands_send(cli):
    cli(*export("first"))
    edited("max_us = 2400", "max_us = 1520")
    low_us, high_us = map(int, re.search(r"(\d+) to (\d+) us", cli.refusal(*export("second"))).groups())
    edited("min_us = 600, max_us = 1520", f"min_us = {low_us}, max_us = {high_us}")
    cli("export", "strider", "--format", "python", "--out", "gait.py", "--servos", "mine.toml")
    module = runpy.run_path("gait.py")
    gait, rng, sent_rad = module["Gait"](), np.random.default_rng(0), []
    for command in rng.uniform(-1, 1, (300, 3)) * rng.choice([0, 0.15, 1, 1], (300, 3)):
        gait.drive(*command)
        sent_rad += [gait.open_loop_step()[0] for _ in range(rng.integers(100))]
    sent_us = 1500 + 10 * (np.degrees(sent_rad) - module["CENTRE_DEG"][0])
    assert low_us - 1 <= sent_us.min() < low_us + 25 and high_us - 25 < sent_us.max() <= high_us + 1


@pytest.mark.parametrize("options", ["csv --servos mine.toml", "opencat --driver pins", "c --servos mine.h"])
def test_an_option_that_a_format_cannot_obey_is_refused(options, cli):
    assert options.split()[1] in cli.refusal("export", "strider", "--out", "out", "--format", *options.split())
    assert not list(Path().iterdir())


@pytest.mark.parametrize("out", ["nowhere/../mine.toml", "./mine.toml", "MINE.toml", "mine.toml/gait.py"])
def test_no_export_takes_the_place_of_the_servo_file(out, cli):
    arguments = ["export", "strider", "--format", "python", "--servos", "mine.toml", "--out"]
    assert "another --out" in cli.refusal(*arguments, out) and not list(Path().iterdir())
    calibrated = saved("# my calibration", "mine.toml")
    assert "another --out" in cli.refusal(*arguments, out) and calibrated.read_text() == "# my calibration"


@pytest.mark.usefixtures("in_mujoco")
def test_a_file_serves_its_robot_with_any_settings_and_no_other_of_that_name(cli):
    def exporting(folder, measures, *settings):
        Path(folder).mkdir()
        cli("new", f"{folder}/dog.urdf", *measures.split())
        cli(
            "train",
            "--robot",
            f"{folder}/dog.urdf",
            "--steps",
            1,
            "--set",
            "robot.range=0.2",
            *settings,
            "--out",
            f"{folder}/run",
        )
        return "export", f"{folder}/run", "--format", "python", "--out", f"{folder}/gait.py"

    assert "Wrote dog-servos.toml" in cli(*exporting("first", "--thigh 0.1"))
    cli(*exporting("heavier", "--thigh 0.1 --centre-of-mass back 1cm", "--set", "robot.forward=-x"))
    for folder, measures in (("longer", "--thigh 0.11"), ("turned", "--thigh 0.1 --knees forward")):
        assert "a robot of another shape" in cli.refusal(*exporting(folder, measures))


def test_the_file_of_an_earlier_release_opens_and_is_told_how_to_name_its_robot(cli):
    line = "{} = {{ pin = {}, channel = {}, direction = 1, centre_us = 1500, centre_deg = {}, "
    line += "us_per_deg = 10.0, min_us = 600, max_us = 2400 }}\n"
    robot = quadruped.load("strider").robot
    joints = enumerate(zip(robot.joint_names, np.degrees(robot.stance_rad)))
    earlier = "".join(line.format(name, 6 + index, index, stance_deg) for index, (name, stance_deg) in joints)
    saved(earlier, "mine.toml")
    told = cli(*export("first"))
    assert "'rear_right_knee' will twitch" in told
    saved("\n".join(re.findall("^robot_.*", told, re.M)) + "\n" + earlier, "mine.toml")
    assert "whose it is" in told and "whose it is" not in cli(*export("second"))
