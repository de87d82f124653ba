"""The `quadruped` command. Only the script of the chosen command is imported."""

import importlib
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

from quadruped.errors import InputError
from quadruped.scripts.parser import make_parser

FAILED = 1
REFUSED = 2
BAD_PATH_ERRORS = (FileExistsError, FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    status, message = 0, ""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows cannot take every robot's name
    try:
        options = make_parser().parse_args(arguments)
        importlib.import_module(f"quadruped.scripts.{options.script}").run(options)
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
