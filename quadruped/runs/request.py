"""From what a user gives `train` to a run's config and its robot."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from quadruped.agents.registry import code_name
from quadruped.errors import InputError
from quadruped.physics import is_installed
from quadruped.robot.model import Robot
from quadruped.robot_files.load import BUNDLED, RobotLike, load_robot
from quadruped.runs.config import RunConfig, expanded
from quadruped.runs.folder import RunFolder
from quadruped.settings import merged, nested, read_toml
from quadruped.tasks.step import Reward

PathLike = str | os.PathLike[str]
CODE_OPTIONS = ("--agent", "--reward", "--env")


@dataclass(frozen=True)
class Request:
    robot: RobotLike | None
    agent: str | type | None
    reward: Reward | str | None
    options: Mapping[str, Any]  # the other ones, as in a config; None where one is not given
    settings: Mapping[str, Any]  # of --set
    file: Path | None  # of --config
    resumed: RunFolder | None
    out: Path | None

    @cached_property
    def config(self) -> RunConfig:
        """Raises InputError if it is refused."""
        chosen = self._continued(self.resumed) if self.resumed else RunConfig.from_layers(self._in_file, self._typed)
        if self.resumed or "format" in self._in_file:
            chosen.require_named(RunConfig.from_layers({"steps": 1}, self._typed).code_names(), *CODE_OPTIONS)
        return chosen

    def load_robot(self) -> Robot:
        if self.resumed:
            return self.resumed.read_robot()
        file = self.config.robot_file
        if self.file and "file" not in self._typed.get("robot", {}) and file not in BUNDLED:
            file = str(self.file.parent / Path(file).expanduser())
        return load_robot(self.robot if isinstance(self.robot, Robot) else file, self.config.settings_of("robot"))

    @cached_property
    def _in_file(self) -> dict[str, Any]:
        return read_toml(self.file) if self.file else {}

    @cached_property
    def _typed(self) -> dict[str, Any]:
        names = {
            "robot": self.robot.source if isinstance(self.robot, Robot) else self.robot and os.fspath(self.robot),
            "agent": self.agent and code_name(self.agent),
            "reward": self.reward and code_name(self.reward),
        }
        return merged(expanded(nested(self.settings)), expanded({**names, **self.options}))

    def _continued(self, folder: RunFolder) -> RunConfig:
        """The run's config with a new budget, or with an engine in place of one that is not installed."""
        if folder.is_bundled:
            raise InputError(f"A bundled gait is never changed. Copy {folder.path} and resume the copy.")
        if self.out and self.out.resolve() != folder.path.resolve():
            raise InputError("--resume continues a run in its own folder. Leave out --out, or resume a copy.")
        before = folder.read_config()
        engine = self._typed.get("env", {}).get("engine")
        if engine and not is_installed(before.env.engine):
            before = before.model_copy(update={"env": before.env.in_engine(engine, folder.read_robot())})
        changes = (self._in_file, self._typed)
        gives_minutes = any("minutes" in layer for layer in changes)
        after = RunConfig.from_layers(before.model_dump(exclude={"steps"} if gives_minutes else None), *changes)
        for name in RunConfig.model_fields.keys() - {"minutes", "steps"}:
            if getattr(before, name) != getattr(after, name):
                raise InputError(
                    f"--resume keeps a run's settings, but its {name} would change. Start a new run for that."
                )
        return after
