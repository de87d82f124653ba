"""train --from"""

from pathlib import Path

import numpy as np
import pytest
from helpers import assert_same_run

import quadruped

pytestmark = pytest.mark.usefixtures("in_mujoco")

QUICK = {"curve_trials": 0}
OBSERVATION = np.sin(np.arange(8))


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("parent", "heir"),
    [
        *((name, None) for name in ("actor-critic", "natural-actor-critic", "mixture-actor-critic")),
        *((name, None) for name in ("q-learning", "profit-sharing", "planner", "cma-es")),
        ("planner", "cma-es"),
        ("cma-es", "planner"),
    ],
)
def test_a_learner_begins_with_its_parents_policy(parent, heir):
    first = quadruped.train("strider", parent, minutes=2, settings=QUICK, out="first")
    begun = []
    settings = {"world.weak_joint": "front_left_hip"}
    second = quadruped.train(
        agent=heir,
        start_from="first",
        minutes=0.5,
        settings=settings,
        on_start=lambda t: begun.append(t.agent.policy()),
    )
    assert np.abs(first.policy(OBSERVATION)).max() > 0.01
    assert begun[0](OBSERVATION) == pytest.approx(quadruped.load("first").policy(OBSERVATION), abs=1e-6)
    assert (second.robot.name, second.config.agent_name, second.minutes) == ("strider", heir or parent, 0.5)


def test_it_inherits_what_is_not_changed_records_its_parents_and_alters_none(cli):
    settings = QUICK | {"world.payload": 0.2, "world.terrain": "step", "world.terrain_height": 0.02, "agent.trace": 0.3}
    quadruped.train("strider", minutes=1, settings=settings, out="first")
    before = contents("first")
    assert "first, which actor-critic learned in 1 robot minutes" in cli(
        "train", "--from", "first", "--minutes", 0.5, "--set", "world.terrain=ramp", "--out", "second"
    )
    cli("train", "--from", "second", "--minutes", 0.2, "--set", "robot.mass=2", "--out", "third")
    third = quadruped.load("third")
    assert contents("first") == before
    assert third.config.world.in_words() == "payload=0.2, terrain=ramp" and third.config.agent["trace"] == 0.3
    assert (third.config.parent.minutes, Path(third.config.parent.run).name) == (1.5, "second")
    assert third.robot.mass_kg == pytest.approx(2)

    cli("train", "--config", "second/config.toml", "--minutes", 0.3, "--out", "again")
    Path("first").rename("gone")
    cli("train", "--resume", "again", "--minutes", 0.5)
    assert_same_run("second", "again")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--agent cpg", "Leave out"),
        ("--agent cpg --task drive --set env.period_s=0.02", "only from a run of its own"),
        ("--agent planner", "starts from a cycle of 2 poses"),
        ("--agent q-learning", "only from a run of its own"),
        ("--set env.imu=true", "does not fit these settings"),
        ("--set env.period_s=0.2", "another task or period"),
        ("--robot strider", "same joints"),
        ("--out first/inner", "never changes"),
        ("--resume first", "only one"),
        ("--set parent.run=first", "records its parent itself"),
    ],
)
def test_a_run_that_cannot_seed_this_one_is_refused(cli, options, words):
    quadruped.train(steps=5, out="first")
    before = contents(".")
    assert words in cli.refusal("train", "--from", "first", *options.split())
    assert contents(".") == before
