"""Telling the legs from the rest, and saying what a robot is when it has too few."""

import itertools
from dataclasses import replace

import numpy as np

from quadruped.errors import InputError
from quadruped.robot.geometry import balls, unit
from quadruped.robot.kinematics import Kinematics, hips_m, rest_pose_rad
from quadruped.robot.model import Leg, Mechanism, Shape
from quadruped.robot_files.bodies import made_solid
from quadruped.robot_files.description import HINGES, Description
from quadruped.robot_files.notes import Notes
from quadruped.robot_files.side_parts import TWIN_TOLERANCE, is_wheel

MIN_LEGS = 4
MAX_JOINTS = 48
NEEDED = f"It needs {MIN_LEGS} or more legs, each a chain of two or more hinges."


def with_legs(mechanism: Mechanism, notes: Notes) -> Mechanism:
    """The mechanism with every unbranched chain of two or more joints taken as a leg."""
    parents = [joint.parent for joint in mechanism.joints]
    bodies = [made_solid(mechanism.bodies[0], notes), *mechanism.bodies[1:]]
    legs = []
    for end in range(1, len(bodies)):
        if end in parents:
            continue
        chain = [end - 1]
        while parents[chain[0]] != 0 and parents.count(parents[chain[0]]) == 1:
            chain.insert(0, parents[chain[0]] - 1)
        if len(chain) < 2:
            continue
        bodies[end] = made_solid(bodies[end], notes)
        last = mechanism.joints[end - 1]
        tip_m = _tip(bodies[end].collisions, last.axis)
        legs.append(Leg(tuple(chain), tip_m, float(np.linalg.norm(last.origin[:3, 3]) + np.linalg.norm(tip_m))))
    return replace(mechanism, bodies=tuple(bodies), legs=tuple(legs))


def _tip(shapes: tuple[Shape, ...], axis: np.ndarray) -> np.ndarray:
    """The collision point farthest from the axis; where a face or an edge is, its middle."""
    hull = balls(shapes)
    if len(hull) == 0:
        return np.zeros(3)
    across = hull[:, :3] - np.outer(hull[:, :3] @ axis, axis)
    reach = np.linalg.norm(across, axis=1) + hull[:, 3]
    far = reach >= 0.995 * reach.max()
    points = [ball[:3] + ball[3] * unit(outward) for ball, outward in zip(hull[far], across[far])]
    return (np.min(points, axis=0) + np.max(points, axis=0)) / 2


def leg_joint_names(description: Description, mechanism: Mechanism) -> set[str]:
    """The joints of the chains that really are legs. Raises if this is no legged robot."""
    chains = mechanism.legs
    twinned = [
        chain
        for chain in chains
        if sum(
            len(other.joints) == len(chain.joints)
            and abs(other.length_m - chain.length_m) <= TWIN_TOLERANCE * chain.length_m
            for other in chains
        )
        > 1
    ]
    legs = [leg for leg in twinned if leg.length_m >= 0.5 * np.median([other.length_m for other in twinned])]
    if len(legs) > MIN_LEGS:  # an arm can be as long as a leg by chance, but it is not mounted among them
        legs = _level_with_most(mechanism, legs)
    names = {mechanism.joints[index].name for leg in legs for index in leg.joints}
    connections = [c for c in description.connections if c.joint.name in names]
    ball_joints = [connection.joint.name for connection in connections if connection.kind == "spherical"]
    if ball_joints and len(legs) <= MIN_LEGS:
        raise InputError(f"'{ball_joints[0]}' is a ball joint, as a humanoid or another biped has. {NEEDED}")
    if len(legs) < MIN_LEGS or any(is_wheel(mechanism, leg.joints[-1]) for leg in legs):
        raise InputError(f"{_what_it_is(mechanism, len(legs))}. {NEEDED}")
    for connection in connections:
        name = connection.joint.name
        if name in description.couplings:
            raise InputError(
                f"the leg joint '{name}' is moved by {description.couplings[name]}, but each leg must be one chain of "
                "hinges, each with its own servo. Remove that, and give the joint an actuator."
            )
        if connection.kind not in HINGES or connection.mimics in names:  # one that mimics a crank has its servo there
            fault = f"mimics '{connection.mimics}'" if connection.mimics in names else f"is {connection.kind}"
            raise InputError(
                f"the leg joint '{name}' {fault}, but each leg joint must be a hinge with its own servo. "
                f"Make it one, or keep it still with --set robot.hold={name}"
            )
    if len(names) > MAX_JOINTS:
        raise InputError(f"its legs have {len(names)} joints, over the limit of {MAX_JOINTS}. Hold some still.")
    return names


def _level_with_most(mechanism: Mechanism, legs: list[Leg]) -> list[Leg]:
    """The legs, less a single one whose hip is far from the plane of all the others."""
    hips = hips_m(replace(mechanism, legs=tuple(legs)))
    for index, leg in enumerate(legs):
        others = np.delete(hips, index, axis=0)
        _, spread, directions = np.linalg.svd(others - others.mean(axis=0))
        height_m = abs((hips[index] - others.mean(axis=0)) @ directions[2])
        if len(others) % 2 == 0 and spread[2] < 0.01 * leg.length_m and height_m > 0.1 * leg.length_m:
            return legs[:index] + legs[index + 1 :]
    return legs


def _what_it_is(mechanism: Mechanism, leg_count: int) -> str:
    parents = {joint.parent for joint in mechanism.joints}
    ends = [index for index in range(len(mechanism.joints)) if index + 1 not in parents]
    if not mechanism.joints:
        return "this is one rigid object, with no moving joints"
    if sum(is_wheel(mechanism, index) for index in ends) >= 2:
        return "this looks like a wheeled vehicle, such as a car"
    if sum(joint.parent == 0 for joint in mechanism.joints) == 1 and leg_count < 3:
        return "this looks like a robot arm, one chain of joints"
    if leg_count == 2:
        return "this looks like a biped, with two legs"
    return f"it has {leg_count} legs"


def refuse_linkages_and_bipeds(mechanism: Mechanism) -> None:
    kinematics, pose = Kinematics(mechanism), rest_pose_rad(mechanism)
    hips, feet, axes = hips_m(mechanism), kinematics.feet_m(pose), kinematics.axes(pose)
    length_m, legs = mechanism.leg_length_m, mechanism.legs
    # A five-bar leg is exported as two chains on one motor axis, with the joint that closes it left out.
    coaxial = {
        a
        for a, b in itertools.permutations(range(len(legs)), 2)
        if np.linalg.norm(np.cross(hips[a] - hips[b], axes[legs[a].joints[0]])) < 0.05 * length_m
        and np.linalg.norm(np.cross(axes[legs[a].joints[0]], axes[legs[b].joints[0]])) < 0.1
        and np.linalg.norm(hips[a] - hips[b]) < 0.35 * length_m
    }
    if len(legs) >= 2 * MIN_LEGS and len(coaxial) == len(legs):
        raise InputError(
            "its legs are closed linkages: pairs of chains on one motor axis, which a URDF cannot join. "
            "Model each leg as one chain of hip and knee."
        )
    # A humanoid's shoulders are above its hips, in a file drawn upright, and its legs hang below both.
    normal = np.linalg.svd(hips - hips.mean(axis=0))[2][2]
    hanging = [abs(unit(foot - hip) @ normal) < 0.4 and abs(unit(foot - hip)[0]) < 0.5 for foot, hip in zip(feet, hips)]
    if len(legs) == MIN_LEGS and abs(normal[0]) > 0.8 and sum(hanging) >= 2:
        raise InputError(f"this looks like a humanoid, a biped with two arms. {NEEDED}")
