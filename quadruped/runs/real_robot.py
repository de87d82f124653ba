"""A real robot on a serial port, whose sketch is sent what the viewer's controls ask."""

import contextlib
import errno
import logging
import threading
import time
from typing import Self

import serial
from serial.tools import list_ports

from quadruped.errors import InputError
from quadruped.render.controls import Controls

BAUD = 115_200
TICK_S = 0.04
REPEAT_S = 0.2  # the sketch stops by itself after a second with no command
ANSWER_S = 8.0  # in which a board restarts and answers
WAKING_S = 30.0
STALE_S = 0.4  # with no step of the simulated robot for this long, as in a pause, the real one stops
MOST_LINE_BYTES = 200
MODES = ("limp", "waking", "standing", "walking", "calibrating")


class RealRobot:
    """As a context, it stands the robot up, keeps it following the controls, and stops it at the end."""

    def __init__(self, port: str, controls: Controls) -> None:
        """Raises InputError if the port cannot be opened."""
        self._name = port
        self._controls = controls
        self._port = _opened(port)
        self._mode: str | None = None  # as the sketch last told it
        self._unread = b""
        self._told: set[str] = set()
        self._stepped_s = -STALE_S
        self._fault: str | None = None
        self._is_over = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self._close)
            try:
                self._stand_up()
            except OSError:
                raise InputError(self._pulled_out) from None
            on_failure.pop_all()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over.set()
        try:
            self._thread.join()
        finally:
            self._close()

    def keep_going(self, *_: object) -> None:
        """Call it as the simulated robot moves. Raises InputError once the real one is lost."""
        self._stepped_s = time.monotonic()
        if self._fault:
            raise InputError(self._fault)

    @property
    def _pulled_out(self) -> str:
        return f"The robot on {self._name} is gone: its cable may be out. It stops by itself within a second."

    def _stand_up(self) -> None:
        began_s = time.monotonic()
        while self._mode != "standing":
            waited_s = time.monotonic() - began_s
            if self._mode is None and waited_s > ANSWER_S:
                raise InputError(f"Nothing answers on {self._name}. Upload the sketch of 'export --format c' to it.")
            if waited_s > WAKING_S or (self._mode == "limp" and waited_s > ANSWER_S):
                raise InputError(f"The robot on {self._name} does not stand up. Check its servos' power and wires.")
            if self._mode != "waking":
                self._send("\nstand")  # which first ends any line that was left half sent
            time.sleep(REPEAT_S)
            self._listen()

    def _follow(self) -> None:
        sent, sent_s = ("", ""), 0.0
        try:
            while not self._is_over.wait(TICK_S):
                self._listen()
                if self._mode not in ("standing", "walking"):
                    self._fault = f"The robot on {self._name} has restarted. Give its servos a supply of their own."
                    return
                move, pose = self._move(), self._pose()
                if move != sent[0] or time.monotonic() - sent_s > REPEAT_S:
                    self._send(move)
                    sent, sent_s = (move, sent[1]), time.monotonic()
                elif pose != sent[1]:  # one line a tick, which a small board's buffer holds
                    self._send(pose)
                    sent = (move, pose)
        except OSError:
            self._fault = self._pulled_out

    def _move(self) -> str:
        controls = self._controls
        if time.monotonic() - self._stepped_s > STALE_S or controls.is_paused or not controls.is_asked_to_move:
            return "stop"
        return _line("drive", controls.command) if controls.command else "walk"

    def _pose(self) -> str:
        return _line("pose", self._controls.pose) if self._controls.pose_limits else ""

    def _send(self, line: str) -> None:
        self._port.write(f"{line}\n".encode())

    def _listen(self) -> None:
        """Follow the sketch's mode, and pass on each of its troubles once."""
        *lines, rest = (self._unread + self._port.read(self._port.in_waiting)).split(b"\n")
        self._unread = rest[-MOST_LINE_BYTES:]
        for line in (line.decode("ascii", "replace").strip() for line in lines):
            if line in MODES:
                self._mode = line
                if line == "waking":
                    logging.getLogger("quadruped").warning("The robot on %s is standing up.", self._name)
            elif self._mode and line.startswith(("error:", "imu:")) and line.isprintable() and line not in self._told:
                self._told.add(line)
                logging.getLogger("quadruped").warning("The robot says: %s", line)

    def _close(self) -> None:
        with contextlib.suppress(OSError), contextlib.closing(self._port):
            self._send("\nstop")


def _line(word: str, numbers: tuple[float, ...]) -> str:
    return " ".join([word, *(f"{number:z.3f}" for number in numbers)])


def _opened(port: str) -> serial.Serial:
    try:
        return serial.Serial(port, BAUD, timeout=0, write_timeout=1, exclusive=True)
    except serial.SerialException as error:
        # On Windows the cause is only in the message.
        if error.errno in (errno.EAGAIN, errno.EBUSY) or "PermissionError" in str(error):
            raise InputError(f"{port} is busy. Close the serial monitor, or whatever else has it open.") from None
        if error.errno == errno.EACCES:
            raise InputError(f"You may not open {port}. On Linux, join the group dialout and log in again.") from None
        found = ", ".join(each.device for each in list_ports.comports()) or "none"
        raise InputError(f"There is no serial port {port}. Plug the board in. The ports here are: {found}.") from None
