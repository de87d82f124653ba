"""Meshes and xacro, with crawler's trunk as the mesh."""

import shutil

import numpy as np
import pytest
import trimesh
from helpers import ENGINES, load, reported, saved, urdf_text, urdf_tree

import quadruped
from quadruped import InputError
from quadruped.physics import simulate
from quadruped.physics.interface import Conditions
from quadruped.robot.geometry import balls, bounds
from quadruped.robot_files import expand_xacro, meshes

pytestmark = pytest.mark.usefixtures("in_mujoco")

SIDES_M = (0.26, 0.12, 0.046)
BOX = trimesh.creation.box(SIDES_M)
STL = BOX.export(file_type="stl")
SOLID, DRAWN = '<box size="0.26 0.12 0.046"/>', '<box size="0.15 0.09 0.038"/>'
XACRO = '<robot xmlns:xacro="http://www.ros.org/wiki/xacro" name="r">{}</robot>'


def with_mesh(reference, content=STL, file="meshes/trunk.stl", shape=SOLID, **settings):
    saved(content, f"renamed/{file}")
    path = saved(urdf_text().replace(shape, f'<mesh filename="{reference}"/>'), "renamed/urdf/robot.urdf")
    return quadruped.load_robot(path, settings | {"range": 0.2})


def trunk_sides_m(robot):
    return np.ptp(bounds(balls(robot.bodies[0].collisions)), axis=0)


@pytest.mark.parametrize(
    "reference",
    [
        "../meshes/trunk.stl",
        "package://my_robot/meshes/trunk.stl",
        "package://my_robot/meshes/TRUNK.STL",
        "..\\meshes\\trunk.stl",
        "C:/Users/me/robot/Meshes/trunk.stl",
        "file:///home/me/robot/meshes/trunk.stl",
        "package://trunk.stl",
    ],
)
def test_a_mesh_is_found_by_the_end_of_its_path(reference):
    assert trunk_sides_m(with_mesh(reference)) == pytest.approx(SIDES_M)


def test_a_package_elsewhere_is_named_by_a_setting():
    saved(STL, "far/away/parts/body.stl")
    with pytest.raises(InputError, match=r"body\.stl was not found.*robot\.packages"):
        with_mesh("package://other/parts/body.stl")
    assert with_mesh("package://other/parts/body.stl", packages={"other": "far/away"}).stands


@pytest.mark.parametrize(("kind", "suffix"), [("stl_ascii", "stl"), ("obj", "obj"), ("dae", "dae")])
def test_each_format_collides(kind, suffix):
    robot = with_mesh(f"trunk.{suffix}", BOX.export(file_type=kind), f"meshes/trunk.{suffix}")
    assert trunk_sides_m(robot) == pytest.approx(SIDES_M)
    for engine in ENGINES:
        physics = simulate(engine, robot, 0.001, 40)
        for height_m in (0.03, 0.02):  # the trunk is 0.023 m deep
            physics.reset(robot.stance_rad, Conditions.nominal(robot), height_m=height_m)
            physics.advance(robot.stance_rad[None, None])
            assert (0 in dict(physics.contacts())) == (height_m < 0.023)


@pytest.mark.parametrize(
    "content",
    [b"", STL[:300], BOX.export(file_type="stl_ascii")[:900], b"version https://git-lfs.github.com/spec/v1\n"],
    ids=["empty", "cut", "cut text", "lfs"],
)
def test_a_damaged_mesh_is_refused_if_it_collides_and_reported_if_it_is_drawn(content):
    with pytest.raises(InputError, match=r"trunk\.stl is (empty|a Git LFS)"):
        with_mesh("trunk.stl", content)
    assert "Drawn plainly" in with_mesh("trunk.stl", content, shape=DRAWN).repairs[0]


def test_meshes_in_millimetres_are_refused_until_they_are_scaled():
    large = BOX.copy().apply_scale(1000).export(file_type="stl")
    with pytest.raises(InputError, match=r"260 m long.*mesh_scale=0\.001"):
        with_mesh("trunk.stl", large)
    assert trunk_sides_m(with_mesh("trunk.stl", large, mesh_scale=0.001)) == pytest.approx(SIDES_M)


def test_too_many_triangles_are_refused(monkeypatch):
    monkeypatch.setattr(meshes, "MAX_TRIANGLES", 10)
    with pytest.raises(InputError, match="over 10 triangles"):
        with_mesh("trunk.stl")


def test_a_run_outlives_its_robots_folder(cli):
    with_mesh("trunk.stl", trimesh.creation.icosphere(4, 0.05).export(file_type="stl"), shape=DRAWN)
    cli("train", "--robot", "renamed/urdf/robot.urdf", "--minutes", 0.5, "--out", "run")
    before = cli.json("evaluate", "run")
    shutil.rmtree("renamed")
    shutil.move("run", "moved")
    assert cli.json("evaluate", "moved") == before
    cli("record", "moved", "--out", "strip.png")
    cli("train", "--resume", "moved", "--minutes", 1)


def test_xacro_is_expanded_with_includes_and_arguments():
    inner = urdf_text().split('<robot name="crawler">')[1].removesuffix("</robot>\n")
    inner = inner.replace('effort="1.5"', 'effort="${2 * half}"').replace(
        SOLID, '<mesh filename="$(find old)/meshes/trunk.stl"/>'
    )
    saved(STL, "new/meshes/trunk.stl")
    saved(
        "\ufeff\n" + XACRO.format(f'<xacro:macro name="body" params="half">{inner}</xacro:macro>'),
        "new/urdf/body.xacro",
    )
    top = '<xacro:arg name="h" default="0.6"/><xacro:include filename="$(find old)/urdf/body.xacro"/>'
    top += '<xacro:body half="$(arg h)"/>'
    path = saved(XACRO.format(top), "new/urdf/robot.urdf.xacro")
    assert quadruped.load_robot(path).joints[0].torque_nm == 1.2
    assert quadruped.load_robot(path, {"xacro": {"h": 1}}).joints[0].torque_nm == 2


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('<link name="${nothing}"/>', "nothing"),
        ('<xacro:include filename="$(find gone)/a.xacro"/>', r"gone/a\.xacro, which was not found"),
        ('<xacro:macro name="m"><xacro:m/></xacro:macro><xacro:m/>', "recursion"),
        ('<link name="${factorial(10**8)}"/>', "did not finish"),
    ],
)
def test_faulty_xacro_is_refused(body, words, monkeypatch):
    if words == "did not finish":
        monkeypatch.setattr(expand_xacro, "TIME_LIMIT_S", 2)
    with pytest.raises(InputError, match=words):
        quadruped.load_robot(saved(XACRO.format(body), "robot.xacro"))


def test_a_collada_file_is_read_in_its_own_unit():
    dae = (
        BOX.copy()
        .apply_scale(1000)
        .export(file_type="dae")
        .replace(b"<asset>", b'<asset><unit meter="0.001" name="mm"/>')
    )
    assert trunk_sides_m(with_mesh("trunk.dae", dae, "meshes/trunk.dae")) == pytest.approx(SIDES_M)


def test_a_glb_file_has_y_up_unless_it_is_set():
    glb = BOX.export(file_type="glb")
    length_m, width_m, height_m = SIDES_M
    robot = with_mesh("trunk.glb", glb, "meshes/trunk.glb")
    assert trunk_sides_m(robot) == pytest.approx((length_m, height_m, width_m)) and reported(robot, "robot.glb_up")
    assert trunk_sides_m(with_mesh("trunk.glb", glb, "meshes/trunk.glb", glb_up="z")) == pytest.approx(SIDES_M)


def test_many_missing_meshes_get_one_note_and_one_hint():
    tree = urdf_tree()
    for number, geometry in enumerate(tree.findall("link/visual/geometry")):
        geometry[:] = [geometry.makeelement("mesh", filename=f"package://gone/{number}.stl")]
    (note,) = load(tree, range=0.2).repairs
    assert note.count("robot.packages") == 1 and "0.stl" in note


def test_outside_its_package_it_reads_only_a_folder_for_meshes():
    private = saved(STL, "private/invention.stl")
    with pytest.raises(InputError, match="outside the robot's package"):
        with_mesh(private.as_posix())
    saved(STL, "beside/meshes/body.stl")
    assert trunk_sides_m(with_mesh("package://beside/meshes/body.stl")) == pytest.approx(SIDES_M)
