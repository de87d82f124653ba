"""Reading the options that several commands share."""

from argparse import Namespace
from typing import Any

from quadruped import defaults
from quadruped.api import load
from quadruped.errors import InputError
from quadruped.run import Run
from quadruped.settings import merged, nested, parse_pairs


def load_run(options: Namespace) -> Run:
    run = load(options.run, options.agent, options.env, options.reward, options.task)
    made_with = {"--agent": (options.agent, run.config.agent_name), "--env": (options.env, run.config.gymnasium_id)}
    for option, (named, own) in made_with.items():
        if named and named != own:
            raise InputError(f"{run.path} was not made with {option} {named}. Leave it out.")
    return run


def settings_in(table: str, options: Namespace) -> dict[str, Any]:
    """The --set options of a command that takes only one table's."""
    pairs = parse_pairs(options.set)
    for key in pairs:
        if not key.startswith(f"{table}."):
            raise InputError(f"This command takes only {table}.* settings, not '{key}'.")
    return dict(nested(pairs).get(table, {}))


def conditions(run: Run, options: Namespace) -> dict[str, Any]:
    """The arguments for `Run.make_test_env`."""
    given = {"robot": options.robot, "engine": options.engine, "physics_hz": options.physics_hz}
    changes = {name: value for name, value in given.items() if value is not None}
    world = settings_in("world", options)
    if options.perfect_world:
        changes["world"] = world
    elif world:
        changes["world"] = run.config.world.changed(merged({"noise": run.config.world.noise}, world))
    return changes


def browser_port(options: Namespace) -> int | None:
    """None unless the browser is asked for."""
    return defaults.PORT if options.browser and options.port is None else options.port
