"""A small z-buffer renderer with a shadow map. It needs no display, and draws any engine's state."""

import numpy as np
from numba import njit

SKY_RGB = (0.90, 0.93, 0.97)
TILE_RGBS = ((0.80, 0.82, 0.85), (0.69, 0.72, 0.77))
TERRAIN_RGB = (0.80, 0.68, 0.50)
AMBIENT = 0.58
SHADOW_BIAS_TEXELS = 2.5


@njit(cache=True, fastmath=True, nogil=True)
def rasterise(points: np.ndarray, faces: np.ndarray, nearness: np.ndarray, owner: np.ndarray) -> None:
    """Keep, at each pixel, the nearest triangle and its nearness. `points` are column, row, nearness."""
    rows, columns = nearness.shape
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ax, ay, az = points[a, 0], points[a, 1], points[a, 2]
        bx, by, bz = points[b, 0] - ax, points[b, 1] - ay, points[b, 2]
        cx, cy, cz = points[c, 0] - ax, points[c, 1] - ay, points[c, 2]
        area = bx * cy - cx * by
        if abs(area) < 1e-9 or min(az, bz, cz) <= 0.0:
            continue
        left, right = (max(int(np.ceil(ax + min(0.0, bx, cx))), 0), min(int(ax + max(0.0, bx, cx)), columns - 1))
        top, bottom = max(int(np.ceil(ay + min(0.0, by, cy))), 0), min(int(ay + max(0.0, by, cy)), rows - 1)
        for row in range(top, bottom + 1):
            for column in range(left, right + 1):
                u = ((column - ax) * cy - cx * (row - ay)) / area
                v = (bx * (row - ay) - (column - ax) * by) / area
                if u >= -1e-7 and v >= -1e-7 and u + v <= 1.0 + 1e-7:
                    near = az + u * (bz - az) + v * (cz - az)
                    if near > nearness[row, column]:
                        nearness[row, column], owner[row, column] = near, face


@njit(cache=True, fastmath=True, nogil=True)
def _sunlight(shadows: np.ndarray, to_sun: np.ndarray, x: float, y: float, z: float, slant: float) -> float:
    """The share of the sun that reaches a point, blended between the four nearest texels."""
    column = to_sun[0, 0] * x + to_sun[0, 1] * y + to_sun[0, 2] * z + to_sun[0, 3]
    row = to_sun[1, 0] * x + to_sun[1, 1] * y + to_sun[1, 2] * z + to_sun[1, 3]
    if not (0.0 <= column < shadows.shape[1] - 1 and 0.0 <= row < shadows.shape[0] - 1):
        return 1.0
    near = to_sun[2, 0] * x + to_sun[2, 1] * y + to_sun[2, 2] * z + to_sun[2, 3] + SHADOW_BIAS_TEXELS * slant
    i, j = int(row), int(column)
    s, t = row - i, column - j
    upper = (1.0 - t) * (shadows[i, j] <= near) + t * (shadows[i, j + 1] <= near)
    lower = (1.0 - t) * (shadows[i + 1, j] <= near) + t * (shadows[i + 1, j + 1] <= near)
    return (1.0 - s) * upper + s * lower


@njit(cache=True, fastmath=True, nogil=True)
def _stripe(position: float, blur: float) -> float:
    """A square wave between -1 and 1, averaged over `blur`, so that far tiles do not flicker."""
    before, after = (position - blur / 2.0) / 2.0, (position + blur / 2.0) / 2.0
    return 2.0 * (abs(before - np.floor(before) - 0.5) - abs(after - np.floor(after) - 0.5)) / blur


@njit(cache=True, fastmath=True, nogil=True)
def shade(
    image: np.ndarray,
    nearness: np.ndarray,
    owner: np.ndarray,
    faces: np.ndarray,
    rays: np.ndarray,
    shadows: np.ndarray,
    to_sun: np.ndarray,
    tile_m: float,
    haze_m: float,
) -> None:
    """Colour each pixel from its 2 x 2 samples, and clear those for the next picture.

    `faces` has red, green, blue and the cosine to the sun; a red below 0 means the floor's pattern, tinted by the
    green. Its last row is the flat floor's. `rays` has the eye, the first sample's ray, and its change by column and
    by row.
    """
    eye_z, spread = rays[0, 2], 2.0 * np.sqrt(np.sum(rays[2] ** 2))
    for pixel_row in range(image.shape[0]):
        for pixel_column in range(image.shape[1]):
            top, left = 2 * pixel_row, 2 * pixel_column
            first = owner[top, left]
            is_edge = (
                first != owner[top, left + 1] or first != owner[top + 1, left] or first != owner[top + 1, left + 1]
            )
            samples = 4 if is_edge else 1
            red = green = blue = 0.0
            for sample in range(samples):
                row, column = top + sample // 2, left + sample % 2
                dx = rays[1, 0] + column * rays[2, 0] + row * rays[3, 0]
                dy = rays[1, 1] + column * rays[2, 1] + row * rays[3, 1]
                dz = rays[1, 2] + column * rays[2, 2] + row * rays[3, 2]
                face = owner[row, column]
                depth = eye_z / max(-dz, 1e-4)
                if face >= 0 and nearness[row, column] * depth > 1.0:
                    depth = 1.0 / nearness[row, column]
                else:
                    face = len(faces) - 1
                x, y, z = rays[0, 0] + depth * dx, rays[0, 1] + depth * dy, eye_z + depth * dz
                r, g, b, facing = faces[face, 0], faces[face, 1], faces[face, 2], faces[face, 3]
                haze = 0.0
                if r < 0.0:
                    tint = g
                    blur = spread * depth * max(depth / eye_z, 1.0) / tile_m * 0.7
                    dark = 0.5 + 0.5 * _stripe(x / tile_m, blur) * _stripe(y / tile_m, blur)
                    r = TILE_RGBS[0][0] + dark * (TILE_RGBS[1][0] - TILE_RGBS[0][0])
                    g = TILE_RGBS[0][1] + dark * (TILE_RGBS[1][1] - TILE_RGBS[0][1])
                    b = TILE_RGBS[0][2] + dark * (TILE_RGBS[1][2] - TILE_RGBS[0][2])
                    r += tint * (TERRAIN_RGB[0] - r)
                    g += tint * (TERRAIN_RGB[1] - g)
                    b += tint * (TERRAIN_RGB[2] - b)
                    haze = depth * depth / (depth * depth + haze_m * haze_m)
                light = AMBIENT + 0.08 * facing
                if facing > 0.05:
                    light += 0.46 * facing * _sunlight(shadows, to_sun, x, y, z, 1.0 / facing)
                light *= 1.0 - haze
                red += r * light + haze * SKY_RGB[0]
                green += g * light + haze * SKY_RGB[1]
                blue += b * light + haze * SKY_RGB[2]
            image[pixel_row, pixel_column, 0] = min(red * 255.0 / samples, 255.0)
            image[pixel_row, pixel_column, 1] = min(green * 255.0 / samples, 255.0)
            image[pixel_row, pixel_column, 2] = min(blue * 255.0 / samples, 255.0)
            if is_edge or first >= 0:
                for sample in range(4):
                    row, column = top + sample // 2, left + sample % 2
                    nearness[row, column], owner[row, column] = 0.0, -1
