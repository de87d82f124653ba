"""Commands to suggest to the user."""

import json
import shlex
from collections.abc import Mapping
from typing import Any

from quadruped.env import EnvSettings
from quadruped.runs.config import RunConfig
from quadruped.runs.loop import Trainer
from quadruped.runs.run import Run
from quadruped.settings import dotted
from quadruped.tasks.verdict import Gait

QUICKEST_AGENT = "planner"
QUICKEST_MINUTES = 20.0


def run_arguments(run: Run | Trainer) -> str:
    """A run as the arguments of a command, with the user's own code named again."""
    named = [word for pair in run.config.code_names().items() for word in pair]
    return shlex.join([str(run.folder.path), *named])


def next_commands(run: Run, gait: Gait) -> dict[str, str]:
    """Commands to suggest after training, by what each is for. They keep the user's options."""
    arguments = run_arguments(run)
    watch = f"play {arguments}"
    # With their own reward, walking may not be what the user wants.
    if gait.walks or run.config.reward:
        return {
            "watch it": watch,
            "make a video": f"record {arguments} --out gait.mp4",
            "see a report": f"report {arguments}",
        }
    commands = {}
    if run.config.agent_name != QUICKEST_AGENT:
        options = shlex.join([*_robot_options(run.config), *_surroundings(run)])
        train = f"train --agent {QUICKEST_AGENT} --minutes {QUICKEST_MINUTES:g} --robot {options}"
        commands[f"try the {QUICKEST_AGENT}, which learns fastest"] = train
    commands["train for longer"] = f"train --resume {arguments} --minutes {max(QUICKEST_MINUTES, 2 * run.minutes):g}"
    if gait.world:
        commands["see if it walks in a perfect world"] = f"evaluate {arguments} --perfect-world"
    commands["check forward, the stance and the servos"] = f"inspect {shlex.join(_robot_options(run.config))}"
    return commands | {"see what it does": watch}


def _robot_options(config: RunConfig) -> list[str]:
    return [config.robot_file, *_set_options({"robot": config.settings_of("robot")})]


def _surroundings(run: Run) -> list[str]:
    """The options for the environment and the world, where they are not the defaults."""
    usual = EnvSettings().resolved_for(run.robot).model_dump()
    env = {name: value for name, value in run.config.env.model_dump().items() if value != usual[name]}
    return _set_options({"env": env, "world": run.config.world.model_dump(exclude_defaults=True)})


def _set_options(tables: Mapping[str, Any]) -> list[str]:
    pairs = [f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in dotted(tables).items()]
    return [word for pair in pairs for word in ("--set", pair)]
