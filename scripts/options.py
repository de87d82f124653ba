"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from quadruped.runs.run import Run

ENGINES = ("bullet", "mujoco")
ROBOT_HELP = "crawler, strider, or a URDF or xacro file"


def add_set(parser: ArgumentParser, example: str) -> None:
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=f"a setting, such as {example}")


def add_run(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run folder, or crawler or strider for a bundled gait")
    add_trusted_code(parser)


def add_trusted_code(parser: ArgumentParser) -> None:
    parser.add_argument("--agent", metavar="MODULE:CLASS", help="your own agent, if the run was made with it")
    parser.add_argument("--env", metavar="MODULE:ID", help="your own environment, if the run was made with it")


def add_conditions(parser: ArgumentParser) -> None:
    parser.add_argument("--robot", metavar="NAME|FILE", help="try the gait on another body with the same joints")
    parser.add_argument("--engine", choices=ENGINES, help="default: the one it was trained in")
    parser.add_argument("--physics-hz", type=int, metavar="N", help="steps of the physics a second")
    add_set(parser, "world.slope_deg=10")


def load_run(options: Namespace) -> "Run":
    from quadruped.runs.run import load

    return load(options.run, options.agent, options.env)


def settings_in(table: str, options: Namespace) -> dict[str, Any]:
    """The --set options of a command that takes only one table's."""
    from quadruped.errors import InputError
    from quadruped.settings import nested, parse_pairs

    pairs = parse_pairs(options.set)
    for key in pairs:
        if not key.startswith(f"{table}."):
            raise InputError(f"This command takes only {table}.* settings, not '{key}'.")
    return dict(nested(pairs).get(table, {}))


def conditions(options: Namespace) -> dict[str, Any]:
    """The arguments for `Run.make_test_env`."""
    given = {
        "robot": options.robot,
        "engine": options.engine,
        "physics_hz": options.physics_hz,
        "world": settings_in("world", options) or None,
    }
    return {name: value for name, value in given.items() if value is not None}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def add_seeds_and_workers(parser: ArgumentParser) -> None:
    parser.add_argument("--seeds", type=positive, metavar="N", help="how many seeds")
    parser.add_argument("--first-seed", type=int, metavar="N", help="default: 0")
    parser.add_argument("--workers", type=positive, metavar="N", help="processes (default: one for each core)")
