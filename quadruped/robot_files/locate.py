"""Finding the files that a robot file names, wherever they were on its author's machine."""

import contextlib
import functools
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from quadruped.paths import user_path

LEVELS_UP = 4
ROBOT_FOLDERS = ("urdf", "urdfs", "xacro", "robots")  # as a package names the folder of its robot files
MESH_FOLDERS = ((), ("meshes",), ("assets",))
FOLDER_FOR_MESHES = re.compile(r"mesh|^(assets?|stl|obj|dae|visuals?|collisions?)$", re.IGNORECASE)
MANIFEST_NAME = re.compile(rb"<name>\s*([\w.-]+)\s*</name>")
MANIFEST_BYTES = 10_000  # that are read


class Locator:
    def __init__(self, robot_file: Path, packages: Mapping[str, str]) -> None:
        folder = robot_file.resolve().parent
        self.folders = [folder, *folder.parents][: LEVELS_UP + 1]
        self.packages = {name: folder / user_path(path) for name, path in packages.items()}
        self.own_package = _own_package(self.folders)
        self._listing = functools.cache(_listing)
        self._package = functools.cache(self._nearest_package)

    def find(self, reference: str, beside: Path | None = None) -> Path | None:
        """The file that a reference stands for, in any letter case. A relative one starts `beside` or at the robot."""
        return next((path for path in self._candidates(reference, beside) if path.is_file()), None)

    def find_folder(self, reference: str, beside: Path) -> Path | None:
        return next((path for path in self._candidates(reference, beside) if path.is_dir()), None)

    def may_read(self, path: Path) -> bool:
        """Whether a file is in the robot's own package or in one that the user has named, and is not hidden there."""
        real = path.resolve()
        roots = [folder.resolve() for folder in (self.own_package, *self.packages.values())]
        inner_paths = [real.relative_to(root) for root in roots if real.is_relative_to(root)]
        return any(not any(part.startswith(".") for part in inner.parts) for inner in inner_paths)

    def may_read_mesh(self, path: Path) -> bool:
        """A project may also keep its meshes in a folder for them that is near the robot."""
        real = path.resolve()
        nearest = next((folder for folder in self.folders if real.is_relative_to(folder)), None)
        is_beside = nearest and any(map(FOLDER_FOR_MESHES.search, real.parent.relative_to(nearest).parts))
        return bool(is_beside) or self.may_read(path)

    def _candidates(self, reference: str, beside: Path | None) -> Iterator[Path]:
        """What the reference says, and then whatever near the robot shares the longest ending with it."""
        text = re.sub(r"\$\(find ([^)]+)\)", r"package://\1", reference.strip().replace("\\", "/"))
        scheme, _, rest = text.rpartition("://")
        rest = re.sub(r"^/(?=[A-Za-z]:/)", "", rest)  # as in file:///C:/robot
        parts = [part for part in unquote(rest).split("/") if part not in ("", ".")]
        is_in_package = bool(parts) and (scheme.endswith("package") or parts[0] in self.packages)
        folders = self.folders
        if is_in_package and (package := self._package(parts[0])):
            yield from self._descend(package, parts[1:])
            # A folder that merely has the name may not be the one with the meshes. An include must not find itself.
            is_sure = beside or _declared_name(package) or parts[0] in self.packages
            folders = [package] if is_sure else folders
        elif not is_in_package:
            anchor = Path(rest).anchor  # a drive, on Windows
            yield from self._descend((beside or folders[0]) / anchor, parts[bool(Path(rest).drive) :])
        # Nearer folders first, so that a renamed copy uses its own meshes and not the original's.
        for folder in folders:
            for start in range(len(parts) - 1):
                yield from self._descend(folder, parts[start:])
        for folder in folders[:2]:
            for inner in MESH_FOLDERS:
                yield from self._descend(folder, [*inner, *parts[-1:]])

    def _nearest_package(self, name: str) -> Path | None:
        """The folder that the user has named, that has the name, or whose package.xml has it."""
        if name in self.packages:
            return self.packages[name]
        own = next(filter(None, map(_declared_name, self.folders)), None)
        for folder in self.folders:
            if name == (_declared_name(folder) or folder.name) or (not own and _is_copy(folder.name, name)):
                return folder
            children = self._listing(folder)
            grandchildren = [child / name for child in children.values()] if own else []
            for child in [*children.values(), *grandchildren]:
                if name == _declared_name(child):
                    return child
            namesake = children.get(name.lower())
            # A Python package has a folder of its own name inside it, and so may any project.
            if namesake and namesake.is_dir() and folder in self.folders[1:]:
                return namesake
        return None

    def _descend(self, folder: Path, parts: list[str]) -> Iterator[Path]:
        path = folder
        with contextlib.suppress(OSError, KeyError, ValueError):
            for part in parts:
                path = path / part if (path / part).exists() else self._listing(path)[part.lower()]
            yield path


def _own_package(folders: list[Path]) -> Path:
    """The nearest with a package.xml, or else the one that holds a folder such as urdf, or else the robot's own."""
    declared = [folder for folder in folders if _declared_name(folder)]
    holders = [folder.parent for folder in folders[:2] if folder.name.lower() in ROBOT_FOLDERS]
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - Path's raises for a user who has none
    return next((folder for folder in declared + holders if not home.is_relative_to(folder)), folders[0])


def _listing(folder: Path) -> dict[str, Path]:
    try:
        return {child.name.lower(): child for child in sorted(folder.iterdir())}
    except OSError:
        return {}


def _declared_name(folder: Path) -> str | None:
    manifest = folder / "package.xml"
    with contextlib.suppress(OSError, ValueError):
        if manifest.is_file():
            with manifest.open("rb") as file:
                found = MANIFEST_NAME.search(file.read(MANIFEST_BYTES))
            return found[1].decode() if found else folder.name
    return None


def _is_copy(folder_name: str, package: str) -> bool:
    """Whether the folder is named as downloads and copies are: "a-main", "a (1)", "a_v2", "Copy of a"."""
    ending = r"([ -].*|[_.]?(v?\d+|copy|old|new|bak|backup))"
    return bool(re.fullmatch(rf"(copy of )?{re.escape(package)}{ending}?", folder_name, re.IGNORECASE))
