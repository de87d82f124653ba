"""Files as people save them, made from the project's own robots."""

import re

import numpy as np
import pytest
from helpers import saved, urdf_text
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import quadruped
from quadruped import InputError

pytestmark = pytest.mark.usefixtures("in_mujoco")

TEXT = urdf_text()
WITH_COMMAS = re.sub(r"(?<=\d)\.(?=\d)", ",", TEXT).replace('version="1,0"', 'version="1.0"')
SAME = {
    "bom": b"\xef\xbb\xbf" + TEXT.encode(),
    "crlf": TEXT.replace("\n", "\r\n"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16 declared": TEXT.replace('"1.0"?>', '"1.0" encoding="utf-16"?>').encode("utf-16"),
    "utf-8 that says utf-16": TEXT.replace('"1.0"?>', '"1.0" encoding="utf-16"?>'),
    "blank first": "\n  " + TEXT,
    "comment first": "<!-- mine -->\n" + TEXT,
    "hyphens in comments": TEXT.replace("<link ", "<!-- " + "-" * 80 + " --><link "),
    "cp1252 comment": TEXT.replace("<link ", "<!-- 90° für --><link ").encode("cp1252"),
    "padding": TEXT + "\0\0",
    "decimal commas": WITH_COMMAS,
    "commas between": TEXT.replace('<axis xyz="0 0 -1"/>', '<axis xyz="0, 0, -1"/>'),
    "long axis": TEXT.replace('<axis xyz="0 0 -1"/>', '<axis xyz="0 0 -5"/>'),
    "namespace": TEXT.replace("<robot ", '<robot xmlns="http://www.ros.org" '),
    "gazebo": TEXT.replace("</robot>", "<gazebo><sensor:camera/></gazebo></robot>"),
    "transmission": TEXT.replace("</robot>", '<transmission><joint name="front_left_lift"/></transmission></robot>'),
}
LOOP = '<joint name="back" type="fixed"><parent link="front_left_leg"/><child link="{}"/></joint></robot>'
BOMB = '<!DOCTYPE r [<!ENTITY a "aaaaaaaaaa">' + "".join(
    f'<!ENTITY {b} "{f"&{a};" * 10}">' for a, b in zip("abcdefgh", "bcdefghi")
)
REFUSED = {
    "cut off": (TEXT[: len(TEXT) * 9 // 10], r"line \d+.*cut off"),
    "cut off after many comments": (SAME["hyphens in comments"][:-2000], "cut off"),
    "empty": ("", "not an XML file"),
    "unexpanded": (TEXT.replace('effort="1.5"', 'effort="${torque}"'), r"line \d+.*unexpanded"),
    "zero axis": (TEXT.replace('<axis xyz="0 0 -1"/>', '<axis xyz="0 0 0"/>'), "front_left_swing.*axis is zero"),
    "stray link": (TEXT.replace("</robot>", '<link name="spare"/></robot>'), "spare.*not attached"),
    "duplicate": (TEXT.replace('"rear_left_lift"', '"front_left_lift"'), "front_left_lift.*duplicate"),
    "loop": (TEXT.replace("</robot>", LOOP.format("rear_left_leg")), "back.*loop"),
    "loop to the root": (TEXT.replace("</robot>", LOOP.format("trunk")), "loop"),
    "undefined link": (TEXT.replace('<child link="rear_left_leg"/>', '<child link="leg"/>'), "'leg'.*not defined"),
    "thousands": (TEXT.replace('effort="1.5"', 'effort="1,500"'), r"line \d+.*1\.500 or 1500"),
    "not a number": (TEXT.replace('effort="1.5"', 'effort="nan"'), "must be a number"),
    "mimic": (TEXT.replace("</joint>", '<mimic joint="rear_left_swing"/></joint>', 1), "mimics"),
    "prismatic": (TEXT.replace("revolute", "prismatic", 1), "is prismatic"),
    "degrees": (TEXT.replace('lower="-0.6" upper="0.6"', 'lower="-35" upper="35"'), "degrees"),
    "no mass": (re.sub(r"<inertial>.*?</inertial>", "", TEXT, flags=re.S), "no link has a mass"),
    "mjcf": ("<mujoco><worldbody/></mujoco>", "has no bodies"),
    "entities": (f'{BOMB}]><robot name="&i;"/>', "entit"),
    "deep": ("<robot>" + "<a>" * 5000 + "</a>" * 5000 + "</robot>", "broken"),
    "many links": ("<robot>" + "".join(f'<link name="{i}"/>' for i in range(2000)) + "</robot>", "1000 links"),
    "huge": (TEXT + " " * 21_000_000, "20 MB"),
}


def numbers(robot):
    joints = [[*j.origin.ravel(), *j.axis, *j.limits_rad, j.torque_nm, j.speed_rad_s] for j in robot.joints]
    bodies = [[b.mass_kg, *b.centre_m, *b.inertia.ravel()] for b in robot.bodies]
    return np.concatenate([np.ravel(joints), np.ravel(bodies), robot.low_rad, robot.high_rad, [robot.leg_length_m]])


@pytest.mark.parametrize("form", SAME)
def test_a_harmless_form_gives_the_same_robot(form, crawler):
    assert numbers(quadruped.load_robot(saved(SAME[form]))) == pytest.approx(numbers(crawler))


@pytest.mark.parametrize("form", REFUSED)
def test_a_faulty_file_is_refused_with_its_cause(form, cli):
    content, words = REFUSED[form]
    path = saved(content)
    message = cli.refusal("inspect", path)
    assert str(path) in message and re.search(words, message)


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(TEXT)), st.integers(0, 400), st.sampled_from(["", "<", '"', "\0", "-", "&", "e99", ",", "9"]))
def test_a_damaged_file_is_refused_or_read_as_written(start, length, inserted):
    damaged = TEXT[:start] + inserted + TEXT[start + length // 2 * (length % 2) :]
    try:
        robot = quadruped.load_robot(saved(damaged), {"range": 0.2})
    except InputError as error:
        assert "robot.urdf" in str(error)
        return
    masses = re.findall(r'<mass\s+value="([^"]*)"', re.sub(r"<!--.*?-->", "", damaged, flags=re.S))
    assert robot.mass_kg == pytest.approx(sum(float(mass.replace(",", ".")) for mass in masses), rel=0.01)
    assert len(robot.joints) == 8 and np.isfinite(numbers(robot)).all()


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, TEXT.rindex("</robot>") + 7))
def test_a_file_cut_anywhere_is_refused(length):
    with pytest.raises(InputError):
        quadruped.load_robot(saved(TEXT[:length]))
