"""Rotations, poses, and the points and triangles of shapes."""

import itertools
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from quadruped.robot.model import Shape

X, Y, Z = np.eye(3)
AXES = {"+x": X, "+y": Y, "+z": Z, "-x": -X, "-y": -Y, "-z": -Z}  # in the order of preference
ROUND_SEGMENTS = 20
BOX_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
BOX_SIDES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(float(np.linalg.norm(vector)), 1e-12)


def skew(vector: np.ndarray) -> np.ndarray:
    x, y, z = vector
    return np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])


def rotation_about(axis: np.ndarray, angle_rad: np.ndarray | float) -> np.ndarray:
    """Rodrigues' formula, for one angle or many."""
    cross = skew(axis)
    angle = np.asarray(angle_rad)[..., None, None]
    return np.eye(3) + np.sin(angle) * cross + (1.0 - np.cos(angle)) * (cross @ cross)


def rotation_from_rpy(rpy_rad: np.ndarray) -> np.ndarray:
    return rotation_about(Z, rpy_rad[2]) @ rotation_about(Y, rpy_rad[1]) @ rotation_about(X, rpy_rad[0])


def rpy_from_rotation(rotation: np.ndarray) -> np.ndarray:
    yaw = np.arctan2(rotation[1, 0], rotation[0, 0])
    # Taking the yaw out first stays exact at a pitch of 90 degrees.
    rest = rotation_about(Z, -yaw) @ rotation
    return np.array([np.arctan2(-rest[1, 2], rest[1, 1]), np.arctan2(-rest[2, 0], rest[0, 0]), yaw])


def pose_of(rotation: np.ndarray | None = None, position_m: np.ndarray | None = None) -> np.ndarray:
    pose = np.eye(4)
    if rotation is not None:
        pose[:3, :3] = rotation
    if position_m is not None:
        pose[:3, 3] = position_m
    return pose


def transformed(pose: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ pose[:3, :3].T + pose[:3, 3]


def moved(pose: np.ndarray, shapes: Iterable[Shape]) -> tuple[Shape, ...]:
    return tuple(replace(shape, pose=pose @ shape.pose) for shape in shapes)


def principal_axes(inertia: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The principal moments, and the rotation whose columns are their axes."""
    moments, axes = np.linalg.eigh(inertia)
    axes[:, 2] = np.cross(axes[:, 0], axes[:, 1])
    return moments, axes


def triangles(shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """The vertices, in the body's frame, and the faces of a shape's surface."""
    if shape.kind == "mesh":
        return transformed(shape.pose, shape.vertices), shape.faces
    if shape.kind == "box":
        return transformed(shape.pose, BOX_CORNERS * shape.size_m), split_quads(BOX_SIDES)
    radius, half_length = shape.size_m[0], sum(shape.size_m[1:]) / 2
    if shape.kind == "cylinder":
        cap = np.array([[radius, half_length], [0.0, half_length]])
    else:
        latitude = np.linspace(0, np.pi / 2, 6)
        cap = np.column_stack([radius * np.cos(latitude), half_length + radius * np.sin(latitude)])
    profile = np.vstack([cap[::-1] * (1, -1), cap])
    longitude = np.linspace(0, 2 * np.pi, ROUND_SEGMENTS, endpoint=False)
    rings = [np.column_stack([r * np.cos(longitude), r * np.sin(longitude), 0 * longitude + z]) for r, z in profile]
    index = np.arange(len(profile) * ROUND_SEGMENTS).reshape(len(profile), ROUND_SEGMENTS)
    return transformed(shape.pose, np.vstack(rings)), grid_faces(np.column_stack([index, index[:, 0]]))


def split_quads(quads: np.ndarray) -> np.ndarray:
    return np.vstack([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]]).astype(np.int32)


def grid_faces(index: np.ndarray) -> np.ndarray:
    """Triangles over a two-dimensional array of vertex numbers."""
    corners = [index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]]
    return split_quads(np.column_stack([corner.ravel() for corner in corners]))


def balls(shapes: Iterable[Shape]) -> np.ndarray:
    """Rows of x, y, z, radius whose convex hull is that of the shapes."""
    rows = [np.zeros((0, 4))]
    for shape in shapes:
        if shape.kind in ("sphere", "capsule"):
            end = Z * sum(shape.size_m[1:]) / 2
            points, radius = transformed(shape.pose, np.unique([end, -end], axis=0)), shape.size_m[0]
        else:
            points, radius = triangles(shape)[0], 0.0
        rows.append(np.column_stack([points, np.full(len(points), radius)]))
    return np.vstack(rows)


def bounds(hull: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The corners of the box around some `balls`."""
    return (hull[:, :3] - hull[:, 3:]).min(axis=0), (hull[:, :3] + hull[:, 3:]).max(axis=0)
