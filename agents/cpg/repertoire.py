"""The best loop so far for each direction, and what blends of them do."""

import copy
import math

import numpy as np

from quadruped.files import Arrays

from ..legs import Legs
from ..protocol import TaskSpec
from ..saved import Saved
from .blend_model import BlendModel
from .crawl import CYCLES, Crawl
from .inverse import blend_grid, limits_of, possible
from .loop import FORWARD, SIDEWAYS, TURN, Direction, poses_of, stepping_in_place
from .mixer import RAMP, STILL, Mixer
from .policy import DrivenPolicy
from .posture import Posture
from .senses import Senses

STRAIGHT_RAD_S = 0.005  # veering that is left alone
MOST_TRIM = 0.5
PROBED_TRIM = 0.25
LEAST_STEERING = 0.25  # of the fastest spin: what a unit of trim is taken to turn it by, at least
CRAWL_MARGIN = 0.95  # so that a slow command is met over a whole walk, whose first stride is short
MOST_CRAWL_TRIM = 0.3


class Repertoire(Saved):
    KIND = "repertoire"
    STORED = ("trot", "posture", "trims", "last_trim", "model")

    def __init__(self, task: TaskSpec, legs: Legs, top_m_s: float | None) -> None:
        self._task = task
        self._top_m_s = top_m_s or math.inf
        self.legs = legs
        self.is_lopsided = task.mirror_order is None or not legs.is_balanced
        self.model = BlendModel(is_symmetric=task.mirror_order is not None)
        in_place = stepping_in_place(legs)
        cycles = np.tile(poses_of(in_place, legs, FORWARD, 1.0), (CYCLES, 1, 1))
        ramp_s = RAMP * legs.pendulum_time_s
        self.trot = Mixer(cycles, np.full(CYCLES, 1 / in_place.cycle_s), legs.stance_action, task.period_s, ramp_s)
        self.posture = Posture(legs.postures, task.period_s)
        self.trims = np.zeros(2)  # the blend to turn that keeps it straight, forward and backward
        self.last_trim = np.full(2, np.nan)  # the forward one before its last change, and the turn that it gave
        self._grid: np.ndarray | None = None  # of the model as it is

    def mixer(self) -> Mixer:
        """A new one, at rest."""
        return copy.deepcopy(self.trot)

    def crawl(self) -> Crawl:
        """The slow gait, which is told of the trot as it is now."""
        crawl = copy.copy(self.trot.crawl)
        crawl.trot_m_s = limits_of(self.model).forward_m_s
        return crawl

    def blend_for(self, command: np.ndarray) -> np.ndarray:
        """Of the trot that goes straight ahead at this speed, before its trim."""
        blends = np.outer(np.linspace(0, 1, 41), (1, 0, 0))
        speeds_m_s = np.maximum.accumulate(self.model.fitted()(blends)[0][:, FORWARD])
        return np.array([np.interp(command[FORWARD], speeds_m_s, blends[:, FORWARD]), 0.0, 0.0])

    def adopt(self, direction: Direction, mixer: Mixer, velocities: np.ndarray) -> None:
        """Take up a mixer in which this direction may have a new loop, with what that made to each of its sides."""
        axis, signs = direction
        is_new = not np.allclose(mixer.cycles, self.trot.cycles, atol=1e-6)
        self.trot = mixer
        for sign, velocity in zip(signs, velocities):
            self.model.set_top(axis, sign, velocity, is_new)
        if is_new and axis == FORWARD:
            self.trims[int(signs[0] < 0)] = 0.0
            self.last_trim[:] = np.nan
        self._grid = None

    def adopt_crawl(
        self, crawl: Crawl, ahead: np.ndarray, back: np.ndarray, turn: np.ndarray, sideways: np.ndarray = STILL
    ) -> None:
        """With the velocity that it made in each direction."""
        crawl.speeds = CRAWL_MARGIN * np.maximum([ahead[FORWARD], -back[FORWARD], sideways[SIDEWAYS], turn[TURN]], 0.0)
        trim = -ahead[TURN] / turn[TURN] if self.is_lopsided and turn[TURN] > 0 else 0.0
        crawl.trim = float(np.clip(trim, -MOST_CRAWL_TRIM, MOST_CRAWL_TRIM))
        self.trot.crawl = crawl

    def add_blend(self, blend: np.ndarray, velocity: np.ndarray, risk: float) -> None:
        self.model.add(blend, velocity, risk)
        self._grid = None

    def straighten(self, sign: float, turns_rad_s: np.ndarray) -> None:
        """Take out the veering that some trials at the trimmed top speed have in common. The rest is chance."""
        turn_rad_s = float(np.median([turns_rad_s.min(), 0.0, turns_rad_s.max()]))
        spin_rad_s = self.model.top_speeds()[TURN].max()
        if abs(turn_rad_s) < STRAIGHT_RAD_S or not spin_rad_s:
            return
        side = int(sign < 0)
        steering_rad_s = self.model.fitted()(possible(np.array([[sign, 0.0, PROBED_TRIM]])))[0][0, TURN] / PROBED_TRIM
        if side == 0:
            change, turn_change_rad_s = np.array([self.trims[0], turn_rad_s]) - self.last_trim
            if abs(change) > 0.02:  # by the secant method, where the last change was large enough to learn from
                steering_rad_s = min(turn_change_rad_s / change, 3 * spin_rad_s)
            self.last_trim = np.array([self.trims[0], turn_rad_s])
        steering_rad_s = max(steering_rad_s, LEAST_STEERING * spin_rad_s)
        self.trims[side] = np.clip(self.trims[side] - turn_rad_s / steering_rad_s, -MOST_TRIM, MOST_TRIM)

    def trimmed(self, blends: np.ndarray) -> np.ndarray:
        """The blends as they are played. Leading dimensions are kept."""
        forward = blends[..., FORWARD]
        trimmed = blends.copy()
        trimmed[..., TURN] += np.abs(forward) * np.where(forward < 0, self.trims[1], self.trims[0])
        return possible(trimmed)

    def policy(self) -> DrivenPolicy:
        limits = limits_of(self.model, self._top_m_s)
        if self._grid is None:
            self._grid = blend_grid(self.model, limits)
        mixer, parts = self.mixer(), self._task.parts
        mixer.crawl = self.crawl()
        posture = copy.deepcopy(self.posture)
        return DrivenPolicy(mixer, limits, self.trimmed(self._grid), parts["command"].start, Senses(parts), posture)

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self._grid = None
