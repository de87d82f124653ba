"""Catching files that are not in metres and radians."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from quadruped.errors import InputError
from quadruped.robot.geometry import balls, bounds
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Mechanism, Shape
from quadruped.robot_files.description import Description
from quadruped.robot_files.notes import NAMES_SHOWN, Notes

LEG_LENGTHS_M = (0.01, 3.0)
MAX_SHAPE_OVER_SKELETON = 8.0
LARGE_MESH_OVER_SKELETON = 3.0
MAX_LIMIT_RAD = 15.0


def with_sound_sizes(mechanism: Mechanism, description: Description, notes: Notes) -> Mechanism:
    """Refuses shapes in other units than the joints between them, or drops them if they are only drawn."""
    origins = Kinematics(mechanism).body_poses(np.zeros(len(mechanism.joints)))[1:, :3, 3]
    if len(origins) < 8:  # too few to be legs, which is reported in its place
        return mechanism
    skeleton_m = float(np.linalg.norm(np.ptp(origins, axis=0)))

    def size_m(shapes: tuple[Shape, ...]) -> float:
        return float(np.ptp(bounds(balls(shapes)), axis=0).max()) if shapes else 0.0

    bodies = []
    for body in mechanism.bodies:
        solid_m = size_m(body.collisions or body.visuals)
        if solid_m > MAX_SHAPE_OVER_SKELETON * skeleton_m:
            raise InputError(
                f"the link '{body.name}' is {solid_m:.0f} m long, but the joints span {skeleton_m:.2f} m. "
                + _remedy(description.mesh_sizes_m, skeleton_m)
            )
        if size_m(body.visuals) > MAX_SHAPE_OVER_SKELETON * skeleton_m:
            remedy = _remedy(description.mesh_sizes_m, skeleton_m)
            notes.add(f"Drawn plainly, because the visual mesh is far too large ({remedy})", body.name)
            body = replace(body, visuals=body.collisions)
        bodies.append(body)
    return replace(mechanism, bodies=tuple(bodies))


def _remedy(mesh_sizes_m: Mapping[str, float], skeleton_m: float) -> str:
    """robot.mesh_scale is advised only if it would spoil no mesh that is right."""
    large = [name for name, size_m in mesh_sizes_m.items() if size_m > LARGE_MESH_OVER_SKELETON * skeleton_m]
    if not large:
        return "Correct the size of its shape"
    if len(large) == len(mesh_sizes_m):
        return "If the meshes are in millimetres, add --set robot.mesh_scale=0.001"
    names = ", ".join(large[:NAMES_SHOWN])
    return f'If {names} is in millimetres, unlike the other meshes, give it scale="0.001 0.001 0.001"'


def refuse_other_units(mechanism: Mechanism) -> None:
    length_m = mechanism.leg_length_m
    if not LEG_LENGTHS_M[0] <= length_m <= LEG_LENGTHS_M[1]:
        raise InputError(
            f"its legs are {length_m:.3g} m long, outside {LEG_LENGTHS_M[0]} to {LEG_LENGTHS_M[1]} m. "
            f"A robot file is in metres; if this one is not, add --set robot.scale={0.001 if length_m > 1 else 1000}"
        )
    for joint in mechanism.joints:
        if MAX_LIMIT_RAD < np.max(np.abs(joint.limits_rad or 0.0)) <= 360:
            raise InputError(
                f"the limits of the joint '{joint.name}', {joint.limits_rad[0]:g} to {joint.limits_rad[1]:g}, "
                "look like degrees. Write them in radians."
            )
