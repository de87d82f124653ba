"""A policy reduced to one of three small programs, which the templates know how to write."""

import math
from typing import Any

import numpy as np

from quadruped.agents.actor import LEAST_SWING, GaussianActor
from quadruped.agents.cycle import MAX_ERROR_RAD, CyclePolicy
from quadruped.agents.features.fixed import Grid, Linear
from quadruped.agents.network import NetworkPolicy
from quadruped.agents.protocol import Policy
from quadruped.agents.tables import GreedyPolicy
from quadruped.errors import InputError

MAX_TABLE_CELLS = 4096
INSTEAD = "Export its cycle of poses with --open-loop or --format csv."


def program_of(policy: Policy) -> dict[str, Any]:
    """A "cycle" of poses, a "network" of layers, or a "table" with a pose for each cell of a grid."""
    if isinstance(policy, CyclePolicy):
        return {
            "kind": "cycle",
            "poses": policy.poses,
            "steering": policy.steering * math.pi,  # for each unit of the observed heading
            "heading_index": policy.heading_index,
            "max_error": MAX_ERROR_RAD / math.pi,
        }
    if isinstance(policy, NetworkPolicy):
        return {"kind": "network", "layers": policy.layers, "components": 1, "sigmas": [], "mode": []}
    if not isinstance(policy, GaussianActor | GreedyPolicy):
        raise InputError(f"This policy is your own code, which cannot be translated. {INSTEAD}")
    features = policy.features
    if isinstance(policy, GaussianActor) and isinstance(features, Linear):
        scales = features(np.ones(len(policy.states))).values
        layer = policy.theta[:-1] * scales[:, None]
        return {
            "kind": "network",
            "layers": [(layer, "tanh")],
            "components": getattr(policy, "components", 1),
            "sigmas": policy.sigmas().tolist() if policy.resample else [],
            "mode": policy.mode.tolist() if policy.mode.any() else [],
            "least_swing": LEAST_SWING,
        }
    if isinstance(features, Grid) and features.size <= MAX_TABLE_CELLS:
        centres = (np.array(list(np.ndindex(*features.cuts))) + 0.5) / features.cuts * 2 - 1
        return {
            "kind": "table",
            "cuts": int(features.cuts[0]),
            "poses": np.array([policy(centre) for centre in centres]),
        }
    raise InputError(
        f"A policy on {features.size:,} {type(features).__name__.lower()} features is not exported: its weights "
        f"would not fit a small board. Linear features and grids of up to {MAX_TABLE_CELLS} cells are. {INSTEAD}"
    )
