"""A base gait, and a network's correction of it."""

import math

from .commands import shares_of
from .common import approached, clamp, finite, wrapped
from .network import network
from .tables import (
    AT_REST,
    CLOCK,
    FADE_CHANGE,
    HEADING_INDEX,
    IN_PLACE,
    JOINTS,
    MEMORY_SHARE,
    MOST_CHANGE,
    MOST_HEADING_ERROR_RAD,
    MOST_OUTPUT,
    NEGLIGIBLE,
    PERIOD_S,
    SCALES,
    SENSED,
    SMOOTHING_SHARE,
    STEERING_PER_RAD,
    STEERING_SHARE,
    STRIDES,
    TICKS,
    TURN_RAD_S,
    TURN_RATE_INDEX,
)


class Policy:
    """A base gait, and a network's correction of it. While the robot stands, it keeps nothing.

    The base gait has actions by tick of its cycle and by joint: IN_PLACE, and STRIDES, which is added to that at the
    limit in each of the six directions.
    """

    def __init__(self) -> None:
        self.shares = [0.0, 0.0, 0.0]  # of the limits: the command, as far as it has been taken up
        self.amplitude = self.heading_rad = 0.0

    def act(self, observation: list[float]) -> list[float]:
        observation = [finite(value) for value in observation]
        sensed = [observation[i] for i in SENSED]
        is_walking = self.amplitude > NEGLIGIBLE
        if not is_walking:
            self.tick, self.means, self.correction = -1, sensed, [0.0] * JOINTS
            self.heading_error_rad = self.steering = 0.0
        self.tick = (self.tick + 1) % TICKS
        self.means = [old + (new - old) * MEMORY_SHARE for old, new in zip(self.means, sensed)]
        self.follow(shares_of(observation[-3:]))
        self.steer(observation, is_walking)
        aims = [self.shares[0], self.shares[1], self.shares[2] + self.steering]
        clock = list(CLOCK[2 * self.tick : 2 * self.tick + 2])
        timed_aims = [aim * hand for aim in aims for hand in clock]
        outputs = network(sensed + self.means + self.correction + aims + [self.amplitude] + clock + timed_aims)
        outputs = [clamp(output, -MOST_OUTPUT, MOST_OUTPUT) for output in outputs]
        self.correction = [old + (new - old) * SMOOTHING_SHARE for old, new in zip(self.correction, outputs)]
        return [clamp(AT_REST[j] + self.amplitude * self.offset(aims, j)) for j in range(JOINTS)]

    def follow(self, wanted: list[float]) -> None:
        self.shares = [approached(now, aim, MOST_CHANGE) for aim, now in zip(wanted, self.shares)]
        is_moving = any(wanted) or max(abs(share) for share in self.shares) > NEGLIGIBLE
        self.amplitude = approached(self.amplitude, float(is_moving), FADE_CHANGE)

    def steer(self, observation: list[float], is_walking: bool) -> None:
        """Make up for the turn that was asked for and not made."""
        turn_rad = asked_rad = self.shares[2] * TURN_RAD_S * PERIOD_S
        if HEADING_INDEX >= 0:
            heading_rad = math.pi * observation[HEADING_INDEX]
            turn_rad, self.heading_rad = wrapped(heading_rad - self.heading_rad), heading_rad
        elif TURN_RATE_INDEX >= 0:
            turn_rad = observation[TURN_RATE_INDEX] * PERIOD_S
        if is_walking:
            error_rad = self.heading_error_rad + asked_rad - turn_rad
            self.heading_error_rad = clamp(error_rad, -MOST_HEADING_ERROR_RAD, MOST_HEADING_ERROR_RAD)
            self.steering += (self.heading_error_rad * STEERING_PER_RAD - self.steering) * STEERING_SHARE

    def offset(self, aims: list[float], joint: int) -> float:
        rows = [6 * self.tick + 2 * axis + (aim < 0) for axis, aim in enumerate(aims)]
        stride = sum(abs(aim) * STRIDES[row * JOINTS + joint] for aim, row in zip(aims, rows))
        return IN_PLACE[self.tick * JOINTS + joint] + stride + SCALES[joint] * self.correction[joint]
