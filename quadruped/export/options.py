"""The options of `quadruped export`."""

from dataclasses import dataclass
from pathlib import Path

from quadruped import defaults
from quadruped.errors import InputError, unknown

BOARDS_OF_FORMATS = {"c": defaults.BOARDS, "python": defaults.BOARDS, "opencat": defaults.OPENCAT_BOARDS}


@dataclass(frozen=True)
class ExportOptions:
    format: str
    out: Path
    open_loop: bool = False
    driver: str | None = None
    servos: Path | None = None
    board: str | None = None
    imu: str | None = None

    def __post_init__(self) -> None:
        if self.format not in defaults.EXPORT_FORMATS:
            raise unknown("format", self.format, defaults.EXPORT_FORMATS)
        for name, value, known in (("driver", self.driver, defaults.DRIVERS), ("imu", self.imu, defaults.IMUS)):
            if value and value not in known:
                raise unknown(name, value, known)
            if value and self.format != "c":
                raise InputError(f"--{name} is for the sketch. Leave it out, or give --format c.")
        boards = BOARDS_OF_FORMATS.get(self.format, ())
        if self.board and self.board not in boards:
            fix = f"Give one of {', '.join(boards)}." if boards else "Leave it out."
            raise InputError(f"--format {self.format} has no --board {self.board}. {fix}")
        if self.open_loop and self.format == "onnx":
            raise InputError("--format onnx holds a network, which needs readings. Leave out --open-loop.")
        if self.servos and self.format not in ("c", "python"):
            raise InputError(f"--format {self.format} holds the joints' own angles. Leave out --servos.")
        if self.servos and self.servos.suffix.lower() != ".toml":
            raise InputError(f"--servos must be a .toml file, not '{self.servos}'.")

    @property
    def paths(self) -> list[Path]:
        """The files to write. For C they are the header and the sketch."""
        if self.format != "c":
            return [self.out]
        if self.out.suffix == ".h":
            return [self.out, self.out.with_suffix(".ino")]
        # The Arduino IDE wants a sketch in a folder of its own name.
        return [self.out / "gait.h", self.out / f"{self.out.resolve().name}.ino"]
