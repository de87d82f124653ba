"""The mesh files that one robot names: found, allowed, and each read once."""

from pathlib import Path, PureWindowsPath

import numpy as np

from quadruped.errors import InputError
from quadruped.robot_files import meshes
from quadruped.robot_files.locate import Locator
from quadruped.robot_files.notes import Notes
from quadruped.robot_files.overrides import Overrides

WHERE = "put meshes near the robot file, or name their package with --set robot.packages.NAME=FOLDER"


class MissingMeshError(meshes.MeshError):
    def __init__(self, reference: str) -> None:
        super().__init__(f"{reference} was not found; {WHERE}")
        self.name = PureWindowsPath(reference).name  # which splits at either slash


class MeshFiles:
    def __init__(self, robot_file: Path, overrides: Overrides) -> None:
        self.locator = Locator(robot_file, overrides.packages)
        self.sizes_m: dict[str, float] = {}  # by the file's name: the longest side of its largest use
        self._robot_file = robot_file
        self._read: dict[Path, meshes.Mesh] = {}

    def find(self, reference: str, beside: Path | None = None) -> Path:
        """Raises MeshError if it is not there, or may not be read."""
        path = self.locator.find(reference, beside)
        if path is None:
            raise MissingMeshError(reference)
        if not self.locator.may_read_mesh(path):
            raise meshes.MeshError(f"{reference} is outside the robot's package; {WHERE}")
        return path

    def read(self, path: Path) -> meshes.Mesh:
        if path not in self._read:
            try:
                self._read[path] = meshes.read_mesh(path)
            except (meshes.MeshError, OSError) as error:
                raise meshes.MeshError(f"{path.name} {error}; replace that file") from None
            if sum(len(faces) for _, faces in self._read.values()) > meshes.MAX_TRIANGLES:
                raise InputError(
                    f"{self._robot_file}: the meshes have over {meshes.MAX_TRIANGLES:,} triangles. Export coarser ones."
                )
        return self._read[path]

    def note_size(self, path: Path, vertices_m: np.ndarray) -> None:
        self.sizes_m[path.name] = max(self.sizes_m.get(path.name, 0.0), float(np.ptp(vertices_m, axis=0).max()))


def note_undrawn(error: meshes.MeshError, notes: Notes) -> None:
    if isinstance(error, MissingMeshError):
        notes.add(f"Drawn plainly, because these visual meshes were not found ({WHERE})", error.name)
    else:
        notes.add("Drawn plainly, because a visual mesh cannot be used", str(error))


def note_shapeless(accessory: str, notes: Notes) -> None:
    notes.add("An accessory's mesh was not found, so it weighs but has no shape", accessory)
