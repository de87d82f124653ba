"""Starting a run, or going on with one."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from quadruped.agents.registry import code_name, make_agent
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError
from quadruped.render.window import Window
from quadruped.robot.model import Robot
from quadruped.robot.store import save_robot
from quadruped.robot_files.load import BUNDLED, RobotLike, load_robot
from quadruped.runs.config import RunConfig, expanded
from quadruped.runs.folder import RunFolder, file_name, read_state, reading
from quadruped.runs.loop import Stage, Trainer
from quadruped.runs.run import Run
from quadruped.runs.subjects import Subject, reward_function, subject_of
from quadruped.settings import merged, nested, read_toml
from quadruped.tasks.step import Reward

PathLike = str | os.PathLike[str]
CODE_OPTIONS = ("--agent", "--reward", "--env")
WATCHING_SPEED = 4.0  # times real time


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
    reward: Reward | str | None = None,
    env: str | None = None,
    steps: int | None = None,
    watch: bool = False,
    on_start: Callable[[Trainer], None] | None = None,
) -> Run:
    """Train an agent and return its run. The arguments are the options of `quadruped train`.

    `settings` holds what `--set` would, such as `{"agent.discount": 0.9}`.
    """
    options = {
        "robot": robot.source if isinstance(robot, Robot) else robot and os.fspath(robot),
        "agent": agent and code_name(agent),
        "reward": reward and code_name(reward),
        "gymnasium_id": env,
        "env": {"engine": engine},
        "seed": seed,
        "minutes": minutes,
        "steps": steps,
    }
    typed = merged(expanded(nested(settings or {})), expanded(options))
    in_file = read_toml(Path(config)) if config else {}
    folder = RunFolder.find(Path(resume)) if resume else None
    chosen = _continued(folder, out, in_file, typed) if folder else RunConfig.from_layers(in_file, typed)
    if resume or "format" in in_file:
        chosen.require_named(RunConfig.from_layers({"steps": 1}, typed).code_names(), *CODE_OPTIONS)
    if out and not folder:
        RunFolder(Path(out).expanduser()).refuse_if_used()

    def new_robot() -> Robot:
        file = chosen.robot_file
        is_named_in_config = config and "file" not in typed.get("robot", {})
        if config and is_named_in_config and file not in BUNDLED:
            file = str(Path(config).parent / Path(file).expanduser())
        return load_robot(robot if isinstance(robot, Robot) else file, chosen.settings_of("robot"))

    own_reward = reward_function(reward or chosen.reward)
    subject = subject_of(chosen, folder.read_robot if folder else new_robot, own_reward)
    if not subject.robot and (watch or chosen.reward or robot or minutes):
        raise InputError("--watch, --reward, --robot and --minutes are for the robot. Leave them out with --env.")
    where = folder or (Path(out).expanduser() if out else None)
    with opened_stage(subject) as stage:
        if watch and isinstance(stage.env, QuadrupedEnv):
            stage.env.show_in(Window(stage.env.robot, stage.env.world.is_rough, WATCHING_SPEED))
        trainer = train_config(chosen, stage, where, agent, on_start)
    return Run(trainer.folder, agent or chosen.agent_name, subject.name, reward or chosen.reward)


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
    on_start: Callable[[Trainer], None] | None = None,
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
        if on_start:
            on_start(trainer)
        trainer.run()
    return trainer


def _begin(trainer: Trainer) -> None:
    trainer.folder.refuse_if_used()
    if trainer.subject.robot:
        save_robot(trainer.subject.robot, trainer.folder.robot)
    trainer.save()


def _restore(trainer: Trainer) -> None:
    config, folder = trainer.config, trainer.folder
    if hasattr(trainer.agent, "run_own_loop"):
        raise InputError(f"{config.agent_name} keeps its own training loop, and cannot be resumed. Start a new run.")
    with reading(folder.state):
        trainer.restore(read_state(folder.state))
    if (steps := trainer.progress.steps) > config.total_steps:
        done = f"{steps} steps" if config.steps else f"{steps / config.steps_per_minute:g} minutes"
        raise InputError(f"{folder.path} has already trained for {done}. The budget is a total: give a larger one.")


def _continued(folder: RunFolder, out: PathLike | None, *changes: Mapping[str, Any]) -> RunConfig:
    """The run's config with a new budget. Any other change is refused."""
    if folder.is_bundled:
        raise InputError(f"A bundled gait is never changed. Copy {folder.path} and resume the copy.")
    if out and Path(out).resolve() != folder.path.resolve():
        raise InputError("--resume continues a run in its own folder. Leave out --out, or resume a copy.")
    before = folder.read_config()
    gives_minutes = any("minutes" in layer for layer in changes)
    after = RunConfig.from_layers(before.model_dump(exclude={"steps"} if gives_minutes else None), *changes)
    for name in RunConfig.model_fields.keys() - {"minutes", "steps"}:
        if getattr(before, name) != getattr(after, name):
            raise InputError(f"--resume keeps a run's settings, but its {name} would change. Start a new run for that.")
    return after
