"""study.json: the runs that a study's folder holds, from every command that has added to it."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from quadruped.errors import InputError
from quadruped.files import write_text
from quadruped.runs.folder import RunFolder
from quadruped.studies.plan import Job
from quadruped.studies.worker import RESULT

INDEX = "study.json"
RUNS = "runs"
BOOKKEEPING = ("given", "varied", "versions")  # of an entry; they are no columns of results.csv

Result = dict[str, Any]


def entry_of(job: Job) -> Result:
    return {
        "agent": job.config.agent_name,
        "robot": job.robot_label,
        "settings": "",
        "seed": job.config.seed,
        "minutes": job.config.total_steps / job.config.steps_per_minute,
        "run": f"{RUNS}/{job.name}",
        "error": "",
        "given": job.given,
        "varied": job.varied,
        "versions": job.versions,
    }


def read_index(folder: Path) -> list[Result]:
    try:
        entries = json.loads((folder / INDEX).read_bytes())
        return [_with_bookkeeping(entry) for entry in entries]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{folder / INDEX} is damaged ({error}). Restore it from a copy, or choose another --out."
        ) from None


def _with_bookkeeping(entry: Result) -> Result:
    """An earlier release kept only the label of the settings that varied."""
    given = dict(pair.split("=", 1) for pair in entry["settings"].split(", ") if "=" in pair)
    return entry | {key: entry.get(key, usual) for key, usual in zip(BOOKKEEPING, (given, list(given), {}))}


def write_index(folder: Path, entries: list[Result]) -> None:
    write_text(folder / INDEX, json.dumps(entries))


def stored_result(run: Path) -> Result | None:
    """None for a run that is not there, or not whole."""
    try:
        result = json.loads((run / RESULT).read_bytes())
    except OSError, ValueError:
        return None
    return result if isinstance(result, dict) and (run / "state.npz").is_file() else None


def read_study(folder: Path) -> list[Result]:
    """A result for each run that has ended. One that failed has an `error`, and does not walk."""
    results = []
    for entry in read_index(folder):
        facts = {key: value for key, value in entry.items() if key not in BOOKKEEPING}
        if stored := stored_result(folder / entry["run"]):
            results.append(facts | stored | (RunFolder(folder / entry["run"]).read_test("course") or {}))
        elif entry["error"]:
            results.append(facts | {"walks": False})
    return results


def joined(earlier: list[Result], entries: list[Result]) -> list[Result]:
    """The earlier entries that still hold, and then the new ones, with labels that keep them all apart.

    An entry no longer holds once its robot or the user's code has changed, or its own settings give other runs.
    """
    versions = {thing: version for entry in entries for thing, version in entry["versions"].items()}
    cells = {_question(entry): _cell(entry) for entry in entries}
    alike = {_question(entry | {"given": _varied(entry)}) for entry in entries}

    def holds(entry: Result) -> bool:
        if not entry["versions"]:  # of an earlier release, which did not record what is set for every run
            return _question(entry) not in alike
        is_changed = any(versions.get(thing, version) != version for thing, version in entry["versions"].items())
        return not is_changed and cells.get(_question(entry), _cell(entry)) == _cell(entry)

    # Runs of one cell that were asked for in other words go by the newest.
    newest = {_cell(entry): {key: entry[key] for key in ("robot", *BOOKKEEPING)} for entry in entries}
    names = {entry["run"] for entry in entries}
    kept = [entry | newest.get(_cell(entry), {}) for entry in earlier if entry["run"] not in names and holds(entry)]
    return _labelled(kept + entries)


def _cell(entry: Result) -> str:
    return str(entry["run"]).rpartition("-seed")[0]


def _varied(entry: Result) -> dict[str, str]:
    return {key: entry["given"][key] for key in entry["varied"]}


def _question(entry: Result) -> str:
    return json.dumps([entry["agent"], entry["robot"], entry["minutes"], entry["given"]], sort_keys=True)


def _labelled(entries: list[Result]) -> list[Result]:
    """`settings` names what was varied, and whatever else differs between runs of one robot."""

    def facts(entry: Result) -> dict[str, str]:
        return {**entry["given"], "minutes": f"{entry['minutes']:g}"}

    def rivals(entry: Result, key: str) -> tuple[str, str]:
        """Each agent has its own settings, and its own usual budget."""
        return entry["robot"], entry["agent"] if key == "minutes" or key.startswith("agent.") else ""

    cells = {_cell(entry): entry for entry in entries}
    keys = dict.fromkeys(key for entry in cells.values() for key in facts(entry))
    values = defaultdict(set)
    for entry in cells.values():
        for key in keys:
            if entry["versions"] or key in facts(entry):
                values[key, rivals(entry, key)].add(facts(entry).get(key))
    labels = {
        cell: ", ".join(
            f"{key}={value}"
            for key, value in facts(entry).items()
            if key in entry["varied"] or len(values[key, rivals(entry, key)]) > 1
        )
        for cell, entry in cells.items()
    }
    return [entry | {"settings": labels[_cell(entry)]} for entry in entries]
