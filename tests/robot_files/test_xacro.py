"""xacro's own result is the standard, but no file's code is ever run."""

import subprocess
from pathlib import Path

import pytest
import xacro
from helpers import saved

from quadruped import InputError
from quadruped.robot_files import expressions
from quadruped.robot_files.expand_xacro import expand
from quadruped.robot_files.locate import Locator
from quadruped.robot_files.overrides import Overrides

pytestmark = pytest.mark.usefixtures("in_mujoco")

XACRO = '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">\n{}\n</robot>'
SERVED = [
    "-2 ** 3 / 4 + 7 // 2 % 2",
    "radians(30) + math.cos(pi / 3) * sqrt(2)",
    "'a' if 1 < side <= 2 and not False else None",
    "[x * side for x in python.range(4) if x != 1][::-1]",
    "dict(a=1, **dict(b=2))['b'] + max(*[1, 5])",
    "' '.join(map(str, 'a,b'.upper().split(',')))",
    "'%s_%.1f' % ('leg', side) + '{}{x:02d}'.format('a', x=side) + f'{side + 1}'",
    "xacro.dotify(dict(leg=dict(length=0.1))).leg.length",
    "python.isinstance(side, int) and python.sum(v for k, v in dict(a=1).items())",
    "xacro.tokenize('1 2;3')",
]
ESCAPES = [
    "[f.__globals__['os'].mkdir('ran') for f in [xacro.load_yaml]]",
    "(lambda: xacro.load_yaml.__globals__['os'].mkdir('ran'))()",
    "python.vars(xacro.load_yaml)",
    "python.type(1)",
    "'{0.__globals__}'.format(xacro.load_yaml)",
    "str.format('{0.__globals__}', xacro.load_yaml)",
    "(x for x in [1]).gi_frame",
    "math.root",
    "__builtins__",
    "list(python.range(10**10))",
]


def expanded_names(path, **settings):
    return [link.get("name") for link in expand(path, Overrides(**settings)).iter("link")]


@pytest.mark.parametrize("expression", SERVED)
def test_what_real_files_use_gives_xacros_own_result(expression):
    expected = xacro.safe_eval(expression, xacro.create_global_symbols() | {"side": 2})
    assert expressions.evaluate(expression, expressions.harmless_symbols() | {"side": 2}) == expected


@pytest.mark.parametrize("expression", ESCAPES)
def test_anything_else_is_refused(expression):
    with pytest.raises(Exception, match=r"not allowed|not available|may not|at most|vars|type|root"):
        expressions.evaluate(expression, expressions.harmless_symbols())
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "body",
    [
        f'<xacro:property name="p" value="${{{ESCAPES[0]}}}"/>\n<link name="${{p}}"/>',
        """<link name="$(eval sin.self)"/>""",
        """<link name="${xacro.load_yaml('a.yaml')}"/>""",
    ],
)
def test_a_file_that_would_run_code_is_refused_by_line(body, cli):
    saved(f'a: !degrees "{ESCAPES[0]}"', "a.yaml")
    message = cli.refusal("inspect", saved(XACRO.format(f'{body}<xacro:property name="q" value="1"/>'), "robot.urdf"))
    assert "never runs code" in message and ("line 2" in message or "yaml" in body)
    assert not Path("ran").exists()


@pytest.mark.parametrize("has_manifests", [False, True])
def test_includes_yaml_globs_and_arguments_are_as_in_xacro(has_manifests):
    top = """<xacro:arg name="word" default=""/><link name="$(arg word)"/>
    <xacro:include filename="nowhere/gone.xacro" optional="true"/>
    <xacro:include filename="$(find b)/urdf/robot.xacro"/>
    <xacro:include filename="$(find b)/urdf/parts/*.xacro"/>"""
    path = saved(XACRO.format(top), "my [1]/a/urdf/robot.xacro")
    saved("name: from_a", "my [1]/a/urdf/sizes.yaml")
    saved("name: from_b", "my [1]/b/urdf/sizes.yaml")
    saved(XACRO.format("""<link name="${xacro.load_yaml('sizes.yaml').name}"/>"""), "my [1]/b/urdf/robot.xacro")
    for name in ("two", "one"):
        saved(XACRO.format(f'<link name="{name}"/>'), f"my [1]/b/urdf/parts/{name}.xacro")
    for name in "ab" * has_manifests:
        saved(f"<package><name>{name}</name></package>", f"my [1]/{name}/package.xml")
    assert expanded_names(path, xacro={"word": "ä\\b"}, packages={"b": "../../b"}) == ["ä\\b", "from_b", "one", "two"]


@pytest.mark.parametrize(
    ("own", "declared", "expected"),
    [("a", None, "b"), ("b (1)", None, "b (1)"), ("b_gazebo", None, "b"), ("mine", "b", "mine"), ("b-2", "c", "b")],
)
def test_the_named_package_wins_unless_this_is_a_copy_of_it(own, declared, expected):
    for folder in (own, "b"):
        saved("", f"{folder}/meshes/leg.stl")
    if declared:
        saved(f"<package><name>{declared}</name></package>", f"{own}/package.xml")
    found = Locator(saved("", f"{own}/urdf/robot.urdf"), {}).find("package://b/meshes/leg.stl")
    assert found == Path(expected, "meshes/leg.stl").resolve()


@pytest.mark.parametrize("has_manifest", [False, True])
@pytest.mark.parametrize(
    "body",
    [
        """<link name="${xacro.load_yaml('HERE/private/keys.yaml').key}"/>""",
        """<link name="${xacro.load_yaml('../../private/keys.yaml').key}"/>""",
        """<xacro:property name="f" value="$(find private)/keys.yaml"/><link name="${xacro.load_yaml(f).key}"/>""",
        """<link name="${xacro.load_yaml('linked.yaml').key}"/>""",
        """<link name="${xacro.load_yaml('../.hidden/keys.yaml').key}"/>""",
        """<xacro:include filename="HERE/private/links.xacro"/>""",
        """<xacro:include filename="../../private/*.xacro"/>""",
    ],
)
def test_it_reads_only_its_own_package_and_those_that_are_named(body, has_manifest):
    keys = saved("key: secret", "private/keys.yaml")
    saved("key: secret", "mine/.hidden/keys.yaml")
    saved(XACRO.format('<link name="secret"/>'), "private/links.xacro")
    if has_manifest:
        saved("<package><name>mine</name></package>", "mine/package.xml")
    path = saved(XACRO.format(body.replace("HERE", Path.cwd().as_posix())), "mine/urdf/robot.xacro")
    path.with_name("linked.yaml").symlink_to(keys)
    with pytest.raises(InputError, match=r"may not read .*robot\.packages"):
        expanded_names(path)
    assert expanded_names(path, packages={"private": "../../private", "hidden": "../.hidden"}) == ["secret"]


def test_a_home_folder_is_no_package(monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    saved("key: secret", "notes/keys.yaml")
    path = saved(XACRO.format("""<link name="${xacro.load_yaml('../notes/keys.yaml').key}"/>"""), "urdf/robot.xacro")
    with pytest.raises(InputError, match="may not read"):
        expanded_names(path)


def test_its_environment_is_the_arguments_that_it_is_given(monkeypatch):
    monkeypatch.setenv("TOKEN", "secret")
    optional = """<link name="$(optenv TOKEN none)"/>"""
    assert expanded_names(saved(XACRO.format(optional), "robot.xacro")) == ["none"]
    path = saved(XACRO.format('<link name="$(env TOKEN)"/>'), "robot.xacro")
    with pytest.raises(InputError, match=r"robot\.xacro\.TOKEN="):
        expanded_names(path)
    assert expanded_names(path, xacro={"TOKEN": "given"}) == ["given"]


def test_what_it_prints_does_not_reach_the_loader(monkeypatch):
    finished, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: finished.append(run(*a, **k)) or finished[0])
    body = """<link name="a${''.join([xacro.warning('x' * 10000) for _ in range(100)])}"/>"""
    assert expanded_names(saved(XACRO.format(body), "robot.xacro")) == ["a"]
    assert len(finished[0].stdout) + len(finished[0].stderr) < 1000
