"""Everything that defines a run. It is saved, resolved, as the run's config.toml."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from quadruped import defaults
from quadruped.agents.registry import AGENTS
from quadruped.env_settings import EnvSettings
from quadruped.errors import InputError
from quadruped.files import FORMAT
from quadruped.paths import user_path
from quadruped.runs.agent_defaults import suited_budget, suited_settings
from quadruped.runs.gait_test import TRIALS
from quadruped.runs.migration import migrated_config
from quadruped.runs.unused import unused_settings
from quadruped.settings import Settings, dotted, merged
from quadruped.world import World

EARLIEST_SNAPSHOT_MINUTES = 0.1
BUDGETS = {"minutes", "steps"}
ROBOT_ONLY = ("minutes", "reward", "robot", "env", "world")
OWN_ENVIRONMENTS = ("quadruped:Quadruped-v0", "quadruped:GridWorld-v0")
# The settings that can name a user's code, by the option that names it again.
CODE_KEYS = {"--agent": "agent.name", "--reward": "reward", "--task": "env.task", "--env": "gymnasium_id"}
NAME_KEYS = {"robot": "file", "agent": "name"}  # `robot = "x"` is short for `robot.file = "x"`


class Parent(Settings):
    """The run that another started from."""

    run: str
    agent: str
    steps: int  # of its experience, with that of its own parents
    minutes: float


class RunConfig(Settings):
    format: int = FORMAT
    seed: Annotated[int, Field(ge=0, lt=2**63)] = defaults.SEED
    minutes: Annotated[float, Field(gt=0, le=1e7)] = defaults.MINUTES
    curve_trials: Annotated[int, Field(ge=0, le=TRIALS)] = 1  # of the gait test, at each snapshot
    first_snapshot_minutes: Annotated[float, Field(ge=EARLIEST_SNAPSHOT_MINUTES, le=1e7)] = 1.0
    reward: str | None = None  # package.module:function
    gymnasium_id: str | None = None  # another environment, in place of the robot
    steps: Annotated[int, Field(gt=0)] | None = None  # in place of minutes
    robot: dict[str, Any] = Field(default={"file": defaults.ROBOT})
    agent: dict[str, Any] = Field(default={"name": defaults.AGENT})
    env: EnvSettings = Field(default_factory=EnvSettings)
    world: World = Field(default_factory=World)
    parent: Parent | None = None

    @classmethod
    def from_layers(cls, *layers: Mapping[str, Any]) -> RunConfig:
        """The defaults, with each layer laid over the last."""
        values: dict[str, Any] = {table: cls.model_fields[table].default for table in NAME_KEYS}
        for layer in layers:
            values = _laid_over(values, expanded(migrated_config(layer)))
        if values.get("format", FORMAT) != FORMAT:
            raise InputError(
                f"This is run format {values['format']}, but this release reads up to {FORMAT}. Upgrade quadruped."
            )
        is_saved = any("format" in layer for layer in layers)  # and so has had the defaults of its day
        values = merged(suited_budget(values) | ({} if is_saved else suited_settings(values)), values)
        _require_obeyed(values, [layer for layer in layers if "format" not in layer])
        if "env.solver_iterations" in unused_settings(values) and isinstance(values.get("env"), dict):
            values["env"].pop("solver_iterations", None)  # it is a saved run's
        config = cls.checked(values)
        if config.gymnasium_id and not config.steps:
            raise InputError("Another environment has no robot minutes. Give --steps N with --env.")
        return config

    @property
    def agent_name(self) -> str:
        return str(self.agent["name"])

    @property
    def robot_file(self) -> str:
        return str(self.robot["file"])

    def settings_of(self, table: str) -> dict[str, Any]:
        """The robot's or the agent's settings, without its name."""
        return {key: value for key, value in getattr(self, table).items() if key != NAME_KEYS[table]}

    def with_defaults_of(self, agent: object) -> RunConfig:
        """With the settings that the agent has chosen, so that later releases do not change a run."""
        chosen = getattr(agent, "settings", None)
        if not isinstance(chosen, Settings):
            return self
        return self.model_copy(update={"agent": self.agent | chosen.model_dump(mode="json", exclude_none=True)})

    def as_saved(self) -> dict[str, Any]:
        """With only the budget that holds."""
        return self.model_dump(mode="json", exclude_none=True, exclude={"minutes"} if self.steps else None)

    @property
    def steps_per_minute(self) -> float:
        return 60.0 / self.env.action_s

    @property
    def total_steps(self) -> int:
        return self.steps or max(1, round(self.minutes * self.steps_per_minute))

    def code_names(self) -> dict[str, str]:
        """What in this config would import code, by the option that names it."""
        has_own_environment = ":" in (self.gymnasium_id or "") and self.gymnasium_id not in OWN_ENVIRONMENTS
        names = {
            "--agent": None if self.agent_name in AGENTS else self.agent_name,
            "--reward": self.reward,
            "--task": self.env.task if self.env.has_own_task else None,
            "--env": self.gymnasium_id if has_own_environment else None,
        }
        return {option: name for option, name in names.items() if name}

    def require_named(self, named: Mapping[str, str | None], *options: str) -> None:
        """Refuse to import code that only a run's own files have named."""
        for option, name in self.code_names().items():
            if option in options and named.get(option) != name:
                raise InputError(
                    f"This run was made with the code '{name}', and a run never imports code by itself. "
                    f"If you trust that code, name it again with {option}."
                )


def _laid_over(values: Mapping[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    """A budget of either kind takes the place of the last."""
    budgets = {name for name in BUDGETS if layer.get(name) is not None}
    if budgets == BUDGETS and "format" not in layer:  # earlier releases saved both
        raise InputError("The budget is given twice. Give minutes or steps.")
    return merged({key: value for key, value in values.items() if not (budgets and key in BUDGETS)}, layer)


def _require_obeyed(values: Mapping[str, Any], layers: list[Mapping[str, Any]]) -> None:
    """Raises InputError for a setting of the user's that could have no effect."""
    given = [key for layer in layers for key, value in dotted(layer).items() if value is not None]
    if values.get("gymnasium_id") and (robots := [key for key in given if key.partition(".")[0] in ROBOT_ONLY]):
        raise InputError(f"'{robots[0]}' is for the robot. Leave it out with --env.")
    if any(key.startswith("parent.") for key in given):
        raise InputError("A run records its parent itself. Leave that out, and give train --from RUN.")
    for key, purpose in unused_settings(values).items():
        if key in given:
            raise InputError(f"'{key}' is for {purpose}, which this run does not have. Leave it out.")


def with_paths_from(folder: Path, layer: Mapping[str, Any]) -> dict[str, Any]:
    """The layer with its paths made absolute, so that a saved config finds them from anywhere.

    The robot's file and a terrain's picture start from `folder`, and a package from where the user is.
    """
    located = expanded(layer)
    terrain = located["world"].get("terrain") if isinstance(located.get("world"), Mapping) else None
    if picture := World.checked({"terrain": terrain}, "world.").picture:
        located["world"] = {**located["world"], "terrain": os.path.abspath(folder / picture.path)}  # noqa: PTH100
    if not isinstance(located.get("robot"), Mapping):
        return located
    robot = located["robot"] = dict(located["robot"])
    if isinstance(robot.get("file"), str) and robot["file"] not in defaults.BUNDLED_ROBOTS:
        robot["file"] = os.path.abspath(folder / user_path(robot["file"]))  # noqa: PTH100 - links are kept
    if isinstance(robot.get("packages"), Mapping):
        robot["packages"] = {name: str(user_path(str(to)).resolve()) for name, to in robot["packages"].items()}
    return located


def expanded(layer: Mapping[str, Any]) -> dict[str, Any]:
    """The layer, with a robot or an agent that is given as a name written as a table."""
    return {
        key: {NAME_KEYS[key]: value} if key in NAME_KEYS and isinstance(value, str) else value
        for key, value in layer.items()
    }
