"""A viewer in a web browser, on viser."""

import contextlib
import io
import os
import sys
import webbrowser
from importlib.resources import files

from quadruped.physics.interface import Conditions
from quadruped.physics.pace import Pace
from quadruped.physics.track import Configuration
from quadruped.render.browser_panel import Panel
from quadruped.render.browser_scene import Scene
from quadruped.render.controls import STOP, Controls
from quadruped.render.local_server import HOST, LocalServer
from quadruped.robot.model import Robot


class Browser:
    def __init__(self, robot: Robot, controls: Controls | None, speed: float, port: int) -> None:
        """Serves it at `port`, or at the next that is free."""
        self._server = server = LocalServer(port, robot.name)
        self.is_open = True
        self.address = f"http://{HOST}:{server.get_port()}"
        self._controls = controls
        self._pace = Pace(speed)
        self._scene = Scene(server, robot)
        self._panel = Panel(server.gui, self._pace, controls, self._scene.aim_cameras)
        self._has_had_page = self._is_released = self._is_undrawn = False
        server.run_in_pages(files("quadruped.render").joinpath("templates/page.js").read_text("utf-8"))
        server.on_client_connect(lambda _: setattr(self, "_has_had_page", True))
        if controls and controls.is_real:  # nobody could stop it with no page
            server.on_client_disconnect(lambda _: self._panel.press(STOP) if self.is_open else None)
        print(f"Watch it at {self.address}", flush=True)
        # With no display, Linux would start a text browser in this terminal.
        if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
            webbrowser.open(self.address)

    @property
    def is_watched(self) -> bool:
        """Training goes on at full speed while its page is away, and is shown again when that comes back."""
        is_left = self._controls is None and self._has_had_page and not self._server.get_clients()
        return self.is_open and not (self._is_released or is_left)

    def show(self, elapsed_s: float, state: Configuration, conditions: Conditions) -> None:
        if self._is_restarting():  # the rest of this episode's action is skipped
            self._is_undrawn = True
            return
        follow_share = self._pace.wait(elapsed_s) if self.is_watched else 0.0
        if self.is_open and (follow_share or self._is_undrawn):
            self._is_undrawn = False
            self._scene.draw(state, conditions, follow_share)
            self._panel.refresh()
            while self._panel.is_paused and self.is_watched and not (self._panel.wants_close or self._is_restarting()):
                self._pace.idle()
                self._panel.refresh()
            self._is_undrawn = self._is_restarting()
        if self._panel.wants_close:
            self.close()

    def tell(self, news: str) -> None:
        if self.is_open:
            self._panel.tell(news)

    def release(self) -> None:
        self._is_released = True

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._panel.show_closed()
            with contextlib.redirect_stdout(io.StringIO()):
                self._server.stop()

    def _is_restarting(self) -> bool:
        return bool(self._controls and self._controls.wants_restart)
