"""What there is to draw, as coloured triangles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from quadruped.physics.bumps import RADIUS, Bumps
from quadruped.robot.geometry import balls, grid_faces, moved, triangles
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot, Shape

FLOOR_RGB = (-1.0, 0.0, 0.0)  # stands for the floor's own pattern
ARROW_RGB = (0.9, 0.15, 0.2)
DRAWN_BUMP_CELLS = 12  # each way from the robot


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


def bump_cap(bumps: Bumps) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and faces of as much of a ball as the highest bump shows, with its top at the origin."""
    radius_m = RADIUS * bumps.leg_length_m
    steepest_rad = np.arccos(1 - bumps.height_m / radius_m)
    slopes, turns = np.meshgrid(np.linspace(0, steepest_rad, 4), np.linspace(0, 2 * np.pi, 13))
    directions = [np.sin(slopes) * np.cos(turns), np.sin(slopes) * np.sin(turns), np.cos(slopes) - 1]
    vertices_m = radius_m * np.stack(directions, axis=-1).reshape(-1, 3)
    return vertices_m, grid_faces(np.arange(slopes.size).reshape(slopes.shape))


def bumps_near(bumps: Bumps, position_m: Sequence[float]) -> Surface:
    vertices_m, faces = bump_cap(bumps)
    tops_m = bumps.tops_m(position_m, DRAWN_BUMP_CELLS)
    every_face = faces + len(vertices_m) * np.arange(len(tops_m))[:, None, None]
    return plain_surface((vertices_m + tops_m[:, None]).reshape(-1, 3), every_face.reshape(-1, 3), FLOOR_RGB)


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
