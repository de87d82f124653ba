"""Paths as users type them."""

import os
from pathlib import Path

from quadruped.errors import InputError

PathLike = str | os.PathLike[str]


def user_path(typed: PathLike) -> Path:
    """The path, with ~ expanded. Asking whether it exists gives the answer that writing to it would find."""
    try:
        path = Path(typed).expanduser()
    except RuntimeError:
        raise InputError(f"'{typed}' starts in the home of a user who is not known. Choose another path.") from None
    # "new/../mine" does not exist, and yet it is "mine" as soon as its folders have been made.
    return path.resolve() if ".." in path.parts and not os.path.isdir(path.parent) else path  # noqa: PTH112
