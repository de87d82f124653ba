"""What there is to draw, as coloured triangles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from quadruped.robot.geometry import balls, moved, triangles
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot, Shape

ARROW_RGB = (0.9, 0.15, 0.2)


class Surface(NamedTuple):
    vertices: np.ndarray
    faces: np.ndarray
    rgbs: np.ndarray  # a row for each face


def plain_surface(vertices: np.ndarray, faces: np.ndarray, rgb: Sequence[float]) -> Surface:
    return Surface(vertices, faces, np.tile(rgb, (len(faces), 1)))


def combined(surfaces: Sequence[Surface]) -> Surface:
    starts = np.cumsum([0, *(len(surface.vertices) for surface in surfaces)])
    return Surface(
        np.vstack([np.zeros((0, 3)), *(surface.vertices for surface in surfaces)]),
        np.vstack([np.zeros((0, 3), np.int64), *(s.faces + start for s, start in zip(surfaces, starts))]),
        np.vstack([np.zeros((0, 3)), *(surface.rgbs for surface in surfaces)]),
    )


def surface_of(shapes: Sequence[Shape]) -> Surface:
    return combined([plain_surface(*triangles(shape), shape.rgb) for shape in shapes])


def forward_arrow(radius_m: float) -> Surface:
    """An arrow on the floor, ahead of a robot of that radius."""
    outline = np.array([[0.3, 0.05], [0.3, -0.05], [1.1, -0.05], [1.1, 0.05], [1.1, 0.16], [1.1, -0.16], [1.4, 0]])
    vertices = np.column_stack([outline, np.full(len(outline), 0.005)]) * radius_m
    return plain_surface(vertices, np.array([[0, 1, 2], [0, 2, 3], [4, 5, 6]]), ARROW_RGB)


def size_of(robot: Robot) -> tuple[float, float]:
    """The radius of a ball about the trunk that holds the standing robot, and the trunk's height."""
    kinematics = Kinematics(robot)
    poses = kinematics.body_poses(robot.stance_rad)
    hull = np.vstack([balls(moved(pose, body.visuals + body.collisions)) for pose, body in zip(poses, robot.bodies)])
    radius_m = float((np.linalg.norm(hull[:, :3], axis=1) + hull[:, 3]).max())
    return radius_m, -float(kinematics.lowest_m(robot.stance_rad).min())
