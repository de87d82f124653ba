"""Commands to suggest to the user."""

import shlex
from typing import Any

from quadruped.runs.gait_test import Gait
from quadruped.runs.loop import Trainer
from quadruped.runs.run import Run


def run_arguments(run: Run | Trainer, *options: str) -> str:
    """A run as the arguments of a command, with the user's own code named again."""
    named = [(option, name) for option, name in run.config.code_names().items() if not options or option in options]
    return shlex.join([str(run.folder.path), *(word for pair in named for word in pair)])


def next_commands(run: Run, result: Gait) -> dict[str, str]:
    """Commands to suggest, by what each is for."""
    path, config = run_arguments(run, "--agent", "--env"), run.config
    steps = {
        "watch it": f"play {path}",
        "make a video": f"record {path} --out gait.mp4",
        "see a report": f"report {path}",
    }
    if not result.walks:
        flags = [word for key, value in config.settings_of("robot").items() for word in _set_option(key, value)]
        robot = shlex.join([config.robot_file, *flags])
        steps = {
            "try the planner, which learns fastest": f"train --agent planner --minutes 20 --robot {robot}",
            "train for longer": f"train --resume {run_arguments(run)} --minutes {max(20.0, 2 * run.minutes):g}",
            "check forward, the stance and the servos": f"inspect {robot}",
            "see what it does": f"play {path}",
        }
        if config.agent_name == "planner":
            del steps[next(iter(steps))]
    return steps


def _set_option(key: str, value: Any) -> list[str]:
    values = {f"{key}.{name}": item for name, item in value.items()} if isinstance(value, dict) else {key: value}
    return [word for name, item in values.items() for word in ("--set", f"robot.{name}={item}")]
