"""A terrain in MuJoCo: the floor, a height field for each height map, and room for the solids near each robot.

The solids are geoms of the world itself, which cost a third of what mocap bodies do. MuJoCo finds those that a robot
is near in a tree of bounding boxes, which has to be fitted again whenever they are moved.
"""

from collections.abc import Sequence

import mujoco
import numpy as np
from mujoco.batch import Batch
from numba import njit

from quadruped.physics.terrain import HeightMap

GEOM = mujoco.mjtGeom
BOX, SPHERE = int(GEOM.mjGEOM_BOX), int(GEOM.mjGEOM_SPHERE)
UNTURNED, TURNED = int(mujoco.mjtSameFrame.mjSAMEFRAME_BODYROT), int(mujoco.mjtSameFrame.mjSAMEFRAME_NONE)
FIELDS = ("geom_type", "geom_sameframe", "geom_pos", "geom_quat", "geom_size", "geom_rbound", "geom_aabb", "bvh_aabb")
BURIED_M = -1e3  # the height of what is not in use
MAP_MARGIN = 16.0  # leg lengths, by which a height field goes on past the stretch that repeats


def add_ground(spec: mujoco.MjSpec, leg_length_m: float, met_bit: int, room: int, maps: Sequence[HeightMap]) -> None:
    """The geoms are in this order: the floor, the maps, and the solids."""
    add = spec.worldbody.add_geom
    meets = {"contype": 0, "conaffinity": met_bit}
    add(type=GEOM.mjGEOM_PLANE, size=(0, 0, 1), **meets)
    for number, height_map in enumerate(maps):
        shades = _one_period(height_map, round(MAP_MARGIN * leg_length_m / height_map.cell_m) + 1)
        rows, columns = shades.shape
        half_sides_m = (np.array([columns, rows]) - 1) * height_map.cell_m / 2
        size_m = (*half_sides_m, height_map.height_m, leg_length_m)
        spec.add_hfield(name=str(number), nrow=rows, ncol=columns, size=size_m, userdata=shades.ravel())
        add(type=GEOM.mjGEOM_HFIELD, hfieldname=str(number), pos=(0, 0, BURIED_M), **meets)
    # In a row, so that neighbours in the list are neighbours in the tree.
    for number in range(room):
        add(type=GEOM.mjGEOM_BOX, size=(1, 1, 1), pos=(2 * number, 0, BURIED_M), **meets)


def _one_period(height_map: HeightMap, margin: int) -> np.ndarray:
    """The map and its mirror images, with the origin in the middle."""
    rows, columns = height_map.shades.shape
    right = rows - 1 - rows // 2 + margin
    left = rows // 2 + margin
    return np.pad(height_map.shades, ((right, left), (columns - 1 + margin, margin)), "reflect")


class MujocoGround:
    def __init__(self, batch: Batch, room: int, maps: Sequence[HeightMap]) -> None:
        """For a model that has had `add_ground`."""
        self.maps = maps
        self.is_empty = not room and not maps
        self._fields = [] if self.is_empty else [batch.expand(name) for name in FIELDS]
        self._room = room
        self._periods_m = [each.period_m for each in maps]
        nodes = slice(batch.model.body_bvhnum[0])
        self._tree = batch.model.bvh_child[nodes].copy(), batch.model.bvh_nodeid[nodes].copy()

    def lay(
        self, copies: slice, solids: np.ndarray, counts: np.ndarray, places_m: np.ndarray, map_numbers: np.ndarray
    ) -> None:
        """Give these copies their solids, and move each one's height map to its place by whole periods."""
        if self.is_empty:
            return
        types, frames, positions_m, quaternions, sizes_m, radii_m, boxes_m, tree_m = (f[copies] for f in self._fields)
        for number, period_m in enumerate(self._periods_m):
            positions_m[:, 1 + number, :2] = np.round(places_m[:, :2] / period_m) * period_m
            positions_m[:, 1 + number, 2] = np.where(map_numbers == number, 0.0, BURIED_M)
        geoms = (types, frames, positions_m, quaternions, sizes_m, radii_m, boxes_m)
        _write_solids(solids, counts, 1 + len(self.maps), self._room, *geoms)
        _fit_tree(*self._tree, positions_m, quaternions, boxes_m, tree_m)


@njit(cache=True)
def _write_solids(
    solids: np.ndarray,
    counts: np.ndarray,
    first_geom: int,
    room: int,
    types: np.ndarray,
    frames: np.ndarray,
    positions_m: np.ndarray,
    quaternions: np.ndarray,
    sizes_m: np.ndarray,
    radii_m: np.ndarray,
    boxes_m: np.ndarray,
) -> None:
    for copy, number in np.ndindex(len(counts), room):
        geom = first_geom + number
        if number >= counts[copy]:
            positions_m[copy, geom, 2] = BURIED_M
            continue
        _, x, y, z, half_x, half_y, half_z, cos, sin, radius_m = solids[copy, number]
        if not (sin or radius_m):  # a box that reaches less far under the floor is quicker to rule out
            top_m = z + half_z
            half_z = min(half_z, (top_m + min(half_x, half_z) / 2) / 2)
            z = top_m - half_z
        types[copy, geom] = SPHERE if radius_m else BOX
        frames[copy, geom] = TURNED if sin else UNTURNED
        positions_m[copy, geom] = x, y, z
        half_cos = np.sqrt((1 + cos) / 2)
        quaternions[copy, geom] = half_cos, 0.0, -sin / (2 * half_cos), 0.0
        sizes_m[copy, geom] = half_x + radius_m, half_y, half_z
        radii_m[copy, geom] = np.sqrt(half_x**2 + half_y**2 + half_z**2) + radius_m
        boxes_m[copy, geom, 3:] = half_x + radius_m, half_y + radius_m, half_z + radius_m


@njit(cache=True)
def _fit_tree(
    children: np.ndarray,
    geoms: np.ndarray,
    positions_m: np.ndarray,
    quaternions: np.ndarray,
    boxes_m: np.ndarray,
    tree_m: np.ndarray,
) -> None:
    """A box is its centre and then its half sides. Children come after their parents, and geoms turn only about y."""
    for copy in range(len(tree_m)):
        for node in range(len(geoms) - 1, -1, -1):
            geom, first, second = geoms[node], children[node, 0], children[node, 1]
            for axis in range(3):
                if geom >= 0:
                    sin = 0.0 if axis == 1 else abs(2 * quaternions[copy, geom, 0] * quaternions[copy, geom, 2])
                    half_m = boxes_m[copy, geom, 3 + axis] + sin * boxes_m[copy, geom, 5 - axis]
                    middle_m = positions_m[copy, geom, axis] + boxes_m[copy, geom, axis]
                else:
                    a_m, half_a_m = tree_m[copy, first, axis], tree_m[copy, first, 3 + axis]
                    b_m, half_b_m = tree_m[copy, second, axis], tree_m[copy, second, 3 + axis]
                    low_m, high_m = min(a_m - half_a_m, b_m - half_b_m), max(a_m + half_a_m, b_m + half_b_m)
                    middle_m, half_m = (low_m + high_m) / 2, (high_m - low_m) / 2
                tree_m[copy, node, axis], tree_m[copy, node, 3 + axis] = middle_m, half_m
