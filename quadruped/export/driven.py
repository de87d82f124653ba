"""A cpg gait as the data for its runtime, with what lets it be tuned on the floor."""

import math

import numpy as np

from quadruped.agents.cpg import crawl, posture, senses
from quadruped.agents.cpg.loop import BYTE_ONE, in_bytes
from quadruped.agents.cpg.mixer import AHEAD, FADE_SHARE, PACE_RATES, Mixer
from quadruped.agents.cpg.policy import DrivenPolicy
from quadruped.agents.legs import Legs
from quadruped.export.program import Data, Program
from quadruped.export.servos import LEAST_TUNING, MOST_TUNING
from quadruped.export.source_text import Packed, in_shorts
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot

DOWN_PERCENTILE = 40  # of a foot's heights over a cycle: above that it is in its swing


def driven_program(policy: DrivenPolicy, robot: Robot, legs: Legs) -> Program:
    data = _cycles(policy.mixer, robot, legs) | _mixing(policy) | _slow_gait(policy) | _posture(policy) | _hold(policy)
    heights = policy.pose_limits
    data["LEAST_TUNING"] = LEAST_TUNING._replace(height_m=-_whole_mm(heights.down_m))
    data["MOST_TUNING"] = MOST_TUNING._replace(height_m=_whole_mm(heights.up_m))
    return Program("driven", data, policy.extreme_actions())


def _whole_mm(length_m: float) -> float:
    return math.floor(1000 * length_m) / 1000


def _cycles(mixer: Mixer, robot: Robot, legs: Legs) -> Data:
    """All in one table, and where each group of them begins. One that is never played takes no room."""
    slow = mixer.crawl
    groups: dict[str, list[np.ndarray]] = {
        "TROT_CYCLE": [*mixer.cycles],
        "LIFT_CYCLE": [_second_lift(mixer.cycles[AHEAD], robot, legs)],
        "UPHILL_CYCLE": [mixer.uphill] * bool(mixer.uphill_hz),
        "SLOW_CYCLE": [*slow.cycles] * slow.is_played,
        "SWAY_CYCLE": [slow.sway] * slow.is_played,
        "SLOW_LIFT_CYCLE": [_second_lift(slow.cycles[AHEAD], robot, legs)] * slow.is_played,
    }
    starts = np.cumsum([0, *map(len, groups.values())]).tolist()
    cycles = np.array([cycle for group in groups.values() for cycle in group])
    packed = Packed(cycles, BYTE_ONE) if np.array_equal(cycles, in_bytes(cycles)) else in_shorts(cycles)
    return dict(zip(groups, starts)) | {"CYCLES": packed, "SAMPLES": cycles.shape[1]}


def _second_lift(cycle: np.ndarray, robot: Robot, legs: Legs) -> np.ndarray:
    """What is added to a cycle's actions to lift each foot twice as high."""
    heights = Kinematics(robot).feet_m(robot.angles_rad(cycle))[..., 2] / robot.leg_length_m
    lifts = np.maximum(heights - np.percentile(heights, DOWN_PERCENTILE, axis=0), 0.0)
    lifted = legs.actions_for(legs.feet + lifts[..., None] * (0, 0, 1))
    return in_bytes(np.clip(lifted - legs.actions_for(legs.feet), -1, 1))


def _mixing(policy: DrivenPolicy) -> Data:
    mixer = policy.mixer
    return {
        "CYCLES_HZ": mixer.cycles_hz,
        "UPHILL_HZ": mixer.uphill_hz,
        "AT_REST": mixer.stance,
        "POINTS": policy.blends.shape[:3],
        "BLENDS": in_shorts(policy.blends),
        "MOST_CHANGE": mixer.period_s / mixer.ramp_s,
        "FADE_SHARE": FADE_SHARE,
    }


def _slow_gait(policy: DrivenPolicy) -> Data:
    slow = policy.mixer.crawl
    first, last = slow.changing_tempos if slow.is_played else (crawl.FIRST_CHANGE_TEMPO, crawl.LAST_CHANGE_TEMPO)
    return {
        "HAS_CRAWL": slow.is_played,
        "SLOW_HZ": slow.hz,
        "SLOW_STRIDES": np.divide(policy.limits, np.maximum(slow.speeds, crawl.LEAST_SPEED)),  # at each limit
        "SLOW_TRIM": slow.trim,
        "OVERSHOOT": slow.overshoot,
        "LEADS": slow.leads,
        "PACE_RATES": PACE_RATES,
        "FIRST_TEMPO": first,
        "LAST_TEMPO": last,
        "LEAST_TEMPO": crawl.LEAST_TEMPO,
        "UNSTAGGERED_GEAR": crawl.UNSTAGGERED_GEAR,
    }


def _posture(policy: DrivenPolicy) -> Data:
    return {
        **{f"POSE_{name.upper()}": limit for name, limit in policy.pose_limits._asdict().items()},
        "POSE_LIMITS": policy.posture.limits,
        "POSE_OFFSETS": in_shorts(policy.posture.offsets),
        "MOST_POSE_CHANGE": policy.period_s / posture.CHANGE_S,
        "WALKING_SHARE": posture.WALKING_SHARE,
        "LEVELLING": policy.posture.levelling,
        "SLOPE_SHARE": policy.period_s / posture.SLOPE_LAG_S,
        "LEAST_STEEP_RAD": posture.STEEP_RAD[0],
        "MOST_STEEP_RAD": posture.STEEP_RAD[1],
        "TILT_SPAN_RAD": senses.TILT_SPAN_RAD,
    }


def _hold(policy: DrivenPolicy) -> Data:
    limit_rad_s = policy.limits.turn_rad_s or math.inf
    return {
        "IMU_INDICES": [*(policy.senses.tilt_indices.tolist() or (-1, -1)), policy.senses.heading_index],
        "HEADING_SHARE": min(1.0, policy.period_s / senses.HEADING_LAG_S),
        "CORRECTION_PER_RAD": senses.HEADING_GAIN_HZ / limit_rad_s,
        "MOST_CORRECTION": senses.MOST_CORRECTION,
        "DRIFT_SHARE": senses.DRIFT_GAIN_HZ * policy.period_s,
        "MOST_DRIFT": senses.MOST_DRIFT,
        "MOST_LAG_RAD": senses.MOST_LAG_RAD,
        "TURN_PER_DEG_S": math.radians(1) / limit_rad_s,
    }
