"""Users' names in pictures, where a letter that the font lacks would be a box."""

import functools
from typing import NamedTuple

from anyascii import anyascii

MOST_LETTERS = 36


class Lettering(NamedTuple):
    text: str
    font: str | None  # a file, or None if any font will do


def shortened(text: str, most_letters: int = MOST_LETTERS) -> str:
    """On one line. Its middle is left out, since names often differ only at one end."""
    line = " ".join(text.split())
    kept = (most_letters - 3) // 2
    return line if len(line) <= most_letters else f"{line[:kept]}...{line[-kept:]}"


@functools.lru_cache(maxsize=256)
def lettering(text: str) -> Lettering:
    """In the font on this computer that has most of its letters. The others are spelt out in Latin ones."""
    if text.isascii():
        return Lettering(text, None)
    from matplotlib import font_manager  # which is slow to import

    def missing(font: str) -> set[str]:
        return {letter for letter in text if not font_manager.get_font(font).get_char_index(ord(letter))}

    usual = str(font_manager.findfont("DejaVu Sans"))
    fonts = font_manager.fontManager.ttflist if missing(usual) else []
    others = sorted({font.fname for font in fonts if font.style == "normal" and "Last Resort" not in font.name})
    best = min([usual, *others], key=lambda font: len(missing(font)))
    lacking = missing(best)
    return Lettering("".join(anyascii(letter) if letter in lacking else letter for letter in text), best)
