"""What is on the ground, and what slides there. It is found from geometry, so it means the same in every engine."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from quadruped.physics import layout
from quadruped.physics.parts import DOWN, NOT_A_FOOT, Parts, corners_of, pieces_of
from quadruped.physics.solids import COLUMNS, clearance_m, gap
from quadruped.physics.terrain import Ground
from quadruped.physics.track import Track
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot

# numba compiles the kernels here anew only if this file changes. A test keeps this a digest of those that they use.
KERNELS_DIGEST = "a57aa593"
FALLEN_TILT_RAD = math.radians(60)
MOST_SOLIDS = 4096  # near one part
# A foot's move is how far its lowest material point went over the ground. That is slip if it was down throughout.
HEIGHT, MOVE, SLIP = range(3)

Point = tuple[float, float, float]


class Footfalls(NamedTuple):
    """By copy of the robot and by step of the physics."""

    lengths_m: np.ndarray  # for each foot: its height, its move and its slip
    others_down: np.ndarray  # for each body, whether a part of it that is no foot is down
    tilts_rad: np.ndarray  # of the trunk, from the slope of the ground beneath it
    down_m: float

    @property
    def heights_m(self) -> np.ndarray:
        """Of each foot above the ground."""
        return self.lengths_m[..., HEIGHT]

    @property
    def feet_down(self) -> np.ndarray:
        return self.heights_m <= self.down_m


class Footing:
    def __init__(self, robot: Robot) -> None:
        self.leg_length_m = robot.leg_length_m
        self._robot = robot
        self._down_m = DOWN * robot.leg_length_m
        parents = np.array([joint.parent for joint in robot.joints])
        self._body = (parents, np.array(Kinematics(robot).rodrigues), *corners_of(robot), len(robot.legs))

    @cached_property
    def _pieces(self) -> Parts:
        return pieces_of(self._robot)

    def measure(self, track: Track, ground: Ground) -> tuple[Footfalls, np.ndarray]:
        """The footfalls of each step of the track, and whether each copy fell.

        In a fall the trunk is down at the end, or tilts over 60 degrees at any time.
        """
        # numba leaves out the code for a terrain where there is None.
        terrain = None if ground.is_level else (ground.records, ground.shades, *self._pieces)
        measured = _footfalls(track.trunk_poses, track.angles_rad, *self._body, terrain, self._down_m)
        lengths_m, others_down, tilts_rad, fell = measured
        return Footfalls(lengths_m, others_down, tilts_rad, self._down_m), fell


@njit(cache=True)
def _place_bodies(
    poses: np.ndarray, trunk: np.ndarray, angles_rad: np.ndarray, parents: np.ndarray, rodrigues: np.ndarray
) -> None:
    """Fill in each body's 3 x 4 pose in the world."""
    w, x, y, z = trunk[3], trunk[4], trunk[5], trunk[6]
    rows = (
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), trunk[0]),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), trunk[1]),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), trunk[2]),
    )
    for i, j in np.ndindex(3, 4):
        poses[0, i, j] = rows[i][j]
    for joint in range(len(parents)):
        parent = parents[joint]
        sine, versine = math.sin(angles_rad[joint]), 1.0 - math.cos(angles_rad[joint])
        for j in range(4):
            x = rodrigues[0, joint, 0, j] + (sine * rodrigues[1, joint, 0, j] + versine * rodrigues[2, joint, 0, j])
            y = rodrigues[0, joint, 1, j] + (sine * rodrigues[1, joint, 1, j] + versine * rodrigues[2, joint, 1, j])
            z = rodrigues[0, joint, 2, j] + (sine * rodrigues[1, joint, 2, j] + versine * rodrigues[2, joint, 2, j])
            for i in range(3):
                turned = poses[parent, i, 0] * x + poses[parent, i, 1] * y + poses[parent, i, 2] * z
                poses[joint + 1, i, j] = turned + poses[parent, i, 3] if j == 3 else turned


@njit(cache=True, inline="always")
def _placed(poses: np.ndarray, body: int, point: Point) -> Point:
    """A point of a body, in the world."""
    x, y, z = point
    return (
        poses[body, 0, 0] * x + poses[body, 0, 1] * y + poses[body, 0, 2] * z + poses[body, 0, 3],
        poses[body, 1, 0] * x + poses[body, 1, 1] * y + poses[body, 1, 2] * z + poses[body, 1, 3],
        poses[body, 2, 0] * x + poses[body, 2, 1] * y + poses[body, 2, 2] * z + poses[body, 2, 3],
    )


@njit(cache=True, inline="always")
def _lowest_point(poses: np.ndarray, body: int, balls: np.ndarray, first: int, end: int) -> Point:
    """Of some balls, in the body's own frame."""
    lowest, least_m = first, np.inf
    for k in range(first, end):
        height_m = _placed(poses, body, (balls[k, 0], balls[k, 1], balls[k, 2]))[2] - balls[k, 3]
        if height_m < least_m:
            lowest, least_m = k, height_m
    radius_m = balls[lowest, 3]
    return (
        balls[lowest, 0] - radius_m * poses[body, 2, 0],
        balls[lowest, 1] - radius_m * poses[body, 2, 1],
        balls[lowest, 2] - radius_m * poses[body, 2, 2],
    )


@njit(cache=True, forceinline=True)
def _unplaced(poses: np.ndarray, body: int, point: Point) -> Point:
    """A point of the world, in a body's frame."""
    x, y, z = point[0] - poses[body, 0, 3], point[1] - poses[body, 1, 3], point[2] - poses[body, 2, 3]
    return (
        poses[body, 0, 0] * x + poses[body, 1, 0] * y + poses[body, 2, 0] * z,
        poses[body, 0, 1] * x + poses[body, 1, 1] * y + poses[body, 2, 1] * z,
        poses[body, 0, 2] * x + poses[body, 1, 2] * y + poses[body, 2, 2] * z,
    )


@njit(cache=True, forceinline=True)
def _note_foot(feet_m: np.ndarray, leg: int, height_m: float, move_m: float, has_stayed_down: bool) -> None:
    feet_m[leg, HEIGHT] = height_m
    feet_m[leg, MOVE] = move_m
    feet_m[leg, SLIP] = move_m if has_stayed_down else 0.0


@njit(cache=True, forceinline=True)
def _meet_floor(
    before: np.ndarray, poses: np.ndarray, corners: Any, down_m: float, feet_m: np.ndarray, others_down: np.ndarray
) -> None:
    table, outlines, balls = corners
    for part in range(len(table)):
        body, leg = table[part, 0], table[part, 1]
        if leg == NOT_A_FOOT:
            middle = _placed(poses, body, (outlines[part, 0], outlines[part, 1], outlines[part, 2]))
            if middle[2] > outlines[part, 3] + down_m:
                continue
        point = _lowest_point(poses, body, balls, table[part, 2], table[part, 3])
        now = _placed(poses, body, point)
        if leg == NOT_A_FOOT:
            others_down[body] |= now[2] <= down_m
        elif now[2] < feet_m[leg, HEIGHT]:
            then = _placed(before, body, point)
            move_m = math.hypot(now[0] - then[0], now[1] - then[1])
            _note_foot(feet_m, leg, now[2], move_m, max(now[2], then[2]) <= down_m)


@njit(cache=True, forceinline=True)
def _meet_terrain(
    before: np.ndarray,
    poses: np.ndarray,
    terrain: Any,
    copy: int,
    down_m: float,
    feet_m: np.ndarray,
    others_down: np.ndarray,
    solids: np.ndarray,
    points: np.ndarray,
) -> None:
    """Correct what the floor has given, for each solid that is nearer. The last two are room to work in."""
    records, shades, table, outlines, balls = terrain
    record = records[copy]
    for piece in range(len(table)):
        body, leg, first, end = table[piece, 0], table[piece, 1], table[piece, 2], table[piece, 3]
        middle = _placed(poses, body, (outlines[piece, 0], outlines[piece, 1], outlines[piece, 2]))
        most_m = down_m if leg == NOT_A_FOOT else feet_m[leg, HEIGHT]  # a solid that is farther changes nothing
        if middle[2] - outlines[piece, 3] - most_m > record.top_m:
            continue
        lowest_m, spread_m2 = np.inf, 0.0
        for k in range(end - first):
            x, y, z = _placed(poses, body, (balls[first + k, 0], balls[first + k, 1], balls[first + k, 2]))
            points[k, 0], points[k, 1], points[k, 2] = x, y, z
            lowest_m, spread_m2 = min(lowest_m, z), max(spread_m2, (x - middle[0]) ** 2 + (y - middle[1]) ** 2)
        above_m = lowest_m - balls[first, 3] - most_m
        if above_m > record.top_m:
            continue
        reach_m = math.sqrt(spread_m2) + balls[first, 3] + down_m
        count = layout.solids_near(record, middle[0], middle[1], reach_m, above_m, solids)
        if record.kind == layout.MAP:
            count = layout.triangles_near(record, shades, middle[0], middle[1], reach_m, above_m, solids, count)
        for solid in range(min(count, MOST_SOLIDS)):
            gap_m, now = gap(solids, solid, points, end - first, balls[first, 3], most_m)
            if gap_m > most_m:
                continue
            if leg == NOT_A_FOOT:
                others_down[body] = True
                break
            most_m = gap_m
            then = _placed(before, body, _unplaced(poses, body, now))
            # Along the surface, it moves by all that it does not move away from it.
            gap_then_m = clearance_m(solids, solid, then)
            squared_m2 = (now[0] - then[0]) ** 2 + (now[1] - then[1]) ** 2 + (now[2] - then[2]) ** 2
            move_m = math.sqrt(max(squared_m2 - (gap_then_m - clearance_m(solids, solid, now)) ** 2, 0.0))
            _note_foot(feet_m, leg, gap_m, move_m, max(gap_m, gap_then_m) <= down_m)


@njit(cache=True)
def _footfalls(
    trunks: np.ndarray,
    angles_rad: np.ndarray,
    parents: np.ndarray,
    rodrigues: np.ndarray,
    table: np.ndarray,
    outlines: np.ndarray,
    balls: np.ndarray,
    legs: int,
    terrain: Any,
    down_m: float,
) -> tuple[np.ndarray, ...]:
    copies, steps, bodies = len(trunks), trunks.shape[1] - 1, len(parents) + 1
    lengths_m = np.full((copies, steps, legs, 3), np.inf)
    others_down = np.zeros((copies, steps, bodies), np.bool_)
    tilts_rad = np.empty((copies, steps))
    has_fallen = np.zeros(copies, np.bool_)
    before, poses = np.empty((bodies, 3, 4)), np.empty((bodies, 3, 4))
    if terrain is not None:
        solids, points = np.empty((MOST_SOLIDS, COLUMNS)), np.empty((len(terrain[4]), 3))
    for copy in range(copies):
        _place_bodies(poses, trunks[copy, 0], angles_rad[copy, 0], parents, rodrigues)
        for step in range(steps):
            before, poses = poses, before
            _place_bodies(poses, trunks[copy, step + 1], angles_rad[copy, step + 1], parents, rodrigues)
            feet_m, is_down = lengths_m[copy, step], others_down[copy, step]
            _meet_floor(before, poses, (table, outlines, balls), down_m, feet_m, is_down)
            upright = poses[0, 2, 2]
            if terrain is not None:
                _meet_terrain(before, poses, terrain, copy, down_m, feet_m, is_down, solids, points)
                x, y, z = layout.upward(terrain[0][copy], terrain[1], poses[0, 0, 3], poses[0, 1, 3], solids)
                upright = x * poses[0, 0, 2] + y * poses[0, 1, 2] + z * poses[0, 2, 2]
            tilts_rad[copy, step] = math.acos(min(max(upright, -1.0), 1.0))
            has_fallen[copy] |= tilts_rad[copy, step] > FALLEN_TILT_RAD
        has_fallen[copy] |= others_down[copy, -1, 0]
    return lengths_m, others_down, tilts_rad, has_fallen
