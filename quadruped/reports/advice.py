"""Commands to suggest to the user."""

import json
import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from quadruped.env_settings import EnvSettings
from quadruped.run import Run
from quadruped.runs.config import RunConfig
from quadruped.runs.loop import Trainer
from quadruped.settings import dotted
from quadruped.tasks.registry import TASKS
from quadruped.tasks.verdict import GaitResult

BEST_AGENT = "cpg"
LEAST_LONGER_MINUTES = 20.0


def shell_words(words: Iterable[str]) -> str:
    """Arguments as they are typed. Windows's cmd takes single quotes as text."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(
        word if re.fullmatch(r"[\w\\/:.=+-]+", word) else '"{}"'.format(word.replace('"', '""')) for word in words
    )


def print_commands(commands: Mapping[str, str]) -> None:
    """Each beside what it is for, so that the rest of its line can be copied into any shell."""
    print("Next:")
    width = max(map(len, commands))
    for why, command in commands.items():
        print(f"  {why + ':':{width + 1}}  quadruped {command}")


def run_arguments(run: Run | Trainer) -> str:
    """A run as the arguments of a command, with the user's own code named again."""
    named = [word for pair in run.config.code_names().items() for word in pair]
    return shell_words([str(run.folder.path), *named])


def next_commands(run: Run, gait: GaitResult) -> dict[str, str]:
    """Commands to suggest after training, by what each is for. They keep the user's options."""
    arguments = run_arguments(run)
    watch = f"play {arguments}"
    commands = {}
    has_own_goal = run.config.reward or run.config.env.has_own_task  # walking may not be what the user wants
    if not gait.clean and not has_own_goal and run.config.agent_name != BEST_AGENT:
        options = shell_words([*_robot_options(run.config), *_surroundings(run)])
        commands["learn a better gait"] = f"train --agent {BEST_AGENT} --robot {options}"
    if gait.walks or has_own_goal:
        return {
            "drive it" if gait.limits else "watch it": watch,
            "make a video": f"record {arguments} --out gait.mp4",
            "see a report": f"report {arguments}",
        } | commands
    commands["train for longer"] = (
        f"train --resume {arguments} --minutes {max(LEAST_LONGER_MINUTES, 2 * run.minutes):g}"
    )
    if gait.world:
        commands["try a perfect world"] = f"evaluate {arguments} --perfect-world"
    commands["check the robot"] = f"inspect {shell_words(_robot_options(run.config))}"
    return commands | {"see what it does": watch}


def _robot_options(config: RunConfig) -> list[str]:
    return [config.robot_file, *_set_options({"robot": config.settings_of("robot")})]


def _surroundings(run: Run) -> list[str]:
    """The options for the environment and the world, where they are not the defaults and suit any task."""
    usual = EnvSettings(task=run.config.env.task).resolved_for(run.robot, TASKS[run.config.env.task]).model_dump()
    chosen = run.config.env.model_dump(exclude={"period_s", "episode_s", "observe"})
    env = {name: value for name, value in chosen.items() if value not in (usual[name], None)}
    return _set_options({"env": env, "world": run.config.world.model_dump(mode="json", exclude_defaults=True)})


def _set_options(tables: Mapping[str, Any]) -> list[str]:
    pairs = [f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in dotted(tables).items()]
    return [word for pair in pairs for word in ("--set", pair)]
