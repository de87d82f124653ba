"""One trial, as it was at every step of the physics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from quadruped.physics.footing import Footfalls
from quadruped.physics.servo import Effort, effort_in
from quadruped.physics.track import Track
from quadruped.tasks.state import Step

SETTLING_SHARE = 0.25  # of a trial, which the figures of a gait's form leave out
LEAST_SWING_RAD = 0.005
SAMPLING_HZ = 100
PADDING = 16  # times a trace's length, so that a frequency is found between those of its own spectrum
TIME_UP = "ran out of time"


@dataclass(frozen=True)
class Trace:
    """A trial's actions, in an environment of one copy. One that had an `ending` has fewer than were `planned_s`."""

    steps: Sequence[Step]
    rewards: Sequence[float]
    planned_s: float
    ending: str = TIME_UP

    @property
    def duration_s(self) -> float:
        return float(len(self.steps) * self.steps[0].period)

    def settled(self) -> Trace:
        """The trial without its start."""
        start = int(SETTLING_SHARE * len(self.steps))
        return Trace(self.steps[start:], self.rewards[start:], self.planned_s, self.ending)

    def each(self, name: str) -> np.ndarray:
        """One of the state's quantities, at each action."""
        return np.concatenate([getattr(step.state, name) for step in self.steps])

    def total(self, name: str) -> float:
        return float(self.each(name).sum())

    def footfalls(self) -> Footfalls:
        """By step of the physics alone."""
        *measures, downs_m = zip(*(step.state.footfalls for step in self.steps))
        lengths_m, others_down, tilts_rad = (np.concatenate(each, axis=1)[0] for each in measures)
        return Footfalls(lengths_m, others_down, tilts_rad, downs_m[0])

    def effort(self) -> Effort:
        states = [step.state for step in self.steps]
        commands_rad = np.concatenate([state.inputs.commands_rad for state in states], axis=1)
        whole = Track(np.concatenate([states[0].track.rows[:, :1], self.track().rows[None]], axis=1))
        return Effort(*(rows[0] for rows in effort_in(states[0].servos, commands_rad, whole)))

    def track(self) -> Track:
        """A row for the end of each step of the physics."""
        return Track(np.concatenate([step.state.track.rows[0, 1:] for step in self.steps]))

    def times_s(self) -> np.ndarray:
        """Of those rows, from this trace's start."""
        count = len(self.track().rows)
        return np.arange(1, count + 1) * self.duration_s / count

    def cadence_hz(self) -> float:
        """The frequency at which the joints swing most, or NaN if they hardly move."""
        angles_rad = self.track().angles_rad
        stride = max(1, round(len(angles_rad) / self.duration_s / SAMPLING_HZ))
        swings_rad = (angles_rad - angles_rad.mean(axis=0))[::stride]
        if swings_rad.std(axis=0).max() < LEAST_SWING_RAD:
            return np.nan
        count = len(swings_rad)
        spectra = np.fft.rfft(swings_rad * np.hanning(count)[:, None], PADDING * count, axis=0)
        strongest = 1 + np.argmax(np.sum(np.abs(spectra[1:]) ** 2, axis=1))
        return float(strongest / (PADDING * count * stride) * len(angles_rad) / self.duration_s)
