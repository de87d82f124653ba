"""Running jobs on this machine's cores or on a Dask cluster, through one executor interface."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import AbstractContextManager, contextmanager
from os import process_cpu_count

from quadruped.errors import InputError, import_extra
from quadruped.workers import WAKING_S, local_pool

type Pool = tuple[Executor, Callable[[], int]]  # and how many jobs it can do at once
type Tell = Callable[[str], None]

CONNECT_TIMEOUT_S = 10
GO_ON = "The same command goes on from here."


@contextmanager
def _local(workers: int) -> Iterator[Pool]:
    with local_pool(workers) as executor:
        yield executor, lambda: workers


@contextmanager
def _cluster(address: str, tell: Tell) -> Iterator[Pool]:
    distributed = import_extra("distributed", "cluster")
    for handler in logging.getLogger("distributed").handlers:  # it logs a traceback for a lost connection
        handler.setLevel(logging.CRITICAL + 1)
    try:
        client = distributed.Client(address, timeout=CONNECT_TIMEOUT_S)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one, or check the address."
        ) from None
    had_workers = True

    def threads() -> int:
        nonlocal had_workers
        try:
            count: int = sum(client.nthreads().values())
        except Exception:  # how it fails depends on what it was doing
            raise ConnectionError(f"the Dask scheduler at {address} is gone. {GO_ON}") from None
        if had_workers and not count:
            tell(f"The Dask scheduler at {address} has no workers. Waiting for one; Ctrl-C stops. {GO_ON}")
        had_workers = bool(count)
        return count

    with client:
        yield client.get_executor(pure=False), threads


def map_unordered[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int | None = None,
    cluster: str | None = None,
    tell: Tell = lambda news: None,
) -> Iterator[tuple[Item, Result | BaseException]]:
    """Each item with its result or its failure, as they finish. Few are under way at once, so memory is flat."""

    def open_pool(size: int) -> AbstractContextManager[Pool]:
        return _cluster(cluster, tell) if cluster else _local(size)

    waiting = deque(items)
    while waiting:
        suspects: list[Item] = []
        with open_pool(min(workers or process_cpu_count() or 1, len(waiting))) as (executor, capacity):
            running: dict[Future[Result], Item] = {}
            while running or (waiting and not suspects):
                most_running = 2 * max(1, capacity())
                try:
                    while waiting and len(running) < most_running:
                        running[executor.submit(function, waiting[0])] = waiting[0]
                        waiting.popleft()
                except BrokenExecutor:
                    if not running:
                        break
                for future in wait(running, WAKING_S, return_when=FIRST_COMPLETED).done:
                    item = running.pop(future)
                    if future.cancelled():
                        raise ConnectionError(f"the Dask scheduler at {cluster} is gone. {GO_ON}")
                    if isinstance(future.exception(), BrokenExecutor):
                        suspects.append(item)
                    else:
                        yield item, future.exception() or future.result()
        # A process that dies takes the pool's other jobs with it. Alone, each shows whether it was the cause.
        for item in suspects:
            with open_pool(1) as (executor, _):
                future = executor.submit(function, item)
                yield item, future.exception() or future.result()
