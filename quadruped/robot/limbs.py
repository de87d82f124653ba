"""A robot's stance as a ruler and a protractor would show it."""

import math
from typing import NamedTuple

import numpy as np

from quadruped.robot.geometry import transformed, unit
from quadruped.robot.kinematics import Kinematics, hips_m
from quadruped.robot.model import Leg, Robot

LEAST_LIMB = 0.1  # leg lengths from a joint's axis
UPRIGHT_AXIS = 0.7
NEARLY_LEVEL_DEG = 60


class LimbAngle(NamedTuple):
    degrees: float
    way: str  # such as "back from straight down"

    def __str__(self) -> str:
        return f"{self.degrees:.0f} {self.way}" if round(self.degrees) else self.way.partition(" from ")[2]


def limb_direction(kinematics: Kinematics, pose_rad: np.ndarray, leg: Leg, joint: int) -> np.ndarray:
    """Across the joint's axis. A limb points to the next joint that is well off that axis, or else to the foot."""
    poses = kinematics.body_poses(pose_rad)
    axis = kinematics.axes_in(poses)[joint]
    later_m = [poses[later + 1, :3, 3] for later in leg.joints[leg.joints.index(joint) + 1 :]]
    ways_m = [end_m - poses[joint + 1, :3, 3] for end_m in (*later_m, transformed(poses[leg.foot_body], leg.tip_m))]
    across_m = [way_m - axis * (way_m @ axis) for way_m in ways_m]
    return unit(next((way_m for way_m in across_m if np.linalg.norm(way_m) > LEAST_LIMB * leg.length_m), across_m[-1]))


def limb_angles(robot: Robot) -> list[LimbAngle]:
    """For each joint, in the stance: seen from above if its axis is upright, and else from along that axis."""
    kinematics = Kinematics(robot)
    axes, hips = kinematics.axes(robot.stance_rad), hips_m(robot)
    angles = {}
    for leg, hip_m in zip(robot.legs, hips):
        side = 1.0 if hip_m[1] >= hips[:, 1].mean() else -1.0
        for joint in leg.joints:
            ahead, out, up = limb_direction(kinematics, robot.stance_rad, leg, joint) * (1, side, 1)
            lengthways = "forward" if ahead > 0 else "back"
            if abs(axes[joint, 2]) > UPRIGHT_AXIS:
                angles[joint] = LimbAngle(math.degrees(math.atan2(abs(ahead), out)), f"{lengthways} from straight out")
                continue
            way = lengthways if abs(axes[joint, 1]) > 0.9 else "out" if out > 0 else "in"
            from_down_deg = math.degrees(math.acos(np.clip(-up, -1, 1)))
            if way == "out" and from_down_deg > NEARLY_LEVEL_DEG:
                angles[joint] = LimbAngle(abs(from_down_deg - 90), f"{'up' if up > 0 else 'down'} from level")
            else:
                angles[joint] = LimbAngle(from_down_deg, f"{way} from straight down")
    return [angles[joint] for joint in range(len(robot.joints))]


def standing_heights_m(robot: Robot) -> tuple[float, float]:
    """Of the hips' axes, and of the lowest point of the trunk."""
    lowest_m = Kinematics(robot).lowest_m(robot.stance_rad)
    return float(hips_m(robot)[:, 2].mean() - lowest_m.min()), float(lowest_m[0] - lowest_m.min())
