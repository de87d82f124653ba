"""The gait of cpg."""

import math

from .commands import shares_of
from .common import clamp, finite, targets
from .heading import Heading
from .mixer import Mixer
from .posture import Posture
from .tables import (
    BACKWARD_M_S,
    FORWARD_M_S,
    HEADING_INPUT,
    IMU_INDICES,
    LEAST_TUNING,
    MOST_TUNING,
    PERIOD_S,
    PITCH_INPUT,
    POSE_DOWN_M,
    ROLL_INPUT,
    TILT_SPAN_RAD,
    TUNING,
    TURN_PER_DEG_S,
    TURN_RAD_S,
)

TRIM, TEMPO, LIFT, HEIGHT = range(4)
UNREAD = float("nan")


class Gait:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """It also takes the tuning of the servo file."""
        self.mixer = Mixer()
        self.posture = Posture()
        self.heading = Heading()
        self.tuning = list(TUNING)
        self.drive(FORWARD_M_S, 0.0, 0.0)
        self.pose()

    def drive(self, forward_m_s: float, sideways_m_s: float, turn_rad_s: float) -> None:
        """Left is positive. Zeros stop it, and so does anything that is not a number."""
        self.command = [forward_m_s, sideways_m_s, turn_rad_s]

    def pose(self, rise_m: float = 0.0, roll_rad: float = 0.0, pitch_rad: float = 0.0, yaw_rad: float = 0.0) -> None:
        """Move the trunk from the stance, until the next call or reset. A pose past the limits is scaled down."""
        self.asked_pose = [finite(value) for value in (rise_m, roll_rad, pitch_rad, yaw_rad)]

    def sit(self) -> None:
        """Lower the trunk as far as it goes. pose() stands up again."""
        self.pose(-POSE_DOWN_M - self.tuning[HEIGHT])

    def trim(self, left_deg_per_m: float) -> None:
        self.tune(TRIM, left_deg_per_m)

    def tempo(self, factor: float) -> None:
        self.tune(TEMPO, factor)

    def lift(self, factor: float) -> None:
        self.tune(LIFT, factor)

    def height(self, rise_m: float) -> None:
        self.tune(HEIGHT, rise_m)

    def tune(self, tuning: int, value: float) -> None:
        """A value past its range is taken as that end. One that is not a number changes nothing."""
        if not math.isnan(value):
            self.tuning[tuning] = clamp(value, LEAST_TUNING[tuning], MOST_TUNING[tuning])

    def __call__(self, observation: list[float]) -> list[float]:
        """The policy as it was trained: from an observation to an action, both from -1 to 1."""
        values = [float(value) for value in observation]
        spans_rad = zip(IMU_INDICES, (TILT_SPAN_RAD, TILT_SPAN_RAD, math.pi))
        return self.act(values[-3:], [UNREAD if i < 0 else clamp(values[i]) * span_rad for i, span_rad in spans_rad])

    def step(self, readings: list[float]) -> list[float]:
        """From what READING_NAMES lists to targets in radians. With no IMU, leave its readings off the end."""
        inputs = (ROLL_INPUT, PITCH_INPUT, HEADING_INPUT)
        return targets(self.act(self.command, [float(readings[i]) if i < len(readings) else UNREAD for i in inputs]))

    def open_loop_step(self) -> list[float]:
        """The next pose. It needs no readings."""
        return self.step([])

    def act(self, command: list[float], imu_rad: list[float]) -> list[float]:
        """`imu_rad` has the roll, the pitch and the heading."""
        shares = shares_of(command)
        if TURN_RAD_S:
            shares[2] = self.steered(shares, imu_rad[2])
        self.mixer.follow(shares)
        action = self.mixer.step(self.posture.steepness(), self.tuning[TEMPO], self.tuning[LIFT])
        pose = list(self.asked_pose)
        pose[0] += self.tuning[HEIGHT]
        self.posture.level(imu_rad[:2], self.mixer.amplitude, pose)
        return self.posture.posed(pose, self.mixer.amplitude, action)

    def steered(self, shares: list[float], heading_rad: float) -> float:
        """The share of turn, with the trim and the hold on heading."""
        is_holding = any(shares) and self.mixer.amplitude > 0
        turn_rad = shares[2] * self.tuning[TEMPO] * TURN_RAD_S * PERIOD_S
        correction = self.heading.correction(heading_rad, self.posture.made(3), is_holding, turn_rad)
        forward_m_s = shares[0] * (BACKWARD_M_S if shares[0] < 0 else FORWARD_M_S)
        return clamp(shares[2] + self.tuning[TRIM] * forward_m_s * TURN_PER_DEG_S + correction)
