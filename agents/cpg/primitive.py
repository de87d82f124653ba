"""A motion primitive: all that is known about walking in one direction."""

import numpy as np

from ..legs import Legs
from ..saved import Saved
from .finalists import LoopFinalists
from .loop import Direction, Loop, first_guess, loop_at
from .search import LoopSearch


class Primitive(Saved):
    KIND = "skill"
    STORED = ("guess", "search", "finalists")

    def __init__(self, direction: Direction, legs: Legs, sigma: float, rng: np.random.Generator) -> None:
        self.direction = direction
        self._legs = legs
        self.guess = np.array(first_guess(legs, direction.axis, direction.signs[0]))
        self.search = LoopSearch(len(self.guess), sigma, rng)
        self.finalists = LoopFinalists(len(self.guess), len(direction.signs))

    def loop(self, point: np.ndarray) -> Loop:
        return loop_at(Loop(*self.guess), point, self._legs)
