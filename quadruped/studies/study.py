"""A study as a user describes it: agents x robots x settings x seeds."""

from collections.abc import Container, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from quadruped import defaults
from quadruped.errors import InputError
from quadruped.runs.config import BUDGETS
from quadruped.settings import Settings, dotted, merged, parse_pairs, parse_value, read_toml

MAX_RUNS = 100_000
# What a study chooses by options of its own.
OPTIONS = {"seed": "--seeds and --first-seed", "robot": "--robots", "robot.file": "--robots", "agent": "--agents"}


def _listed(value: Any) -> Any:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(_listed), Field(min_length=1)]
Dotted = Annotated[dict[str, Any], BeforeValidator(dotted)]


class Study(Settings):
    agents: Names = [defaults.AGENT]
    robots: Names = [defaults.ROBOT]
    seeds: Annotated[int, Field(ge=1, le=MAX_RUNS)] = defaults.STUDY_SEEDS  # how many
    first_seed: Annotated[int, Field(ge=0)] = defaults.SEED
    minutes: Annotated[float, Field(gt=0)] | None = None  # by default, as each agent's own run
    course: bool = False  # whether each run is also taken over the course
    set: Dotted = {}  # for every run
    vary: Annotated[dict[str, Annotated[list[Any], Field(min_length=1)]], BeforeValidator(dotted)] = {}  # crossed
    variants: Annotated[list[Dotted], Field(min_length=1)] = [{}]  # tried one at a time

    def require_obeyed(self) -> None:
        """Raises InputError for a setting that another would override in every run."""
        in_variants = {key for variant in self.variants for key in variant}
        keys = {*self.set, *self.vary, *in_variants}
        for key in sorted(keys & OPTIONS.keys()):
            raise InputError(f"A study does not take '{key}' as a setting. Use {OPTIONS[key]}.")
        varies_agent = "agent.name" in self.vary or all("agent.name" in variant for variant in self.variants)
        if "agent.name" in self.set or (varies_agent and "agents" in self.model_fields_set):
            raise InputError("Name the agents once, with --agents.")
        if self.minutes and keys & BUDGETS:
            raise InputError(f"The budget is given twice, as minutes and as the setting '{min(keys & BUDGETS)}'.")
        for key in sorted(self.vary.keys() & {*self.set, *in_variants}):
            raise InputError(f"'{key}' is both varied and set. Leave out one.")


def read_plan(file: Path | None, flags: Mapping[str, Any], fixed: list[str], varied: list[str]) -> Study:
    """The study in `file`, with the command's options laid over it."""
    vary: dict[str, list[Any]] = {}
    for pair in varied:
        key, _, text = pair.partition("=")
        values = parse_value(f"[{text}]")  # as TOML if it can be, so that [0.5, 1] stays one value
        vary.setdefault(key.strip(), []).extend(values if isinstance(values, list) else map(parse_value, _listed(text)))
    typed = {**flags, "set": parse_pairs(fixed), "vary": vary}
    overridden = {*typed["set"], *vary}
    if flags.get("minutes") or overridden & BUDGETS:
        overridden |= BUDGETS
    stored = Study.checked(read_toml(file) if file else {}).model_dump(exclude_unset=True)
    kept = {name: _without(overridden, value) for name, value in stored.items() if name not in overridden}
    return Study.checked(merged(kept, typed))


def _without(keys: Container[str], table: Any) -> Any:
    if isinstance(table, list):
        return [_without(keys, item) for item in table]
    return {key: value for key, value in table.items() if key not in keys} if isinstance(table, dict) else table
