"""Progress bars. They are plain text, and so need no widgets in a notebook."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


def progress_bar(total: int, done: int) -> tqdm:
    return tqdm(total=total, initial=done, mininterval=0.5, bar_format="{bar:30} {desc}  {remaining} left")


def advance(bar: tqdm, done: int, text: str) -> None:
    bar.set_description_str(text, refresh=False)
    bar.update(done - bar.n)


@contextmanager
def counting(things: str, is_shown: bool = True) -> Iterator[Callable[[int, int], None]]:
    """A function to tell how many are done, and of how many. The bar waits for it, so that a refusal stands alone."""
    bars: list[tqdm] = []

    def show(done: int, total: int) -> None:
        if is_shown and not bars:
            bars.append(progress_bar(total, done))
        for bar in bars:
            advance(bar, done, f"{done} of {total} {things}")

    try:
        yield show
    finally:
        for bar in bars:
            bar.close()
