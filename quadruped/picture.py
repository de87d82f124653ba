"""A user's picture as the shades of a height map."""

import hashlib
import warnings
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from quadruped.errors import InputError
from quadruped.files import replacing

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "PPM", "TGA")
MAX_PIXELS = 8192**2
MOST_KEPT = 1025  # pixels on a side
WHITE = 2**16 - 1


@dataclass(frozen=True)
class Picture:
    """It is read when it is first needed, and from then on goes along with its shades."""

    path: str  # as the user gave it
    copy: Path | None = field(default=None, compare=False)  # a run's own, which is read in its place

    def __str__(self) -> str:
        return self.path

    @cached_property
    def shades(self) -> np.ndarray:
        """From 0 for its darkest pixel to WHITE for its lightest. Raises InputError if it cannot be read."""
        path = self.copy or Path(self.path)
        if not path.is_file():
            raise InputError(f"The terrain's picture {path} is not there. Give the path of a grey image.")
        return _shades_in(path.resolve(), path.stat().st_mtime_ns, path.stat().st_size)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(str(self.shades.shape).encode() + self.shades.tobytes()).hexdigest()[:16]

    def save(self, path: Path) -> None:
        """As a PNG that gives the same shades."""
        with replacing(path) as scratch:
            Image.fromarray(self.shades).save(scratch, "PNG")


def resized(shades: np.ndarray, shrinkage: float) -> np.ndarray:
    """With fewer pixels on each side, and again from 0 to 1."""
    size = [max(2, round(side / shrinkage)) for side in shades.shape[::-1]]
    small = np.array(Image.fromarray(shades.astype(np.float32)).resize((size[0], size[1]), Image.Resampling.BOX))
    return np.asarray((small - small.min()) / (np.ptp(small) or 1.0), np.float32)


@lru_cache(maxsize=4)
def _shades_in(path: Path, *version: int) -> np.ndarray:
    too_large = InputError(f"{path} is over the limit of {MAX_PIXELS:,} pixels for a terrain. Scale it down.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            brightness = _brightness(ImageOps.exif_transpose(image) or image)
    except Image.DecompressionBombError:
        raise too_large from None
    except OSError, ValueError, SyntaxError:  # each of Pillow's readers has its own way to fail
        raise InputError(f"{path} is no picture that can be read. Save the terrain as a PNG, JPEG or TIFF.") from None
    if not np.isfinite(brightness).all():
        raise InputError(f"{path} has pixels that are no number. Fill them in.")
    return np.round(WHITE * resized(brightness, max(1.0, max(brightness.shape) / MOST_KEPT))).astype(np.uint16)


def _brightness(image: Image.Image) -> np.ndarray:
    """What is transparent counts as black."""
    if image.mode.startswith(("I", "F")):
        return np.array(image, np.float32)
    grey, opacity = image.convert("RGBA").convert("LA").split()
    return np.asarray(np.array(grey, np.float32) * np.array(opacity))
