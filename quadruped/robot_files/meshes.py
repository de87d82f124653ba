"""Mesh files: read whole or refused, then made light enough to simulate and to draw."""

import io
import logging
from pathlib import Path

import numpy as np

MAX_MESH_BYTES = 200_000_000
MAX_TRIANGLES = 5_000_000  # over all of a robot's files
FORMATS = ("stl", "obj", "dae", "ply", "glb")
HULL_DIRECTIONS = 96
DRAWN_CELLS = 64  # detail finer than this share of a mesh's size is dropped from pictures
DRAWN_AS_IS_TRIANGLES = 2000

Mesh = tuple[np.ndarray, np.ndarray]  # vertices and faces


class MeshError(Exception):
    """Why a mesh cannot be used, as the end of a sentence about its file."""


def read_mesh(path: Path) -> Mesh:
    import trimesh

    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    kind = path.suffix.lower().lstrip(".")
    if kind not in FORMATS:
        raise MeshError(f"is not in a format that is read ({', '.join(FORMATS)})")
    if path.stat().st_size > MAX_MESH_BYTES:
        raise MeshError(f"is over the limit of {MAX_MESH_BYTES // 10**6} MB")
    data = path.read_bytes()
    if data.startswith(b"version https://git-lfs"):
        raise MeshError("is a Git LFS pointer (run 'git lfs pull')")
    if kind == "dae" and b"<!ENTITY" in data:
        raise MeshError("defines XML entities, which are not read")
    if kind == "obj":  # names and comments come in any encoding, and only the numbers matter
        data = data.decode("ascii", errors="ignore").encode()
    try:
        scene = trimesh.load_scene(io.BytesIO(data), file_type=kind, process=False, skip_materials=True)
        mesh = scene.to_mesh()
        vertices, faces = np.array(mesh.vertices, float), np.array(mesh.faces, np.int32)
        whole = len(faces) > 0 and np.isfinite(vertices[faces]).all()
    except Exception:  # each format's parser fails in its own way
        whole = False
    if not whole:
        raise MeshError("is empty, cut off or damaged")
    if kind == "dae":  # the one format that states its unit
        vertices *= trimesh.units.unit_conversion(next(iter(scene.geometry.values())).units or "m", "meters")
    return vertices, faces


def convex_hull(vertices: np.ndarray) -> Mesh:
    """The hull of the mesh's outermost points in evenly spread directions."""
    from scipy.spatial import ConvexHull

    steps = np.arange(HULL_DIRECTIONS) + 0.5
    height, turn = 1 - 2 * steps / HULL_DIRECTIONS, np.pi * (1 + 5**0.5) * steps
    ring = np.sqrt(1 - height**2)
    directions = np.vstack([np.eye(3), -np.eye(3), np.c_[ring * np.cos(turn), ring * np.sin(turn), height]])
    extent = np.ptp(vertices, axis=0)
    thickness = max(1e-3 * float(extent.max()), 1e-6)
    # Stretched to a cube, a long shank keeps as much detail at its foot as along its side.
    stretched = vertices / np.maximum(extent, thickness)
    points = vertices[np.unique([np.argmax(stretched @ direction) for direction in directions])]
    if len(points) < 4 or np.linalg.svd(points - points.mean(axis=0))[1][-1] < thickness:
        points = (points[:, None] + thickness * directions[:6]).reshape(-1, 3)  # a sheet has no hull
    points = points[ConvexHull(points, qhull_options="QJ").vertices]
    return points, ConvexHull(points, qhull_options="QJ").simplices.astype(np.int32)


def simplified(vertices: np.ndarray, faces: np.ndarray) -> Mesh:
    """The mesh with nearby vertices joined."""
    if len(faces) <= DRAWN_AS_IS_TRIANGLES:
        return vertices, faces
    cell_m = max(float(np.ptp(vertices, axis=0).max()), 1e-9) / DRAWN_CELLS
    cells = ((vertices - vertices.min(axis=0)) / cell_m).astype(np.int64)
    _, group, counts = np.unique(cells @ [1, 2**10, 2**20], return_inverse=True, return_counts=True)
    joined = np.column_stack([np.bincount(group, column) / counts for column in vertices.T])
    faces = group[faces].astype(np.int32)
    return joined.astype(np.float32), faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
