"""A terrain's surface around a place, as triangles."""

import functools
from collections.abc import Sequence

import numpy as np

from quadruped.physics.solids import COS, HALF_X, HALF_Y, HALF_Z, RADIUS, SIN, X, Y, Z
from quadruped.physics.terrain import Terrain
from quadruped.render.scene import Surface, combined
from quadruped.robot.geometry import BOX_CORNERS, BOX_SIDES, grid_faces, split_quads

# In leg lengths.
REACH = 18.0
STRIDE = 2.0  # the surface is made anew when its place has moved by this much
LONGEST_SIDE = 1.5  # of a box that is drawn, since a triangle that reaches behind the camera is left out
# The cells of a height map that are drawn, each way: all near the robot, and fewer from there on.
MAP_STRIDE = 5
MAP_OFFSETS = np.unique(np.concatenate([np.arange(-45, 46), np.arange(-225, 226, MAP_STRIDE)]))
# How much of the terrain's colour hides the floor's pattern.
TOP_TINT, SIDE_TINT = 0.55, 1.0
SHOWN_SIDES = [0, 1, 2, 3, 5]  # of a box; its top is last


def ground_rgbs(tints: np.ndarray) -> np.ndarray:
    """A red below 0 stands for the floor's pattern, and the green beside it for its tint."""
    return np.column_stack([np.full(len(tints), -1.0), tints, np.zeros(len(tints))])


def ground_near(terrain: Terrain, place_m: Sequence[float]) -> Surface:
    """The same object comes back for as long as it serves."""
    stride_m = STRIDE * terrain.leg_length_m
    return _ground_at(terrain, (round(place_m[0] / stride_m) * stride_m, round(place_m[1] / stride_m) * stride_m))


@functools.lru_cache(maxsize=8)
def _ground_at(terrain: Terrain, place_m: tuple[float, float]) -> Surface:
    reach_m = REACH * terrain.leg_length_m
    solids = terrain.solids(place_m, reach_m)
    is_ball = solids[:, RADIUS] > 0
    boxes = _cut_up(solids[~is_ball], place_m[1], reach_m, LONGEST_SIDE * terrain.leg_length_m)
    surfaces = [_boxes(boxes), _caps(solids[is_ball])]
    if terrain.height_map:
        corners_m = terrain.map_patch(place_m, MAP_OFFSETS, MAP_STRIDE)
        faces = grid_faces(np.arange(len(MAP_OFFSETS) ** 2).reshape(len(MAP_OFFSETS), -1).T)[:, ::-1]
        vertices_m = corners_m.reshape(-1, 3)
        tints = vertices_m[faces, 2].mean(axis=1) / terrain.height_map.height_m
        surfaces.append(Surface(vertices_m, faces, ground_rgbs(tints * SIDE_TINT)))
    return combined(surfaces)


def _cut_up(boxes: np.ndarray, middle_y: float, reach_m: float, longest_m: float) -> np.ndarray:
    """Wide boxes give way to narrow ones, as far as the reach."""
    is_wide = boxes[:, HALF_Y] > longest_m
    strips_y = middle_y + np.arange(-reach_m, reach_m, longest_m) + longest_m / 2
    strips = np.repeat(boxes[is_wide], len(strips_y), axis=0)
    strips[:, Y] = np.tile(strips_y, is_wide.sum())
    strips[:, HALF_Y] = longest_m / 2
    return np.vstack([boxes[~is_wide], strips])


def _boxes(boxes: np.ndarray) -> Surface:
    along, across, up = np.moveaxis(2 * BOX_CORNERS * boxes[:, None, HALF_X : HALF_Z + 1], -1, 0)
    cos, sin = boxes[:, COS, None], boxes[:, SIN, None]
    corners_m = boxes[:, None, X : Z + 1] + np.stack([cos * along - sin * up, across, sin * along + cos * up], axis=-1)
    corners_m[..., 2] = corners_m[..., 2].clip(0)
    tints = np.tile([*[SIDE_TINT] * 4, TOP_TINT], 2)
    return _instances(corners_m, split_quads(BOX_SIDES[SHOWN_SIDES]), tints)


def _caps(balls: np.ndarray) -> Surface:
    """As much of each ball as is above the floor."""
    shares, turns = (each.ravel() for each in np.meshgrid(np.linspace(0, 1, 4), np.linspace(0, 2 * np.pi, 13)))
    slopes = np.arccos(-balls[:, Z, None] / balls[:, RADIUS, None]) * shares
    directions = np.stack([np.sin(slopes) * np.cos(turns), np.sin(slopes) * np.sin(turns), np.cos(slopes)], axis=-1)
    faces = grid_faces(np.arange(len(shares)).reshape(13, 4))
    vertices_m = balls[:, None, X : Z + 1] + balls[:, RADIUS, None, None] * directions
    return _instances(vertices_m, faces, np.zeros(len(faces)))


def _instances(vertices_m: np.ndarray, faces: np.ndarray, tints: np.ndarray) -> Surface:
    """Things that each have their own vertices, and the same faces."""
    count, size, _ = vertices_m.shape
    every_face = faces + size * np.arange(count)[:, None, None]
    return Surface(vertices_m.reshape(-1, 3), every_face.reshape(-1, 3), ground_rgbs(np.tile(tints, count)))
