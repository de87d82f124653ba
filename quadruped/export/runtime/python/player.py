"""Playing a gait in real time."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from .common import approached, ease
from .driven import Gait  # or that of observing
from .servos import couple
from .tables import FORWARD_M_S, IS_DRIVEN, JOINTS, PERIOD_S, SLOWS_WITH_READINGS, STANCE_RAD, TAKES_COMMANDS

FRAME_S = 0.02
WAKING_FRAMES = 12  # between one servo and the next
PATIENCE_S = 1.0  # with no command for this long, it comes to a stand
GENTLE_RAD = 0.04  # a frame, on the way back to the stance
STILL = (0.0, 0.0, 0.0)


def frames() -> "Iterator[None]":
    """Yields every FRAME_S. Time that is lost is not made up for."""
    clocks: Any = time
    is_micro = hasattr(time, "ticks_us")  # MicroPython has clocks of its own
    clock = clocks.ticks_us if is_micro else time.monotonic
    last, ahead_s = clock(), 0.0
    while True:
        yield
        now = clock()
        ahead_s = max(0.0, ahead_s + FRAME_S - (clocks.ticks_diff(now, last) / 1e6 if is_micro else now - last))
        last = now
        time.sleep(ahead_s)


class Player:
    """The joints' angles for each frame."""

    def __init__(self, gait: Gait, read: "Callable[[], list[float]] | None") -> None:
        self.gait = gait
        self.read = read
        self.angles_rad = list(STANCE_RAD)
        self.until_action_s = 0.0

    def is_asked_to_walk(self, velocity: tuple[float, ...]) -> bool:
        """Not a number is no command. A gait that only goes straight does so for any speed above 0."""
        can_steer = IS_DRIVEN or (TAKES_COMMANDS and self.read)
        return any(abs(part) > 0 for part in velocity) if can_steer else velocity[0] > 0

    def walk(self, velocity: tuple[float, ...]) -> None:
        if TAKES_COMMANDS:
            self.gait.drive(*velocity)
        while self.until_action_s < 1e-6:
            self.targets_rad = self.gait.step(self.read()) if self.read else self.gait.open_loop_step()
            self.until_action_s += PERIOD_S
        self.until_action_s -= FRAME_S
        self.angles_rad = [ease(j, self.angles_rad[j], self.targets_rad[j], FRAME_S) for j in range(JOINTS)]

    def settle(self) -> None:
        if IS_DRIVEN or (SLOWS_WITH_READINGS and self.read):
            self.walk(STILL)  # the gait slows down by itself
            return
        self.gait.reset()
        self.until_action_s = 0.0
        self.angles_rad = [approached(now, stance, GENTLE_RAD) for now, stance in zip(self.angles_rad, STANCE_RAD)]

    def come_to_rest(self, send: "Callable[[list[Any]], Any]") -> None:
        self.read = None  # a sensor may have failed
        for _ in frames():
            before_rad = self.angles_rad
            self.settle()
            send(couple(self.angles_rad))
            is_stepping = IS_DRIVEN and self.gait.mixer.amplitude
            if not is_stepping and all(abs(now - before) < 1e-5 for now, before in zip(self.angles_rad, before_rad)):
                return


def play(
    send: "Callable[[list[Any]], Any]",
    seconds: "float | None" = None,
    command: "Callable[[], tuple[float, ...] | None] | None" = None,
    read: "Callable[[], list[float]] | None" = None,
    gait: "Gait | None" = None,
) -> None:
    """Bring the servos to the stance one by one, walk, and come to a stand after `seconds` or at Ctrl-C.

    Every 20 ms, `send(angles_rad)` gets the angle for each servo, or None for one that is still limp.
    `command()` returns (forward_m_s, sideways_m_s, turn_rad_s), or None if there is no new one. Zeros stop the
    robot, and so does a second of None. With no `command`, it goes forward. `read()` returns what Gait.step takes.
    Give a `gait` of your own to pose or tune it as it plays.
    """
    player = Player(gait or Gait(), read)
    clock = frames()
    for frame in range(WAKING_FRAMES * JOINTS):
        next(clock)
        send([angle if j <= frame // WAKING_FRAMES else None for j, angle in enumerate(couple(player.angles_rad))])
    velocity: tuple[float, ...] = STILL
    silent_s = played_s = 0.0
    try:
        while seconds is None or played_s < seconds - 1e-6:
            asked = command() if command else (FORWARD_M_S if TAKES_COMMANDS else 1.0, 0.0, 0.0)
            velocity, silent_s = (velocity, silent_s + FRAME_S) if asked is None else (asked, 0.0)
            if silent_s < PATIENCE_S and player.is_asked_to_walk(velocity):
                player.walk(velocity)
            else:
                player.settle()
            next(clock)
            send(couple(player.angles_rad))
            played_s += FRAME_S
    except KeyboardInterrupt:
        pass
    finally:
        player.come_to_rest(send)
