"""The steps from a robot file to a Robot."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from quadruped.errors import InputError
from quadruped.robot.model import Mechanism, Robot
from quadruped.robot_files import calibrate
from quadruped.robot_files.bodies import joined, with_sound_inertia
from quadruped.robot_files.bullet_rate import bullet_rate_factor
from quadruped.robot_files.description import Description
from quadruped.robot_files.expand_xacro import expand, uses_xacro
from quadruped.robot_files.legs import leg_joint_names, refuse_linkages_and_bipeds, with_legs
from quadruped.robot_files.masses import weighing, with_sound_masses, with_twins_masses
from quadruped.robot_files.mirror import find_mirror
from quadruped.robot_files.mjcf import read_mjcf
from quadruped.robot_files.notes import Notes
from quadruped.robot_files.orientation import upright
from quadruped.robot_files.overrides import Overrides, by_joint
from quadruped.robot_files.servos import with_sound_servos, within_travel
from quadruped.robot_files.side_parts import side_branches, wheels_on_legs
from quadruped.robot_files.stance import candidate_stances
from quadruped.robot_files.units import refuse_other_units, with_sound_sizes
from quadruped.robot_files.urdf import read_urdf
from quadruped.robot_files.xmlfile import read_xml

DEFAULT_FRICTION = 0.8
FRICTIONS = (0.1, 1.0)  # what a foot can really have on a floor
ROUNDING_RAD = 1e-3


def build_robot(path: Path, overrides: Overrides, engine: str, finds_bullets_rate: bool) -> Robot:
    """Read, repair and calibrate a robot. Raises InputError, with the cause and the fix, if that cannot be done."""
    notes = Notes()
    description = read_description(path, overrides, notes)
    try:
        mechanism, forward, up = upright(_mechanism(description, overrides, notes), overrides, notes)
        mechanism = with_sound_servos(mechanism, overrides, notes)
        stances = _stances(mechanism, description, overrides)
        friction = overrides.friction or _friction(description, mechanism, notes)
        candidates = [
            Robot(
                **vars(mechanism),
                name=description.name,
                source=path.name,
                forward=forward,
                up=up,
                friction=friction,
                servo_lag_s=0.0,
                stance_rad=stance_rad,
                low_rad=stance_rad,
                high_rad=stance_rad,
                wide_low_rad=stance_rad,
                wide_high_rad=stance_rad,
                mirror=find_mirror(mechanism, stance_rad),
            )
            for stance_rad, _ in stances
        ]
        chosen, robot = calibrate.calibrated(engine, candidates, lambda robot: _given_ranges(robot, overrides))
        robot = within_travel(robot, overrides)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if stances[chosen][1]:
        notes.add("The zero pose is no stance, so one was solved for (set robot.stance)")
    if robot.rate_factor > 1:
        notes.add(
            f"Its links are so light that they would tremble, so its physics takes {robot.rate_factor} times the steps"
        )
    if engine == "bullet" and finds_bullets_rate:
        robot = replace(robot, bullet_rate_factor=bullet_rate_factor(robot))
    robot, overlapping = calibrate.with_self_collision(engine, robot)
    for a, b in sorted(overlapping):
        notes.add("These overlap at rest, so they do not collide", f"{robot.bodies[a].name} + {robot.bodies[b].name}")
    return replace(robot, repairs=notes.lines())


def read_description(path: Path, overrides: Overrides, notes: Notes) -> Description:
    root = read_xml(path)
    expanded = uses_xacro(root) or path.suffix == ".xacro"
    if expanded:
        root = expand(path, overrides)
    for element in root.iter():  # some exporters put everything in a default namespace
        if element.tag.startswith("{") and not element.prefix:
            element.tag = element.tag.rpartition("}")[2]
    if root.tag == "mujoco":
        return read_mjcf(path, root, overrides, notes)
    return read_urdf(path, root, expanded, overrides, notes)


def _mechanism(description: Description, overrides: Overrides, notes: Notes) -> Mechanism:
    """The trunk and the legs, with sound masses."""
    movable = {c.joint.name: c for c in description.connections if c.kind not in ("fixed", "floating", "planar")}
    held_rad = by_joint(overrides.hold, list(movable))
    # First looks find the legs. What they would repair may not survive the last.
    free = movable.keys() - held_rad.keys()
    free -= set(side_branches(joined(description, free, held_rad)))
    whole = _first_look(description, free, held_rad)
    if wheels := wheels_on_legs(whole):
        whole = _first_look(description, free - set(wheels), held_rad)
    leg_joints = leg_joint_names(description, whole)
    for name in movable:
        if name in wheels:
            notes.add("These wheels are held still, and serve as feet", name)
        elif name not in leg_joints and name not in held_rad:
            notes.add("Not part of a leg, so held still", name)
    root = description.links.get(description.root)
    if description.root == "world" or (root and root.mass_kg == 0):
        notes.add("The root would pin the robot in place, so the base is freed", description.root)
    mechanism = with_legs(with_sound_sizes(joined(description, leg_joints, held_rad), description, notes), notes)
    refuse_other_units(mechanism)
    refuse_linkages_and_bipeds(mechanism)
    for body in (mechanism.bodies[0], *(mechanism.bodies[leg.foot_body] for leg in mechanism.legs)):
        if not body.collisions:
            raise InputError(
                f"the link '{body.name}' has no shape, so it cannot touch the ground. Give it one that collides."
            )
    mechanism = with_sound_masses(with_twins_masses(mechanism, notes), overrides.mass, notes)
    bodies = [with_sound_inertia(body, mechanism.mass_kg, mechanism.leg_length_m, notes) for body in mechanism.bodies]
    mechanism = replace(mechanism, bodies=tuple(bodies))
    return weighing(mechanism, overrides.mass) if overrides.mass else mechanism


def _first_look(description: Description, free: set[str], held_rad: Mapping[str, float]) -> Mechanism:
    return with_legs(with_sound_sizes(joined(description, free, held_rad), description, Notes()), Notes())


def _friction(description: Description, mechanism: Mechanism, notes: Notes) -> float:
    """The friction that the file gives to the links at the ends of the legs."""
    ankles = {mechanism.joints[leg.joints[-1]].name for leg in mechanism.legs}
    stated: dict[str, float | None] = {}
    for connection in description.connections:
        if connection.joint.name in ankles or connection.parent in stated:
            stated[connection.child] = description.friction.get(connection.child)
    values = [value for value in stated.values() if value]
    if not values:
        notes.add(f"The feet have no friction value; the guess is {DEFAULT_FRICTION} (set robot.friction)")
        return DEFAULT_FRICTION
    friction = float(np.clip(max(values), *FRICTIONS))
    if friction != max(values):
        notes.add(f"No real foot has a friction of {max(values):g}, so it is {friction:g} (set robot.friction)")
    return friction


def _inside_limits(mechanism: Mechanism, index: int, setting: str, *angles_rad: float) -> list[float]:
    lower, upper = mechanism.limits_rad[:, index]
    if not lower - ROUNDING_RAD <= min(angles_rad) <= max(angles_rad) <= upper + ROUNDING_RAD:
        raise InputError(
            f"robot.{setting} for '{mechanism.joints[index].name}' must be inside its limits, "
            f"{lower:.3f} to {upper:.3f} rad."
        )
    return np.clip(angles_rad, lower, upper).tolist()


def _stances(mechanism: Mechanism, description: Description, overrides: Overrides) -> list[tuple[np.ndarray, bool]]:
    names = mechanism.joint_names
    given = by_joint(overrides.stance, names)
    stances = []
    named_rad = [np.array([pose_rad[name] for name in names]) for pose_rad in description.poses_rad]
    for stance_rad, solved in candidate_stances(mechanism, named_rad):
        for name, angle_rad in given.items():
            (stance_rad[names.index(name)],) = _inside_limits(mechanism, names.index(name), "stance", angle_rad)
        stances.append((stance_rad, solved and len(given) < len(names)))
    return stances


def _given_ranges(robot: Robot, overrides: Overrides) -> calibrate.Ranges:
    ranges = {}
    for name, value in by_joint(overrides.range, robot.joint_names).items():
        index = robot.joint_names.index(name)
        if isinstance(value, tuple):
            low, high = _inside_limits(robot, index, "range", *value)
        else:
            low, high = np.clip(robot.stance_rad[index] + np.array([-value, value]), *robot.limits_rad[:, index])
        if low >= high:
            raise InputError(f"robot.range for '{name}' must be [low, high] with low below high.")
        ranges[index] = low, high
    return ranges
