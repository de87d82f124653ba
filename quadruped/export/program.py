"""A policy reduced to the data for one of the runtimes."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from quadruped.agents.actor import LEAST_SWING, GaussianActor
from quadruped.agents.cycle import MAX_ERROR_RAD, NO_HEADING, CyclePolicy
from quadruped.agents.features.fixed import Grid, Linear
from quadruped.agents.network import NetworkPolicy
from quadruped.agents.ppo import controller as ppo
from quadruped.agents.ppo.policy import FeedbackPolicy
from quadruped.agents.protocol import Policy
from quadruped.agents.tables import GreedyPolicy
from quadruped.errors import InputError

MOST_GRID_NUMBERS = 62_500
INSTEAD = "Export its cycle of poses with --open-loop or --format csv."
ACTIVATIONS = ("clip", "relu", "tanh")  # as the runtimes number them

Data = dict[str, Any]  # by the runtime's names: numbers, texts, and tables of them
Layers = Sequence[tuple[np.ndarray, str]]  # each with its activation


class Program(NamedTuple):
    kind: str  # the name of its runtime: cycle, grid, actor, feedback or driven
    data: Data
    extreme_actions: np.ndarray  # between which all of its own lie
    layers: Layers = ()


def program_of(policy: Policy, joints: int, is_drivable: bool) -> Program:
    """Of any policy but cpg's. Raises InputError for one that no runtime plays."""
    if isinstance(policy, FeedbackPolicy):
        return _feedback(policy, joints)
    if isinstance(policy, CyclePolicy):
        return _cycle(policy)
    if isinstance(policy, NetworkPolicy):
        return _actor(policy.layers, joints)
    if not isinstance(policy, GaussianActor | GreedyPolicy):
        raise InputError(f"This policy is your own code, which cannot be translated. {INSTEAD}")
    if is_drivable:
        raise InputError(f"On the drive task, the gaits of cpg, sac and ppo are exported. {INSTEAD}")
    features = policy.features
    if isinstance(policy, GaussianActor) and isinstance(features, Linear):
        layer = policy.theta[:-1] * features(np.ones(len(policy.states))).values[:, None]
        sigmas = policy.sigmas().tolist() if policy.resample else []
        mode = policy.mode.tolist() if policy.mode.any() else []
        return _actor([(layer, "tanh")], joints, getattr(policy, "components", 1), sigmas, mode)
    if isinstance(features, Grid):
        return _grid(policy, features, joints)
    raise InputError(
        f"A policy on {features.size:,} {type(features).__name__.lower()} features is not exported: its weights "
        f"would not fit a small board. Linear features and grids are. {INSTEAD}"
    )


def _cycle(policy: CyclePolicy) -> Program:
    steers = policy.heading_index != NO_HEADING
    data = {
        "POSE_COUNT": len(policy.poses),
        "POSES": policy.poses,
        "HEADING_INDEX": policy.heading_index,
        "STEERING": policy.steering * math.pi if steers else [],  # for each unit of the observed heading
        "MOST_ERROR": MAX_ERROR_RAD / math.pi,
    }
    steered = steers * MAX_ERROR_RAD * policy.steering
    return Program("cycle", data, np.vstack([policy.poses - steered, policy.poses + steered]).clip(-1, 1))


def _grid(policy: Policy, grid: Grid, joints: int) -> Program:
    if (numbers := grid.size * joints) > MOST_GRID_NUMBERS:
        raise InputError(
            f"This policy's table has {numbers:,} numbers, and {MOST_GRID_NUMBERS:,} are exported. {INSTEAD}"
        )
    centres = (np.array(list(np.ndindex(*grid.cuts))) + 0.5) / grid.cuts * 2 - 1
    poses = np.array([policy(centre) for centre in centres])
    return Program("grid", {"CUTS": int(grid.cuts[0]), "POSES": poses}, poses)


def _network(kind: str, layers: Layers, joints: int, data: Data) -> Program:
    widths = [len(layers[0][0]) - 1, *(layer.shape[1] for layer, _ in layers)]
    network = {
        "LAYERS": len(layers),
        "WIDTHS": widths,
        "WIDEST": max(widths),
        "ACTIVATIONS": [ACTIVATIONS.index(activation) for _, activation in layers],
        "WEIGHTS": np.concatenate([layer.ravel() for layer, _ in layers]),
    }
    corners = np.vstack([np.ones(joints), 1 - 2 * np.eye(joints)])  # any two joints can be at any of their ends
    return Program(kind, network | data, np.vstack([corners, -corners]), layers)


def _actor(
    layers: Layers, joints: int, components: int = 1, sigmas: Sequence[float] = (), mode: Sequence[float] = ()
) -> Program:
    data = {
        "COMPONENTS": components,
        "HAS_SIGMAS": bool(sigmas),
        "SIGMAS": sigmas,
        "MODE_SIZE": len(mode),
        "MODE": mode,
        "LEAST_SWING": LEAST_SWING,
    }
    return _network("actor", layers, joints, data)


def _feedback(policy: FeedbackPolicy, joints: int) -> Program:
    controller, gait = policy.controller, policy.controller.gait
    activations = [policy.hidden] * (len(policy.layers) - 1) + ["clip"]
    data = {
        "AT_REST": gait.stance,
        "IN_PLACE": gait.in_place,
        "STRIDES": gait.strides,
        "CLOCK": gait.clock,
        "TICKS": len(gait.clock),
        "SCALES": controller.scales,
        "SENSED": controller.sensed,
        "SENSED_COUNT": len(controller.sensed),
        "HEADING_INDEX": controller.heading_index if controller.holds_heading else ppo.NOT_OBSERVED,
        "TURN_RATE_INDEX": controller.turn_rate_index if controller.holds_heading else ppo.NOT_OBSERVED,
        "MOST_CHANGE": gait.period_s / gait.ramp_s,
        "FADE_CHANGE": gait.period_s / gait.ramp_s / ppo.FADE_SHARE,
        "NEGLIGIBLE": ppo.NEGLIGIBLE,
        "MEMORY_SHARE": gait.period_s / ppo.MEMORY_S,
        "MOST_OUTPUT": ppo.MOST_OUTPUT,
        "SMOOTHING_SHARE": ppo.smoothing_share(gait),
        "STEERING_PER_RAD": ppo.HEADING_GAIN_HZ / (gait.limits.turn_rad_s or 1.0),
        "MOST_HEADING_ERROR_RAD": ppo.MOST_STEERING * gait.limits.turn_rad_s / ppo.HEADING_GAIN_HZ,
        "STEERING_SHARE": gait.period_s / ppo.STEERING_LAG_S,
    }
    return _network("feedback", list(zip(policy.layers, activations)), joints, data)
