"""Checked settings, and the TOML files and KEY=VALUE pairs that carry them."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from quadruped.errors import InputError, unknown

MAX_TOML_BYTES = 1_000_000


class Settings(BaseModel):
    """A frozen group of settings that refuses unknown names and bad values."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    def unused(self) -> dict[str, str]:
        """Those of its settings that have no effect beside the others, each with what it is for."""
        return {}

    @classmethod
    def checked(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        """Build the settings, or raise an InputError about the first fault."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            path = [str(part) for part in fault["loc"]]
            name = prefix + ".".join(path)
            cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
            if not path:
                raise InputError(f"Bad {prefix}* settings: {cause}." if prefix else f"Bad settings: {cause}.") from None
            if fault["type"] == "missing":
                raise InputError(f"{name} is missing.") from None
            if fault["type"] != "extra_forbidden":
                raise InputError(f"Bad value {fault['input']!r} for {name}: {cause}.") from None
            group: Any = cls
            for part in path[:-1]:
                group = group.model_fields[part].annotation
            stem = name.removesuffix(path[-1])
            raise unknown("setting", name, (stem + field for field in group.model_fields)) from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_TOML_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_TOML_BYTES:,} bytes for a settings file.")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        is_backslash = "\\" in str(error) or "hex value" in str(error)
        hint = " Write a path with / or between single quotes." if is_backslash else ""
        raise InputError(f"{path} is not valid TOML: {error}.{hint}") from None


def parse_value(text: str) -> Any:
    """A TOML value; anything else is a string, so that words need no quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError, RecursionError:
        return text.strip()


def parse_pairs(pairs: list[str]) -> dict[str, Any]:
    """Read ["agent.rate=0.1"] as {"agent.rate": 0.1}."""
    values = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"--set needs KEY=VALUE, such as agent.discount=0.9, but got '{pair}'.")
        values[key.strip()] = parse_value(text)
    return values


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it. Tables merge, and None changes nothing."""
    result = dict(base)
    for key, value in changes.items():
        if isinstance(value, Mapping):
            old = result.get(key)
            result[key] = merged(old if isinstance(old, Mapping) else {}, value)
        elif value is not None:
            result[key] = value
    return result


def nested(dotted: Mapping[str, Any]) -> dict[str, Any]:
    """Turn {"agent.rate": 0.1} into {"agent": {"rate": 0.1}}."""
    tables: dict[str, Any] = {}
    for key, value in dotted.items():
        # The third part is a user's name for something, and may itself hold dots.
        for part in reversed(key.split(".", 2)):
            value = {part: value}
        tables = merged(tables, value)
    return tables


def dotted(table: Any) -> Any:
    """The inverse of `nested`. What is no table stays as it is."""
    if not isinstance(table, Mapping):
        return table
    flat: dict[str, Any] = {}
    for key, value in table.items():
        inner = dotted(value)
        flat |= {f"{key}.{name}": item for name, item in inner.items()} if isinstance(inner, dict) else {key: inner}
    return flat
