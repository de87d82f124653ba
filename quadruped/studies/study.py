"""A study as a user describes it: agents x robots x settings x seeds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from quadruped import defaults
from quadruped.settings import Settings, dotted, merged, parse_pairs, parse_value, read_toml

MAX_RUNS = 100_000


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
    set: Dotted = {}  # for every run
    vary: Annotated[dict[str, Annotated[list[Any], Field(min_length=1)]], BeforeValidator(dotted)] = {}  # crossed
    variants: list[Dotted] = [{}]  # tried one at a time


def read_plan(file: Path | None, flags: Mapping[str, Any], fixed: list[str], varied: list[str]) -> Study:
    """The study in `file`, with the command's options laid over it."""
    stored = Study.checked(read_toml(file) if file else {}).model_dump()
    vary = {}
    for pair in varied:
        key, _, text = pair.partition("=")
        values = parse_value(f"[{text}]")  # as TOML if it can be, so that [0.5, 1] stays one value
        vary[key.strip()] = values if isinstance(values, list) else [parse_value(word) for word in _listed(text)]
    return Study.checked(merged(stored, {**flags, "set": parse_pairs(fixed), "vary": vary}))
