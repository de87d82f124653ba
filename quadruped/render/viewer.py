"""What an environment asks of anything that shows it live."""

from collections.abc import Sequence
from typing import Protocol

from quadruped.physics.bumps import Bumps
from quadruped.physics.interface import State


class Viewer(Protocol):
    """While it is open it paces its caller. Once the user has closed it, `show` returns at once."""

    @property
    def is_open(self) -> bool: ...

    def show(self, elapsed_s: float, state: State, bumps: Bumps | None) -> None:
        """Show the robot as it is `elapsed_s` of simulated time after the last call."""

    def write(self, lines: Sequence[str]) -> None:
        """Have these lines of text on the screen from now on."""

    def take_letters(self) -> str:
        """The letter keys that have been pressed since the last call."""

    def close(self) -> None: ...
