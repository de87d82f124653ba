"""Which way is up and which is forward, in the axes of the robot's file."""

import re
from dataclasses import replace

import numpy as np

from quadruped.errors import InputError
from quadruped.robot.geometry import AXES, Z, pose_of, unit
from quadruped.robot.kinematics import Kinematics, hips_m, rest_pose_rad
from quadruped.robot.model import Mechanism
from quadruped.robot_files.bodies import moved_body
from quadruped.robot_files.notes import Notes
from quadruped.robot_files.overrides import Overrides

SNAP_COSINE = np.cos(np.radians(15))
FRONT = {"front", "fore", "fl", "fr", "lf", "rf", "arm"}
REAR = {"rear", "back", "hind", "rl", "rr", "lr", "lh", "rh", "hl", "hr", "lb", "rb", "bl", "br"}
LEFT = {"left", "l", "fl", "lf", "rl", "lr", "lh", "hl", "lb", "bl", "lm", "ml"}
RIGHT = {"right", "r", "fr", "rf", "rr", "rh", "hr", "rb", "br", "rm", "mr"}
MIRROR_TOLERANCE = 0.05  # of a leg's length


def axis_name(direction: np.ndarray) -> str:
    name = max(AXES, key=lambda name: AXES[name] @ direction)
    return name if AXES[name] @ direction > 0.999 else str(np.round(direction, 2).tolist())


def _snapped(direction: np.ndarray) -> np.ndarray:
    nearest = max(AXES.values(), key=lambda axis: axis @ direction)
    return nearest if nearest @ direction > SNAP_COSINE else direction


def _preferred(direction: np.ndarray) -> np.ndarray:
    """The direction or its opposite, whichever points along a positive axis."""
    return direction * np.sign(direction[np.argmax(np.abs(direction))])


def find_up(mechanism: Mechanism) -> np.ndarray:
    """The normal of the hips' plane. Names for front and left say to which side, or else it is away from the feet."""
    hips = hips_m(mechanism)
    _, spread, directions = np.linalg.svd(hips - hips.mean(axis=0))
    if spread[1] < 0.02 * mechanism.leg_length_m:  # hips in a row have no plane
        return Z
    up = _preferred(_snapped(directions[2]))
    middle = np.array([np.mean(joint.limits_rad or 0.0) for joint in mechanism.joints])
    feet = Kinematics(mechanism).feet_m(np.array([rest_pose_rad(mechanism), middle]))
    heights_m = ((feet - hips) @ up).mean(axis=1)
    by_feet = -up if heights_m.min() > 0.25 * mechanism.leg_length_m else up
    named = up @ np.cross(_named_direction(mechanism, FRONT, REAR), _named_direction(mechanism, LEFT, RIGHT))
    # A robot that hangs its legs from +z is upright, though its author took left and right from in front.
    return by_feet if abs(named) < 0.5 or np.array_equal(by_feet, Z) else up * np.sign(named)


def sprawls(mechanism: Mechanism, up: np.ndarray) -> bool:
    """Whether the legs swing about vertical axes, as an insect's do."""
    axes = Kinematics(mechanism).axes(rest_pose_rad(mechanism))
    return bool(np.median([abs(axes[leg.joints[0]] @ up) for leg in mechanism.legs]) > 0.7)


def _named_direction(mechanism: Mechanism, toward: set[str], away: set[str]) -> np.ndarray:
    """From the hips whose legs are named with a word of `away`, to those with one of `toward`."""
    votes = []
    for leg in mechanism.legs:
        names = " ".join(f"{mechanism.joints[i].name} {mechanism.bodies[i + 1].name}" for i in leg.joints)
        words = {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", names)}
        votes.append(bool(words & toward) - bool(words & away))
    hips = hips_m(mechanism)
    direction = np.array(votes) @ (hips - hips.mean(axis=0))
    return unit(direction) if np.linalg.norm(direction) > 0.05 * mechanism.leg_length_m else np.zeros(3)


def find_forward(mechanism: Mechanism, up: np.ndarray, notes: Notes) -> np.ndarray:
    def level(direction: np.ndarray) -> np.ndarray:
        return unit(direction - (direction @ up) * up)

    named = _named_direction(mechanism, FRONT, REAR)
    if not named.any():
        named = np.cross(_named_direction(mechanism, LEFT, RIGHT), up)
    axes = Kinematics(mechanism).axes(rest_pose_rad(mechanism))
    knees = np.array([axes[leg.joints[-1]] for leg in mechanism.legs])
    across = np.cross(np.linalg.svd(knees)[2][0], up)
    if not sprawls(mechanism, up) and np.linalg.norm(across) > 0.5:
        line = _snapped(level(across))
    elif named.any():
        line = _snapped(level(named))
    else:
        hips = hips_m(mechanism)
        _, spread, directions = np.linalg.svd(hips - hips.mean(axis=0))
        first_level_axis = next(axis for axis in AXES.values() if abs(axis @ up) < 0.7)
        line = _snapped(level(directions[0] if spread[0] > 1.1 * spread[1] else first_level_axis))
        line = _in_a_mirror_plane(mechanism, up, line)
    if abs(line @ named) > 0.3:
        return level(line * np.sign(line @ named))
    forward = level(_preferred(line))
    notes.guess(f"Forward is a guess, {axis_name(forward)}: no name tells front from rear (set robot.forward)")
    return forward


def _in_a_mirror_plane(mechanism: Mechanism, up: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """A line with mirrored hips on its two sides, and if possible none on it. The guess, if it is as good."""
    hips = hips_m(mechanism) - hips_m(mechanism).mean(axis=0)
    tolerance_m = MIRROR_TOLERANCE * mechanism.leg_length_m

    def unfitness(line: np.ndarray) -> tuple[bool, bool]:
        left = np.cross(up, line)
        images = hips - 2 * np.outer(hips @ left, left)
        is_mirrored = np.linalg.norm(images[:, None] - hips, axis=2).min(axis=1).max() < tolerance_m
        return not is_mirrored, not is_mirrored or np.abs(hips @ left).min() < tolerance_m

    # A mirror plane lies across the line between some hip and its twin.
    axes = [axis for axis in AXES.values() if abs(axis @ up) < 0.01]
    bisectors = [unit(np.cross(up, hips[0] - other)) for other in hips[1:]]
    return min([guess, *axes, *(line for line in bisectors if line.any())], key=unfitness)


def upright(mechanism: Mechanism, overrides: Overrides, notes: Notes) -> tuple[Mechanism, str, str]:
    """The mechanism with x forward and z up from the trunk's centre of mass, and the file's names for those."""
    up = AXES[overrides.up] if overrides.up else find_up(mechanism)
    forward = AXES[overrides.forward] if overrides.forward else find_forward(mechanism, up, notes)
    if abs(forward @ up) > 0.7:
        raise InputError(f"forward cannot be {axis_name(forward)} when up is {axis_name(up)}. Set robot.forward.")
    left = unit(np.cross(up, forward))
    rotation = np.array([np.cross(left, up), left, up])
    if not np.allclose(rotation, np.eye(3)):
        notes.add(f"In this file, up is {axis_name(up)} and forward is {axis_name(forward)}")
    trunk = mechanism.bodies[0]
    pose = pose_of(rotation, -rotation @ trunk.centre_m)
    joints = [replace(j, origin=pose @ j.origin) if j.parent == 0 else j for j in mechanism.joints]
    turned = replace(mechanism, bodies=(moved_body(pose, trunk), *mechanism.bodies[1:]), joints=tuple(joints))
    return turned, axis_name(forward), axis_name(up)
