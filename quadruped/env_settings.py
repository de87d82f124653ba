"""The environment's arguments that a run keeps as its `env.*` settings."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from quadruped import defaults
from quadruped.errors import unknown
from quadruped.physics import EngineName, default_hz, default_iterations
from quadruped.robot.model import Robot
from quadruped.settings import Settings
from quadruped.tasks.registry import TASKS
from quadruped.tasks.task import Task


def _known_task(name: str) -> str:
    if name not in TASKS and ":" not in name:
        raise unknown("task", name, [*TASKS, "package.module:Class"])
    return name


def _listed(value: Any) -> Any:
    """Names need no quotes on a command line, and so may come as one text."""
    return [name.strip(" '\"") for name in value.strip("[]").split(",")] if isinstance(value, str) else value


class EnvSettings(Settings):
    task: Annotated[str, AfterValidator(_known_task)] = "straight"
    engine: EngineName = Field(default_factory=lambda: defaults.ENGINE)
    physics_hz: Annotated[int, Field(ge=60, le=10_000)] | None = None  # by default, to suit the robot
    solver_iterations: Annotated[int, Field(ge=1, le=10_000)] | None = None  # Bullet's; likewise
    period_s: Annotated[float, Field(ge=0.01, le=5)] | None = None  # by default, the task's
    episode_s: Annotated[float, Field(ge=1, le=3600)] = 20.0
    imu: bool = False
    observe: Annotated[tuple[str, ...] | None, BeforeValidator(_listed)] = None  # by default, the task's sensors

    @model_validator(mode="after")
    def _is_for_its_engine(self) -> Self:
        if self.solver_iterations and self.engine != "bullet":
            raise ValueError("solver_iterations is for Bullet, and MuJoCo's solver needs none. Leave it out")
        return self

    @property
    def has_own_task(self) -> bool:
        return self.task not in TASKS

    @property
    def action_s(self) -> float:
        """The period, whether or not it is set. It imports no task, so a user's own counts once it is resolved."""
        return self.period_s or TASKS.get(self.task, Task).default_period_s()

    def resolved_for(self, robot: Robot, task: type[Task]) -> Self:
        """With the defaults that depend on the robot and the task filled in."""
        filled: dict[str, Any] = {
            "physics_hz": self.physics_hz or task.default_hz(robot, self.engine),
            "period_s": self.period_s or task.default_period_s(),
        }
        if self.engine == "bullet":
            filled["solver_iterations"] = self.solver_iterations or default_iterations(robot)
        return self.model_copy(update=filled)

    def in_engine(self, engine: str, robot: Robot, task: type[Task]) -> Self:
        """For another engine. A rate that was the default for this one becomes the default for that."""
        # Up to run format 3, Bullet had the plain rate on every task.
        is_usual = self.physics_hz in (task.default_hz(robot, self.engine), default_hz(robot))
        changes = {"engine": engine, "solver_iterations": None, "physics_hz": None if is_usual else self.physics_hz}
        return self.checked(self.model_dump() | changes, "env.")
