"""Motion primitives. Each is a family of gaits, a point of which the search picks, and all that is known of them."""

import numpy as np

from ..legs import Legs
from ..saved import Saved
from .crawl import SAMPLES
from .finalists import LoopFinalists
from .loop import (
    AHEAD,
    FORWARD,
    SIDEWAYS,
    SPREADS,
    TURN,
    Direction,
    Limp,
    Loop,
    first_guess,
    frontness,
    in_bytes,
    loop_at,
    poses_of,
)
from .mixer import IN_PLACE, Mixer, cycle_number
from .search import LoopSearch

CRAWL_LEGS_S = 0.55  # the speed that the slow gait is made for
LEAST_CRAWL_CYCLE_S = 0.92
LEAST_CRAWL_DUTY = 0.75  # at which three of four feet are down
CRAWL = Loop(
    cycle_s=1.0,
    stride=0.44,
    lift=0.13,
    duty=0.77,
    crouch=-0.04,
    ahead=0.0,
    reach=0.0,
    spread=0.0,
    pitch=0.0,
    lift_off_speed=-0.2,
    touch_down_speed=-0.2,
    lift_time=1.05,
    lift_delay=0.01,
    lift_sharpness=1.0,
    rear_lift=0.0,
    push=0.0,
)
# Of its loop's numbers: the deviation of each that is searched, beside the trot's.
CRAWL_SEARCHED = {
    "cycle_s": 0.8,
    "stride": 0.4,
    "lift": 1.0,
    "duty": 0.6,
    "crouch": 0.8,
    "ahead": 1.0,
    "reach": 1.0,
    "spread": 1.0,
}
# The front legs' lead, and how far the body sways sideways and fore and aft: a first guess, and a deviation.
STAGGERING = np.array([[0.125, 0.06, 0.0], [0.015, 0.03, 0.025]])
STRIDE_FACTORS = (0.7, 1.2)  # by which its stride is fitted at a time, at most
CRAWL_STRIDES = {SIDEWAYS: 0.6, TURN: 0.7}  # beside the forward one
# A limp changes these of the loop's numbers, and then each leg's own.
LIMP_SEARCHED = ("cycle_s", "duty", "crouch", "ahead", "pitch")
LIMP_DEVIATIONS = Limp(phase=0.04, stride=0.25, lift=0.3, ahead=0.05, height=0.04)


class Primitive(Saved):
    """A trot in one direction."""

    KIND = "skill"
    STORED = ("guess", "search", "finalists")

    def __init__(self, direction: Direction, legs: Legs, sigma: float, rng: np.random.Generator) -> None:
        self.direction = direction
        self._legs = legs
        self.guess = np.array(self._first_guess())
        self.search = LoopSearch(self._size(), sigma, rng)
        self.finalists = LoopFinalists(self._size(), len(direction.signs))

    def loop(self, point: np.ndarray) -> Loop:
        return loop_at(Loop(*self.guess), point, self._legs)

    def install(self, point: np.ndarray, mixer: Mixer) -> None:
        """Give the mixer the gait at this point."""
        install_loop(self.loop(point), self.direction, self._legs, mixer)

    @property
    def leading_point(self) -> np.ndarray:
        return np.asarray(
            self.finalists.points[self.finalists.leader] if len(self.finalists.scores) else 0 * self.search.best
        )

    def begin_at(self, parent: Primitive) -> None:
        """Make the first guess the gait that another run has chosen."""
        self.guess = np.array(parent.loop(parent.leading_point))

    def _first_guess(self) -> Loop:
        return first_guess(self._legs, self.direction.axis, self.direction.signs[0])

    def _size(self) -> int:
        return len(Loop._fields)

    def _among(self, names: tuple[str, ...], values: np.ndarray) -> np.ndarray:
        """A whole loop's point, from these of its numbers."""
        point = np.zeros(len(Loop._fields))
        point[[Loop._fields.index(name) for name in names]] = values
        return point


def install_loop(loop: Loop, direction: Direction, legs: Legs, mixer: Mixer, limp: Limp | None = None) -> None:
    for sign in direction.signs:
        mixer.cycles[cycle_number(direction.axis, sign)] = poses_of(loop, legs, direction.axis, sign, limp)
        mixer.cycles_hz[cycle_number(direction.axis, sign)] = 1 / loop.cycle_s


class ForwardPrimitive(Primitive):
    """A gait that is searched going forward, and whose point holds more than its loop."""

    def __init__(self, legs: Legs, sigma: float, rng: np.random.Generator) -> None:
        super().__init__(AHEAD, legs, sigma, rng)

    def begin_at(self, parent: Primitive) -> None:
        self.guess = parent.guess.copy()
        self.search.begin_at(parent.leading_point)


class LimpPrimitive(ForwardPrimitive):
    """A trot forward in which each leg may differ. Its guess is the whole robot's loop."""

    KIND = "limp"

    def loop(self, point: np.ndarray) -> Loop:
        return super().loop(self._among(LIMP_SEARCHED, point[: len(LIMP_SEARCHED)]))

    def install(self, point: np.ndarray, mixer: Mixer) -> None:
        changes = point[len(LIMP_SEARCHED) :].reshape(len(Limp._fields), -1) * np.c_[list(LIMP_DEVIATIONS)]
        install_loop(self.loop(point), AHEAD, self._legs, mixer, Limp(*changes))

    def _size(self) -> int:
        return len(LIMP_SEARCHED) + len(Limp._fields) * len(self._legs.feet)


class CrawlPrimitive(ForwardPrimitive):
    """The slow gait. It is searched going forward, and one loop serves all directions."""

    KIND = "slow-skill"

    def loop(self, point: np.ndarray) -> Loop:
        """The stride follows the cycle's time and the duty, so that only its own number changes the speed."""
        guess = Loop(*self.guess)
        loop = super().loop(
            self._among(tuple(CRAWL_SEARCHED), point[: len(CRAWL_SEARCHED)] * [*CRAWL_SEARCHED.values()])
        )
        cycle_s = max(loop.cycle_s, LEAST_CRAWL_CYCLE_S)
        duty = max(loop.duty, LEAST_CRAWL_DUTY)
        stride = loop.stride * cycle_s * duty / (guess.cycle_s * guess.duty)
        return loop._replace(cycle_s=cycle_s, duty=duty, stride=stride)

    def install(self, point: np.ndarray, mixer: Mixer) -> None:
        legs, crawl, loop = self._legs, mixer.crawl, self.loop(point)
        lead, sideways, ahead = STAGGERING[0] + STAGGERING[1] * point[len(CRAWL_SEARCHED) :]
        crawl.hz = 1 / loop.cycle_s
        crawl.leads = lead * frontness(legs.feet)[legs.leg_of_joints]
        crawl.cycles[IN_PLACE] = poses_of(loop._replace(stride=0.0), legs, FORWARD, 1.0)
        for axis, side in np.ndindex(3, 2):
            shortened = loop._replace(stride=loop.stride * CRAWL_STRIDES.get(axis, 1.0))
            crawl.cycles[cycle_number(axis, (-1) ** side)] = poses_of(shortened, legs, axis, (-1) ** side)
        # The left feet are up around three quarters of the cycle, each rear one a quarter cycle before the front one.
        turns = 2 * np.pi * np.arange(SAMPLES) / SAMPLES
        shifts = np.column_stack([ahead * np.sin(2 * turns), -sideways * legs.can_sidestep * np.sin(turns), 0 * turns])
        crawl.sway = in_bytes(legs.actions_for(legs.feet + shifts[:, None]) - legs.actions_for(legs.feet))

    def fit_stride(self, made_legs_s: float) -> None:
        """Change the best guess's stride, for what that has made."""
        factor = np.clip(CRAWL_LEGS_S / made_legs_s if made_legs_s > 0 else 1.0, *STRIDE_FACTORS)
        self.search.best[list(CRAWL_SEARCHED).index("stride")] += np.log(factor) / (
            SPREADS.stride * CRAWL_SEARCHED["stride"]
        )

    def _first_guess(self) -> Loop:
        return CRAWL

    def _size(self) -> int:
        return len(CRAWL_SEARCHED) + STAGGERING.shape[1]
