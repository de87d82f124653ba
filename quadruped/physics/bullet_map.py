"""A height map in PyBullet's window, which draws its own height fields black. So it gets a mesh around the robot."""

from collections.abc import Sequence

import numpy as np

from quadruped.physics.bullet_ground import BURIED
from quadruped.physics.bullet_model import pybullet
from quadruped.physics.terrain import HeightMap, Terrain
from quadruped.physics.track import LEVEL
from quadruped.robot.geometry import grid_faces

OFFSETS = np.arange(-80, 81, 2)  # cells from a patch's middle; on macOS a mesh may have 8,192 vertices
STRIDE = 32  # cells between patches


class DrawnMap:
    """The window never frees a mesh. The map repeats, so a patch that has been made is used again."""

    def __init__(self, rgb: Sequence[float]) -> None:
        self._rgb = rgb
        self._bodies: dict[tuple[HeightMap, int, int], int] = {}
        self._shown: tuple[int, list[float]] | None = None

    def draw(self, terrain: Terrain | None, place_m: Sequence[float]) -> None:
        wanted = self._patch_at(terrain, terrain.height_map, place_m) if terrain and terrain.height_map else None
        if wanted != self._shown:
            if self._shown:
                pybullet.resetBasePositionAndOrientation(self._shown[0], BURIED, LEVEL)
            if wanted:
                pybullet.resetBasePositionAndOrientation(*wanted, LEVEL)
        self._shown = wanted

    def _patch_at(self, terrain: Terrain, height_map: HeightMap, place_m: Sequence[float]) -> tuple[int, list[float]]:
        """Its body, and how far that is moved."""
        periods, within_m = np.divmod(place_m[:2], height_map.period_m)
        x, y = np.round(within_m / height_map.cell_m / STRIDE).astype(int).tolist()
        if (height_map, x, y) not in self._bodies:
            corners_m = terrain.map_patch(within_m.tolist(), OFFSETS, STRIDE)
            normals = np.cross(*np.gradient(corners_m, axis=(0, 1)))
            faces = grid_faces(np.arange(len(OFFSETS) ** 2).reshape(len(OFFSETS), -1).T)
            shape = pybullet.createVisualShape(
                pybullet.GEOM_MESH,
                vertices=corners_m.reshape(-1, 3).tolist(),
                normals=(normals / np.linalg.norm(normals, axis=2, keepdims=True)).reshape(-1, 3).tolist(),
                indices=faces.ravel().tolist(),
                rgbaColor=(*self._rgb, 1.0),
            )
            self._bodies[height_map, x, y] = pybullet.createMultiBody(0, -1, shape)
        return self._bodies[height_map, x, y], [*(periods * height_map.period_m).tolist(), 0.0]
