"""The `quadruped` command. The scripts import their work only when run, so that --help is quick."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from typing import NoReturn

from quadruped.errors import InputError

COMMANDS = {
    "train": "train",
    "evaluate": "evaluate",
    "play": "play",
    "record": "record",
    "inspect": "inspect_robot",  # scripts/inspect.py would hide the standard library's
    "report": "report",
    "compare": "compare",
    "reproduce": "reproduce",
    "export": "export",
    "benchmark": "benchmark",
}
REFUSED, FAILED = 2, 1
BAD_PATH_ERRORS = (FileExistsError, FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def make_parser() -> Parser:
    parser = Parser(prog="quadruped", description="A simulated legged robot learns to walk.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, module in COMMANDS.items():
        script = importlib.import_module(f"quadruped.scripts.{module}")
        command = commands.add_parser(name, help=script.__doc__, description=script.__doc__, allow_abbrev=False)
        script.add_arguments(command)
        command.set_defaults(command=script.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    status, message = 0, ""
    try:
        options = make_parser().parse_args(arguments)
        options.command(options)
    except InputError as error:
        status, message = REFUSED, f"error: {error}"
    except BAD_PATH_ERRORS as error:
        status, message = (REFUSED, f"error: cannot use {error.filename}: {error.strerror}. Choose another path.")
    except OSError as error:
        status, message = FAILED, f"error: {error}"
    except KeyboardInterrupt:
        status, message = FAILED, "Stopped."
    if message:
        print(message, file=sys.stderr)
    sys.exit(status)


def main_of(command: str) -> NoReturn:
    """What `python scripts/train.py ...` does."""
    main([command, *sys.argv[1:]])
