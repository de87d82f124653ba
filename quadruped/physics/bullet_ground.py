"""A terrain in Bullet: bodies for the solids near the robot, and a patch of its height map."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from quadruped.physics.bullet_model import pybullet
from quadruped.physics.solids import COS, HALF_X, HALF_Z, RADIUS, SIN, X, Z
from quadruped.physics.terrain import HeightMap, Terrain
from quadruped.physics.track import LEVEL, turned, turned_quaternion

BURIED = (0.0, 0.0, -1e4)
QUARTER_TURN = turned_quaternion(LEVEL, math.pi / 2)  # of a patch, since Bullet cuts cells along their other diagonal
PATCH_REACH = 2.0  # times the reach that was asked for, so that a patch lasts for a while

Solid = tuple[float, ...]
Size = tuple[float, ...]  # half sides, and the radius of a ball


class Patch(NamedTuple):
    """A square of a height map."""

    height_map: HeightMap
    middle_m: Sequence[float]
    half_side_m: float
    body: int

    def serves(self, height_map: HeightMap | None, place_m: Sequence[float], reach_m: float) -> bool:
        off_centre_m = np.abs(np.subtract(place_m, self.middle_m)[:2]).max()
        return height_map == self.height_map and bool(off_centre_m + reach_m <= self.half_side_m)


def add_fixed(shape: int, client: int, rgb: Sequence[float] | None = None) -> int:
    # As a plain rigid body, the ground costs the articulated solver nothing.
    body = pybullet.createMultiBody(0, shape, useMaximalCoordinates=True, physicsClientId=client)
    pybullet.changeDynamics(body, -1, lateralFriction=1.0, physicsClientId=client)  # times the robot's
    if rgb:
        pybullet.changeVisualShape(body, -1, rgbaColor=(*rgb, 1.0), physicsClientId=client)
    return int(body)


def _size_of(solid: Solid) -> Size:
    return *solid[HALF_X : HALF_Z + 1], solid[RADIUS]


class BulletGround:
    """A solid keeps its body while it is near, and so its cached contacts."""

    def __init__(self, client: int, scale: float = 1.0, rgb: Sequence[float] | None = None) -> None:
        """`scale` is the engine's units in a metre."""
        self._client = client
        self._scale = scale
        self._rgb = rgb
        self._shapes: dict[Size, int] = {}
        self._bodies: dict[Solid, int] = {}
        self._spare: dict[Size, list[int]] = defaultdict(list)
        self._yaw_rad = 0.0
        self._fields: dict[tuple[float, float, int], int] = {}  # shapes for patches, by their cell, height and cells
        self._patch: Patch | None = None

    def clear(self) -> None:
        spare = [body for bodies in self._spare.values() for body in bodies]
        for body in [*self._bodies.values(), *spare]:
            pybullet.removeBody(body, self._client)
        self._bodies.clear()
        self._spare.clear()
        self._lay_patch(None, BURIED, 0.0)

    def lay(self, terrain: Terrain | None, place_m: Sequence[float], reach_m: float, yaw_rad: float = 0.0) -> None:
        """Have all that is within reach of a place, in a scene that is turned by so much."""
        wanted = dict.fromkeys(map(tuple, terrain.solids(place_m, reach_m).tolist() if terrain else []))
        for solid in [solid for solid in self._bodies if solid not in wanted]:
            self._spare[_size_of(solid)].append(self._bodies[solid])
            pybullet.resetBasePositionAndOrientation(self._bodies.pop(solid), BURIED, LEVEL, self._client)
        has_turned, self._yaw_rad = yaw_rad != self._yaw_rad, yaw_rad
        for solid in wanted:
            if has_turned or solid not in self._bodies:
                if solid not in self._bodies:
                    self._bodies[solid] = self._body_of(_size_of(solid))
                half_rad = -math.atan2(solid[SIN], solid[COS]) / 2
                self._move(self._bodies[solid], solid[X : Z + 1], (0.0, math.sin(half_rad), 0.0, math.cos(half_rad)))
        self._lay_patch(terrain, place_m, reach_m)

    def _move(self, body: int, position_m: Sequence[float], quaternion: Sequence[float]) -> None:
        position = turned([self._scale * value for value in position_m], self._yaw_rad)
        orientation = turned_quaternion(quaternion, self._yaw_rad)
        pybullet.resetBasePositionAndOrientation(body, position, orientation, self._client)

    def _body_of(self, size_m: Size) -> int:
        if self._spare[size_m]:
            return self._spare[size_m].pop()
        if size_m not in self._shapes:
            *half_sides, radius = (self._scale * length_m for length_m in size_m)
            kind = pybullet.GEOM_SPHERE if radius else pybullet.GEOM_BOX
            self._shapes[size_m] = pybullet.createCollisionShape(kind, radius, half_sides, physicsClientId=self._client)
        return add_fixed(self._shapes[size_m], self._client, self._rgb)

    def _lay_patch(self, terrain: Terrain | None, place_m: Sequence[float], reach_m: float) -> None:
        height_map = terrain.height_map if terrain else None
        if self._patch and not self._patch.serves(height_map, place_m, reach_m):
            pybullet.removeBody(self._patch.body, self._client)
            self._patch = None
        if terrain and height_map:
            self._patch = self._patch or self._new_patch(terrain, height_map, place_m, reach_m)
            self._move(self._patch.body, self._patch.middle_m, QUARTER_TURN)

    def _new_patch(self, terrain: Terrain, height_map: HeightMap, place_m: Sequence[float], reach_m: float) -> Patch:
        """Bullet never frees a shape, so each is filled anew."""
        cells = 16 * math.ceil((PATCH_REACH * reach_m / height_map.cell_m + 2) / 16)  # each way
        corners_m = terrain.map_patch(place_m, np.arange(-cells, cells + 1))
        heights_m = corners_m[::-1, :, 2].copy()
        heights_m[0, :2] = 0.0, height_map.height_m  # Bullet centres it between its ends, and keeps its first bounds
        size = height_map.cell_m, height_map.height_m, cells
        shape = self._fields[size] = pybullet.createCollisionShape(
            pybullet.GEOM_HEIGHTFIELD,
            meshScale=self._scale * np.array([height_map.cell_m, height_map.cell_m, 1.0]),
            heightfieldData=heights_m.ravel().tolist(),
            numHeightfieldRows=len(heights_m),
            numHeightfieldColumns=len(heights_m),
            replaceHeightfieldIndex=self._fields.get(size, -1),
            physicsClientId=self._client,
        )
        middle_m = (*corners_m[cells, cells, :2], height_map.height_m / 2)
        return Patch(height_map, middle_m, (cells - 1) * height_map.cell_m, add_fixed(shape, self._client))
