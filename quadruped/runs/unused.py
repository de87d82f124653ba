"""Settings that would be accepted, and then have no effect."""

from collections.abc import Mapping
from typing import Any

from quadruped import defaults
from quadruped.agents.registry import AGENTS, agent_class
from quadruped.world import World


def unused_settings(values: Mapping[str, Any]) -> dict[str, str]:
    """The keys that nothing would read in a run with these tables of settings, each with what it is for.

    One that is at its default asks for nothing, so a file may list every setting.
    """
    agent, env, world = (_table(values, name) for name in ("agent", "env", "world"))
    unused = {}
    if len(agent) > 1 and str(agent.get("name")) in AGENTS:
        settings = agent_class(agent["name"]).Settings.model_construct(**agent)
        for name, purpose in settings.unused().items():
            if getattr(settings, name) != type(settings).model_fields[name].default:
                unused[f"agent.{name}"] = purpose
    if env.get("engine", defaults.ENGINE) != "bullet":
        unused["env.solver_iterations"] = "Bullet"
    return unused | {f"world.{name}": purpose for name, purpose in World.checked(world, "world.").unused().items()}


def _table(values: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    """What is no table is refused later, by name."""
    return values[name] if isinstance(values.get(name), Mapping) else {}
