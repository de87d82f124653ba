"""The loop that a foot follows: straight back along the ground, and forward in an arc."""

from typing import Any, NamedTuple

import numpy as np

from ..legs import Legs
from .crawl import SAMPLES

BYTE_ONE = 127
FORWARD, SIDEWAYS, TURN = range(3)  # the axes of a command


class Direction(NamedTuple):
    """One that has a loop of its own."""

    axis: int
    signs: tuple[float, ...]  # the sides that the loop serves


AHEAD = Direction(FORWARD, (1.0,))
BACK = Direction(FORWARD, (-1.0,))
SIDESTEP = Direction(SIDEWAYS, (1.0, -1.0))
SPIN = Direction(TURN, (1.0, -1.0))


class Loop(NamedTuple):
    """Lengths are in leg lengths. The order of the fields is part of the run format."""

    cycle_s: float
    stride: float  # how far a foot goes back while it is down
    lift: float
    duty: float  # the share of the cycle for which it goes back
    crouch: float  # how much lower than in the stance the trunk is
    ahead: float  # how far the feet are moved forward
    reach: float  # how far front and rear feet are moved apart
    spread: float  # and left and right ones
    pitch: float  # how much higher the front of the trunk is, and lower the rear
    lift_off_speed: float  # of the swing at its start, as a share of its mean; below 0 the foot still goes back
    touch_down_speed: float  # the same at its end
    lift_time: float  # as a share of the swing's
    lift_delay: float  # after the swing, as a share of the cycle
    lift_sharpness: float  # 1 is a half sine, and more leaves the ground more gently
    rear_lift: float  # the share by which rear feet lift more, and front ones less
    push: float  # how far a foot presses down in the middle of its stroke


class Limp(NamedTuple):
    """How each leg differs from the loop. Stride and lift are logarithms of factors, and the rest are added."""

    phase: Any
    stride: Any
    lift: Any
    ahead: Any
    height: Any


class Span(NamedTuple):
    """Of one of a loop's numbers in the search."""

    deviation: float  # for the first three, of its logarithm
    least: float
    most: float


SPANS = {
    "cycle_s": Span(0.16, least=0.2, most=3.0),
    "stride": Span(0.16, least=0.02, most=2.0),
    "lift": Span(0.22, least=0.03, most=0.7),
    "duty": Span(0.04, least=0.3, most=0.85),
    "crouch": Span(0.05, least=-0.4, most=0.4),
    "ahead": Span(0.04, least=-0.5, most=0.5),
    "reach": Span(0.04, least=-0.4, most=0.4),
    "spread": Span(0.04, least=-0.4, most=0.4),
    "pitch": Span(0.02, least=-0.2, most=0.2),
    "lift_off_speed": Span(0.3, least=-1.5, most=1.5),
    "touch_down_speed": Span(0.3, least=-1.5, most=1.5),
    "lift_time": Span(0.1, least=0.5, most=1.5),
    "lift_delay": Span(0.025, least=-0.25, most=0.25),
    "lift_sharpness": Span(0.3, least=0.5, most=3.0),
    "rear_lift": Span(0.15, least=-0.7, most=0.7),
    "push": Span(0.02, least=-0.2, most=0.2),
}
SPREADS, LEAST, MOST = (Loop(*numbers) for numbers in zip(*(SPANS[name] for name in Loop._fields)))
SCALED = 3
FULLY_HELD_BACK_S = 0.03
GENTLE_STRIDE = 0.8  # times the trot's
GENTLE_LIFT = 0.65
LEAST_HALF_BASE = 0.42  # from the middle to the front feet, on which a robot spins without tipping
LEAST_CYCLE = 1.4  # pendulum times; anything quicker is a buzz


def first_guess(legs: Legs, axis: int, sign: float) -> Loop:
    """A small robot with quick servos could trot faster than the least cycle, at which a full stride rocks it."""
    trot = _trot(legs, axis, sign)
    held_back = min(1.0, (trot.cycle_s - _natural_cycle_s(legs)) / FULLY_HELD_BACK_S)
    trot = trot._replace(stride=trot.stride * GENTLE_STRIDE**held_back, lift=trot.lift * GENTLE_LIFT**held_back)
    return _for_splayed_legs(trot, legs.splay, axis, sign)


def _for_splayed_legs(trot: Loop, splay: float, axis: int, sign: float) -> Loop:
    """Legs that point to the corners are swung out to the sides, where they stroke along the way, and lift more."""
    splayed = trot._replace(lift=2.4 * trot.lift)
    if axis == FORWARD:
        splayed = splayed._replace(
            cycle_s=1.11 * trot.cycle_s,
            stride=1.38 * trot.stride,
            duty=0.69,
            ahead=-0.22 * sign,
            reach=-0.28,
            spread=0.28,
            lift_off_speed=-0.7,
            lift_time=1.29,
            rear_lift=-0.36 * sign,
        )
    return Loop(*(np.array(trot) + splay * np.subtract(splayed, trot)).tolist())


def _natural_cycle_s(legs: Legs) -> float:
    return max(1.5 * legs.pendulum_time_s, 0.1 + 1.05 / legs.servo_speed_rad_s)


def _trot(legs: Legs, axis: int, sign: float) -> Loop:
    """A modest trot, as quick as the servos and the legs' own pendulum allow."""
    trot = Loop(
        cycle_s=max(LEAST.cycle_s, _natural_cycle_s(legs)),
        stride=0.35,
        lift=0.14,
        duty=0.5,
        crouch=-0.04,
        ahead=-0.03,
        reach=0.02,
        spread=-0.03,
        pitch=0.0,
        lift_off_speed=0.0,
        touch_down_speed=-0.3,
        lift_time=1.08,
        lift_delay=0.05,
        lift_sharpness=1.2,
        rear_lift=-0.1,
        push=0.0,
    )
    if axis == FORWARD:
        return trot._replace(stride=0.45, lift=0.16, ahead=-0.02 - 0.05 * sign, rear_lift=-0.2 * sign, spread=0.0)
    if axis == TURN and not legs.can_sidestep:
        # Such a robot turns by skidding, which is easier on a short base. Only the fore-and-aft part of a stroke acts.
        half_width = np.abs(legs.feet[:, 1] - legs.feet[:, 1].mean()).mean()
        reach = max(-0.09, LEAST_HALF_BASE - np.ptp(legs.feet[:, 0]) / 2)
        return trot._replace(stride=0.32 * legs.radius / half_width, lift=0.12, reach=reach, duty=0.54)
    return trot


def gentler(loop: Loop) -> Loop:
    """For a first guess that has fallen."""
    return loop._replace(stride=loop.stride * GENTLE_STRIDE, lift=loop.lift * GENTLE_STRIDE, reach=loop.reach + 0.04)


def stepping_in_place(legs: Legs) -> Loop:
    trot = _trot(legs, SIDEWAYS, 1.0)._replace(stride=0.0, lift=0.12)
    return _for_splayed_legs(trot, legs.splay, SIDEWAYS, 1.0)


def loop_at(guess: Loop, point: np.ndarray, legs: Legs) -> Loop:
    """The loop at a point of the search, whose numbers are deviations from the guess."""
    changes = point * SPREADS
    values = np.add(guess, changes)
    values[:SCALED] = guess[:SCALED] * np.exp(changes[:SCALED])
    least = LEAST._replace(cycle_s=max(LEAST.cycle_s, LEAST_CYCLE * legs.pendulum_time_s))
    return Loop(*values.clip(least, MOST).tolist())


def poses_of(loop: Loop, legs: Legs, axis: int, sign: float, limp: Limp | None = None) -> np.ndarray:
    """A cycle of actions that moves the body along one axis of the command, to the side that `sign` gives."""
    limp = limp or Limp(*np.zeros(len(Limp._fields)))
    phases = (np.arange(SAMPLES)[:, None] / SAMPLES + leg_phases(legs.feet) + limp.phase) % 1.0
    strokes = sign * loop.stride * np.exp(limp.stride) * _stroke(loop, phases)
    feet = np.tile(_neutral_feet(loop, legs.feet), (SAMPLES, 1, 1))
    feet[..., 0] += limp.ahead
    if axis == TURN:
        middle = legs.feet.mean(axis=0) @ (1, 1j, 0)
        turned = middle + (feet @ (1, 1j, 0) - middle) * np.exp(1j * strokes / legs.radius)
        feet[..., 0] = turned.real
        feet[..., 1] = turned.imag
    else:
        feet[..., axis] += strokes
    feet[..., 2] += np.exp(limp.lift) * _height(loop, phases, frontness(legs.feet)) + limp.height
    return in_bytes(legs.actions_for(feet))


def in_bytes(actions: np.ndarray) -> np.ndarray:
    """Rounded to what one byte holds, so that a small board plays just what was learned. A servo resolves no more."""
    return np.asarray(np.round(actions * BYTE_ONE) / BYTE_ONE)


def _sides(feet: np.ndarray) -> np.ndarray:
    """1 for each left foot, and -1 for each right one."""
    return np.where(feet[:, 1] > feet[:, 1].mean(), 1.0, -1.0)


def frontness(feet: np.ndarray) -> np.ndarray:
    """From 1 for the front feet to -1 for the rear ones."""
    ahead = feet[:, 0] - feet[:, 0].mean()
    return np.asarray(ahead / max(np.abs(ahead).max(), 1e-9))


def leg_phases(feet: np.ndarray) -> np.ndarray:
    """Each leg is half a cycle from its neighbours: a trot on four legs, and a tripod on six."""
    sides = _sides(feet)
    is_ahead_on_its_side = (sides == sides[:, None]) & (feet[:, 0] > feet[:, :1])
    return np.asarray(0.5 * (is_ahead_on_its_side.sum(axis=1) + (sides > 0)))


def _neutral_feet(loop: Loop, feet: np.ndarray) -> np.ndarray:
    front = frontness(feet)
    shifts = [loop.ahead + loop.reach * front, loop.spread * _sides(feet), loop.crouch - loop.pitch * front]
    return np.asarray(feet + np.column_stack(shifts))


def _stroke(loop: Loop, phases: np.ndarray) -> np.ndarray:
    """From -0.5 at the back of the stride to 0.5 at its front. The middle of the swing is at phase 0.5."""
    swing = 1.0 - loop.duty
    s = (phases - 0.5) / swing + 0.5  # 0 to 1 in the swing
    # Hermite's cubic, from the two ends and the speeds there.
    forward = s * s * (3 - 2 * s) + loop.lift_off_speed * s * (1 - s) ** 2 - loop.touch_down_speed * s * s * (1 - s)
    from_mid_stance = (phases + 0.5) % 1.0 - 0.5
    return np.where(np.abs(phases - 0.5) < swing / 2, forward - 0.5, -from_mid_stance / loop.duty)


def _height(loop: Loop, phases: np.ndarray, front: np.ndarray) -> np.ndarray:
    up_share = min((1.0 - loop.duty) * loop.lift_time, 0.8)
    from_top = (phases - loop.lift_delay) % 1.0 - 0.5
    arc = np.cos(np.pi * np.minimum(np.abs(from_top) / up_share, 0.5)).clip(0) ** loop.lift_sharpness
    from_bottom = 0.5 - np.abs(from_top)
    press = np.cos(np.pi * np.minimum(from_bottom / (1.0 - up_share), 0.5))
    return np.asarray(loop.lift * (1.0 - loop.rear_lift * front) * arc - loop.push * press)
