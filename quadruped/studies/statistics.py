"""Summaries over seeds, with their uncertainty."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from scipy import stats

from quadruped.runs.course_test import FIGURES

COURSE_HEADINGS = {name.replace("legs_s", "legs/s").replace("_", " "): name for name in FIGURES.values()}
RESAMPLES = 1000
BATCH = 50  # resamples at a time, which bounds the memory

Result = Mapping[str, Any]


def bootstrap(samples: np.ndarray, statistic: Callable[..., np.ndarray] = np.median) -> np.ndarray:
    """The statistic over the first axis, and the two ends of its 95% percentile interval. One sample has none."""
    middle = statistic(samples, axis=0)
    if len(samples) < 2:
        return np.array([middle, middle * np.nan, middle * np.nan])
    result = stats.bootstrap([samples], statistic, n_resamples=RESAMPLES, batch=BATCH, method="percentile", rng=0)
    return np.array([middle, *result.confidence_interval])


def wilson(successes: int, count: int) -> tuple[float, float]:
    """The 95% interval of a share. A bootstrap would claim certainty at 10 of 10."""
    interval = stats.binomtest(successes, count).proportion_ci(method="wilson")
    return interval.low, interval.high


def median_to_walk(values: Iterable[float | None]) -> float | None:
    """A seed that never walked counts as slower than all the others. None if the median seed never did."""
    median = float(np.median([math.inf if value is None else value for value in values]))
    return median if math.isfinite(median) else None


def grouped(results: Iterable[Result]) -> dict[str, dict[str, list[Result]]]:
    """The results by robot, and then by agent and settings."""
    groups: dict[str, dict[str, list[Result]]] = {}
    for result in results:
        label = " ".join(filter(None, (result["agent"], result["settings"])))
        groups.setdefault(result["robot"], {}).setdefault(label, []).append(result)
    return groups


def finished(results: Iterable[Result]) -> list[Result]:
    """The results of the runs that did not fail."""
    return [result for result in results if not result["error"]]


def summary_rows(results: Iterable[Result]) -> list[dict[str, Any]]:
    """A row of a table for each robot, agent and variant."""
    rows = [
        {"robot": robot, "agent": label} | _summary(runs)
        for robot, groups in grouped(results).items()
        for label, runs in groups.items()
    ]
    unused = {name for name in ("own return", "endings", *COURSE_HEADINGS) if all(row[name] is None for row in rows)}
    return [{name: value for name, value in row.items() if name not in unused} for row in rows]


def has_own_goal(run: Result) -> bool:
    """Whether it was trained on a user's reward or task, and so is judged by its return."""
    return bool(run.get("reward") or run.get("task"))


def _endings(runs: list[Result]) -> str | None:
    """How the trials of a user's task ended, over all seeds."""
    counts: Counter[str] = Counter()
    for run in filter(lambda run: run.get("task"), runs):
        for count, name in re.findall(r"(\d+) ([^,]+)", run["endings"]):
            counts[name] += int(count)
    return ", ".join(f"{count} {name}" for name, count in counts.most_common()) or None


def _summary(runs: list[Result]) -> dict[str, Any]:
    done = finished(runs)

    def median(name: str) -> float:
        return float(np.median([run[name] for run in done if name in run] or math.nan))

    def count(flag: str) -> int:
        return sum(run.get(flag, False) for run in runs)

    speed, low, high = bootstrap(np.array([run["speed_m_s"] for run in done] or [math.nan])).tolist()
    return {
        "world": next((run.get("world") or "perfect" for run in done), None),
        "own return": median("mean_return") if any(map(has_own_goal, done)) else None,
        "endings": _endings(done),
        "walk": f"{count('walks')} of {len(runs)}",
        "95% of share": "{:.0%} to {:.0%}".format(*wilson(count("walks"), len(runs))),
        "clean": count("clean"),
        "median m/s": speed,
        "95% of m/s": f"{low:z.3f} to {high:z.3f}" if len(done) > 1 else None,
        "slip": median("foot_slip"),
        "heading deg": median("heading_change_deg"),
        "robot min to walk": median_to_walk(run.get("minutes_to_walk") for run in runs),
        "clock s to walk": median_to_walk(run.get("clock_s_to_walk") for run in runs),
    } | {
        heading: median(name) if any(name in run for run in done) else None for heading, name in COURSE_HEADINGS.items()
    }
