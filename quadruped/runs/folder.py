"""The files of a run. docs/runs.md describes them."""

import csv
import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tomli_w
from filelock import FileLock, Timeout

from quadruped.errors import InputError
from quadruped.files import write_text
from quadruped.robot.load import BUNDLED, bundled_folder
from quadruped.runs.config import RunConfig
from quadruped.settings import read_toml

DEFAULT_PARENT = Path("runs")
LOCK = ".lock"

Row = dict[str, float]


def file_name(text: str) -> str:
    """A user's text as a name that is safe on every file system and in a shell."""
    return re.sub(r"[^A-Za-z0-9_]+", "-", text).strip("-")[:60] or "robot"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config, self.robot, self.state = path / "config.toml", path / "robot", path / "state.npz"
        self.progress, self.clock, self.curve = path / "progress.csv", path / "clock.csv", path / "curve.png"
        self.stress = path / "stress.json"

    @property
    def is_bundled(self) -> bool:
        return any(self.path.resolve() == (bundled_folder(name) / "gait").resolve() for name in BUNDLED)

    @classmethod
    def find(cls, run: str | Path) -> "RunFolder":
        """An existing run's folder, or a bundled robot's gait."""
        folder = cls(Path(run).expanduser())
        if str(run) in BUNDLED and not folder.config.is_file():
            return cls(bundled_folder(str(run)) / "gait")
        if not folder.config.is_file():
            raise InputError(
                f"'{run}' is not a run: it has no config.toml. "
                f"Give a folder made by 'quadruped train', or one of: {', '.join(BUNDLED)}."
            )
        return folder

    @classmethod
    def create(cls, path: Path | None, default_name: str) -> "RunFolder":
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
        if self.path.is_dir() and any(child.name != LOCK for child in self.path.iterdir()):
            advice = "Continue it with --resume, or choose" if self.config.is_file() else "Choose"
            raise InputError(f"{self.path} already exists, and is never overwritten. {advice} another --out.")

    @contextmanager
    def locked(self) -> Iterator[None]:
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
            return RunConfig.from_layers(read_toml(self.config))
        except InputError as error:
            raise InputError(f"{self.config}: {error}") from None

    def write_config(self, config: RunConfig) -> None:
        write_text(self.config, tomli_w.dumps(config.model_dump(mode="json", exclude_none=True)))

    def snapshot(self, steps: int) -> Path:
        return self.path / "snapshots" / f"{steps}.npz"

    def snapshot_steps(self) -> list[int]:
        return sorted(int(path.stem) for path in self.path.glob("snapshots/*.npz") if path.stem.isdigit())

    def read_clock_s(self) -> dict[int, float]:
        """Seconds of training on the clock, by step. They are kept apart, since no two runs share them."""
        try:
            with self.clock.open(newline="", encoding="utf-8-sig") as lines:
                return {int(row["steps"]): float(row["clock_s"]) for row in csv.DictReader(lines)}
        except (OSError, ValueError, KeyError, TypeError):  # times alone are not worth refusing a run for
            return {}
