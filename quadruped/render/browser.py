"""A viewer in a web browser, on viser."""

import contextlib
import io
import os
import sys
import time
import webbrowser

from quadruped.physics.pace import Pace
from quadruped.physics.terrain import Terrain
from quadruped.physics.track import Configuration
from quadruped.render.browser_panel import Panel
from quadruped.render.browser_scene import Scene
from quadruped.render.controls import STOP, Controls
from quadruped.render.local_server import HOST, LocalServer
from quadruped.robot.model import Robot

RELOAD_S = 3.0  # a page that stays away for longer has been closed


class Browser:
    def __init__(self, robot: Robot, controls: Controls | None, speed: float, port: int) -> None:
        """Serves it at `port`, or at the next that is free. With no `controls`, it closes with its last page."""
        self._server = LocalServer(port, robot.name)
        self.is_open = True
        self.address = f"http://{HOST}:{self._server.get_port()}"
        self._pace = Pace(speed)
        self._scene = Scene(self._server, robot)
        self._panel = Panel(self._server.gui, self._pace, controls)
        self._closes_with_page = controls is None
        if controls and controls.is_real:  # nobody could stop it with no page
            self._server.on_client_disconnect(lambda _: self._panel.press(STOP))
        self._last_seen: float | None = None
        print(f"Watch it at {self.address}", flush=True)
        # With no display, Linux would start a text browser in this terminal.
        if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
            webbrowser.open(self.address)

    def show(self, elapsed_s: float, state: Configuration, terrain: Terrain | None) -> None:
        if not self.is_open or not (follow_share := self._pace.wait(elapsed_s)):
            return
        self._scene.draw(state, terrain, follow_share)
        self._panel.refresh()
        while self._panel.is_paused and self._is_wanted():
            self._pace.idle()
        if not self._is_wanted():
            self.close()

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            with contextlib.redirect_stdout(io.StringIO()):
                self._server.stop()

    def _is_wanted(self) -> bool:
        if self._server.get_clients():
            self._last_seen = time.perf_counter()
        is_left = self._last_seen is not None and time.perf_counter() - self._last_seen > RELOAD_S
        return not (self._panel.wants_close or (is_left and self._closes_with_page))
