"""Agents by name. A module is imported only when its agent is named."""

import inspect
import os
import pkgutil
import re
import sys
from collections.abc import Mapping
from importlib.machinery import PathFinder
from types import ModuleType
from typing import Any

from quadruped.errors import InputError, unknown

from .protocol import Agent, TaskSpec

AGENTS = {
    "actor-critic": "actor_critic:ActorCritic",
    "cpg": "cpg.agent:Cpg",
    "planner": "planner.agent:Planner",
    "cma-es": "cma_es:CmaEs",
    "natural-actor-critic": "natural_actor_critic:NaturalActorCritic",
    "mixture-actor-critic": "mixture_actor_critic:MixtureActorCritic",
    "q-learning": "q_learning:QLearning",
    "profit-sharing": "profit_sharing:ProfitSharing",
    "sac": "sac:Sac",
    "ppo": "ppo.agent:Ppo",
}
METHODS = ("act", "learn", "policy", "state", "restore")


def code_name(code: Any) -> str:
    """The module:name by which a user's class or function is recorded."""
    return code if isinstance(code, str) else f"{code.__module__}:{getattr(code, '__qualname__', 'callable')}"


def import_named(name: str) -> Any:
    """A user's `package.module:Name`. As for a script, the current folder comes before the libraries."""
    here = os.getcwd()  # noqa: PTH109
    package = re.split("[.:]", name)[0]
    mine = PathFinder.find_spec(package, [here])
    if mine and mine.origin and _is_library(sys.modules.get(package)):
        raise InputError(f"Cannot import '{name}': a library called {package} is in use. Rename {mine.origin}.")
    if here not in sys.path:
        sys.path.append(here)  # for what it imports later, where it must not hide what the libraries import
    sys.path.insert(0, here)
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(f"Cannot import '{name}': {error}. Give package.module:Name.") from None
    finally:
        sys.path.remove(here)


def _is_library(module: ModuleType | None) -> bool:
    if module is None:
        return False
    file = getattr(module, "__file__", None) or sys.base_prefix  # a built-in module has none
    return "site-packages" in file or (module.__name__ in sys.stdlib_module_names and file.startswith(sys.base_prefix))


def agent_class(agent: str | type) -> Any:
    """The class that a name stands for. Raises InputError if it is no agent."""
    if isinstance(agent, str) and agent in AGENTS:
        return pkgutil.resolve_name(f"{__package__}.{AGENTS[agent]}")
    if isinstance(agent, str) and ":" not in agent:
        raise unknown("agent", agent, [*AGENTS, "package.module:Class"])
    found = import_named(agent) if isinstance(agent, str) else agent
    if missing := [method for method in METHODS if not hasattr(found, method)]:
        raise InputError(f"{code_name(agent)} is not an agent: it has no {', '.join(missing)}. See docs/own-agent.md.")
    return found


def setting_names(agent: str) -> set[str] | None:
    """An agent's settings, or None for a user's agent, which does not list them."""
    return None if ":" in agent else set(agent_class(agent).Settings.model_fields)


def make_agent(agent: str | type, task: TaskSpec, seed: int, settings: Mapping[str, Any]) -> Agent:
    """A new agent. Raises InputError if it refuses the task or the settings."""
    build = agent_class(agent)
    try:
        inspect.signature(build).bind(task, seed, **settings)
    except TypeError as error:
        raise InputError(f"{code_name(agent)} cannot be built as Class(task, seed, **settings): {error}.") from None
    made: Agent = build(task, seed, **settings)
    return made
