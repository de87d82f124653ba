"""Checking a study, and turning it into jobs."""

import itertools
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from quadruped.agents.registry import make_agent, setting_names
from quadruped.errors import InputError
from quadruped.robot.model import Robot
from quadruped.robot_files.load import BUNDLED, load_robot
from quadruped.runs.config import RunConfig, with_paths_from
from quadruped.runs.gait_test import TRIALS
from quadruped.runs.subjects import RobotSubject
from quadruped.settings import nested
from quadruped.studies.identity import cell_name, code_versions, robot_version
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


def _own_settings(agent: str, settings: Mapping[str, Any], known: Mapping[str, set[str] | None]) -> dict[str, Any]:
    """The settings, less those that belong to the study's other agents."""

    def is_anothers(key: str) -> bool:
        has = {name: names is None or key.removeprefix("agent.") in names for name, names in known.items()}
        return key.startswith("agent.") and not has.get(agent, True) and any(has.values())

    return {key: value for key, value in settings.items() if not is_anothers(key)}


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
    agents = {*study.agents, *(variant["agent.name"] for variant in _variants(study) if "agent.name" in variant)}
    known = {agent: setting_names(agent) for agent in agents}
    for file, agent, variant in itertools.product(study.robots, study.agents, list(_variants(study))):
        agent = variant.get("agent.name", agent)
        settings = _own_settings(agent, study.set | variant, known)
        config = _config(_found(file, robots_folder), agent, study.minutes, settings)
        key = json.dumps(config.robot, sort_keys=True)
        if key not in bodies:
            bodies[key] = load_robot(config.robot_file, config.settings_of("robot"))
        robot = bodies[key]
        with RobotSubject(config, robot).make_env() as env:
            resolved = config.resolved_for(make_agent(agent, env.task_spec, 0, config.settings_of("agent")), env)
        versions = robot_version(config, robot) | code_versions(config)
        cell = cell_name(resolved, robot, versions)
        given = {key: json.dumps(value).strip('"') for key, value in settings.items() if key != "agent.name"}
        varied = [key for key in given if key in variant]
        cells.setdefault(cell, Job(cell, robot.name, {"robot.file": file} | given, varied, versions, config, robot))
    return list(cells.values())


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
