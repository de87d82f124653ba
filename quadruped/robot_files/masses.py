"""The robot's whole mass: the user's if it is given, and whether it can be real."""

import math
from dataclasses import replace

import numpy as np

from quadruped.errors import InputError
from quadruped.robot.geometry import balls, bounds
from quadruped.robot.model import Body, Mechanism, Shape
from quadruped.robot_files.notes import Notes

# Over the boxes around its shapes. Real robots have 100 to 2,000, and stick figures more.
DENSITIES_KG_M3 = (3.0, 30_000.0)
USUAL_DENSITY_KG_M3 = 500.0
LONG_LEG_M = 0.9  # a robot that is too light is taken to be drawn too large if its legs are longer
SHORT_LEG_M = 0.04


def with_sound_masses(mechanism: Mechanism, given_kg: float | None, notes: Notes) -> Mechanism:
    """If the file's masses cannot be real, the given total is spread by volume."""
    volumes_m3 = np.array([sum(map(_box_m3, body.collisions or body.visuals)) for body in mechanism.bodies])
    volume_m3 = float(volumes_m3.sum())
    fault = _fault(mechanism.mass_kg, volume_m3)
    if given_kg is None:
        if mechanism.mass_kg <= 0:
            raise InputError("no link has a mass. Weigh the robot, and add --set robot.mass=KG")
        if fault:
            notes.guess(f"The masses cannot be real: {fault}. {_remedy(mechanism, volume_m3)}")
        return mechanism
    if impossible := _fault(given_kg, volume_m3):
        raise InputError(
            f'robot.mass cannot be real: {impossible}. It is in kg, or has a unit, as in "270 g". '
            f"If it is right, its legs of {mechanism.leg_length_m:.3g} m are not: set robot.scale."
        )
    if not fault:
        return mechanism
    notes.add("The file's masses cannot be real, so robot.mass is spread over the links by their volume")
    bodies = [_filled(body, given_kg * part_m3 / volume_m3) for body, part_m3 in zip(mechanism.bodies, volumes_m3)]
    return replace(mechanism, bodies=tuple(bodies))


def with_twins_masses(mechanism: Mechanism, notes: Notes) -> Mechanism:
    """A part of a leg that weighs nothing takes the mass that the same part has in other legs."""
    bodies = list(mechanism.bodies)
    for leg in mechanism.legs:
        alike = [other.joints for other in mechanism.legs if len(other.joints) == len(leg.joints)]
        for joint, twins in zip(leg.joints, zip(*alike)):
            body = mechanism.bodies[joint + 1]
            masses_kg = [mass_kg for twin in twins if (mass_kg := mechanism.bodies[twin + 1].mass_kg)]
            if masses_kg and not body.mass_kg and (body.collisions or body.visuals):
                notes.add("These have no mass, and take that of the same part in the other legs", body.name)
                bodies[joint + 1] = _filled(body, float(np.median(masses_kg)))
    return replace(mechanism, bodies=tuple(bodies))


def weighing(mechanism: Mechanism, total_kg: float) -> Mechanism:
    """With every body's mass scaled alike."""
    factor = total_kg / mechanism.mass_kg
    bodies = [replace(b, mass_kg=factor * b.mass_kg, inertia=factor * b.inertia) for b in mechanism.bodies]
    return replace(mechanism, bodies=tuple(bodies))


def _box_m3(shape: Shape) -> float:
    return float(np.prod(np.ptp(bounds(balls([replace(shape, pose=np.eye(4))])), axis=0)))


def _filled(body: Body, mass_kg: float) -> Body:
    """With no inertia, which is then computed from its shape."""
    centre_m = np.mean(bounds(balls(body.collisions or body.visuals)), axis=0) if mass_kg else body.centre_m
    return replace(body, mass_kg=float(mass_kg), centre_m=centre_m, inertia=np.zeros((3, 3)))


def _fault(mass_kg: float, volume_m3: float) -> str:
    density = mass_kg / volume_m3
    if DENSITIES_KG_M3[0] <= density <= DENSITIES_KG_M3[1]:
        return ""
    likeness = "about that of air, or less" if density < DENSITIES_KG_M3[0] else "more than any metal's"
    return f"{mass_kg:.3g} kg in shapes of this size is a density of {density:.3g} kg/m3, {likeness}"


def _remedy(mechanism: Mechanism, volume_m3: float) -> str:
    excess = mechanism.mass_kg / volume_m3 / USUAL_DENSITY_KG_M3
    is_misdrawn = mechanism.leg_length_m > LONG_LEG_M if excess < 1 else mechanism.leg_length_m < SHORT_LEG_M
    if not is_misdrawn:
        return "Weigh the robot, and set robot.mass"
    scale = 10.0 ** round(math.log10(excess) / 3)
    return f"If its legs are not {mechanism.leg_length_m:.3g} m long, set robot.scale={scale:g}; else set robot.mass"
