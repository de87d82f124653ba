"""The likeliest reason why a run's robot does not walk, and what to try."""

import math

import numpy as np

from quadruped.robot.model import Robot
from quadruped.robot.statics import standing_shares
from quadruped.runs.config import RunConfig
from quadruped.tasks.verdict import WALKS, GaitResult

WEAK_SHARE = 0.45  # of the stall torque, to stand; a trot needs twice as much
SLOW_RAD_S = 2.0
STIFF_RAD = 0.35  # between a joint's limits
BRIEF_MINUTES = 5.0


def likely_cause(robot: Robot, config: RunConfig, minutes: float, gait: GaitResult) -> str:
    """For a gait that does not walk, after so many `minutes` of training."""
    cause = _in_the_robot(robot) or _in_the_training(config, minutes, gait) or _in_the_gait(robot, gait)
    return f"The likely cause: {cause}."


def _in_the_robot(robot: Robot) -> str | None:
    shares = standing_shares(robot)
    weakest = robot.joints[int(shares.argmax())]
    slowest = min(robot.joints, key=lambda joint: joint.speed_rad_s)
    travels_rad = robot.wide_high_rad - robot.wide_low_rad
    if shares.max() > WEAK_SHARE:
        return (
            f"its servos are too weak, since '{weakest.name}' needs {shares.max():.0%} of its torque just to stand. "
            "Check robot.torque and robot.mass"
        )
    if not robot.stands:
        return "it does not stand in its stance. Look at it with inspect, and set robot.stance or robot.up"
    if slowest.speed_rad_s < SLOW_RAD_S:
        return f"its servos are too slow, at {slowest.speed_rad_s:.2g} rad/s for '{slowest.name}'. Check robot.speed"
    is_stiff = travels_rad < STIFF_RAD
    if any(np.count_nonzero(~is_stiff[list(leg.joints)]) < 2 for leg in robot.legs):
        stiffest = int(travels_rad.argmin())
        return (
            f"its joints can hardly move: '{robot.joint_names[stiffest]}' has "
            f"{math.degrees(travels_rad[stiffest]):.0f} degrees. Widen the file's limits, or robot.range"
        )
    return None


def _in_the_training(config: RunConfig, minutes: float, gait: GaitResult) -> str | None:
    if minutes < BRIEF_MINUTES and not config.parent:
        return "it has hardly trained. Give it more --minutes"
    if gait.world:
        return "its world is too hard. Try --perfect-world, and then milder world.* settings"
    if config.agent_name != "cpg":
        return f"{config.agent_name} has found no gait. Try --agent cpg, which suits most robots, or another --seed"
    return None


def _in_the_gait(robot: Robot, gait: GaitResult) -> str:
    if gait.fell:
        return "it tips over from this stance. Set a lower or wider robot.stance, and check robot.forward and robot.up"
    if gait.off_feet_share > WALKS.most_off_feet_share:
        return "its stance is too low. Set a higher robot.stance"
    if gait.foot_lift_legs < WALKS.least_foot_lift_legs:
        return "its legs cannot lift their feet from this stance. Set a robot.stance with more bend"
    if any("robot.forward" in guess for guess in robot.guesses):
        return f"forward is a guess, and its legs may not swing along {robot.forward}. Set robot.forward"
    if gait.strain:
        return "its servos cannot keep up. Check robot.speed and robot.torque"
    return "its feet do not grip, or its stride is short. Check robot.friction, or give it more --minutes"
