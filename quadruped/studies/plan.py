"""A study: agents x robots x settings x seeds, checked and turned into jobs."""

import hashlib
import itertools
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from quadruped.agents.registry import make_agent
from quadruped.errors import InputError
from quadruped.robot.load import load_robot
from quadruped.robot.model import Robot
from quadruped.runs.config import RunConfig
from quadruped.runs.environments import make_env, task_of
from quadruped.runs.folder import file_name
from quadruped.runs.gait_test import TRIALS
from quadruped.settings import Settings, merged, nested, parse_pairs, parse_value, read_toml

MAX_RUNS = 100_000


def _listed(value: Any) -> Any:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def dotted(table: Any) -> Any:
    """TOML reads an unquoted agent.rate as a table inside a table. Both spellings mean the same."""
    if not isinstance(table, Mapping):
        return table
    flat: dict[str, Any] = {}
    for key, value in table.items():
        inner = dotted(value)
        flat |= {f"{key}.{name}": item for name, item in inner.items()} if isinstance(inner, dict) else {key: inner}
    return flat


Names = Annotated[list[str], BeforeValidator(_listed), Field(min_length=1)]
Dotted = Annotated[dict[str, Any], BeforeValidator(dotted)]


class Study(Settings):
    agents: Names = ["actor-critic"]
    robots: Names = ["crawler"]
    seeds: Annotated[int, Field(ge=1, le=MAX_RUNS)] = 10  # how many
    first_seed: Annotated[int, Field(ge=0)] = 0
    minutes: Annotated[float, Field(gt=0)] = 80.0
    set: Dotted = {}  # for every run
    vary: Annotated[dict[str, Annotated[list[Any], Field(min_length=1)]], BeforeValidator(dotted)] = {}  # crossed
    variants: list[Dotted] = [{}]  # tried one at a time


def read_plan(file: Path | None, flags: Mapping[str, Any], fixed: list[str], varied: list[str]) -> Study:
    """The study in `file`, with the command's options laid over it."""
    stored = Study.checked(read_toml(file) if file else {}).model_dump()
    vary = {}
    for pair in varied:
        key, _, text = pair.partition("=")
        values = parse_value(f"[{text}]")  # as TOML if it can be, so that [0.5, 1] stays one value
        vary[key.strip()] = values if isinstance(values, list) else [parse_value(word) for word in _listed(text)]
    return Study.checked(merged(stored, {**flags, "set": parse_pairs(fixed), "vary": vary}))


@dataclass(frozen=True, eq=False)
class Job:
    """All that a worker needs. It reads no file."""

    name: str  # the run's folder
    robot_label: str
    variant: str  # the settings in which it differs from the study's other runs
    config: RunConfig
    robot: Robot


def _fingerprint(robot: Robot) -> list[Any]:
    """Changes when the robot's file is edited, so that an old run is never taken for the new robot's."""
    numbers = [robot.mass_kg, robot.leg_length_m, robot.friction, *robot.low_rad, *robot.high_rad]
    numbers += [value for joint in robot.joints for value in (joint.torque_nm, joint.drive_rad_s, *joint.origin[:3, 3])]
    numbers += [value for body in robot.bodies for value in (body.mass_kg, *body.centre_m, body.inertia.trace())]
    return [robot.name, [f"{number:.6g}" for number in numbers]]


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
    count = len(study.agents) * len(study.robots) * study.seeds
    if count * sum(1 for _ in itertools.islice(_variants(study), MAX_RUNS + 1)) > MAX_RUNS:
        raise InputError(f"A study may have {MAX_RUNS:,} runs at most. Split it.")
    bodies: dict[str, Robot] = {}
    cells: dict[str, Job] = {}
    known = {agent: _setting_names(agent) for agent in study.agents}
    for file, agent, variant in itertools.product(study.robots, study.agents, list(_variants(study))):
        agent = variant.get("agent.name", agent)
        base = {"robot": file, "agent": agent, "minutes": study.minutes, "curve_trials": TRIALS}
        config = RunConfig.from_layers(base, nested(_own_settings(agent, study.set | variant, known)))
        if config.gymnasium_id:
            raise InputError("A study compares gaits, so it needs the robot's environment.")
        key = json.dumps(config.robot, sort_keys=True)
        if key not in bodies:
            beside = robots_folder / file
            bodies[key] = load_robot(beside if os.path.isfile(beside) else file, config.settings_of("robot"))  # noqa: PTH113
        robot = bodies[key]
        with make_env(config, robot) as env:
            make_agent(agent, task_of(env), 0, config.settings_of("agent"))
        identity = json.dumps(
            [config.model_dump(mode="json", exclude={"seed": True, "robot": {"file"}}), _fingerprint(robot)],
            sort_keys=True,
        )
        name = f"{file_name(robot.name)}-{file_name(agent)}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"
        shown = _own_settings(agent, variant, known).items()
        label = ", ".join(f"{key}={json.dumps(value).strip(chr(34))}" for key, value in shown if key != "agent.name")
        has_twin = any(other.robot.name == robot.name and other.config.robot_file != file for other in cells.values())
        cells.setdefault(name, Job(name, file if has_twin else robot.name, label, config, robot))
    return [
        Job(
            f"{job.name}-seed{seed}",
            job.robot_label,
            job.variant,
            job.config.model_copy(update={"seed": seed}),
            job.robot,
        )
        for seed in range(study.first_seed, study.first_seed + study.seeds)
        for job in cells.values()
    ]


def _setting_names(agent: str) -> set[str] | None:
    """An agent's settings, or None for a user's agent, which does not list them."""
    with make_env(RunConfig(), load_robot()) as env:
        settings = getattr(make_agent(agent, task_of(env), 0, {}), "settings", None) if ":" not in agent else None
    return set(type(settings).model_fields) if isinstance(settings, Settings) else None
