"""The settings of a run whose defaults depend on its agent."""

from collections.abc import Mapping
from typing import Any

from quadruped import defaults
from quadruped.settings import dotted
from quadruped.world import COURSE

# What a robot with an IMU and servos that answer can report.
REPORTED = ("angles", "speeds", "roll", "pitch", "heading", "gyro")


def suited_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """For the agent and the task in these tables of settings."""
    given = dotted(values)
    if given.get("gymnasium_id"):
        return {}
    if given.get("agent.name") == "cpg":
        return {"env": {"task": "drive"}}
    if not _is_ppo_at_scale(given):
        return {}
    observe = REPORTED if given["env.task"] == "drive" else None
    return {"first_snapshot_minutes": 20.0, "env": {"engine": "mujoco", "observe": observe}}


def suited_budget(values: Mapping[str, Any]) -> dict[str, float]:
    given = dotted(values)
    if given.get("gymnasium_id"):
        return {}
    if _is_ppo_at_scale(given):
        is_course = str(given.get("world.terrain")).strip().lower() == COURSE
        return {"minutes": defaults.PPO_COURSE_MINUTES if is_course else defaults.PPO_MINUTES}
    return {"minutes": defaults.CPG_MINUTES} if given.get("agent.name") == "cpg" else {}


def _is_ppo_at_scale(given: Mapping[str, Any]) -> bool:
    """On the default task it is a baseline, with the other learners' engine and budget."""
    return given.get("agent.name") == "ppo" and given.get("env.task", "straight") != "straight"
