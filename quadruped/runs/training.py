"""Starting a run, or going on with one."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from threadpoolctl import threadpool_limits

from quadruped.agents.registry import make_agent
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError
from quadruped.render.viewer import open_viewer
from quadruped.robot.store import save_robot
from quadruped.runs.config import RunConfig
from quadruped.runs.folder import RunFolder, file_name
from quadruped.runs.loop import Stage, Trainer
from quadruped.runs.request import Request
from quadruped.runs.subjects import Subject, reward_function, subject_of

WATCHING_SPEED = 4.0  # times real time

OnStart = Iterable[Callable[[Trainer], None]]


def train_request(request: Request, watch: bool, on_start: OnStart) -> Trainer:
    """Train as the user has asked. Whatever can be refused is refused before anything is written."""
    config = request.config
    if request.out and not request.resumed:
        RunFolder(request.out).refuse_if_used()
    subject = subject_of(config, request.load_robot, reward_function(request.reward or config.reward))
    if watch and not subject.robot:
        raise InputError("--watch is for the robot. Leave it out with --env.")
    with opened_stage(subject) as stage:
        if watch and isinstance(stage.env, QuadrupedEnv):
            stage.env.show_in(open_viewer(stage.env.robot, stage.env.world.is_rough, speed=WATCHING_SPEED))
        return train_config(config, stage, request.resumed or request.out, request.agent, on_start)


@contextmanager
def opened_stage(subject: Subject) -> Iterator[Stage]:
    """An environment to learn in, and another like it for tests."""
    with subject.make_env() as env, subject.make_env() as test_env:
        yield Stage(subject, env, test_env)


def train_config(
    config: RunConfig,
    stage: Stage,
    where: RunFolder | Path | None,
    agent: str | type | None = None,
    on_start: OnStart = (),
) -> Trainer:
    """Train in a new folder, or go on in a RunFolder. `agent` stands in for the config's name."""
    task = stage.subject.task_spec(stage.env)
    learner = make_agent(agent or config.agent_name, task, config.seed, config.settings_of("agent"))
    config = config.resolved_for(learner, stage.env)
    name = f"{file_name(stage.subject.name)}-{file_name(config.agent_name)}-seed{config.seed}"
    folder = where if isinstance(where, RunFolder) else RunFolder.create(where, name)
    with ExitStack() as stack:
        stack.enter_context(folder.locked())
        # One BLAS thread is the fastest at these sizes, and gives the same bits on any number of cores.
        stack.enter_context(threadpool_limits(1))
        trainer = Trainer(config, folder, learner, stage)
        if folder is where:
            _restore(trainer)
        else:
            _begin(trainer)
        folder.write_config(config)
        for tell in on_start:
            tell(trainer)
        trainer.run()
    return trainer


def _begin(trainer: Trainer) -> None:
    trainer.folder.refuse_if_used()
    trainer.save()  # first, since it is what marks the folder's files as ours
    if trainer.subject.robot:
        save_robot(trainer.subject.robot, trainer.folder.robot)


def _restore(trainer: Trainer) -> None:
    config, folder = trainer.config, trainer.folder
    if hasattr(trainer.agent, "run_own_loop"):
        raise InputError(f"{config.agent_name} keeps its own training loop, and cannot be resumed. Start a new run.")
    trainer.restore()
    if (steps := trainer.progress.steps) > config.total_steps:
        done = f"{steps} steps" if config.steps else f"{steps / config.steps_per_minute:g} minutes"
        raise InputError(f"{folder.path} has already trained for {done}. The budget is a total: give a larger one.")
