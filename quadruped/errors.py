"""The errors that are raised on purpose."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class InputError(ValueError):
    """Input that is refused. The message names the cause and the fix."""


class RewardError(InputError):
    """A reward that is no number, which would ruin what has been learned."""


class FormatError(ValueError):
    """Stored data that is not as the run format has it. The message is the end of a sentence about its file."""


class HeldOpenError(OSError):
    """A file cannot be replaced, as on Windows while a spreadsheet has it open."""


def unknown(what: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a name that is not one of `valid`."""
    names = list(valid)
    closest = difflib.get_close_matches(name, names, n=1)
    hint = f" Did you mean '{closest[0]}'?" if closest else ""
    return InputError(f"Unknown {what} '{name}'.{hint} Valid: {', '.join(names) or 'none'}.")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that only an optional extra installs."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs {error.name}, which is not installed. "
            f'In the project\'s folder, run: pip install -e ".[{extra}]"'
        ) from error
