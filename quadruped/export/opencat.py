"""A forward gait as a skill for OpenCat, the firmware of Petoi's Bittle and Nybble.

There a shoulder or hip is at 0 with the thigh straight down, and a knee with the shank square to it. Every angle
grows as its limb turns about the robot's left axis. A robot is matched to that by its shape, not by its names.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from quadruped.agents.cycle import CyclePolicy
from quadruped.agents.spaces import BoxActions
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError
from quadruped.export.open_loop import OpenLoop
from quadruped.physics.controller import Controller, Timing
from quadruped.robot.geometry import Y
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot
from quadruped.robot.names import leg_names

LARGEST_BYTE = 125  # 126 ends a skill that is sent over the serial port
LEGS = ("front left", "front right", "rear right", "rear left")
LEG_LENGTHS_M = (0.08, 0.14)
LEAST_AXIS_ALIGNMENT = 0.98
SQUARE_DEG = 45
NEARLY_SQUARE_DEG = 8  # a paw's shape takes the foot this far off the line of its shank
SETTLING_CYCLES = 3


# By the way that the front and the rear shanks point at a knee angle of 0: 1 is forward.
MODELS = {(1, 1): "Bittle", (1, -1): "Nybble"}


class Firmware(NamedTuple):
    name: str  # of its board
    frame_s: float
    most_frames: int
    limits_deg: dict[str, tuple[tuple[int, int], ...]]  # by model, for the front and rear hips and then the knees


BITTLE_DEG = ((-200, 80), (-80, 200), (-80, 200), (-80, 200))
FIRMWARES = {
    "biboard": Firmware(
        name="BiBoard",
        frame_s=0.011,
        most_frames=125,
        limits_deg={"Bittle": BITTLE_DEG, "Nybble": ((-200, 80), (-80, 200), (-80, 80), (-80, 80))},
    ),
    "nyboard": Firmware(
        name="NyBoard",
        frame_s=0.02,  # an estimate: it has no clock for its frames
        most_frames=55,  # in the smaller of its versions' buffers, which it does not check
        limits_deg={"Bittle": BITTLE_DEG, "Nybble": ((-100, 80), (-80, 100), (-60, 120), (-120, 60))},
    ),
}


@dataclass(frozen=True, eq=False)
class Fit:
    """OpenCat's angle i is `zeros_deg[i]` plus `signs[i]` times the angle of the robot's joint `joints[i]`."""

    model: str
    joints: np.ndarray
    signs: np.ndarray
    zeros_deg: np.ndarray


@dataclass(frozen=True, eq=False)
class Skill:
    fit: Fit
    firmware: Firmware
    multiplier: int
    frames: np.ndarray  # of signed bytes

    def player(self, env: QuadrupedEnv) -> CyclePolicy:
        """For an environment of the drive task that acts at each of the firmware's frames."""
        angles_rad = np.empty(self.frames.shape)
        angles_rad[:, self.fit.joints] = np.radians(self.frames * self.multiplier - self.fit.zeros_deg) * self.fit.signs
        return CyclePolicy(BoxActions(env.action_space), env.robot.action_for(angles_rad))


def _misfit(cause: str) -> InputError:
    return InputError(f"This is no Bittle or Nybble, which OpenCat's skills are for: {cause}. Try --format c.")


def fit_of(robot: Robot) -> Fit:
    """Raises InputError, with the cause, for a robot that is not built as Petoi's are."""
    names = leg_names(robot)
    if sorted(names) != sorted(LEGS) or any(len(leg.joints) != 2 for leg in robot.legs):
        raise _misfit(f"it has {len(robot.joints)} joints in {len(names)} legs, not two in a leg at each corner")
    legs = [names.index(name) for name in LEGS]
    hips, knees = np.array([robot.legs[leg].joints for leg in legs]).T
    joints = np.concatenate([hips, knees])
    kinematics = Kinematics(robot)
    leftness = kinematics.axes(robot.stance_rad)[joints] @ Y
    if np.abs(leftness).min() < LEAST_AXIS_ALIGNMENT:
        raise _misfit(f"'{robot.joint_names[joints[np.abs(leftness).argmin()]]}' does not swing its leg fore and aft")
    if not LEG_LENGTHS_M[0] <= robot.leg_length_m <= LEG_LENGTHS_M[1]:
        raise _misfit(f"its legs are {robot.leg_length_m:.3g} m long, and theirs about 0.1 m")

    poses = kinematics.body_poses(robot.stance_rad)
    hips_m, knees_m = poses[hips + 1, :3, 3], poses[knees + 1, :3, 3]
    thighs_deg = _behind_deg(knees_m - hips_m)
    bends_deg = _behind_deg(kinematics.feet_in(poses)[legs] - knees_m) - thighs_deg
    pointing = np.where(bends_deg < 0, 1, -1)
    if pointing[0] != pointing[1] or pointing[2] != pointing[3] or (pointing[0], pointing[2]) not in MODELS:
        raise _misfit("its knees bend the other way; check robot.forward")
    signs = np.sign(leftness)
    zeros_deg = np.concatenate([thighs_deg, bends_deg + 90 * pointing]) - signs * np.degrees(robot.stance_rad[joints])
    square_deg = SQUARE_DEG * np.round(zeros_deg / SQUARE_DEG)
    zeros_deg = np.where(np.abs(zeros_deg - square_deg) < NEARLY_SQUARE_DEG, square_deg, zeros_deg)
    return Fit(MODELS[pointing[0], pointing[2]], joints, signs, zeros_deg)


def _behind_deg(limbs_m: np.ndarray) -> np.ndarray:
    """How far each limb is swung back from straight down."""
    return np.asarray(np.degrees(np.arctan2(-limbs_m[:, 0], -limbs_m[:, 2])))


def skill_of(fit: Fit, firmware: Firmware, env: QuadrupedEnv, gait: OpenLoop) -> Skill:
    """Raises InputError if the gait is too slow, or passes the firmware's limits."""
    cycle_s = len(gait.poses) * gait.period_s
    count = round(cycle_s / firmware.frame_s)
    if not 2 <= count <= firmware.most_frames:
        raise InputError(
            f"This gait's cycle takes {cycle_s:.3g} s, and a {firmware.name} holds {2 * firmware.frame_s:.3g} to "
            f"{firmware.most_frames * firmware.frame_s:.3g} s. Train one with --agent cpg."
        )
    angles_rad = _sent_rad(env, gait, count)
    # OpenCat starts at the first frame and at full speed, which is gentlest from the pose that is nearest the stance.
    first = int(np.abs(angles_rad - env.robot.stance_rad).sum(axis=1).argmin())
    angles_deg = fit.zeros_deg + fit.signs * np.degrees(np.roll(angles_rad, -first, axis=0)[:, fit.joints])
    limits_deg = np.repeat(firmware.limits_deg[fit.model], 2, axis=0)
    for joint, column_deg, (low_deg, high_deg) in zip(fit.joints, angles_deg.T, limits_deg):
        if round(column_deg.min()) < low_deg or round(column_deg.max()) > high_deg:
            raise InputError(
                f"The gait takes '{env.robot.joint_names[joint]}' from {column_deg.min():.0f} to "
                f"{column_deg.max():.0f} degrees, but a {firmware.name} keeps it between {low_deg} and {high_deg} "
                f"on {fit.model}. Train with a narrower robot.range for it, or with another --seed."
            )
    multiplier = 1 if np.abs(angles_deg).max() <= LARGEST_BYTE else 2
    return Skill(fit, firmware, multiplier, np.round(angles_deg / multiplier).astype(int))


def _sent_rad(env: QuadrupedEnv, gait: OpenLoop, count: int) -> np.ndarray:
    """What the simulated servos are sent, at `count` even moments of a cycle."""
    controller = Controller(env.task.easing, Timing(gait.period_s, physics_hz=1))
    controller.reset(env.robot.stance_rad)
    for _ in range(SETTLING_CYCLES):
        sent_rad = np.vstack(
            [controller.commands_rad(pose_rad[None])[0] for pose_rad in env.robot.angles_rad(gait.poses)]
        )
    phases = np.arange(len(sent_rad)) / len(sent_rad)
    return np.array([np.interp(np.arange(count) / count, phases, joint_rad, period=1) for joint_rad in sent_rad.T]).T
