"""Which pins or channels drive the servos, on which board."""

from typing import NamedTuple

from quadruped.errors import InputError
from quadruped.export.boards import Board, board_named
from quadruped.export.options import ExportOptions
from quadruped.export.servos import MOST_PINS, ServoFile, require_apart


class Wiring(NamedTuple):
    board: Board
    board_name: str | None  # None if nobody has said which it is, and an Uno is assumed
    driver: str | None  # None in Python, where the user's own code sends the pulses
    pins: list[int | None]
    notes: list[str]
    imu: str | None

    @property
    def has_bus(self) -> bool:
        return bool(self.imu) or self.driver == "pca9685"


def wiring_of(servos: ServoFile, options: ExportOptions) -> Wiring:
    """Raises InputError if a servo is not wired, or is on a pin that cannot drive it."""
    name = options.board or servos.setup.board
    board = board_named(name)
    written = {joint: servo.pin for joint, servo in servos.by_joint.items()}
    pins = {joint: None if pin is None else board.pin_named(pin) for joint, pin in written.items()}
    driver = options.driver or _usual_driver(list(written.values()), board) if options.format == "c" else None
    if driver == "pins" and len(pins) > MOST_PINS:
        raise InputError(f"The sketch drives {MOST_PINS} pins at most, not {len(pins)}. Give --driver pca9685.")
    notes = []
    try:
        require_apart("pin", pins)
        for joint, servo in servos.by_joint.items():
            kind = "pin" if driver == "pins" else "channel"
            if driver and getattr(servo, kind) is None:
                raise InputError(f"'{joint}' has no {kind}. Add one, or choose the other --driver.")
            if driver == "pins" or (options.format == "python" and options.board and servo.pin is not None):
                _require_drivable(f"'{joint}' is on pin {servo.pin}", pins[joint], board, bool(options.imu))
            if driver == "pins" and pins[joint] in board.noisy_pins:
                notes.append(f"'{joint}' will twitch at each reset, since {board.title} then changes pin {servo.pin}.")
    except InputError as error:
        raise InputError(f"{servos.path}: {error}") from None
    return Wiring(board, name, driver, list(pins.values()), notes, options.imu)


def _usual_driver(pins: list[int | str | None], board: Board) -> str:
    has_pins = len(pins) <= len(board.quiet_pins) or None not in pins
    return "pins" if has_pins and len(pins) <= MOST_PINS else "pca9685"


def _require_drivable(wire: str, pin: int | None, board: Board, uses_bus: bool) -> None:
    if uses_bus and pin in board.bus_pins:
        raise InputError(f"{wire}, which the IMU needs on {board.title}. Move it, or give --driver pca9685.")
    if not board.drives(pin):
        raise InputError(
            f"{wire}, which cannot drive a servo on {board.title}. Name your --board, or take one of "
            f"{', '.join(map(str, sorted(board.quiet_pins)))}."
        )
