"""Telling one version of a user's agent or reward from another."""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from importlib.util import decode_source, find_spec, resolve_name
from pathlib import Path

from quadruped.agents.registry import import_named

LIBRARY_FOLDERS = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "platstdlib", "purelib", "platlib")]


def code_digest(name: str) -> str:
    """Of the module that `package.module:Name` is in, and of all the user's own that it imports, comments aside."""
    found = import_named(name)
    roots = {name.partition(":")[0], getattr(found, "__module__", None) or name} & sys.modules.keys()
    own_packages = {root.partition(".")[0] for root in roots} - {"quadruped"}
    sources: dict[str, str] = {}
    waiting = list(roots)
    while waiting:
        module = waiting.pop()
        if module not in sources and (spec := _own_spec(module, own_packages)):
            tree = ast.parse(decode_source(Path(str(spec.origin)).read_bytes()))
            sources[module] = ast.unparse(tree)
            waiting += [spec.parent or module, *_imported(tree, spec)]
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()[:8]


def _own_spec(module: str, own_packages: set[str]) -> ModuleSpec | None:
    """None for a library's module, and for a name that is no module."""
    package = module.partition(".")[0]
    try:
        # Looking for a module imports its package, so the package is looked at first.
        if package not in own_packages and (package == "quadruped" or _is_library(find_spec(package))):
            return None
        spec = find_spec(module)
    except ImportError, ValueError:
        return None
    return spec if spec and str(spec.origin).endswith(".py") else None


def _is_library(spec: ModuleSpec | None) -> bool:
    if spec is None:
        return True
    place = Path(next(iter(spec.submodule_search_locations or [str(spec.origin)]))).resolve()
    return "site-packages" in place.parts or any(place.is_relative_to(folder) for folder in LIBRARY_FOLDERS)


def _imported(tree: ast.AST, spec: ModuleSpec) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (spec.parent or not node.level):
            base = resolve_name("." * node.level + (node.module or ""), spec.parent)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
