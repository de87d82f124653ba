"""Checking a study, and turning it into jobs."""

import itertools
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from quadruped.agents.registry import setting_names
from quadruped.errors import InputError
from quadruped.robot.model import Robot
from quadruped.robot.statics import require_strong_enough
from quadruped.robot_files.load import BUNDLED, load_robot
from quadruped.runs.agent_defaults import suited_settings
from quadruped.runs.config import RunConfig, with_paths_from
from quadruped.runs.gait_test import TRIALS
from quadruped.runs.loop import Trainer
from quadruped.runs.problems import RobotProblem, reward_function
from quadruped.runs.unused import unused_settings
from quadruped.settings import dotted, nested
from quadruped.studies.identity import cell_name, code_versions, picture_version, robot_version
from quadruped.studies.study import MAX_RUNS, Study


@dataclass(frozen=True, eq=False)
class Job:
    """All that a worker needs. It reads no file."""

    cell: str  # shared by the runs that differ only in their seed
    robot_label: str
    given: dict[str, str]  # the settings that the user gave, as they are typed
    varied: list[str]  # those of them that the study varies
    versions: dict[str, str]  # of its robot, and of the user's code
    config: RunConfig
    robot: Robot

    @property
    def name(self) -> str:
        """The run's folder."""
        return f"{self.cell}-seed{self.config.seed}"


def _variants(study: Study) -> Iterator[dict[str, Any]]:
    for variant, values in itertools.product(study.variants, itertools.product(*study.vary.values())):
        yield variant | dict(zip(study.vary, values))


def _without_effect(agent: str, settings: Mapping[str, Any]) -> set[str]:
    """The keys that are another agent's, or for something that is not in use."""
    names = setting_names(agent)
    agents_keys = {key for key in settings if key.startswith("agent.") and key != "agent.name"}
    anothers = set() if names is None else agents_keys - {f"agent.{name}" for name in names}
    return anothers | unused_settings(nested({**settings, "agent.name": agent})).keys()


def _agents_with_settings(study: Study) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each agent and variant, with its settings. One goes only where it has an effect, if it has any at all."""
    cases = [(variant.get("agent.name", agent), variant) for agent in study.agents for variant in _variants(study)]
    idle = [_without_effect(agent, study.set | variant) for agent, variant in cases]
    used = {key for (_, variant), keys in zip(cases, idle) for key in (study.set | variant).keys() - keys}
    for (agent, variant), keys in zip(cases, idle):
        yield agent, variant, {key: value for key, value in (study.set | variant).items() if key not in keys & used}


def plan(study: Study, robots_folder: Path = Path()) -> list[Job]:
    """Every job, seed by seed. Whatever can be refused is refused here, before any run starts."""
    study.require_obeyed()
    count = len(study.agents) * len(study.robots) * study.seeds
    if count * sum(1 for _ in itertools.islice(_variants(study), MAX_RUNS + 1)) > MAX_RUNS:
        raise InputError(f"A study may have {MAX_RUNS:,} runs at most. Split it.")
    cells = _labelled(_cells(study, robots_folder))
    return [
        replace(job, config=job.config.model_copy(update={"seed": seed}))
        for seed in range(study.first_seed, study.first_seed + study.seeds)
        for job in cells
    ]


def _cells(study: Study, robots_folder: Path) -> list[Job]:
    """A job for each different robot, agent and variant."""
    bodies: dict[str, Robot] = {}
    cells: dict[str, Job] = {}
    shared = _shared_engine(study)
    for file, (agent, variant, settings) in itertools.product(study.robots, _agents_with_settings(study)):
        config = _config(_found(file, robots_folder), agent, study.minutes, shared | settings)
        key = json.dumps(config.robot, sort_keys=True)
        if key not in bodies:
            bodies[key] = load_robot(config.robot_file, config.settings_of("robot"))
            require_strong_enough(bodies[key])
        robot = bodies[key]
        with Trainer(config, RobotProblem(config, robot, reward_function(config.reward))) as trainer:
            resolved = trainer.config
        versions = robot_version(config, robot) | code_versions(config) | picture_version(config)
        cell = cell_name(resolved, robot, versions)
        given = {key: json.dumps(value).strip('"') for key, value in settings.items() if key != "agent.name"}
        varied = [key for key in given if key in variant]
        cells.setdefault(cell, Job(cell, robot.name, {"robot.file": file} | given, varied, versions, config, robot))
    return list(cells.values())


def _shared_engine(study: Study) -> dict[str, str]:
    """If any agent has an engine of its own by default, all have that one, so that they can be compared."""
    for agent, _, settings in _agents_with_settings(study):
        if engine := dotted(suited_settings(nested(settings | {"agent.name": agent}))).get("env.engine"):
            return {"env.engine": engine}
    return {}


def _found(file: str, folder: Path) -> str:
    """A robot's file is looked for in `folder`, and then where the user is."""
    is_in_folder = file not in BUNDLED and os.path.isfile(folder / file)  # noqa: PTH113 - a long name is no error
    return str(folder / file) if is_in_folder else file


def _config(robot: str, agent: str, minutes: float | None, settings: Mapping[str, Any]) -> RunConfig:
    if "gymnasium_id" in settings:
        raise InputError("A study compares gaits, so it needs the robot's environment.")
    base = {"robot": robot, "agent": agent, "minutes": minutes, "curve_trials": TRIALS}
    return RunConfig.from_layers(with_paths_from(Path(), base), with_paths_from(Path(), nested(settings)))


def _labelled(jobs: list[Job]) -> list[Job]:
    """Robots that share a name go by their files."""
    files: dict[str, set[str]] = {}
    for job in jobs:
        files.setdefault(job.robot.name, set()).add(job.given["robot.file"])
    return [
        replace(job, robot_label=job.given["robot.file"]) if len(files[job.robot.name]) > 1 else job for job in jobs
    ]
