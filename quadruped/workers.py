"""Processes that work on this machine's cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

import loky

MAX_WINDOWS_WORKERS = 61  # Python's own limit there
WAKING_S = 0.5  # on Windows, Ctrl-C does not end a wait that has no timeout


def _start_worker(lifeline: multiprocessing.connection.Connection) -> None:
    """A worker ends when its parent drops the line, even if the parent was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        try:
            lifeline.poll(None)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def local_pool(workers: int) -> Iterator[Executor]:
    """loky's workers do not run the user's script again, and can be sent a function that it has defined."""
    if sys.platform == "win32":
        workers = min(workers, MAX_WINDOWS_WORKERS)
    lifeline, held = multiprocessing.Pipe(duplex=False)
    executor = loky.ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(lifeline,))
    with held:
        try:
            yield executor
        finally:
            executor.shutdown(kill_workers=True)
