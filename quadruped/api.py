"""What a Python program or a notebook calls: to train and load runs, and to try a policy from anywhere."""

import functools
import math
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from quadruped import defaults
from quadruped.agents.protocol import Policy
from quadruped.agents.registry import code_name
from quadruped.env import QuadrupedEnv
from quadruped.paths import PathLike, user_path
from quadruped.robot_files.load import RobotLike
from quadruped.run import Run
from quadruped.runs import course_test as course
from quadruped.runs import stress
from quadruped.runs.folder import RunFolder
from quadruped.runs.gait_test import gait_test
from quadruped.runs.loop import Trainer
from quadruped.runs.parent import seed_with
from quadruped.runs.request import Request
from quadruped.tasks.registry import TaskLike, task_name
from quadruped.tasks.state import Reward
from quadruped.tasks.verdict import GaitResult


def load(
    run: PathLike,
    agent: str | type | None = None,
    env: str | None = None,
    reward: Reward | str | None = None,
    task: TaskLike | None = None,
) -> Run:
    """A run folder, or a bundled robot's gait. Name `agent`, `env`, `reward` or `task` again if it was your own."""
    return Run(RunFolder.find(os.fspath(run)), agent, env, reward, task)


def train(
    robot: RobotLike | None = None,
    agent: str | type | None = None,
    *,
    seed: int | None = None,
    minutes: float | None = None,
    out: PathLike | None = None,
    engine: str | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: PathLike | None = None,
    start_from: PathLike | None = None,
    reward: Reward | str | None = None,
    task: TaskLike | None = None,
    env: str | None = None,
    steps: int | None = None,
    watch: bool = False,
    port: int | None = None,
    tensorboard: bool = False,
    progress: bool = False,
    on_start: Callable[[Trainer], None] | None = None,
) -> Run:
    """Train an agent and return its run. The arguments are the options of `quadruped train`.

    `start_from` is `--from`. `settings` holds what `--set` would, such as `{"agent.discount": 0.9}`.
    With `progress` it shows a bar. With a `port`, it is watched in a browser.
    """
    watch = watch or port is not None
    request = Request(
        robot=robot,
        agent=agent,
        reward=reward,
        task=task,
        options={"gymnasium_id": env, "env": {"engine": engine}, "seed": seed, "minutes": minutes, "steps": steps},
        settings=settings or {},
        file=user_path(config) if config else None,
        resumed=RunFolder.find(Path(resume)) if resume else None,
        out=user_path(out) if out else None,
        start_from=RunFolder.find(os.fspath(start_from)) if start_from else None,
    )
    with ExitStack() as stack:
        trainer = stack.enter_context(Trainer(request.config, request.problem(), agent))
        if request.parent:
            parent = _parent_run(request.parent, agent, env, task)
            seed_with(trainer.agent, trainer.config, parent.config, parent.learner(), parent.policy)
        if watch:
            trainer.watch(port)
        if request.resumed:
            trainer.resume(request.resumed)
        else:
            trainer.begin(request.out)
        if tensorboard:
            trainer.log_to_tensorboard()
        if on_start:
            on_start(trainer)
        if progress:
            from quadruped.reports.progress import TrainingDisplay

            stack.enter_context(TrainingDisplay(trainer, watch))
        trainer.run()
    chosen = trainer.config
    named = (agent or chosen.agent_name, chosen.gymnasium_id, reward or chosen.reward, task or chosen.env.task)
    return Run(trainer.folder, *named)


def _parent_run(folder: RunFolder, agent: str | type | None, env: str | None, task: TaskLike | None) -> Run:
    """With whichever of the user's own code is its own too. The request has checked that all of that is named."""
    config = folder.read_config()
    own_agent = agent if agent and code_name(agent) == config.agent_name else config.agent_name
    own_task = task if task and task_name(task) == config.env.task else config.env.task
    return Run(folder, own_agent, env, task=own_task)


# These take any function from an observation to an action, and the arguments of the environment that it is for.


def evaluate(
    policy: Policy,
    robot: RobotLike = defaults.ROBOT,
    world: Mapping[str, Any] | None = None,
    *,
    drive: Sequence[float] | None = None,
    **arguments: Any,
) -> GaitResult:
    """The gait test. On the drive task, it is asked for the command `drive`, or else to go forward."""
    with QuadrupedEnv(robot, world=world, **arguments) as env:
        return gait_test(env, policy, command=drive)


def stress_test(
    policy: Policy, robot: RobotLike = defaults.ROBOT, *, workers: int | None = None, **arguments: Any
) -> dict[str, Any]:
    """The gait test in ever harsher worlds, as `evaluate --stress --json` gives it."""
    with QuadrupedEnv(robot, **arguments) as env:
        return stress.stress_test(env, policy, workers)


def course_test(
    policy: Policy,
    robot: RobotLike = defaults.ROBOT,
    *,
    drive: Sequence[float] | None = None,
    workers: int | None = None,
    **arguments: Any,
) -> dict[str, float]:
    """The highest of each obstacle that it passes, as `evaluate --course --json` has it under "course"."""
    with QuadrupedEnv(robot, **arguments) as env:
        return course.course_test(env, policy, drive, workers)


def record(
    policy: Policy,
    out: PathLike,
    seconds: float | None = None,
    *,
    drive: Sequence[float] | None = None,
    **arguments: Any,
) -> Path:
    """Write an .mp4, a .gif or a film strip's .png."""
    from quadruped.runs import recording

    path = user_path(out)
    recording.record(functools.partial(QuadrupedEnv, **arguments), [("", policy)], path, seconds, drive)
    return path


def play(policy: Policy, seconds: float = math.inf, port: int | None = None, **arguments: Any) -> None:
    """Show it in a window, or with a `port` in a browser, until that is closed or the time is up."""
    from quadruped.runs import playback

    with QuadrupedEnv(**arguments) as env:
        playback.play(env, {"this policy": lambda: policy}, seconds, port)
