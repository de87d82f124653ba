"""Running jobs on this machine's cores or on a Dask cluster, through one executor interface."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from quadruped.errors import InputError, import_extra

Item = TypeVar("Item")
Result = TypeVar("Result")
Pool = tuple[Executor, Callable[[], int]]  # and how many jobs to have under way

CONNECT_TIMEOUT_S = 10
MAX_WINDOWS_WORKERS = 61  # Python's own limit there
WAKING_S = 0.5  # on Windows, Ctrl-C does not end a wait that has no timeout


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker(lifeline: "multiprocessing.connection.Connection") -> None:
    """A worker ends when its parent drops the line, even if the parent was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        try:
            lifeline.poll(None)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _local(workers: int) -> Iterator[Pool]:
    if sys.platform == "win32":
        workers = min(workers, MAX_WINDOWS_WORKERS)
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    with ProcessPoolExecutor(workers, context, _start_worker, (lifeline,)) as executor, held:
        yield executor, lambda: 2 * workers


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_TIMEOUT_S)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one, or check the address."
        ) from None
    with client:
        yield client.get_executor(pure=False), lambda: 2 * max(1, sum(client.nthreads().values()))


def map_unordered(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int | None = None, cluster: str | None = None
) -> Iterator[tuple[Item, Result | BaseException]]:
    """Each item with its result or its failure, as they finish. Few are under way at once, so memory is flat."""

    def open_pool(size: int) -> AbstractContextManager[Pool]:
        return _cluster(cluster) if cluster else _local(size)

    waiting = deque(items)
    while waiting:
        suspects: list[Item] = []
        with open_pool(min(workers or usable_cores(), len(waiting))) as (executor, capacity):
            running: dict[Future[Result], Item] = {}
            while running or (waiting and not suspects):
                try:
                    while waiting and len(running) < capacity():
                        running[executor.submit(function, waiting[0])] = waiting[0]
                        waiting.popleft()
                except BrokenExecutor:
                    if not running:
                        break
                for future in wait(running, WAKING_S, return_when=FIRST_COMPLETED).done:
                    item = running.pop(future)
                    if future.cancelled():
                        raise ConnectionError("the cluster went away; run the same command again to go on")
                    if isinstance(future.exception(), BrokenExecutor):
                        suspects.append(item)
                    else:
                        yield item, future.exception() or future.result()
        # A process that dies takes the pool's other jobs with it. Alone, each shows whether it was the cause.
        for item in suspects:
            with open_pool(1) as (executor, _):
                future = executor.submit(function, item)
                yield item, future.exception() or future.result()
