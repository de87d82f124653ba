"""The search for a forward gait that gets over the course.

Whether one try crosses is mostly chance. So this is CMA-ES, whose mean averages over many tries, and each generation's
gaits meet the same obstacles. An obstacle rises when most of a generation cross it, and falls when few do.
"""

import numpy as np

from ..evolution import Evolution
from ..legs import Legs
from ..saved import Saved
from .loop import AHEAD, FORWARD, Loop, first_guess, loop_at
from .mixer import Mixer
from .posture import Posture
from .primitive import install_loop

# Each gait has one trial of each. None is the level floor.
KINDS = ("step", "blocks", "ramp", "stairs", None)
WEIGHTS = np.array([1.3, 1.0, 0.7, 0.5, 0.6])  # of their scores
FIRST_LEVELS = (5, 7, 6, 4)
RISING_SHARE, FALLING_SHARE = 0.55, 0.2  # of a generation that cross
SIGMA = 1.0
REFLEXES = np.array([[0.3, 0.8], [0.2, 0.2]])  # levelling and leaning: a first guess, and a deviation
SLOWING = 1.35
HIGH_STEP = {"lift": 0.33, "crouch": -0.1, "lift_off_speed": -0.4, "lift_time": 1.15, "lift_sharpness": 0.8}


class Climber(Saved):
    KIND = "climber"
    STORED = ("guess", "reflexes", "search", "levels", "scores", "crossings", "trials")

    def __init__(self, legs: Legs, seed: int) -> None:
        self._legs = legs
        trot = first_guess(legs, FORWARD, 1.0)
        self.guess = np.array(trot._replace(cycle_s=SLOWING * trot.cycle_s, rear_lift=0.0, **HIGH_STEP))
        self.reflexes = REFLEXES[0].copy()
        self.search = Evolution(np.zeros(len(self.guess) + len(self.reflexes)), SIGMA, seed)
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
            self.search.tell(float(WEIGHTS @ self.scores))
        if self.trials % (len(KINDS) * self.search.population_size) == 0:
            shares = self.crossings[: len(self.levels)] / self.search.population_size
            self.levels = np.maximum(self.levels + (shares > RISING_SHARE) - (shares < FALLING_SHARE), 1)
            self.crossings[:] = 0

    def install(self, point: np.ndarray, mixer: Mixer, posture: Posture) -> None:
        loop, (posture.levelling, posture.leaning) = self._gait_at(point)
        install_loop(loop, AHEAD, self._legs, mixer)

    def begin_at(self, parent: "Climber") -> None:
        loop, reflexes = parent._gait_at(parent.search.mean)
        self.guess, self.reflexes, self.levels = np.array(loop), np.array(reflexes), parent.levels.copy()

    def _gait_at(self, point: np.ndarray) -> tuple[Loop, list[float]]:
        count = len(self.guess)
        reflexes = np.clip(self.reflexes + REFLEXES[1] * point[count:], 0.0, (1.0, 1.5))
        return loop_at(Loop(*self.guess), point[:count], self._legs), reflexes.tolist()
