"""A policy reduced to one of five small programs, which the templates know how to write."""

import math
from typing import Any

import numpy as np

from quadruped.agents.actor import LEAST_SWING, GaussianActor
from quadruped.agents.cpg import crawl, posture, senses
from quadruped.agents.cpg.loop import in_bytes
from quadruped.agents.cpg.mixer import FADE_SHARE, PACE_RATES
from quadruped.agents.cpg.policy import DrivenPolicy
from quadruped.agents.cycle import MAX_ERROR_RAD, NO_HEADING, CyclePolicy
from quadruped.agents.features.fixed import Grid, Linear
from quadruped.agents.network import NetworkPolicy
from quadruped.agents.ppo import controller as ppo
from quadruped.agents.ppo.policy import FeedbackPolicy
from quadruped.agents.protocol import Policy
from quadruped.agents.tables import GreedyPolicy
from quadruped.errors import InputError

NUMBER_BYTES = 4
SHORT_BYTES = 2
MAX_TABLE_BYTES = 250_000  # which a Raspberry Pi Pico could still hold
INSTEAD = "Export its cycle of poses with --open-loop or --format csv."


def program_of(policy: Policy, joints: int, is_drivable: bool) -> dict[str, Any]:
    """A "cycle" of poses, a "network" of layers, a "table" of poses, a "driven" blend, or a gait's "feedback"."""
    if isinstance(policy, FeedbackPolicy):
        return _feedback(policy)
    if isinstance(policy, DrivenPolicy):
        return _driven(policy)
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
    if is_drivable:
        raise InputError(f"On the drive task, the gaits of cpg, sac and ppo are exported. {INSTEAD}")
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
    if isinstance(features, Grid):
        if (needed := NUMBER_BYTES * features.size * joints) > MAX_TABLE_BYTES:
            raise InputError(
                f"This policy's table takes {needed:,} bytes, which no Uno or other small board has. {INSTEAD}"
            )
        centres = (np.array(list(np.ndindex(*features.cuts))) + 0.5) / features.cuts * 2 - 1
        return {
            "kind": "table",
            "cuts": int(features.cuts[0]),
            "poses": np.array([policy(centre) for centre in centres]),
        }
    raise InputError(
        f"A policy on {features.size:,} {type(features).__name__.lower()} features is not exported: its weights "
        f"would not fit a small board. Linear features and grids are. {INSTEAD}"
    )


def table_bytes(program: dict[str, Any]) -> int:
    tables = [(name, value) for name, value in program.items() if isinstance(value, np.ndarray)]
    tables += [("layer", layer) for layer, _ in program.get("layers", ())]
    sizes = {"cycles": program.get("cycle_bytes", 0), "blends": SHORT_BYTES}
    return sum(table.size * sizes.get(name, NUMBER_BYTES) for name, table in tables)


def reach_of(policy: Policy, program: dict[str, Any], joints: int) -> np.ndarray:
    """Actions between which all of the program's lie."""
    if isinstance(policy, DrivenPolicy):
        return policy.extreme_actions()
    if "layers" in program:
        return np.outer((-1, 1), np.ones(joints))
    poses = program["poses"]
    steered = (
        program["max_error"] * program["steering"] if program.get("heading_index", NO_HEADING) != NO_HEADING else 0
    )
    return np.vstack([poses - steered, poses + steered]).clip(-1, 1)


def _driven(policy: DrivenPolicy) -> dict[str, Any]:
    mixer, slow = policy.mixer, policy.mixer.crawl
    uphill_hz = mixer.uphill_hz if len(policy.senses.tilt_indices) else 0.0
    cycles = [*mixer.cycles, *[*slow.cycles, slow.sway] * slow.is_played, *[mixer.uphill] * bool(uphill_hz)]
    return {
        "kind": "driven",
        "cycles": np.array(cycles),
        "cycle_bytes": 1 if np.array_equal(cycles, in_bytes(np.array(cycles))) else SHORT_BYTES,
        "uphill_hz": uphill_hz,
        "steep_rad": posture.STEEP_RAD,
        "cycles_hz": mixer.cycles_hz,
        "stance": mixer.stance,
        "blends": policy.blends,
        "most_change": mixer.period_s / mixer.ramp_s,
        "fade_share": FADE_SHARE,
        "crawl": slow if slow.is_played else None,
        "crawl_speeds": np.maximum(slow.speeds, crawl.LEAST_SPEED),
        "leads": slow.leads,
        "pace_rates": PACE_RATES,
        "least_tempo": crawl.LEAST_TEMPO,
        "unstaggered_gear": crawl.UNSTAGGERED_GEAR,
        "posture": policy.posture,
        "pose_offsets": policy.posture.offsets,
        "most_pose_change": mixer.period_s / posture.CHANGE_S,
        "walking_share": posture.WALKING_SHARE,
        "slope_share": mixer.period_s / posture.SLOPE_LAG_S,
        "tilt_indices": policy.senses.tilt_indices.tolist(),
        "tilt_span_rad": senses.TILT_SPAN_RAD,
        "heading_index": policy.senses.heading_index if policy.limits.turn_rad_s else NO_HEADING,
        "heading_gain_hz": senses.HEADING_GAIN_HZ,
        "heading_share": min(1.0, mixer.period_s / senses.HEADING_LAG_S),
        "most_correction": senses.MOST_CORRECTION,
    }


def _feedback(policy: FeedbackPolicy) -> dict[str, Any]:
    controller, gait = policy.controller, policy.controller.gait
    activations = [policy.hidden] * (len(policy.layers) - 1) + ["clip"]
    return {
        "kind": "feedback",
        "layers": list(zip(policy.layers, activations)),
        "stance": gait.stance,
        "in_place": gait.in_place,
        "strides": gait.strides,
        "clock": gait.clock,
        "scales": controller.scales,
        "sensed": controller.sensed.tolist(),
        "heading_index": controller.heading_index if controller.holds_heading else ppo.NOT_OBSERVED,
        "turn_rate_index": controller.turn_rate_index if controller.holds_heading else ppo.NOT_OBSERVED,
        "constants": {
            "MOST_CHANGE": gait.period_s / gait.ramp_s,
            "FADE_CHANGE": gait.period_s / gait.ramp_s / ppo.FADE_SHARE,
            "NEGLIGIBLE": ppo.NEGLIGIBLE,
            "MEMORY_SHARE": gait.period_s / ppo.MEMORY_S,
            "MOST_OUTPUT": ppo.MOST_OUTPUT,
            "SMOOTHING_SHARE": ppo.smoothing_share(gait),
            "STEERING_PER_RAD": ppo.HEADING_GAIN_HZ / (gait.limits.turn_rad_s or 1.0),
            "MOST_HEADING_ERROR_RAD": ppo.MOST_STEERING * gait.limits.turn_rad_s / ppo.HEADING_GAIN_HZ,
            "STEERING_SHARE": gait.period_s / ppo.STEERING_LAG_S,
        },
    }
