"""The best loop so far for each direction, and what blends of them do."""

import numpy as np

from quadruped.files import Arrays

from ..legs import Legs
from ..protocol import TaskSpec
from ..saved import Saved
from .blend_model import BlendModel
from .inverse import blend_grid, limits_of, possible
from .loop import FORWARD, TURN, Direction, Loop, poses_of, stepping_in_place
from .mixer import CYCLES, RAMP, Mixer, cycle_number
from .policy import DrivenPolicy

STRAIGHT_RAD_S = 0.005  # veering that is left alone
MOST_TRIM = 0.25
LEAST_STEERING = 0.25  # of the fastest spin: what a unit of trim is taken to turn it by, at least


class Repertoire(Saved):
    KIND = "repertoire"
    STORED = ("cycles", "cycles_hz", "trims", "model")

    def __init__(self, task: TaskSpec, legs: Legs) -> None:
        self._task = task
        self.legs = legs
        self.model = BlendModel(is_symmetric=task.mirror_order is not None)
        in_place = stepping_in_place(legs)
        self.cycles = np.tile(poses_of(in_place, legs, FORWARD, 1.0), (CYCLES, 1, 1))
        self.cycles_hz = np.full(CYCLES, 1 / in_place.cycle_s)
        self.trims = np.zeros(2)  # the blend to turn that keeps it straight, forward and backward
        self._grid: np.ndarray | None = None  # of the model as it is

    def mixer(self) -> Mixer:
        """A new one, at rest."""
        ramp_s = RAMP * self.legs.pendulum_time_s
        return Mixer(self.cycles.copy(), self.cycles_hz.copy(), self.legs.stance_action, self._task.period_s, ramp_s)

    def mixer_with(self, loop: Loop, axis: int, signs: tuple[float, ...]) -> Mixer:
        """One in which these sides of an axis have another loop."""
        mixer = self.mixer()
        for sign in signs:
            mixer.cycles[cycle_number(axis, sign)] = poses_of(loop, self.legs, axis, sign)
            mixer.cycles_hz[cycle_number(axis, sign)] = 1 / loop.cycle_s
        return mixer

    def adopt(self, direction: Direction, loop: Loop, velocities: np.ndarray) -> None:
        """Make a loop the direction's own. `velocities` are what it made, to each of the direction's sides."""
        axis, signs = direction
        mixer = self.mixer_with(loop, axis, signs)
        is_new = not np.array_equal(mixer.cycles, self.cycles)
        self.cycles = mixer.cycles
        self.cycles_hz = mixer.cycles_hz
        for sign, velocity in zip(signs, velocities):
            self.model.set_top(axis, sign, velocity, is_new)
        if is_new and axis == FORWARD:
            self.trims[int(signs[0] < 0)] = 0.0
        self._grid = None

    def add_blend(self, blend: np.ndarray, velocity: np.ndarray, risk: float) -> None:
        self.model.add(blend, velocity, risk)
        self._grid = None

    def straighten(self, sign: float, turns_rad_s: np.ndarray) -> None:
        """Take out the veering that some trials at the trimmed top speed have in common. The rest is chance."""
        turn_rad_s = float(np.median([turns_rad_s.min(), 0.0, turns_rad_s.max()]))
        spin_rad_s = self.model.top_speeds()[TURN].min()
        if abs(turn_rad_s) < STRAIGHT_RAD_S or not spin_rad_s:
            return
        probe = possible(np.array([[sign, 0.0, MOST_TRIM]]))
        steering_rad_s = max(self.model.fitted()(probe)[0][0, TURN] / MOST_TRIM, LEAST_STEERING * spin_rad_s)
        side = int(sign < 0)
        self.trims[side] = np.clip(self.trims[side] - turn_rad_s / steering_rad_s, -MOST_TRIM, MOST_TRIM)

    def trimmed(self, blends: np.ndarray) -> np.ndarray:
        """The blends as they are played. Leading dimensions are kept."""
        forward = blends[..., FORWARD]
        trimmed = blends.copy()
        trimmed[..., TURN] += np.abs(forward) * np.where(forward < 0, self.trims[1], self.trims[0])
        return possible(trimmed)

    def policy(self) -> DrivenPolicy:
        if self._grid is None:
            self._grid = blend_grid(self.model)
        command_index = self._task.parts["command"].start
        limits = limits_of(self.model)
        return DrivenPolicy(self.mixer(), limits, self.trimmed(self._grid), command_index, self._task.heading_index)

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self._grid = None
