"""Joints on a leg that are no part of its chain: wheels for feet, and cranks or rods on a thigh."""

import numpy as np

from quadruped.robot.geometry import balls, moved
from quadruped.robot.kinematics import Kinematics, rest_pose_rad
from quadruped.robot.model import Mechanism

TWIN_TOLERANCE = 0.15  # a leg has another of about its length; an arm or a tail does not
FREE_TRAVEL_RAD = 4 * np.pi  # limits this wide stand for none
LEAST_CHAIN = 2


def is_wheel(mechanism: Mechanism, index: int) -> bool:
    """Whether the joint turns freely, and its body reaches equally far all around the axis."""
    joint, body = mechanism.joints[index], mechanism.bodies[index + 1]
    hull = balls(body.collisions or body.visuals)
    if (joint.limits_rad and np.ptp(joint.limits_rad) < FREE_TRAVEL_RAD) or len(hull) == 0:
        return False
    across = np.linalg.svd(joint.axis[None])[2][1:]
    reach = (hull[:, :3] @ np.vstack([across, -across]).T + hull[:, 3:]).max(axis=0)
    return bool(reach.min() > 0.8 * reach.max())


def wheels_on_legs(mechanism: Mechanism) -> list[str]:
    """The joints of wheels at the ends of chains that are legs without them. A car's steering is no such chain."""
    return [
        mechanism.joints[leg.joints[-1]].name
        for leg in mechanism.legs
        if len(leg.joints) > LEAST_CHAIN and is_wheel(mechanism, leg.joints[-1])
    ]


def side_branches(mechanism: Mechanism) -> list[str]:
    """Where a limb forks, the joints of all but the branch that reaches farthest. Twin chains, as on a spine, stay."""
    branches = {index: [index] for index in range(len(mechanism.joints))}  # each joint, and all beyond it
    for index, joint in reversed(list(enumerate(mechanism.joints))):
        if joint.parent:
            branches[joint.parent - 1] += branches[index]
    poses = Kinematics(mechanism).body_poses(rest_pose_rad(mechanism)) if mechanism.joints else np.eye(4)[None]
    names = []
    for fork in range(1, len(mechanism.bodies)):
        forking = [branches[index] for index, joint in enumerate(mechanism.joints) if joint.parent == fork]
        if len(forking) < 2:
            continue
        reaches_m = [_reach_m(mechanism, poses, branch) for branch in forking]
        for branch, reach_m in zip(forking, reaches_m):
            alike = sum(
                len(other) == len(branch) >= LEAST_CHAIN and abs(other_m - reach_m) <= TWIN_TOLERANCE * reach_m
                for other, other_m in zip(forking, reaches_m)
            )
            if reach_m < max(reaches_m) and alike < 2:
                names += [mechanism.joints[index].name for index in branch]
    return names


def _reach_m(mechanism: Mechanism, poses: np.ndarray, branch: list[int]) -> float:
    """From the fork's own joint to the branch's first, plus from there to the branch's farthest point."""
    start_m = poses[branch[0] + 1, :3, 3]
    points_m = [start_m[None]]
    for index in branch:
        body = mechanism.bodies[index + 1]
        points_m += [
            poses[index + 1, None, :3, 3],
            balls(moved(poses[index + 1], body.collisions or body.visuals))[:, :3],
        ]
    lead_m = np.linalg.norm(mechanism.joints[branch[0]].origin[:3, 3])
    return float(lead_m + np.linalg.norm(np.vstack(points_m) - start_m, axis=1).max())
