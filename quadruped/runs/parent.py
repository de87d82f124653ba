"""Starting a run from what another has learned."""

from typing import Any

from quadruped.agents.protocol import Agent, Heir, Policy
from quadruped.errors import FormatError, InputError
from quadruped.runs.config import BUDGETS, RunConfig

CHOSEN_FOR_A_WORLD = ("mirror", "starts")  # settings that a learner chooses anew


def inherited(parent: RunConfig, agent_name: str) -> dict[str, Any]:
    """The layer of settings that a run takes from its parent. A learner's own go only to the same learner."""
    layer = {name: value for name, value in parent.as_saved().items() if name not in {*BUDGETS, "parent"}}
    settings = {name: value for name, value in parent.agent.items() if name not in CHOSEN_FOR_A_WORLD}
    return layer | {"agent": settings if agent_name == parent.agent_name else {"name": agent_name}}


def seed_with(agent: Agent, config: RunConfig, parent: RunConfig, learner: Agent, policy: Policy) -> None:
    """Give a new agent what the parent's learner has learned. Raises InputError, with the reason, if it cannot."""
    assert config.parent
    try:
        if isinstance(agent, Heir):
            agent.start_from(learner, policy)
        elif config.agent_name == parent.agent_name:
            agent.restore(learner.state())
        else:
            raise InputError(f"{config.agent_name} can start only from a run of its own")
        if (config.env.task, config.env.action_s) != (parent.env.task, parent.env.action_s):
            raise InputError("its actions would mean other things with another task or period")
    except (InputError, FormatError) as error:
        cause = error if isinstance(error, InputError) else f"what it has learned does not fit these settings ({error})"
        raise InputError(
            f"{config.parent.run}, a run of {parent.agent_name}, cannot seed this one: {str(cause).rstrip('.')}. "
            "Leave out --from, or what you have changed."
        ) from None
