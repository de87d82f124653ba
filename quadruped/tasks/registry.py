"""The tasks by name."""

from typing import Literal

from quadruped.tasks.drive import Drive
from quadruped.tasks.straight import Straight
from quadruped.tasks.task import Task

TaskName = Literal["straight", "drive"]
TASKS: dict[TaskName, type[Task]] = {"straight": Straight, "drive": Drive}
