"""What an environment asks of anything that shows it live."""

from typing import Protocol

from quadruped import defaults
from quadruped.physics.interface import Conditions
from quadruped.physics.track import Configuration
from quadruped.render.controls import Controls
from quadruped.render.window import Window
from quadruped.robot.model import Robot


class Viewer(Protocol):
    """While it is open it paces its caller. Once the user has closed it, `show` returns at once."""

    @property
    def is_open(self) -> bool: ...

    @property
    def is_watched(self) -> bool:
        """Whether `show` is worth calling."""

    def show(self, elapsed_s: float, state: Configuration, conditions: Conditions) -> None:
        """Show the robot as it is `elapsed_s` of simulated time after the last call."""

    def tell(self, news: str) -> None:
        """Show these lines, in place of the last."""

    def release(self) -> None:
        """Hold the caller up no longer, even in a pause. A signal's handler may call it."""

    def close(self) -> None: ...


def open_viewer(robot: Robot, controls: Controls | None = None, speed: float = 1.0, port: int | None = None) -> Viewer:
    """PyBullet's window, or the browser if a `port` is given or there is no PyBullet. `speed` is times real time."""
    if port is None and defaults.HAS_BULLET:
        return Window(robot, controls, speed)
    from quadruped.render.browser import Browser  # viser is slow to import

    return Browser(robot, controls, speed, defaults.PORT if port is None else port)
