"""Naming runs, so that a restarted study takes no finished run for another."""

import hashlib
import json
from importlib import metadata

from quadruped.robot.model import Robot
from quadruped.robot.store import robot_digest
from quadruped.runs.config import RunConfig
from quadruped.runs.folder import file_name
from quadruped.studies.own_code import code_digest


def _digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:8]


def code_versions(config: RunConfig) -> dict[str, str]:
    """A digest for each piece of the user's code that the config names."""
    return {name: code_digest(name) for name in config.code_names().values()}


def robot_version(config: RunConfig, robot: Robot) -> dict[str, str]:
    """A digest of the robot, under its file and settings."""
    return {json.dumps(config.robot, sort_keys=True): robot_digest(robot)}


def picture_version(config: RunConfig) -> dict[str, str]:
    """A digest of the terrain's picture, if there is one."""
    picture = config.world.picture
    return {picture.path: picture.digest} if picture else {}


def cell_name(resolved: RunConfig, robot: Robot, versions: dict[str, str]) -> str:
    """What the runs of all seeds are called. It changes with any setting, with the `versions`, and with the release."""
    settings = resolved.model_dump(mode="json", exclude={"seed": True, "robot": {"file"}})
    digest = _digest([settings, sorted(versions.values()), metadata.version("quadruped-testbed")])
    return f"{file_name(robot.name)}-{file_name(resolved.agent_name)}-{digest}"
