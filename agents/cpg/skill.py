"""All that is known about walking in one direction."""

import numpy as np

from ..legs import Legs
from ..saved import Saved
from .finalists import Finalists
from .loop import Loop, first_guess, loop_at
from .schedule import Direction
from .search import Search


class Skill(Saved):
    KIND = "skill"
    STORED = {"guess": "guess", "search": "search", "finalists": "finalists"}

    def __init__(self, direction: Direction, legs: Legs, sigma: float, rng: np.random.Generator) -> None:
        self._legs = legs
        self.guess = np.array(first_guess(legs, direction.axis, direction.signs[0]))
        self.search = Search(len(self.guess), sigma, rng)
        self.finalists = Finalists(len(self.guess), len(direction.signs))

    def loop(self, point: np.ndarray) -> Loop:
        return loop_at(Loop(*self.guess), point, self._legs)
