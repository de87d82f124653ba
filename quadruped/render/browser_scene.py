"""The robot and the floor in the browser.

The world slides under the camera, which so follows the robot and is still the user's to turn. Lengths are in the
robot's radius, since viser's shadows and camera keys suit a scene of about that size.
"""

import numpy as np
import viser
from scipy.spatial.transform import Rotation
from viser.transforms import SO3

from quadruped.physics.interface import Conditions
from quadruped.physics.pace import followed
from quadruped.physics.track import Configuration
from quadruped.render.camera import EYE_DISTANCE, HAZE_DISTANCE, TO_EYE
from quadruped.render.ground import ground_near
from quadruped.render.raster import SKY_RGB, TERRAIN_RGB, TILE_RGBS
from quadruped.render.scene import Surface, size_of, surface_of
from quadruped.robot.geometry import Z, split_quads, unit
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot

FIELD_OF_VIEW_RAD = 0.65  # of the picture's shorter side
SHADOW_OPACITY = 0.25
FLOOR_SHADE = 0.62  # the lights are bright
LIFT = 1e-3  # of the terrain, so that the floor does not flicker through its lowest parts
TILE_CORNERS = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])


class Scene:
    def __init__(self, server: viser.ViserServer, robot: Robot) -> None:
        self._server = server
        self._kinematics = Kinematics(robot)
        self._radius_m, height_m = size_of(robot)
        self._tile_m = robot.leg_length_m
        self._aim_m = np.zeros(3)
        self._drawn: Surface | None = None
        self._world = server.scene.add_frame("/world", show_axes=False)
        self._terrain = server.scene.add_frame("/world/terrain", show_axes=False)
        self._gravity_m_s2: tuple[float, ...] = ()
        self._add_sky_and_camera(height_m)
        server.on_client_connect(self._keep_framed)
        self._floor = self._add_floor()
        self._bodies = [self._add_body(robot, index) for index in range(len(robot.bodies))]

    def draw(self, state: Configuration, conditions: Conditions, follow_share: float) -> None:
        terrain = conditions.terrain
        if conditions.gravity_m_s2 != self._gravity_m_s2:  # held level with gravity, the camera shows a slope as one
            self._gravity_m_s2 = conditions.gravity_m_s2
            tilt, _ = Rotation.align_vectors(Z, -unit(np.array(self._gravity_m_s2)))
            self._world.wxyz = tilt.as_quat(scalar_first=True)
        under_trunk_m = np.array([*state.position_m[:2], terrain.level_m(state.position_m) if terrain else 0.0])
        self._aim_m = followed(self._aim_m, under_trunk_m, follow_share, self._radius_m)
        poses = state.pose @ self._kinematics.body_poses(np.array(state.angles_rad))
        orientations = SO3.from_matrix(poses[:, :3, :3]).wxyz
        with self._server.atomic():
            for body, position, orientation in zip(self._bodies, self._in_view(poses[:, :3, 3]), orientations):
                body.position = position
                body.wxyz = orientation
            # The floor follows in pairs of tiles, so that it has no edge.
            self._floor.position = self._in_view((self._aim_m - self._aim_m % (2 * self._tile_m)) * (1, 1, 0))
            self._terrain.position = self._in_view(np.zeros(3))
            self._terrain.visible = terrain is not None
            if terrain:
                self._draw_terrain(ground_near(terrain, state.position_m))

    def aim_cameras(self) -> None:
        """Bring each page's camera back to where it began."""
        first = self._server.initial_camera
        for client in self._server.get_clients().values():
            with client.atomic():
                client.camera.position = first.position
                client.camera.look_at = first.look_at

    async def _keep_framed(self, client: viser.ClientHandle) -> None:
        """A picture that is narrower than it is high needs a wider view."""

        async def frame(camera: viser.CameraHandle) -> None:  # in a thread, it could run after the page has gone
            wanted_rad = 2 * np.arctan(np.tan(FIELD_OF_VIEW_RAD / 2) / np.clip(camera.aspect, 0.1, 1.0))
            if abs(camera.fov - wanted_rad) > 0.01:
                camera.fov = wanted_rad

        await frame(client.camera)
        client.camera.on_update(frame)

    def _in_view(self, points_m: np.ndarray) -> np.ndarray:
        return np.asarray((points_m - self._aim_m) / self._radius_m)

    def _add_sky_and_camera(self, height_m: float) -> None:
        scene, camera = self._server.scene, self._server.initial_camera
        sky = np.round(255 * np.array(SKY_RGB)).astype(np.uint8)
        scene.set_background_image(np.tile(sky, (2, 2, 1)), format="png")
        scene.configure_fog(EYE_DISTANCE, HAZE_DISTANCE, color=SKY_RGB)
        aim = 0.6 * height_m / self._radius_m * Z
        camera.position = aim + EYE_DISTANCE * TO_EYE
        camera.look_at = aim
        camera.fov = FIELD_OF_VIEW_RAD

    def _add_floor(self) -> viser.FrameHandle:
        floor = self._server.scene.add_frame("/world/floor", show_axes=False)
        tile = self._tile_m / self._radius_m
        reach = int(2 * HAZE_DISTANCE / tile)
        places = np.mgrid[-reach:reach, -reach:reach, 0:1].reshape(3, -1).T
        for parity, rgb in enumerate(TILE_RGBS):
            corners = (places[places.sum(axis=1) % 2 == parity, None] + TILE_CORNERS).reshape(-1, 3)
            faces = split_quads(np.arange(len(corners)).reshape(-1, 4))
            colour = FLOOR_SHADE * np.array(rgb)
            self._server.scene.add_mesh_simple(
                f"/world/floor/{parity}",
                corners * tile,
                faces,
                color=colour,
                cast_shadow=False,
                receive_shadow=SHADOW_OPACITY,
            )
        return floor

    def _add_body(self, robot: Robot, index: int) -> viser.FrameHandle:
        """Users' names stay out of the scene's paths."""
        body = self._server.scene.add_frame(f"/world/body{index}", show_axes=False)
        shapes = robot.bodies[index].visuals
        for number, rgb in enumerate({shape.rgb for shape in shapes}):
            vertices, faces, _ = surface_of([shape for shape in shapes if shape.rgb == rgb])
            self._server.scene.add_mesh_simple(
                f"{body.name}/{number}",
                vertices / self._radius_m,
                faces,
                color=np.array(rgb, float),
                flat_shading=True,
                side="double",
                receive_shadow=False,  # its own would stripe it
            )
        return body

    def _draw_terrain(self, surface: Surface) -> None:
        if surface is not self._drawn:
            self._drawn = surface
            self._server.scene.add_mesh_simple(
                "/world/terrain/surface",
                surface.vertices / self._radius_m + LIFT * Z,
                surface.faces,
                color=FLOOR_SHADE * np.array(TERRAIN_RGB),
                flat_shading=True,
                side="double",
                cast_shadow=False,
                receive_shadow=SHADOW_OPACITY,
            )
