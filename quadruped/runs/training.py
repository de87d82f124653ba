"""Starting a run, or going on with one."""

import functools
import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from threadpoolctl import ThreadpoolController

from quadruped.agents.registry import code_name, make_agent
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError
from quadruped.files import read_arrays
from quadruped.reward import Reward
from quadruped.robot.load import BUNDLED, RobotLike, load_robot
from quadruped.robot.model import Robot
from quadruped.robot.store import read_robot, save_robot
from quadruped.runs.config import RunConfig, expanded
from quadruped.runs.environments import Env, task_of, training_envs
from quadruped.runs.folder import RunFolder, file_name
from quadruped.runs.loop import Trainer
from quadruped.runs.run import Run, reading
from quadruped.settings import merged, nested, read_toml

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
    if chosen.gymnasium_id and (watch or chosen.reward or robot or minutes):
        raise InputError("--watch, --reward, --robot and --minutes are for the robot. Leave them out with --env.")
    if out and not folder:
        RunFolder(Path(out).expanduser()).refuse_if_used()

    body = None
    if not chosen.gymnasium_id and folder:
        body = read_robot(folder.robot)
    elif not chosen.gymnasium_id:
        file = chosen.robot_file
        if config and "file" not in typed.get("robot", {}) and file not in BUNDLED:
            file = str(Path(config).parent / Path(file).expanduser())
        body = load_robot(robot if isinstance(robot, Robot) else file, chosen.settings_of("robot"))
    where = folder or (Path(out).expanduser() if out else None)
    with training_envs(chosen, body, reward if callable(reward) else None) as envs:
        trainer = train_config(chosen, body, envs, where, agent, watch, on_start)
    return Run(trainer.folder, agent or chosen.agent_name, chosen.gymnasium_id)


def train_config(
    config: RunConfig,
    robot: Robot | None,
    envs: tuple[Env, Env],
    where: RunFolder | Path | None,
    agent: str | type | None = None,
    watch: bool = False,
    on_start: Callable[[Trainer], None] | None = None,
) -> Trainer:
    """Train in a new folder, or go on in a RunFolder. `agent` stands in for the config's name."""
    env, test_env = envs
    with ExitStack() as stack:
        learner = make_agent(agent or config.agent_name, task_of(env), config.seed, config.settings_of("agent"))
        config = config.resolved_for(learner, env)
        if watch and isinstance(env, QuadrupedEnv):
            from quadruped.views.window import Window

            stack.callback(Window(env, WATCHING_SPEED).close)
        name = f"{file_name(robot.name if robot else str(config.gymnasium_id))}-{file_name(config.agent_name)}"
        folder = where if isinstance(where, RunFolder) else RunFolder.create(where, f"{name}-seed{config.seed}")
        stack.enter_context(folder.locked())
        # One BLAS thread is the fastest at these sizes, and gives the same bits on any number of cores.
        stack.enter_context(_thread_pools().limit(limits=1))
        trainer = Trainer(config, folder, learner, env, test_env)
        if folder is where:
            _restore(trainer)
        else:
            _begin(trainer, robot)
        folder.write_config(config)
        if on_start:
            on_start(trainer)
        trainer.run()
    return trainer


@functools.cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _begin(trainer: Trainer, robot: Robot | None) -> None:
    trainer.folder.refuse_if_used()
    if robot:
        save_robot(robot, trainer.folder.robot)
    trainer.save()


def _restore(trainer: Trainer) -> None:
    config, folder = trainer.config, trainer.folder
    if hasattr(trainer.agent, "run_own_loop"):
        raise InputError(f"{config.agent_name} keeps its own training loop, and cannot be resumed. Start a new run.")
    with reading(folder.state):
        trainer.restore(read_arrays(folder.state))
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
    gives_minutes = any("minutes" in layer for layer in changes) and not before.gymnasium_id
    after = RunConfig.from_layers(before.model_dump(exclude={"steps"} if gives_minutes else None), *changes)
    for name in RunConfig.model_fields.keys() - {"minutes", "steps"}:
        if getattr(before, name) != getattr(after, name):
            raise InputError(f"--resume keeps a run's settings, but its {name} would change. Start a new run for that.")
    return after
