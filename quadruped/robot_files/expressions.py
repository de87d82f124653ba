"""xacro's Python expressions, without Python: they can compute with plain data, and reach nothing else."""

import ast
import string
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

import simpleeval
import xacro

MAX_RANGE = 100_000
# simpleeval's list has the first two, which read attributes.
METHODS = {kind: names - {"format", "format_map"} for kind, names in simpleeval.BASIC_ALLOWED_ATTRS.items() if kind}
CONVERSIONS = {"list": list, "dict": dict, "map": map, "str": str, "float": float, "int": int}


class PlainFormatter(string.Formatter):
    """`str.format`, for fields that are arguments and not their attributes."""

    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        if "." in field_name:
            raise simpleeval.FeatureNotAvailable("a format may not read attributes")
        return super().get_field(field_name, args, kwargs)


class Evaluator(simpleeval.EvalWithCompoundTypes):
    """Attributes are a namespace's or a dictionary's entries, or the listed methods of plain data."""

    def _eval_attribute(self, node: ast.Attribute) -> Any:
        owner = self._eval(node.value)
        if isinstance(owner, xacro.Table):
            return owner[node.attr]
        if isinstance(owner, str) and node.attr == "format":
            return lambda *args, **kwargs: PlainFormatter().vformat(owner, args, kwargs)
        if any(isinstance(owner, kind) and node.attr in names for kind, names in METHODS.items()):
            return getattr(owner, node.attr)
        if isinstance(owner, xacro.YamlDictWrapper):
            return owner[node.attr]
        raise simpleeval.FeatureNotAvailable(f".{node.attr} is not allowed, since a robot file never runs code")

    def _eval_name(self, node: ast.Name) -> Any:
        if node.id.startswith("__"):
            raise simpleeval.FeatureNotAvailable(f"{node.id} is not allowed, since a robot file never runs code")
        return super()._eval_name(node)

    def _eval_call(self, node: ast.Call) -> Any:
        function = self._eval(node.func)
        arguments: list[Any] = []
        for argument in node.args:
            arguments += self._eval(argument.value) if isinstance(argument, ast.Starred) else [self._eval(argument)]
        keywords: dict[str, Any] = {}
        for keyword in node.keywords:
            value = self._eval(keyword.value)
            keywords.update({keyword.arg: value} if keyword.arg else value)
        return function(*arguments, **keywords)


def evaluate(expression: str, names: Any) -> Any:
    """`names` is anything that can be indexed by a name."""
    tree = ast.parse(expression.strip(), mode="eval")
    return Evaluator(functions=dict(CONVERSIONS), names=names).eval(expression, tree.body)


def harmless_symbols() -> dict[str, Any]:
    """xacro's global symbols, less those that look inside objects."""
    symbols: dict[str, Any] = xacro.create_global_symbols()
    python = symbols["python"]
    for name in ("type", "vars"):
        dict.pop(python, name)
    for table in (symbols, symbols["math"]):  # from Python 3.15, math has a module in it
        for name in [name for name, value in table.items() if isinstance(value, ModuleType)]:
            dict.pop(table, name)
    # simpleeval refuses the first two themselves, but on plain data they tell nothing.
    python.update(isinstance=lambda value, kinds: isinstance(value, kinds), repr=lambda value: repr(value))
    python.update(range=_short_range)
    symbols.update(range=_short_range, abs=abs)
    return symbols


def _short_range(*ends: int) -> range:
    if len(range(*ends)) > MAX_RANGE:
        raise simpleeval.IterableTooLong(f"a range may have {MAX_RANGE:,} numbers at most")
    return range(*ends)
