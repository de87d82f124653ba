"""The search for a forward gait that gets over the course.

Whether one try crosses is mostly chance. So this is CMA-ES, whose mean averages over many tries, and each generation's
gaits meet the same obstacles. An obstacle rises when most of a generation cross it, and falls when few do.

High steps are poor on a slope. With an IMU the ramp has a loop of its own, and a second search.
"""

import numpy as np

from ..evolution import Evolution
from ..legs import Legs
from ..saved import Saved
from .loop import AHEAD, FORWARD, Loop, first_guess, loop_at, poses_of
from .mixer import Mixer
from .posture import Posture
from .primitive import install_loop

KINDS = ("step", "blocks", "ramp", "stairs", None)  # each gait has a trial of each; None is the level floor
FIRST_LEVELS = (5, 7, 6, 4)
# Of their scores: for the forward loop, for it beside a loop for slopes, and for that, which a high step also calls up.
WEIGHTS = np.array([1.3, 1.2, 0.5, 0.5, 0.5])
LEVEL_WEIGHTS = np.array([1.3, 1.2, 0.0, 0.5, 0.5])
UPHILL_WEIGHTS = np.array([0.4, 0.2, 1.0, 0.3, 0.0])
RISING_SHARE, FALLING_SHARE = 0.6, 0.2  # of a generation that cross
SIGMA = 1.0
LEVELLING, LEVELLING_DEVIATION = 0.2, 0.2
SLOWING = 1.35
HIGH_STEP = {"lift": 0.37, "crouch": -0.07, "ahead": -0.11, "lift_off_speed": -0.4, "lift_sharpness": 0.7}
UPHILL = {"lift": 0.27, "duty": 0.64, "stride": 0.42, "crouch": 0.03, "ahead": -0.24, "reach": 0.1}


class Climber(Saved):
    KIND = "climber"
    STORED = (
        "guess",
        "uphill_guess",
        "levelling",
        "search",
        "uphill_search",
        "levels",
        "scores",
        "crossings",
        "trials",
    )

    def __init__(self, legs: Legs, seed: int, feels_slopes: bool) -> None:
        self._legs = legs
        self._feels_slopes = feels_slopes
        trot = first_guess(legs, FORWARD, 1.0)
        self.guess = np.array(trot._replace(cycle_s=SLOWING * trot.cycle_s, **HIGH_STEP))
        self.uphill_guess = np.array(trot._replace(cycle_s=SLOWING * trot.cycle_s, **UPHILL))
        self.levelling = LEVELLING
        # The last number of each is the levelling, which only the first search decides.
        self.search, self.uphill_search = (Evolution(np.zeros(len(trot) + 1), SIGMA, seed + k) for k in range(2))
        self.levels = np.array(FIRST_LEVELS)
        self.scores = np.zeros(len(KINDS))  # of the gait that is being tried
        self.crossings = np.zeros(len(KINDS))  # in this generation
        self.trials = 0

    @property
    def obstacle(self) -> tuple[str, int] | None:
        """The kind and the level for the next trial."""
        number = self.trials % len(KINDS)
        kind = KINDS[number]
        return (kind, int(self.levels[number])) if kind else None

    @property
    def world_number(self) -> int:
        return self.trials // (len(KINDS) * self.search.population_size) * len(KINDS) + self.trials % len(KINDS)

    def tell(self, score: float, has_crossed: bool) -> None:
        number = self.trials % len(KINDS)
        self.scores[number] = score
        self.crossings[number] += has_crossed
        self.trials += 1
        if self.trials % len(KINDS) == 0:
            self.search.tell(float((LEVEL_WEIGHTS if self._feels_slopes else WEIGHTS) @ self.scores))
            self.uphill_search.tell(float(UPHILL_WEIGHTS @ self.scores))
        if self.trials % (len(KINDS) * self.search.population_size) == 0:
            shares = self.crossings[: len(self.levels)] / self.search.population_size
            self.levels = np.maximum(self.levels + (shares > RISING_SHARE) - (shares < FALLING_SHARE), 1)
            self.crossings[:] = 0

    def install_candidate(self, mixer: Mixer, posture: Posture) -> None:
        self._install(self.search.candidate, self.uphill_search.candidate, mixer, posture)

    def install_best(self, mixer: Mixer, posture: Posture) -> None:
        self._install(self.search.mean, self.uphill_search.mean, mixer, posture)

    def begin_at(self, parent: Climber) -> None:
        self.guess = np.array(parent._loop(parent.guess, parent.search.mean))
        if parent._feels_slopes:
            self.uphill_guess = np.array(parent._loop(parent.uphill_guess, parent.uphill_search.mean))
            self.levelling = parent._levelling(parent.search.mean)
        self.levels = parent.levels.copy()

    def _install(self, point: np.ndarray, uphill_point: np.ndarray, mixer: Mixer, posture: Posture) -> None:
        install_loop(self._loop(self.guess, point), AHEAD, self._legs, mixer)
        if self._feels_slopes:
            uphill = self._loop(self.uphill_guess, uphill_point)
            mixer.uphill, mixer.uphill_hz = poses_of(uphill, self._legs, FORWARD, 1.0), 1 / uphill.cycle_s
            posture.levelling = self._levelling(point)

    def _loop(self, guess: np.ndarray, point: np.ndarray) -> Loop:
        return loop_at(Loop(*guess), point[:-1], self._legs)

    def _levelling(self, point: np.ndarray) -> float:
        return float(np.clip(self.levelling + LEVELLING_DEVIATION * point[-1], 0.0, 1.0))
