"""The tasks by name."""

from quadruped.agents.registry import code_name, import_named
from quadruped.errors import InputError
from quadruped.tasks.drive import Drive
from quadruped.tasks.straight import Straight
from quadruped.tasks.task import Task

TASKS: dict[str, type[Task]] = {"straight": Straight, "drive": Drive}

TaskLike = str | type[Task]


def task_name(task: TaskLike) -> str:
    return next((name for name, built_in in TASKS.items() if task is built_in), None) or code_name(task)


def task_class(task: TaskLike) -> type[Task]:
    """It imports a user's own. Raises InputError if that is no task."""
    found = (TASKS.get(task) or import_named(task)) if isinstance(task, str) else task
    if not (isinstance(found, type) and issubclass(found, Task)):
        raise InputError(f"{code_name(task)} is no subclass of quadruped.Task. See docs/tasks.md.")
    return found
