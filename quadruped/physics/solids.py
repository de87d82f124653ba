"""The convex solids that the ground is made of, and how far a convex part of a robot is from one.

A solid is a row of numbers. A box has its centre, its half sides, the cosine and sine of its incline, and a radius by
which it is rounded, so a ball is a box with no sides. A triangle of a height map has its three corners.
"""

import math

import numpy as np
from numba import njit

BOX, TRIANGLE = range(2)
SHAPE, X, Y, Z, HALF_X, HALF_Y, HALF_Z, COS, SIN, RADIUS = range(10)
COLUMNS = 10
MOST_ITERATIONS = 24
TOLERANCE_M = 1e-6

Vector = tuple[float, float, float]


@njit(cache=True, forceinline=True)
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@njit(cache=True, forceinline=True)
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@njit(cache=True)
def _mixed(weights: Vector, a: Vector, b: Vector, c: Vector) -> Vector:
    u, v, w = weights
    return u * a[0] + v * b[0] + w * c[0], u * a[1] + v * b[1] + w * c[1], u * a[2] + v * b[2] + w * c[2]


@njit(cache=True, forceinline=True)
def _vector(rows: np.ndarray, row: int, first: int) -> Vector:
    return rows[row, first], rows[row, first + 1], rows[row, first + 2]


@njit(cache=True)
def _nearest_on_edge(a: Vector, b: Vector) -> tuple[float, float]:
    """The share of the way from a to b that is nearest to the origin, and its squared distance."""
    edge = _minus(b, a)
    share = min(max(-_dot(a, edge) / max(_dot(edge, edge), 1e-30), 0.0), 1.0)
    point = _mixed((1.0 - share, share, 0.0), a, b, b)
    return share, _dot(point, point)


@njit(cache=True)
def _nearest_weights(a: Vector, b: Vector, c: Vector) -> Vector:
    """The weights of a triangle's corners that give its nearest point to the origin."""
    ab, ac = _minus(b, a), _minus(c, a)
    bb, bc, cc = _dot(ab, ab), _dot(ab, ac), _dot(ac, ac)
    determinant = bb * cc - bc * bc
    if determinant > 1e-12 * bb * cc:
        v = (bc * _dot(a, ac) - cc * _dot(a, ab)) / determinant
        w = (bc * _dot(a, ab) - bb * _dot(a, ac)) / determinant
        if v >= 0.0 and w >= 0.0 and v + w <= 1.0:
            return 1.0 - v - w, v, w
    (on_ab, to_ab), (on_ac, to_ac) = _nearest_on_edge(a, b), _nearest_on_edge(a, c)
    on_bc, to_bc = _nearest_on_edge(b, c)
    if to_ab <= min(to_ac, to_bc):
        return 1.0 - on_ab, on_ab, 0.0
    return (1.0 - on_ac, 0.0, on_ac) if to_ac <= to_bc else (0.0, 1.0 - on_bc, on_bc)


@njit(cache=True, forceinline=True)
def _from_box(solids: np.ndarray, k: int, x: float, y: float, z: float) -> Vector:
    """A point in the world, from its place in a box's own axes."""
    cos, sin = solids[k, COS], solids[k, SIN]
    return solids[k, X] + cos * x - sin * z, solids[k, Y] + y, solids[k, Z] + sin * x + cos * z


@njit(cache=True, forceinline=True)
def _radius_m(solids: np.ndarray, k: int) -> float:
    return float(solids[k, RADIUS]) if solids[k, SHAPE] == BOX else 0.0


@njit(cache=True, forceinline=True)
def _offset(solids: np.ndarray, k: int, point: Vector) -> Vector:
    """To a point from the nearest one of a solid, before its rounding."""
    if solids[k, SHAPE] == TRIANGLE:
        a = _minus(point, _vector(solids, k, 1))
        b = _minus(point, _vector(solids, k, 4))
        c = _minus(point, _vector(solids, k, 7))
        return _mixed(_nearest_weights(a, b, c), a, b, c)
    x, y, z = _minus(point, _vector(solids, k, X))
    cos, sin = solids[k, COS], solids[k, SIN]
    along = min(max(cos * x + sin * z, -solids[k, HALF_X]), solids[k, HALF_X])
    across = min(max(y, -solids[k, HALF_Y]), solids[k, HALF_Y])
    up = min(max(cos * z - sin * x, -solids[k, HALF_Z]), solids[k, HALF_Z])
    return _minus(point, _from_box(solids, k, along, across, up))


@njit(cache=True, forceinline=True)
def clearance_m(solids: np.ndarray, k: int, point: Vector) -> float:
    """From a solid to a point."""
    offset = _offset(solids, k, point)
    return math.sqrt(_dot(offset, offset)) - _radius_m(solids, k)


@njit(cache=True, forceinline=True)
def _farthest_corner(solids: np.ndarray, k: int, direction: Vector) -> Vector:
    if solids[k, SHAPE] == TRIANGLE:
        farthest = _vector(solids, k, 1)
        for first in (4, 7):
            if _dot(_vector(solids, k, first), direction) > _dot(farthest, direction):
                farthest = _vector(solids, k, first)
        return farthest
    x, y, z = direction
    cos, sin = solids[k, COS], solids[k, SIN]
    along = math.copysign(solids[k, HALF_X], cos * x + sin * z)
    up = math.copysign(solids[k, HALF_Z], cos * z - sin * x)
    return _from_box(solids, k, along, math.copysign(solids[k, HALF_Y], y), up)


@njit(cache=True, forceinline=True)
def _hindmost(points: np.ndarray, count: int, direction: Vector) -> Vector:
    hindmost = _vector(points, 0, 0)
    for row in range(1, count):
        point = _vector(points, row, 0)
        if _dot(point, direction) < _dot(hindmost, direction):
            hindmost = point
    return hindmost


@njit(cache=True)
def gap(
    solids: np.ndarray, k: int, points: np.ndarray, count: int, radius_m: float, most_m: float
) -> tuple[float, Vector]:
    """From a solid to the rounded hull of `count` points, by Gilbert, Johnson and Keerthi's method (GJK).

    It gives the distance and the hull's nearest point. It stops at infinity once the distance must be over `most_m`.
    """
    radii_m = radius_m + _radius_m(solids, k)
    # The simplex: three points of the hull, each with its offset from a point of the solid.
    nearest = p = q = r = _hindmost(points, count, (0.0, 0.0, 1.0))
    offset = a = b = c = _offset(solids, k, nearest)
    for _ in range(MOST_ITERATIONS):
        distance_m = math.sqrt(_dot(offset, offset))
        if distance_m < TOLERANCE_M:
            return -radii_m, nearest
        s = _hindmost(points, count, offset)
        d = _minus(s, _farthest_corner(solids, k, offset))
        least_m = _dot(d, offset) / distance_m
        if least_m - radii_m > most_m:
            return np.inf, nearest
        if distance_m - least_m < TOLERANCE_M:
            break
        # The new point takes the place of whichever old one is least missed.
        kept = (a, b, p, q)
        least_squared = distance_m**2 * (1.0 - 1e-12)
        has_gained = False
        for pair in ((a, b, p, q), (a, c, p, r), (b, c, q, r)):
            weights = _nearest_weights(pair[0], pair[1], d)
            tried = _mixed(weights, pair[0], pair[1], d)
            if _dot(tried, tried) < least_squared:
                kept, offset, least_squared, has_gained = pair, tried, _dot(tried, tried), True
                nearest = _mixed(weights, pair[2], pair[3], s)
        if not has_gained:  # the four points enclose the origin, unless a plane has been found between the two
            return (distance_m if least_m > 0.0 else 0.0) - radii_m, nearest
        a, b, p, q = kept
        c, r = d, s
    distance_m = math.sqrt(_dot(offset, offset))
    on_surface = _mixed((1.0, -radius_m / max(distance_m, TOLERANCE_M), 0.0), nearest, offset, offset)
    return distance_m - radii_m, on_surface
