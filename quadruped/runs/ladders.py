"""Ladders of ever harder tests, each climbed until a rung is failed. Several are climbed at once, on all cores."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import AbstractContextManager, nullcontext
from os import process_cpu_count
from typing import Any, NamedTuple

import cloudpickle

from quadruped.agents.protocol import Policy
from quadruped.env import QuadrupedEnv
from quadruped.workers import WAKING_S, local_pool

OnProgress = Callable[[int, int], None]  # is told how many rungs are settled, and how many there are


class Outcome(NamedTuple):
    passes: bool
    findings: Any = None


class Rung(NamedTuple):
    changes: Mapping[str, Any]  # to the environment's arguments
    test: Callable[[QuadrupedEnv, Policy], Outcome]


class _Here(Executor):
    """Does each job at once, in this process."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(*arguments, **keywords))
        return future


def climbed(
    env: QuadrupedEnv,
    policy: Policy,
    ladders: Mapping[str, Sequence[Rung]],
    workers: int | None = None,
    on_progress: OnProgress | None = None,
) -> dict[str, list[Outcome]]:
    """The outcomes of each ladder, up to its first failure. They do not depend on the number of workers."""
    arguments = env.settings.model_dump() | {"robot": env.robot, "task": type(env.task), "world": env.world}
    outcomes: dict[str, list[Outcome]] = {name: [] for name in ladders}
    total = sum(map(len, ladders.values()))
    settled = 0
    workers = min(workers or process_cpu_count() or 1, len(ladders))
    due = [name for name, rungs in ladders.items() if rungs]
    running: dict[Future[Outcome], str] = {}
    with _pool(workers, (arguments, policy)) as pool:
        while due or running:
            if on_progress:
                on_progress(settled, total)
            while due and len(running) < 2 * workers - 1:
                name = due.pop(0)
                running[pool.submit(_tried, arguments, policy, ladders[name][len(outcomes[name])])] = name
            for future in wait(running, WAKING_S, FIRST_COMPLETED).done:
                name = running.pop(future)
                outcomes[name].append(future.result())
                left = len(ladders[name]) - len(outcomes[name])
                goes_on = left and outcomes[name][-1].passes
                settled += 1 if goes_on else 1 + left
                due += [name] if goes_on else []
    if on_progress:
        on_progress(total, total)
    return outcomes


def _pool(workers: int, cargo: object) -> AbstractContextManager[Executor]:
    try:
        cloudpickle.dumps(cargo)
    except pickle.PicklingError, TypeError, ValueError:  # a user's policy may hold a device, or a library's handle
        workers = 1
    return local_pool(workers) if workers > 1 else nullcontext(_Here())


def _tried(arguments: dict[str, Any], policy: Policy, rung: Rung) -> Outcome:
    with QuadrupedEnv(**{**arguments, **rung.changes}) as env:
        return rung.test(env, policy)
