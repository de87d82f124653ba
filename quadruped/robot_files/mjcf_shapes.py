"""The shapes of an MJCF file's bodies."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from quadruped.errors import InputError
from quadruped.robot.geometry import moved, pose_of, triangles
from quadruped.robot.model import Shape
from quadruped.robot_files import meshes
from quadruped.robot_files.mesh_files import MeshFiles, MissingMeshError, note_shapeless, note_undrawn
from quadruped.robot_files.mjcf_text import MeshReference
from quadruped.robot_files.notes import Notes
from quadruped.robot_files.overrides import Overrides

if TYPE_CHECKING:
    from quadruped.physics.mujoco_import import CompiledMjcf, MjcfBody, MjcfGeom

# For a mesh that cannot be read.
STAND_IN = 0.001 * np.vstack([np.zeros(3), np.eye(3)]), np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])


def scaled_pose(pose: np.ndarray, scale: float) -> np.ndarray:
    return pose_of(pose[:3, :3], scale * pose[:3, 3])


class MjcfShapes:
    compiled: CompiledMjcf  # once its meshes have been read

    def __init__(self, path: Path, overrides: Overrides, notes: Notes) -> None:
        self.mesh_files = MeshFiles(path, overrides)
        self._path = path
        self._overrides = overrides
        self._notes = notes
        self._paths: dict[str, Path] = {}
        self._errors: dict[str, meshes.MeshError] = {}
        self._reduced = functools.cache(self._reduce)

    def read(self, name: str, mesh: MeshReference) -> meshes.Mesh:
        """A fault matters only once the robot is known to use that mesh."""
        try:
            try:
                self._paths[name] = self.mesh_files.find(mesh.reference)
            except MissingMeshError:
                self._paths[name] = self.mesh_files.find(mesh.reference, mesh.beside)
            vertices, faces = self.mesh_files.read(self._paths[name])
        except meshes.MeshError as error:
            self._errors[name] = error
            return STAND_IN
        return vertices * self._overrides.mesh_scale, faces

    def of_body(self, body: MjcfBody, frame: np.ndarray, is_accessory: bool) -> list[tuple[Shape, ...]]:
        """Its collision shapes and its visual ones, in its link."""
        drawn = [geom for geom in body.geoms if geom.is_drawn] or body.geoms
        for geom in [geom for geom in body.geoms if geom.mesh in self._errors]:
            error = self._errors[geom.mesh]
            if is_accessory and isinstance(error, MissingMeshError):
                note_shapeless(body.name, self._notes)
                return [(), ()]
            if geom.collides or geom.weighs_by_volume:
                role = "the collision mesh" if geom.collides else "its mass comes from its shape, but the mesh"
                raise InputError(f"{self._path}, body '{body.name}': {role} {error}.")
            note_undrawn(error, self._notes)
            drawn = []
        solid = [geom for geom in body.geoms if geom.collides or (not drawn and geom.mesh not in self._errors)]
        return [
            moved(frame, [self._shape(geom, is_visual) for geom in geoms if geom.kind != "plane"])
            for geoms, is_visual in ((solid, False), (drawn, True))
        ]

    def _shape(self, geom: MjcfGeom, is_visual: bool) -> Shape:
        scale = self._overrides.scale
        pose, size_m = scaled_pose(geom.pose, scale), scale * geom.size
        if geom.kind == "mesh":
            return Shape("mesh", pose, (), *self._reduced(geom.mesh, is_visual), rgb=geom.rgb)
        if geom.kind == "ellipsoid":
            ball, _ = triangles(Shape("sphere", np.eye(4), (1.0,)))
            return Shape("mesh", pose, (), *meshes.convex_hull(ball * size_m), rgb=geom.rgb)
        sizes_m = {"box": 2 * size_m, "sphere": size_m[:1]}.get(geom.kind, size_m[:2] * (1, 2))
        return Shape(geom.kind, pose, tuple(sizes_m.tolist()), rgb=geom.rgb)  # type: ignore[arg-type]

    def _reduce(self, name: str, is_visual: bool) -> meshes.Mesh:
        vertices, faces = self.compiled.mesh(name)
        vertices_m = self._overrides.scale * vertices
        self.mesh_files.note_size(self._paths.get(name, Path(name)), vertices_m)
        return meshes.simplified(vertices_m, faces) if is_visual else meshes.convex_hull(vertices_m)
