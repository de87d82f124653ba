"""Writing files so that a crash or a full disk never leaves half of one."""

import csv
import io
import os
import time
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from quadruped.errors import HeldOpenError, InputError

Arrays = dict[str, np.ndarray]

FORMAT = 6  # of a run's files
MAX_ARRAY_FILE_BYTES = 2**30  # unpacked
PARTIAL = ".partial-"  # starts the name of what is still being written
REPLACING_WAITS_S = (0.01, 0.03, 0.1)
SYSTEM_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # that a file manager leaves in any folder
SPREADSHEET_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def replacing(path: Path, scratch_suffix: str = "") -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{PARTIAL}{path.name}{scratch_suffix}")
    try:
        scratch.touch()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        _replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def _replace(scratch: Path, path: Path) -> None:
    """Windows replaces no file that is open, and a virus scanner or a reader often has one for a moment."""
    for wait_s in (0.0, *REPLACING_WAITS_S):
        time.sleep(wait_s)
        with suppress(PermissionError):
            scratch.replace(path)
            return
    raise HeldOpenError(f"{path} cannot be replaced. If another program has it open, close it there and try again.")


def names_in(folder: Path) -> set[str]:
    """Of what a user or a program has put in a folder. There are none if it does not exist."""
    return {child.name for child in folder.iterdir()} - SYSTEM_LITTER if folder.is_dir() else set()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as scratch:
        np.savez_compressed(scratch, allow_pickle=False, **arrays)


def read_arrays(path: Path) -> Arrays:
    """The arrays of an .npz file, with nothing unpickled. Raises InputError if it is damaged or too large."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_ARRAY_FILE_BYTES:
                raise ValueError("it unpacks to over 1 GiB")
        with np.load(path, allow_pickle=False) as stored:
            return dict(stored)
    except Exception as error:  # zipfile, zlib and numpy each have their own ways to fail
        raise InputError(f"{path} is missing or damaged ({error}). Restore it from a copy.") from None


def prefixed(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The arrays, each renamed PREFIX.NAME."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def section(prefix: str, arrays: Mapping[str, np.ndarray]) -> Arrays:
    """The inverse of `prefixed`."""
    start = f"{prefix}."
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}


def csv_text(rows: Sequence[Sequence[Any]]) -> str:
    """CSV in which no text is read as a formula by a spreadsheet."""

    def cell(value: Any) -> Any:
        if isinstance(value, float):
            return "" if np.isnan(value) else f"{value:.9g}"
        is_formula = isinstance(value, str) and value.startswith(SPREADSHEET_FORMULA_STARTS)
        return f"'{value}" if is_formula else value

    text = io.StringIO()
    csv.writer(text).writerows([cell(value) for value in row] for row in rows)
    return text.getvalue()


def write_csv(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """A column for each key of any row."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    write_text(path, csv_text([columns, *([row.get(name, "") for name in columns] for row in rows)]))
