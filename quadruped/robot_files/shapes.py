"""The shapes of a URDF's links."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from quadruped.robot.geometry import X, rotation_about
from quadruped.robot.model import PLAIN_RGB, Shape, ShapeKind
from quadruped.robot_files import meshes
from quadruped.robot_files.description import MAX_SHAPES
from quadruped.robot_files.elements import Element, Reader
from quadruped.robot_files.mesh_files import MeshFiles, MissingMeshError, note_shapeless, note_undrawn
from quadruped.robot_files.notes import Notes
from quadruped.robot_files.overrides import Overrides

Y_UP_TO_Z_UP = rotation_about(X, np.pi / 2)
DIMENSIONS: dict[ShapeKind, tuple[tuple[str, int], ...]] = {
    "box": (("size", 3),),
    "sphere": (("radius", 1),),
    "cylinder": (("radius", 1), ("length", 1)),
    "capsule": (("radius", 1), ("length", 1)),
}


class ShapeReader:
    def __init__(self, reader: Reader, root: Element, overrides: Overrides, notes: Notes) -> None:
        self.reader, self.notes = reader, notes
        self.mesh_scale = overrides.scale * overrides.mesh_scale
        self.glb_up = overrides.glb_up
        self.mesh_files = MeshFiles(reader.path, overrides)
        self.colours = {m.get("name"): m.find("color") for m in root.iter("material") if m.find("color") is not None}
        self._reduced: dict[tuple[Path, str], meshes.Mesh] = {}
        if len(root.findall("link/visual")) + len(root.findall("link/collision")) > MAX_SHAPES:
            raise reader.refuse(root, f"a robot may have {MAX_SHAPES} shapes at most. Merge some.")

    def shapes(self, link: Element, role: str, is_accessory: bool = False) -> tuple[Shape, ...]:
        """The link's "visual" or "collision" shapes."""
        found = []
        for element in link.findall(role):
            try:
                shape = self._shape(element, role)
            except meshes.MeshError as error:
                if is_accessory and isinstance(error, MissingMeshError):
                    note_shapeless(link.get("name"), self.notes)
                    return ()
                if role == "collision":
                    raise self.reader.refuse(element, f"the collision mesh {error}.") from None
                note_undrawn(error, self.notes)
                return ()
            if shape is not None:
                found.append(replace(shape, rgb=self._colour(element)))
        return tuple(found)

    def _shape(self, element: Element, role: str) -> Shape | None:
        geometry = self.reader.child(element, "geometry")
        pose = self.reader.origin(element)
        if len(geometry) == 0:
            return None
        form = geometry[0]
        if form.tag == "mesh":
            path = self.mesh_files.find(self.reader.text(form, "filename"))
            vertices, faces = self._mesh(path, role)
            stretch = self.reader.vector(form, "scale", (1, 1, 1)) * self.mesh_scale
            self.mesh_files.note_size(path, vertices * stretch)
            return Shape("mesh", pose, (), vertices * stretch, faces) if stretch.all() else None
        if form.tag not in DIMENSIONS:
            raise self.reader.refuse(form, f"<{form.tag}> is no shape. Use mesh, {', '.join(DIMENSIONS)}.")
        size = np.concatenate([self.reader.numbers(form, *dimension) for dimension in DIMENSIONS[form.tag]])
        if (size < 0).any():
            raise self.reader.refuse(form, f"<{form.tag}> has a negative size. Make it positive.")
        # Exporters mark frames with shapes of no size.
        return Shape(form.tag, pose, tuple(np.maximum(size * self.reader.scale, 1e-5).tolist())) if size.any() else None

    def _mesh(self, path: Path, role: str) -> meshes.Mesh:
        if (path, role) not in self._reduced:
            vertices, faces = self.mesh_files.read(path)
            if path.suffix.lower() == ".glb" and self.glb_up == "+y":
                self.notes.add("GLB meshes are read with Y up, as RViz does; if parts lie askew, set robot.glb_up=z")
                vertices = vertices @ Y_UP_TO_Z_UP.T
            is_visual = role == "visual"
            self._reduced[path, role] = (
                meshes.simplified(vertices, faces) if is_visual else meshes.convex_hull(vertices)
            )
        return self._reduced[path, role]

    def _colour(self, element: Element) -> tuple[float, ...]:
        material = element.find("material")
        if material is None:
            return PLAIN_RGB
        colour = material.find("color") if len(material) else self.colours.get(material.get("name"))
        if colour is None or len(colour.get("rgba", "").split()) != 4:
            return PLAIN_RGB
        return tuple(np.clip(self.reader.numbers(colour, "rgba", 4)[:3], 0, 1).tolist())
