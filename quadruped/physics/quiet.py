"""Keeping an engine's own printing out of the terminal."""

import ctypes
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_REDIRECTING = threading.RLock()  # the descriptors are shared by all threads


@contextmanager
def silenced() -> Iterator[None]:
    """Drop what C code prints, which redirecting sys.stdout would miss."""
    flush = ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush
    with _REDIRECTING, Path(os.devnull).open("w") as nowhere:
        flush(None)
        saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
        try:
            for descriptor in saved:
                os.dup2(nowhere.fileno(), descriptor)
            yield
        finally:
            flush(None)
            for descriptor, copy in saved.items():
                os.dup2(copy, descriptor)
                os.close(copy)
