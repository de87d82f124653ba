"""The files of a run. docs/runs.md describes them."""

import csv
import itertools
import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w
from filelock import FileLock, Timeout

from quadruped import defaults
from quadruped.errors import FormatError, InputError
from quadruped.files import FORMAT, PARTIAL, Arrays, names_in, read_arrays, write_arrays, write_text
from quadruped.paths import user_path
from quadruped.picture import Picture
from quadruped.robot.model import Robot
from quadruped.robot.store import read_robot
from quadruped.robot_files.load import BUNDLED, bundled_folder
from quadruped.runs.config import RunConfig
from quadruped.runs.migration import migrated_arrays, migrated_robot
from quadruped.runs.origin import require_origin
from quadruped.settings import read_toml

DEFAULT_PARENT = Path(defaults.RUNS_FOLDER)
LOCK = ".lock"
# What a run has before its config, which is written last.
FIRST_SAVE = {"state.npz", "progress.csv", "clock.csv", "robot", "robot.json", "meshes.npz", "terrain.png"}
STATE_PARTS = {"format", "origin", "agent", "policy", "progress", "actions", "course"}
PHYSICS_FORMAT = 4  # the first whose tests were made in today's physics
SPREADSHEET_ROUNDING = 0.005  # of a number that was saved again with two decimals

Row = dict[str, float]


def file_name(text: str) -> str:
    """A user's text as a name that is safe on every file system and in a shell."""
    return re.sub(r"[^A-Za-z0-9_]+", "-", text).strip("-")[:60] or "robot"


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a fault in what was read from `path` into an error that names the file."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, KeyError, IndexError, AttributeError, TypeError) as error:
        cause = error if isinstance(error, FormatError) else repr(error)
        raise InputError(f"{path} is damaged, or is not this run's ({cause}). Restore it from a copy.") from None


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.toml"
        self.robot = path / "robot"
        self.state = path / "state.npz"
        self.progress = path / "progress.csv"
        self.clock = path / "clock.csv"
        self.curve = path / "curve.png"
        self.terrain = path / "terrain.png"
        self.tensorboard = path / "tensorboard"

    @property
    def bundled_name(self) -> str | None:
        return next(
            (name for name in BUNDLED if self.path.resolve() == (bundled_folder(name) / "gait").resolve()), None
        )

    @property
    def is_bundled(self) -> bool:
        return self.bundled_name is not None

    @property
    def is_false_start(self) -> bool:
        """Whether it holds only a part of a first save. Files count as ours only beside a state of no steps."""
        names = (names_in(self.path) | names_in(self.robot)) - {LOCK}
        whole = {name for name in names if not name.startswith(PARTIAL)}
        if not names or not whole <= FIRST_SAVE:
            return False
        if whole <= {"robot"} and not self.robot.is_file():
            return True
        try:
            return self.read_steps() == 0
        except InputError:
            return False

    @classmethod
    def find(cls, run: str | Path) -> RunFolder:
        """An existing run's folder, or a bundled robot's gait."""
        folder = cls(user_path(run))
        if str(run) in BUNDLED and not folder.config.is_file():
            return cls(bundled_folder(str(run)) / "gait")
        if folder.is_false_start:
            raise InputError(f"{run} was stopped before it had learned anything. Train into it again, with --out.")
        if not folder.config.is_file():
            raise InputError(
                f"'{run}' is not a run: it has no config.toml. "
                f"Give a folder made by 'quadruped train', or one of: {', '.join(BUNDLED)}."
            )
        return folder

    @classmethod
    def create(cls, path: Path | None, default_name: str) -> RunFolder:
        """A new folder: `path`, or the first free one of that name under runs/."""
        try:
            if path is not None:
                path.mkdir(parents=True, exist_ok=True)
                return cls(path)
            for number in itertools.count(1):
                path = DEFAULT_PARENT / (default_name if number == 1 else f"{default_name}-{number}")
                if not path.exists():
                    path.mkdir(parents=True)
                    break
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"Cannot make the folder {path}: {error.strerror}. Choose another --out.") from None
        assert path is not None
        return cls(path)

    def refuse_if_used(self) -> None:
        if names_in(self.path) - {LOCK} and not self.is_false_start:
            advice = "Continue it with --resume, or choose" if self.config.is_file() else "Choose"
            raise InputError(f"{self.path} already exists, and is never overwritten. {advice} another --out.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes out of the folder. Raises InputError if one is in it."""
        lock = FileLock(self.path / LOCK, timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"{self.path} is in use by another process. Wait for it, or stop it.") from None
        try:
            yield
        finally:
            lock.release()

    def read_config(self) -> RunConfig:
        try:
            return self.with_own_picture(RunConfig.from_layers(read_toml(self.config)))
        except InputError as error:
            raise InputError(f"{self.config}: {error}") from None

    def with_own_picture(self, config: RunConfig) -> RunConfig:
        """A run reads its own copy of its terrain's picture, since the user's file may change or go."""
        if not config.world.picture:
            return config
        world = config.world.changed({"terrain": Picture(config.world.picture.path, self.terrain.resolve())})
        return config.model_copy(update={"world": world})

    def read_robot(self) -> Robot:
        return read_robot(self.robot, migrated_robot)

    def read_steps(self) -> int:
        with reading(self.state):
            return int(migrated_arrays(read_arrays(self.state))["progress.counts"][0])

    def write_config(self, config: RunConfig) -> None:
        write_text(self.config, tomli_w.dumps(config.as_saved()))

    def write_state(self, path: Path, origin: np.ndarray, arrays: Arrays) -> None:
        """Write its state.npz or a snapshot."""
        write_arrays(path, {"format": np.array(FORMAT), "origin": origin} | arrays)

    def read_state(self, path: Path, origin: np.ndarray) -> Arrays:
        """The arrays of its state.npz or a snapshot, in today's format. Raises InputError for another run's."""
        with reading(path):
            arrays = migrated_arrays(read_arrays(path))
            if arrays["format"] != FORMAT:
                raise FormatError(f"it is of format {arrays['format']}")
            if unknown := {name.partition(".")[0] for name in arrays} - STATE_PARTS:
                raise FormatError(f"'{min(unknown)}' is unknown")
            if "origin" in arrays:
                require_origin(arrays["origin"], origin)
            elif path == self.state:
                self._require_same_curve(arrays)
        return arrays

    def _require_same_curve(self, state: Arrays) -> None:
        """A state of an earlier format has no origin, but the run's progress.csv was made from it."""
        saved = _read_column(self.progress, "mean_reward")
        for values in state["progress.rows"].tolist():
            row = dict(zip(state["progress.columns"].tolist(), values))
            reward: float = row["mean_reward"]
            if not math.isclose(saved.get(row["steps"], reward), reward, abs_tol=SPREADSHEET_ROUNDING, rel_tol=1e-3):
                raise FormatError(f"its learning curve is not that of {self.progress.name}")

    def write_test(self, name: str, result: Mapping[str, Any], steps: int) -> None:
        """Keep the result of the "stress" test or of the "course"."""
        with suppress(OSError):  # a run that cannot be written to can still be tested
            write_text(self.path / f"{name}.json", json.dumps({**result, "steps": steps, "format": FORMAT}))

    def read_test(self, name: str, steps: int | None = None) -> dict[str, Any] | None:
        """The last of that name, if it was made in today's physics, and after so many steps of training."""
        try:
            result: dict[str, Any] = json.loads((self.path / f"{name}.json").read_bytes())
            is_current = result.pop("format") >= PHYSICS_FORMAT and steps in (result.pop("steps"), None)
        except OSError, ValueError, KeyError, TypeError, AttributeError:
            return None
        return result if is_current else None

    def snapshot(self, steps: int) -> Path:
        return self.path / "snapshots" / f"{steps}.npz"

    def snapshot_steps(self) -> list[int]:
        return sorted(int(path.stem) for path in self.path.glob("snapshots/*.npz") if path.stem.isdigit())

    def read_clock_s(self) -> dict[int, float]:
        """Seconds of training on the clock, by step. They are kept apart, since no two runs share them."""
        return _read_column(self.clock, "clock_s")


def _read_column(table: Path, name: str) -> dict[int, float]:
    """By step. The tables are for people, so one that cannot be read is not worth refusing a run for."""
    try:
        with table.open(newline="", encoding="utf-8-sig") as lines:
            return {int(row["steps"]): float(row[name]) for row in csv.DictReader(lines)}
    except OSError, ValueError, KeyError, TypeError:
        return {}
