"""From what a user gives `train` to a run's config and its robot."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from quadruped import defaults
from quadruped.agents.registry import code_name
from quadruped.errors import InputError
from quadruped.physics import is_installed
from quadruped.robot.model import Robot
from quadruped.robot.statics import require_strong_enough
from quadruped.robot_files.load import BUNDLED, RobotLike, load_robot
from quadruped.robot_files.other_body import other_body
from quadruped.runs.agent_defaults import suited_settings
from quadruped.runs.config import BUDGETS, CODE_KEYS, Parent, RunConfig, expanded, with_paths_from
from quadruped.runs.folder import RunFolder
from quadruped.runs.parent import inherited
from quadruped.runs.problems import Problem, problem_of, reward_function
from quadruped.settings import dotted, merged, nested, read_toml
from quadruped.tasks.registry import TaskLike, task_class, task_name
from quadruped.tasks.state import Reward


@dataclass(frozen=True)
class Request:
    robot: RobotLike | None
    agent: str | type | None
    reward: Reward | str | None
    task: TaskLike | None
    options: Mapping[str, Any]  # the other ones, as in a config; None where one is not given
    settings: Mapping[str, Any]  # of --set
    file: Path | None  # of --config
    resumed: RunFolder | None
    out: Path | None
    start_from: RunFolder | None = None

    @cached_property
    def config(self) -> RunConfig:
        """Raises InputError if it is refused."""
        if self.resumed and self.start_from:
            raise InputError("--resume goes on with a run, and --from begins a new one. Give only one of them.")
        if self.resumed:
            return self._continued(self.resumed)
        chosen = self._descended(self.start_from) if self.start_from else RunConfig.from_layers(*self._layers)
        if self._repeated or "format" in self._in_file:
            self._require_named(chosen)
        if self._repeated and "world.terrain" not in self._typed:
            chosen = self._repeated.with_own_picture(chosen)
        if self.out:
            RunFolder(self.out).refuse_if_used()
        return chosen

    @property
    def parent(self) -> RunFolder | None:
        """The run to start from. One that is repeated from its config starts from its own parent again."""
        if self.resumed or not self.config.parent:
            return None
        folder = self.start_from or RunFolder.find(self.config.parent.run)
        self._require_named(folder.read_config())
        return folder

    def problem(self) -> Problem:
        """It loads the robot, and imports the user's reward."""
        problem = problem_of(
            self.config, self._load_robot, reward_function(self.reward or self.config.reward), self.task
        )
        if problem.robot and not self.resumed:
            require_strong_enough(problem.robot)
        return problem

    def _load_robot(self) -> Robot:
        if self.resumed:
            return self.resumed.read_robot()
        if self.parent and _located(self.config.robot) == _located(self.parent.read_config().robot):
            return self.parent.read_robot()
        robot: RobotLike = self.robot if isinstance(self.robot, Robot) else self.config.robot_file
        is_lost = isinstance(robot, str) and robot not in BUNDLED and not Path(robot).is_file()
        if is_lost and self._repeated and "robot.file" not in self._typed:
            return self._repeated.read_robot()
        settings = self.config.settings_of("robot")
        return other_body(robot, self.parent.read_robot(), settings) if self.parent else load_robot(robot, settings)

    @cached_property
    def _in_file(self) -> dict[str, Any]:
        return read_toml(self.file) if self.file else {}

    @property
    def _repeated(self) -> RunFolder | None:
        """The run whose own config is given."""
        folder = RunFolder(self.file.parent) if self.file else None
        return folder if folder and folder.config == self.file and folder.state.is_file() else None

    @cached_property
    def _layers(self) -> list[dict[str, Any]]:
        """The file, the settings and the options, of which each wins over the last."""
        names = {
            "robot": self.robot.source if isinstance(self.robot, Robot) else self.robot and os.fspath(self.robot),
            "agent": self.agent and code_name(self.agent),
            "reward": self.reward and code_name(self.reward),
            "env": {"task": self.task and task_name(self.task)},
        }
        options = merged(names, self.options)
        return [
            with_paths_from(self.file.parent if self.file else Path(), self._in_file),
            with_paths_from(Path(), nested(self.settings)),
            expanded(options) if isinstance(self.robot, Robot) else with_paths_from(Path(), options),
        ]

    @cached_property
    def _typed(self) -> dict[str, Any]:
        """What the user has given in person, by dotted keys."""
        typed: dict[str, Any] = dotted(merged(*self._layers[1:]))
        return typed

    def _require_named(self, config: RunConfig) -> None:
        config.require_named({option: self._typed.get(key) for option, key in CODE_KEYS.items()}, *CODE_KEYS)

    def _descended(self, folder: RunFolder) -> RunConfig:
        """The parent's config with the user's changes, a budget of its own, and a record of the parent."""
        if self.out and self.out.resolve().is_relative_to(folder.path.resolve()):
            raise InputError(f"--from never changes {folder.path}. Choose an --out that is outside it.")
        before = folder.read_config()
        self._require_named(before)
        given = dotted(merged(self._layers[0], merged(*self._layers[1:])))
        agent = given.get("agent.name", before.agent_name)
        suited = {} if agent == before.agent_name else suited_settings(inherited(before, agent))
        suited = merged(suited, {"env": {"task": before.env.task}})
        usual_engine = before.env.engine if is_installed(before.env.engine) else defaults.ENGINE
        engine = (dotted(suited) | given).get("env.engine", usual_engine)
        if engine != before.env.engine and not before.gymnasium_id:
            before = self._in_engine(before, folder, engine)
        after = RunConfig.from_layers(merged(inherited(before, agent), suited), *self._layers)
        if self.file:
            self._require_named(after)
        if "world.terrain" not in given:
            after = folder.with_own_picture(after)
        steps = folder.read_steps()
        earlier = before.parent or Parent(run="", agent="", steps=0, minutes=0.0)
        parent = Parent(
            run=folder.bundled_name or os.fspath(folder.path.resolve()),
            agent=before.agent_name,
            steps=earlier.steps + steps,
            minutes=earlier.minutes + steps / before.steps_per_minute,
        )
        return after.model_copy(update={"parent": parent})

    def _in_engine(self, config: RunConfig, folder: RunFolder, engine: str) -> RunConfig:
        moved = config.env.in_engine(engine, folder.read_robot(), task_class(self.task or config.env.task))
        return config.model_copy(update={"env": moved})

    def _continued(self, folder: RunFolder) -> RunConfig:
        """The run's config with a new budget, or with an engine in place of one that is not installed."""
        if folder.is_bundled:
            raise InputError(f"A bundled gait is never changed. Copy {folder.path} and resume the copy.")
        if self.out and self.out.resolve() != folder.path.resolve():
            raise InputError("--resume continues a run in its own folder. Leave out --out, or resume a copy.")
        before = folder.read_config()
        self._require_named(before)
        engine = self._typed.get("env.engine")
        if engine and not is_installed(before.env.engine):
            before = self._in_engine(before, folder, engine)
        after = RunConfig.from_layers(before.as_saved(), *self._layers)
        if _located(after.robot) == _located(before.robot):  # earlier releases saved paths as they were typed
            after = after.model_copy(update={"robot": before.robot})
        for name in RunConfig.model_fields.keys() - BUDGETS:
            if getattr(before, name) != getattr(after, name):
                raise InputError(
                    f"--resume keeps a run's settings, but its {name} would change. Start a new run for that."
                )
        return folder.with_own_picture(after)


def _located(robot: Mapping[str, Any]) -> dict[str, Any]:
    return with_paths_from(Path(), {"robot": robot})
