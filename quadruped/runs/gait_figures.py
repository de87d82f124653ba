"""One trial, recorded at every step of the physics, and the gait in figures."""

from dataclasses import dataclass

import numpy as np

from quadruped.agents.protocol import Policy
from quadruped.env import Frame, QuadrupedEnv
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import GRAVITY_M_S2
from quadruped.runs.gait_test import TRIAL_S, play_trial

FOOT_REACH = 0.3  # leg lengths from the tip within which a contact is the foot's, and not the shin's
SETTLED_AFTER_SHARE = 0.25  # of the trial
MAX_CYCLE_ACTIONS = 12
CYCLE_TOLERANCE = 0.05  # of the -1 to 1 range, over the mismatch of the best cycle


@dataclass(frozen=True)
class Trace:
    """Arrays with a row for each step of the physics; `actions` has one for each action."""

    times_s: np.ndarray
    positions_m: np.ndarray
    angles_rad: np.ndarray
    feet_down: np.ndarray
    slips_m: np.ndarray  # of each foot's point of contact since the step before
    other_part_down: np.ndarray
    work_j: np.ndarray  # the positive work of all servos
    actions: np.ndarray


def trace_trial(env: QuadrupedEnv, policy: Policy) -> Trace:
    frames: list[Frame] = []
    with env.observed_by(frames.append):
        actions = np.array([info["action"] for info in play_trial(env, policy, TRIAL_S)])
    robot, angles_rad = env.robot, np.array([frame.state.angles_rad for frame in frames])
    poses = np.array([frame.state.pose for frame in frames])[:, None] @ Kinematics(robot).body_poses(angles_rad)
    leg_of = {leg.foot_body: number for number, leg in enumerate(robot.legs)}
    down, slips_m = np.zeros((len(frames), len(leg_of)), bool), np.zeros((len(frames), len(leg_of)))
    other_down = np.zeros(len(frames), bool)
    for step, frame in enumerate(frames):
        for body, point_m in frame.contacts:
            local = np.linalg.solve(poses[step, body], [*point_m, 1.0])
            if (
                body not in leg_of
                or np.linalg.norm(local[:3] - robot.legs[leg_of[body]].tip_m) > FOOT_REACH * robot.leg_length_m
            ):
                other_down[step] = True
                continue
            # The motion of the material at the contact, so that a rolling foot does not count as slipping.
            moved_m = (poses[step, body] - poses[max(step - 1, 0), body]) @ local
            down[step, leg_of[body]], slips_m[step, leg_of[body]] = True, np.hypot(*moved_m[:2])
    turned_rad = np.diff(angles_rad, axis=0, prepend=angles_rad[:1])
    work_j = np.maximum(np.array([frame.torques_nm for frame in frames]) * turned_rad, 0).sum(axis=1)
    times_s = np.array([frame.time_s for frame in frames])
    return Trace(times_s, poses[:, 0, :3, 3], angles_rad, down, slips_m, other_down, work_j, actions)


def cycle_length(actions: np.ndarray) -> int:
    """The fewest actions after which the second half of a trial nearly repeats."""
    late = actions[len(actions) // 2 :]
    lengths = range(1, min(MAX_CYCLE_ACTIONS, len(late) // 2) + 1)
    mismatches = np.array([np.abs(late[length:] - late[:-length]).mean() for length in lengths] or [0.0])
    return 1 + int(np.argmax(mismatches <= mismatches.min() + CYCLE_TOLERANCE))


def gait_figures(env: QuadrupedEnv, trace: Trace) -> dict[str, float]:
    """Figures for the part of the trial after the gait has settled."""
    cycle = cycle_length(trace.actions)
    stride_s, start = cycle * env.period_s, int(SETTLED_AFTER_SHARE * len(trace.times_s))
    ends_m = trace.positions_m[start :: max(1, round(stride_s / env.physics.step_s)), :2]
    strides_m = np.linalg.norm(np.diff(ends_m, axis=0), axis=1) if len(ends_m) > 1 else np.zeros(1)
    distance_m = strides_m.mean() * (trace.times_s[-1] - trace.times_s[start]) / stride_s
    per_metre = 1 / distance_m if distance_m > 0.1 * env.robot.leg_length_m else np.nan
    return {
        "stride length (m)": float(strides_m.mean()),
        "stride time (s)": stride_s if cycle > 1 else np.nan,
        "duty factor": float(trace.feet_down[start:].mean()),
        "foot slip (m for each m travelled)": float(trace.slips_m[start:].sum(axis=0).mean() * per_metre),
        "cost of transport": float(trace.work_j[start:].sum() / (env.robot.mass_kg * GRAVITY_M_S2) * per_metre),
        "time on parts other than feet (%)": float(100 * trace.other_part_down[start:].mean()),
    }
