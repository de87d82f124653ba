"""Pictures of a robot from a camera that follows it."""

from collections.abc import Sequence

import numpy as np

from quadruped.physics.interface import Conditions
from quadruped.physics.track import Configuration
from quadruped.render.ground import ground_near
from quadruped.render.raster import rasterise, shade
from quadruped.render.scene import Surface, combined, size_of, surface_of
from quadruped.robot.geometry import Z, transformed, unit
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot

SIZE = (640, 480)
TO_EYE = unit(np.array([0.55, -1.0, 0.5]))
TO_EYE_FROM_BEHIND = unit(np.array([-0.4, -1.0, 0.45]))  # from where the faces that a robot climbs are seen
TO_SUN = unit(np.array([0.5, -0.25, 1.0]))
# In radii of the robot.
EYE_DISTANCE, HAZE_DISTANCE, SHADOW_REACH = 4.0, 16.0, 1.4
FOCAL_LENGTH = 1.85  # in picture heights
SHADOW_TEXELS = 512


def _axes(looking: np.ndarray, up: np.ndarray) -> np.ndarray:
    """Rows for right, down and ahead."""
    right = unit(np.cross(looking, up))
    return np.array([right, np.cross(looking, right), looking])


def ground_under(state: Configuration, conditions: Conditions | None) -> Sequence[float]:
    x, y, _ = state.position_m
    return x, y, conditions.terrain.level_m((x, y)) if conditions and conditions.terrain else 0.0


class Camera:
    def __init__(self, robot: Robot, size: tuple[int, int] = SIZE, zoom: float = 1.0) -> None:
        self.size = size
        self.radius_m, self._height_m = size_of(robot)
        self._focal = 2 * size[1] * FOCAL_LENGTH * zoom  # in samples, of which a pixel has 2 x 2
        self._tile_m = robot.leg_length_m
        self._kinematics = Kinematics(robot)
        self._bodies = [surface_of(body.visuals) for body in robot.bodies]
        self._robot = combined(self._bodies)
        self._nearness = np.zeros((2 * size[1], 2 * size[0]), np.float32)
        self._owner = np.full(self._nearness.shape, -1, np.int32)

    def picture(
        self,
        state: Configuration,
        conditions: Conditions | None = None,
        aim_m: Sequence[float] | None = None,
        props: Sequence[Surface] = (),
    ) -> np.ndarray:
        """An RGB image. The camera is aimed above the point `aim_m`, by default the ground under the trunk."""
        poses = state.pose @ self._kinematics.body_poses(np.array(state.angles_rad))
        posed = np.vstack([transformed(pose, body.vertices) for pose, body in zip(poses, self._bodies)])
        surfaces = [self._robot._replace(vertices=posed), *props]
        if conditions and conditions.terrain:
            surfaces.append(ground_near(conditions.terrain, state.position_m))
        vertices, faces, rgbs = combined(surfaces) if len(surfaces) > 1 else surfaces[0]

        eye, axes = self._view(ground_under(state, conditions) if aim_m is None else aim_m, conditions)
        points = self._projected(vertices, eye, axes)
        rasterise(points, faces, self._nearness, self._owner)

        across, down = axes[:2] / self._focal
        rays = np.array([eye, axes[2] - self.size[0] * across - self.size[1] * down, across, down])
        image = np.empty((self.size[1], self.size[0], 3), np.uint8)
        colours = _lit_faces(vertices, faces, rgbs, eye)
        shadows, to_sun = self._shadows(posed, np.array(state.position_m))
        shade(
            image,
            self._nearness,
            self._owner,
            colours,
            rays,
            shadows,
            to_sun,
            self._tile_m,
            HAZE_DISTANCE * self.radius_m,
        )
        return image

    def pixels_of(self, points_m: np.ndarray, state: Configuration) -> np.ndarray:
        """Where points of the world are in a plain `picture` of the state."""
        return self._projected(points_m, *self._view(ground_under(state, None), None))[:, :2] / 2

    def _view(self, aim_m: Sequence[float], conditions: Conditions | None) -> tuple[np.ndarray, np.ndarray]:
        """The camera's place and its axes."""
        aim = aim_m + 0.6 * self._height_m * Z
        to_eye = TO_EYE_FROM_BEHIND if conditions and conditions.terrain and conditions.terrain.obstacle else TO_EYE
        eye = aim + EYE_DISTANCE * self.radius_m * to_eye
        # Held level with gravity, the camera shows a slope as one.
        return eye, _axes(-to_eye, -unit(np.array(conditions.gravity_m_s2)) if conditions else Z)

    def _projected(self, points_m: np.ndarray, eye: np.ndarray, axes: np.ndarray) -> np.ndarray:
        """Rows of two samples' numbers, and the nearness."""
        seen = (points_m - eye) @ axes.T
        nearness = np.where(seen[:, 2:] > 0.1 * self.radius_m, 1 / seen[:, 2:], 0.0)
        return np.hstack([seen[:, :2] * nearness * self._focal + self.size, nearness])

    def _shadows(self, vertices: np.ndarray, centre_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How near to the sun the robot is at each texel, and the map from the world to those texels."""
        axes = _axes(-TO_SUN, Z) * [[1], [1], [-1]] * SHADOW_TEXELS / (2 * SHADOW_REACH * self.radius_m)
        to_sun = np.column_stack([axes, np.array([0.5, 0.5, 20.0]) * SHADOW_TEXELS - axes @ centre_m])
        shadows = np.zeros((SHADOW_TEXELS, SHADOW_TEXELS), np.float32)
        rasterise(transformed(to_sun, vertices), self._robot.faces, shadows, np.empty(shadows.shape, np.int32))
        return shadows, to_sun


def _lit_faces(vertices: np.ndarray, faces: np.ndarray, rgbs: np.ndarray, eye: np.ndarray) -> np.ndarray:
    """Each face's colour and the cosine between its visible side and the sun; last, the floor's."""
    corner = vertices[faces[:, 0]]
    normals = np.cross(vertices[faces[:, 1]] - corner, vertices[faces[:, 2]] - corner)
    side = np.sign(np.einsum("ij,ij->i", normals, eye - corner))
    facing = side * (normals @ TO_SUN) / np.sqrt(np.einsum("ij,ij->i", normals, normals) + 1e-30)
    return np.vstack([np.column_stack([rgbs, facing]), [-1.0, 0.0, 0.0, TO_SUN[2]]])
