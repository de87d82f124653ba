"""Finding the files that a robot file names, wherever they were on its author's machine."""

import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote

LEVELS_UP = 4
MESH_FOLDERS = ((), ("meshes",), ("assets",))


class Locator:
    def __init__(self, robot_file: Path, packages: Mapping[str, str]) -> None:
        folder = robot_file.resolve().parent
        self.folders = [folder, *folder.parents][: LEVELS_UP + 1]
        self.packages = {name: folder / Path(path).expanduser() for name, path in packages.items()}
        self._listings: dict[Path, dict[str, Path]] = {}

    def find(self, reference: str) -> Path | None:
        """The file near the robot that shares the longest ending with `reference`, in any letter case."""
        text = re.sub(r"\$\(find ([^)]+)\)", r"package://\1", reference.strip().replace("\\", "/"))
        scheme, _, rest = text.rpartition("://")
        parts = [part for part in unquote(rest).split("/") if part not in ("", ".")]
        if not parts:
            return None
        if parts[0] in self.packages:
            return self._descend(self.packages[parts[0]], parts[1:])
        if not scheme.endswith("package"):
            start = Path(self.folders[0].anchor) if rest.startswith("/") else self.folders[0]
            if found := self._descend(start, parts):
                return found
        endings = [parts[start:] for start in range(len(parts))]
        # Nearer folders first, so that a renamed copy uses its own meshes and not the original's.
        candidates = [(folder, ending) for folder in self.folders for ending in endings[:-1]]
        candidates += [(folder, [*inner, parts[-1]]) for folder in self.folders[:2] for inner in MESH_FOLDERS]
        return next(filter(None, (self._descend(*candidate) for candidate in candidates)), None)

    def _descend(self, folder: Path, parts: list[str]) -> Path | None:
        path = folder
        try:
            for part in parts:
                if (path / part).exists():
                    path = path / part
                    continue
                if path not in self._listings:
                    self._listings[path] = {child.name.lower(): child for child in sorted(path.iterdir())}
                path = self._listings[path][part.lower()]
            return path if path.is_file() else None
        except (OSError, KeyError, ValueError):
            return None
