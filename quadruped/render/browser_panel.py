"""The buttons, sliders and keys in the browser. viser calls their handlers from threads of its own."""

import html
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import viser

from quadruped.physics.pace import SPEEDS, Pace
from quadruped.render.controls import PUSH, RESET, SIT, STOP, Controls

REFRESH_S = 0.1  # of the figures, so that they can be read
AXES = (("Forward", "m/s"), ("Left", "m/s"), ("Turn left", "rad/s"))
DRIVING_KEYS = {
    "Faster": "wi",
    "Slower": "sk",
    "Turn left": "aj",
    "Turn right": "dl",
    "Step left": "zu",
    "Step right": "co",
}
LEAST_REACHED = 0.8  # of the playback's speed, below which it says what it reaches
POSE_AXES = ("Rise", "Roll right", "Nose down", "Look left")
DRIVING_HELP = "Keys: <b>W S</b> speed, <b>A D</b> turn"
SIDESTEP_HELP = ", <b>Z C</b> sidestep"


class Panel:
    def __init__(self, gui: viser.GuiApi, pace: Pace, controls: Controls | None, on_reset: Callable[[], None]) -> None:
        self.wants_close = False
        self._gui = gui
        self._pace = pace
        self._controls = controls
        self._on_reset = on_reset
        self._sliders: list[Any] = []
        self._pose_sliders: list[Any] = []
        self._refreshed = 0.0
        self._news = ""
        gui.configure_theme(show_logo=False, show_share_button=False)
        gui.main_panel.dock_right()
        self._status = gui.add_html("")
        self._add_playback(pace)
        if controls:
            self._add_player(controls)
        else:
            gui.add_button("Reset the camera").on_click(lambda _: on_reset())
        gui.add_button("Close", color="gray").on_click(lambda _: setattr(self, "wants_close", True))

    @property
    def is_paused(self) -> bool:
        return self._paused.value

    def tell(self, news: str) -> None:
        self._news = news
        self._status.content = _paragraph(html.escape(news).replace("\n", "<br>"))

    def show_closed(self) -> None:
        """Controls that do nothing would look like a frozen page."""
        news = "" if self._controls else f"{self._news}\n"
        self._gui.reset()
        self._status = self._gui.add_html("")
        self.tell(f"{news}The viewer has closed.")

    def refresh(self) -> None:
        if time.perf_counter() - self._refreshed < REFRESH_S:
            return
        self._refreshed = time.perf_counter()
        is_behind = self._pace.reached < LEAST_REACHED * self._pace.speed
        self._reached.content = (
            _paragraph(f"This computer reaches {float(f'{self._pace.reached:.2g}'):g}x.") * is_behind
        )
        if self._controls:
            self._velocities.content = _velocity_table(self._controls)

    def _add_playback(self, pace: Pace) -> None:
        paused = self._gui.add_checkbox("Pause (space)", False)
        self._paused: Any = paused
        self._add_key("space", "Pause", lambda: setattr(paused, "value", not paused.value))
        slowest, fastest = np.log2(SPEEDS)
        speeds = {f"{speed:g}x": float(speed) for speed in 2 ** np.arange(slowest, fastest + 1)}
        playback = self._gui.add_dropdown("Playback", list(speeds), initial_value=f"{pace.speed:g}x")
        playback.on_update(lambda _: pace.set_speed(speeds[playback.value]))
        self._reached = self._gui.add_html("")

    def _add_player(self, controls: Controls) -> None:
        self._paused.on_update(lambda _: setattr(controls, "is_paused", self.is_paused))
        moments = self._gui.add_dropdown("Trained for", controls.moments, initial_value=controls.moment)
        moments.on_update(lambda _: setattr(controls, "moment", moments.value))
        self._add_button("Reset", RESET)
        self._add_button("Push", PUSH)
        self._gui.add_divider()
        if controls.limits:
            self._add_driving(controls)
        elif controls.is_real:
            self._add_button("Walk", "w")
            self._add_button("Stop", STOP)
        self._velocities = self._gui.add_html(_velocity_table(controls))
        if controls.pose_limits:
            self._add_posing(controls)

    def _add_driving(self, controls: Controls) -> None:
        assert controls.limits

        async def slide(event: viser.GuiEvent[Any]) -> None:  # as a coroutine, so that a drag stays in order
            if event.client:  # and not a key that has moved the slider
                controls.shares = _shares_of(self._sliders)

        for (name, _), share in zip(AXES, controls.shares):
            slider = self._gui.add_slider(f"{name} %", -100, 100, 5, round(100 * share), hint="Of the gait's limit")
            slider.on_update(slide)
            self._sliders.append(slider)
        self._sliders[1].visible = bool(controls.limits.sideways_m_s)
        self._add_button("Stop", STOP)
        for name, letters in DRIVING_KEYS.items():
            for letter in letters:
                self._add_letter(letter, name)
        keys = DRIVING_HELP + SIDESTEP_HELP * self._sliders[1].visible
        self._gui.add_html(_paragraph(f"{keys}. A gamepad works too."))

    def _add_posing(self, controls: Controls) -> None:
        assert controls.pose_limits

        async def slide(event: viser.GuiEvent[Any]) -> None:
            if event.client:
                controls.pose_shares = _shares_of(self._pose_sliders)

        for name, limit in zip(POSE_AXES, controls.pose_limits[1:]):
            slider = self._gui.add_slider(f"{name} %", -100, 100, 5, 0, visible=bool(limit), hint="Of its legs' limit")
            slider.on_update(slide)
            self._pose_sliders.append(slider)
        self._add_button("Sit or stand", SIT)

    def _add_button(self, name: str, letter: str) -> None:
        self._gui.add_button(f"{name} ({letter.upper()})").on_click(lambda _: self.press(letter))
        self._add_letter(letter, name)

    def _add_letter(self, letter: str, name: str) -> None:
        self._add_key(letter.upper(), name, lambda: self.press(letter))

    def _add_key(self, key: Any, name: str, act: Callable[[], None]) -> None:
        async def trigger(_: object) -> None:
            act()

        self._gui.add_command(name, hotkey=key).on_trigger(trigger)

    def press(self, letter: str) -> None:
        assert self._controls
        self._controls.press(letter)
        if letter == RESET:
            self._on_reset()
        if letter == PUSH:  # which could not be seen in a pause
            self._paused.value = False
        shares = [*self._controls.shares, *self._controls.pose_shares]
        for slider, share in zip([*self._sliders, *self._pose_sliders], shares):
            slider.value = round(100 * share)


def _shares_of(sliders: list[Any]) -> np.ndarray:
    """A slider's box lets any number be typed."""
    for slider in sliders:
        if abs(slider.value) > 100:
            slider.value = 100 if slider.value > 0 else -100
    return np.array([slider.value for slider in sliders]) / 100


def _paragraph(markup: str) -> str:
    return f'<p style="margin: 0 .75em .5em; font-size: .8em; overflow-wrap: anywhere">{markup}</p>'


def _velocity_table(controls: Controls) -> str:
    asked = [f"{value:z.2f}" for value in controls.command] if controls.command else ["-"] * len(AXES)
    rows = [
        f'<tr><td align="left">{name}, {unit}</td><td>{wanted}</td><td>{made:z.2f}</td></tr>'
        for (name, unit), wanted, made in zip(AXES, asked, controls.measured)
    ]
    style = "width: 92%; margin: 0 auto .5em; font-size: .85em; text-align: right; font-variant-numeric: tabular-nums"
    return f'<table style="{style}"><tr><th></th><th>Asked</th><th>Measured</th></tr>{"".join(rows)}</table>'
