"""Runs of earlier formats, as today's. Files are migrated as they are read, and never rewritten for it.

Formats 1 and 2 stored every attribute of a learner under its Python name, beside the name of its class.
Format 3 had no rate for Bullet in its robots and no restarts, and its arrays did not say whose they were.
Format 4 had no slow gait and no posture in cpg, which had another schedule.
Format 5 kept nothing of ppo but its policy.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from quadruped.agents.cpg.crawl import TROTTING, Crawl
from quadruped.agents.cpg.posture import Posture
from quadruped.agents.cpg.senses import Senses
from quadruped.agents.legs import POSE_AXES, Postures
from quadruped.agents.ppo.recipe import LEAST_VARIANCE
from quadruped.agents.restarts import Restarts
from quadruped.errors import FormatError
from quadruped.files import FORMAT, Arrays, prefixed, section
from quadruped.robot.model import SPIN_UP_S, UNMEASURED_BULLET_RATE_FACTOR

ROUND_S = 600  # of cpg's schedule
OLD_FORMATS = (1, 2)
ACTOR_CRITICS = ("actor-critic", "natural-actor-critic", "mixture-actor-critic")
OLD_DEFAULTS = [("physics_hz", 90), ("solver_iterations", 40), ("solver_iterations", 80)]


def migrated_config(config: Mapping[str, Any]) -> Mapping[str, Any]:
    """A saved config, in today's terms."""
    if config.get("format") in OLD_FORMATS:
        config = _config_as_format_3(config)
    if config.get("format") not in (3, 4, 5):
        return config
    migrated = {**config, "format": FORMAT}
    if config["format"] == 3 and str(config.get("agent", {}).get("name")) in ACTOR_CRITICS:
        migrated["agent"] = {"starts": 1, **config["agent"]}
    if str(config.get("agent", {}).get("name")) == "ppo":
        migrated["agent"] = {"mirror": False, **config["agent"]}
    return migrated


def _config_as_format_3(config: Mapping[str, Any]) -> Mapping[str, Any]:
    migrated = {**config, "format": 3}
    # What was the default for the ideal servo gives way to the default for this one.
    migrated["env"] = {
        name: value for name, value in config.get("env", {}).items() if (name, value) not in OLD_DEFAULTS
    }
    if str(config.get("agent", {}).get("name")) in ("actor-critic", "natural-actor-critic"):
        migrated["agent"] = {"mirror": False, **config["agent"]}
    return migrated


def migrated_robot(robot: dict[str, Any]) -> dict[str, Any]:
    """The content of a robot.json."""
    if "format" not in robot:
        joints = [joint | {"spin_up_s": SPIN_UP_S} for joint in robot["joints"]]
        wide = {f"wide_{name}": robot[name] for name in ("low_rad", "high_rad", "colliding_bodies")}
        robot = robot | wide | {"format": 3, "joints": joints, "rate_factor": 1}
    if robot["format"] == 3:
        robot = robot | {"format": 4, "bullet_rate_factor": UNMEASURED_BULLET_RATE_FACTOR}
    return robot


def migrated_arrays(arrays: Arrays) -> Arrays:
    """The content of a state.npz or a snapshot. The state of a user's own agent is left as it is."""
    if "format" not in arrays:
        arrays = _arrays_as_format_3(arrays)
    if arrays["format"] == 3:
        arrays = arrays | {"format": np.array(4)}
        if str(arrays.get("agent.kind")) in ACTOR_CRITICS:
            arrays |= prefixed("agent.restarts", Restarts(1, [np.zeros(0)]).state())
    if arrays["format"] == 4:
        arrays = _arrays_as_format_5(arrays)
    if arrays["format"] == 5:
        arrays = arrays | {"format": np.array(FORMAT)}
        if str(arrays.get("agent.kind")) == "ppo":
            arrays |= prefixed("agent", _ppo(section("policy.layers", arrays)))
    return arrays


def _ppo(layers: Arrays) -> Arrays:
    """Its actor, which another run can start from, with inputs that are normalised to themselves for good."""
    inputs = len(layers["0"]) - 1
    statistics = {"mean": np.zeros(inputs), "var": np.full(inputs, 1 - LEAST_VARIANCE), "count": np.array(1e15)}
    learned = prefixed("actor", layers) | prefixed("inputs", statistics) if len(layers) > 1 else {}
    return {"is_mirrored": np.array(False)} | prefixed("learned", learned)


def _arrays_as_format_5(arrays: Arrays) -> Arrays:
    migrated = arrays | {"format": np.array(5)}
    if "progress.counts" in arrays:  # every step since the last row counted towards the speed
        migrated["progress.counts"] = np.append(arrays["progress.counts"], arrays["progress.counts"][3:4])
    if str(arrays.get("policy.kind")) == "driven":
        migrated = _without("policy", migrated) | prefixed("policy", _driven_policy(section("policy", arrays)))
    if str(arrays.get("agent.kind")) == "cpg":
        migrated = _without("agent", migrated) | prefixed("agent", _cpg(section("agent", arrays)))
        migrated["actions"] = np.zeros(0)  # of the trial that was under way
    return migrated


def _driven_policy(old: Arrays) -> Arrays:
    """It acts as it did: with a trot alone, and with limits of 0 on its pose."""
    joints = len(old["mixer.stance"])
    senses = Senses({}).state()
    moved = {name: old[name] for name in senses.keys() & old.keys() - {"kind"}}
    posture = Posture(
        Postures(np.zeros((len(POSE_AXES), 2)), np.zeros((len(POSE_AXES), 2, 2, joints))), old["mixer.period_s"].item()
    )
    return (
        {name: array for name, array in old.items() if name not in moved}
        | prefixed("senses", senses | moved)
        | prefixed("posture", posture.state())
        | prefixed("mixer.crawl", Crawl(joints).state())
        | {"mixer.pace": TROTTING, "mixer.uphill": old["mixer.cycles"][0], "mixer.uphill_hz": np.zeros(())}
    )


def _cpg(old: Arrays) -> Arrays:
    """What it has learned. It fills in the rest itself."""
    directions = ("forward", "backward", "sideways", "turn")
    kept = ("kind", "rng", "steps", "repertoire", *directions)
    new = {
        name.replace("repertoire.cycles", "repertoire.trot.cycles"): array
        for name, array in old.items()
        if name.partition(".")[0] in kept
    }
    for name in directions:
        new[f"{name}.finalists.proven"] = np.zeros_like(old[f"{name}.finalists.confirmed"])
    return new | {"rounds_done": np.array(int(old["steps"] * old["mixer.period_s"] // ROUND_S))}


def _arrays_as_format_3(arrays: Arrays) -> Arrays:
    migrated = {"format": np.array(3)} | arrays
    for part in ("agent", "policy"):
        old = section(part, arrays)
        if "class" in old and str(old["class"]) in CLASSES:
            migrated = _without(part, migrated) | prefixed(part, _migrated_object(old))
    return migrated


def _without(part: str, arrays: Arrays) -> Arrays:
    return {name: array for name, array in arrays.items() if name.partition(".")[0] != part}


def _migrated_object(old: Arrays) -> Arrays:
    name = str(old["class"])
    if name not in CLASSES:
        raise FormatError(f"'{name}' is no known class")
    change = CLASSES[name]
    new = {"kind": np.array(change.kind)}
    for attribute in {key.partition(".")[0] for key in old} - {"class", *change.dropped}:
        renamed = change.renamed.get(attribute, attribute)
        inner = section(attribute, old)
        if "class" in inner:
            new |= prefixed(renamed, _migrated_object(inner))
        elif "generator" in inner:
            new[renamed] = inner["generator"]
        else:
            new[renamed] = old[attribute]
    return new | change.added(old)


def _actor(actor: Arrays) -> Arrays:
    sigma_range = np.array([actor["sigma_min"], actor["sigma_max"]])
    return {"sigma_range": sigma_range, "mode": np.zeros_like(actor["states.middle"])}


def _layers(network: Arrays) -> Arrays:
    return {f"layers.{index}": network[f"layer{index}"] for index in range(network["depth"])}


def _stretch(travel: Arrays) -> Arrays:
    unmeasured = dict.fromkeys(("sideways_legs", "slip_legs", "off_feet"), np.zeros(()))
    measured = {"forward_legs": travel["forward"], "heading_rad": travel["turn_rad"]}
    return unmeasured | measured | {"lifts_legs": np.zeros(1), "command": np.zeros(3)}


def _evolution(agent: Arrays) -> Arrays:
    """The search begins anew from its mean, step size and covariance, with the generation that was under way."""
    search = {
        "kind": np.array("evolution"),
        "rng": agent["rng.generator"],
        "first_mean": agent["search._mean"],
        "first_sigma": agent["search._sigma"],
        "first_covariance": agent["search._C"],
        "candidates": agent["candidates"],
        "scores": agent["worths"],
    }
    return prefixed("search", search)


class Change(NamedTuple):
    """What became of a class. What is dropped is derived from the settings, or is among what is added."""

    kind: str
    dropped: tuple[str, ...] = ()
    renamed: Mapping[str, str] = {}
    added: Callable[[Arrays], Arrays] = lambda old: {}


SIGMAS = ("sigma_min", "sigma_start", "sigma_max")
CLASSES = {
    "States": Change("states"),
    "BoxActions": Change("box-actions"),
    "Linear": Change("linear", ("numbers",)),
    "Grid": Change("grid", ("shifts",)),
    "Clustered": Change("clustered", ("shifts",)),
    "Cmac": Change("cmac", ("values", "norm_squared")),
    "Rbf": Change("rbf", ("numbers",)),
    "Sigmoid": Change("sigmoid", ("numbers",)),
    "Instances": Change("instances"),
    "Splitting": Change("splitting"),
    "GaussianActor": Change("gaussian", SIGMAS, added=_actor),
    "MixtureActor": Change("mixture", SIGMAS, added=_actor),
    "GreedyPolicy": Change("greedy"),
    "CyclePolicy": Change("cycle"),
    "NetworkPolicy": Change("network", ("depth", "layer0", "layer1", "layer2"), added=_layers),
    "Critic": Change("critic", ("rate", "discount")),
    "ActorCritic": Change("actor-critic"),
    "MixtureActorCritic": Change("mixture-actor-critic"),
    "NaturalActorCritic": Change("natural-actor-critic", ("eligibility",)),
    "QLearning": Change("q-learning", ("chosen", "entropy")),
    "ProfitSharing": Change("profit-sharing"),
    "Sac": Change("sac", ("actions", "seed", "inputs")),
    "Ppo": Change("ppo", ("actions", "seed", "inputs")),
    "Travel": Change("stretch", ("progress",), {"forward": "reward"}, _stretch),
    "CmaEs": Change("cma-es", ("actions", "rng", "search", "candidates", "worths"), {"travel": "stretch"}, _evolution),
    "GaitModel": Change(
        "gait-model", (), {"nudges": "perturbations", "worths": "scores"}, lambda old: {"baseline": np.zeros(())}
    ),
    "Finalists": Change(
        "finalists", renamed={"trims": "corrections", "proofs": "episodes", "forwards": "straight_scores"}
    ),
    "Planner": Change(
        "planner",
        ("actions", "heading_index"),
        {"proof_steps": "validation_steps", "proving": "validating", "nudge": "perturbation", "travel": "stretch"},
    ),
}
