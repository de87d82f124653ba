"""Joining links into rigid bodies, and checking each body's mass, inertia and shape."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from quadruped.robot.geometry import balls, bounds, moved, pose_of, rotation_about, transformed, triangles
from quadruped.robot.model import Body, Joint, Mechanism, Shape
from quadruped.robot_files.description import HINGES, Description
from quadruped.robot_files.meshes import convex_hull
from quadruped.robot_files.notes import Notes

LEAST_MASS_SHARE = 2e-4  # of the robot; a solver cannot move a body that weighs nothing
LEAST_SIZE_SHARE = 0.1  # of a leg's length, for the inertia of a body with no shape
PLAUSIBLE_INERTIA = (0.02, 12.0)  # times that of the body's shapes, filled evenly


def joined(description: Description, moving: set[str], held_rad: Mapping[str, float]) -> Mechanism:
    """One body for the trunk and one for each `moving` joint. Every other joint is made rigid."""
    place = {description.root: (0, np.eye(4))}
    joints: list[Joint] = []
    for connection in description.connections:
        body, pose = place[connection.parent]
        joint = connection.joint
        pose = pose @ joint.origin
        if joint.name in moving:
            joints.append(replace(joint, parent=body, origin=pose))
            body, pose = len(joints), np.eye(4)
        elif connection.kind in HINGES:
            angle_rad = held_rad.get(joint.name, 0.0)
            pose = pose @ pose_of(rotation_about(joint.axis, np.clip(angle_rad, *joint.limits_rad or (None, np.inf))))
        place[connection.child] = body, pose
    parts: list[list[Body]] = [[] for _ in range(len(joints) + 1)]
    for name, (body, pose) in place.items():
        if name != "world":
            parts[body].append(moved_body(pose, description.links[name]))
    return Mechanism(tuple(_union(group) for group in parts), tuple(joints), ())


def moved_body(pose: np.ndarray, body: Body) -> Body:
    return replace(
        body,
        centre_m=transformed(pose, body.centre_m),
        inertia=pose[:3, :3] @ body.inertia @ pose[:3, :3].T,
        collisions=moved(pose, body.collisions),
        visuals=moved(pose, body.visuals),
    )


def _union(parts: Sequence[Body]) -> Body:
    mass_kg = sum(part.mass_kg for part in parts)
    centre_m = sum((part.mass_kg * part.centre_m for part in parts), np.zeros(3)) / (mass_kg or 1.0)
    inertia = np.zeros((3, 3))
    for part in parts:
        offset = part.centre_m - centre_m
        inertia += part.inertia + part.mass_kg * (offset @ offset * np.eye(3) - np.outer(offset, offset))
    return Body(
        name=max(parts, key=lambda part: part.mass_kg).name if parts else "world",
        mass_kg=mass_kg,
        centre_m=centre_m,
        inertia=inertia,
        collisions=tuple(shape for part in parts for shape in part.collisions),
        visuals=tuple(shape for part in parts for shape in part.visuals),
    )


def made_solid(body: Body, notes: Notes) -> Body:
    """The body, colliding as it is drawn if the file gives it no collision shape."""
    if body.collisions or not body.visuals:
        return body
    notes.add("No collision shape, so the visual shape collides", body.name)
    solids = [
        Shape("mesh", np.eye(4), (), *convex_hull(triangles(shape)[0])) if shape.kind == "mesh" else shape
        for shape in body.visuals
    ]
    return replace(body, collisions=tuple(solids))


def with_sound_inertia(body: Body, robot_mass_kg: float, leg_length_m: float, notes: Notes) -> Body:
    least_m = LEAST_SIZE_SHARE * leg_length_m
    cube = Shape("box", pose_of(position_m=body.centre_m), (least_m,) * 3)
    shapes = body.collisions + body.visuals or (cube,)
    low, high = bounds(balls(shapes))
    if body.mass_kg < LEAST_MASS_SHARE * robot_mass_kg:
        notes.add(f"Nearly massless, so given {LEAST_MASS_SHARE:.2%} of the robot's mass", body.name)
        body = replace(body, mass_kg=LEAST_MASS_SHARE * robot_mass_kg, centre_m=(low + high) / 2)
    if np.linalg.norm(body.centre_m - np.clip(body.centre_m, low, high)) > leg_length_m / 2:
        notes.add("The centre of mass was far outside the body, and is now at its middle", body.name)
        body = replace(body, centre_m=(low + high) / 2)
    # The box is taken along the largest shape's own axes, where it fits a slanted limb.
    axes = max(shapes, key=lambda shape: np.prod(np.ptp(bounds(balls([shape])), axis=0))).pose[:3, :3]
    squares = np.maximum(np.ptp(bounds(balls(moved(pose_of(axes.T), shapes))), axis=0), least_m) ** 2
    filled = axes @ np.diag(body.mass_kg / 12 * (squares.sum() - squares)) @ axes.T
    least, middle, most = np.linalg.eigvalsh(body.inertia)
    ratio = np.trace(body.inertia) / np.trace(filled)
    if least > 1e-4 * most and least + middle >= 0.9 * most and PLAUSIBLE_INERTIA[0] < ratio < PLAUSIBLE_INERTIA[1]:
        return body
    notes.add("Inertia was zero or impossible, and is now computed from the shape", body.name)
    return replace(body, inertia=filled)
