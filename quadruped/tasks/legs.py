"""A robot's own kinematics, in the form in which an agent on the drive task is told them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from quadruped.agents.legs import Postures
from quadruped.robot.inverse_kinematics import jacobian_of, step_towards
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Leg, Robot
from quadruped.tasks.postures import postures_of

AXIS_WEIGHTS = (1.0, 1.0, 3.0)  # a leg of two joints cannot have everything, and its foot's height matters most
POSTURE_WEIGHTS = (1.0, 1.0, 10.0)
SOLVER_STEPS = 7
LEAST_SIDEWAYS_REACH = 0.1  # leg lengths for a radian, in the direction in which a foot moves least
SPLAYED_RAD = (0.15, np.pi / 4)
BALANCED = 0.001  # leg lengths, between the centre of mass and the middle of the feet
# The top command is the lowest of these.
TOP_SERVO_SHARE = 0.9  # of a leg's length times its servo's speed
TOP_FROUDE_SPEED = 0.62  # times sqrt(g x leg length)
TOP_LEGS_S = 4.8  # a small robot's steps cannot be made quicker, and longer ones rock it until it falls


class RobotLegs:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._kinematics = kinematics = Kinematics(replace(robot, legs=tuple(_with_soles(robot))))
        self.leg_length_m = robot.leg_length_m
        self.pendulum_time_s = robot.pendulum_time_s
        self.servo_speed_rad_s = min(joint.speed_rad_s for joint in robot.joints)
        self.leg_of_joints = kinematics.leg_of_joints
        self.stance_action = robot.action_for(robot.stance_rad)

        feet_m = kinematics.feet_m(robot.stance_rad)
        around_m = feet_m - feet_m.mean(axis=0)
        self.radius = float(np.linalg.norm(around_m[:, :2], axis=1).mean()) / self.leg_length_m

        _, jacobian = jacobian_of(kinematics, robot.stance_rad)
        _, reaches, ways = zip(*(np.linalg.svd(jacobian[list(leg.joints)]) for leg in robot.legs))
        self.can_sidestep = all(len(reach) == 3 and reach[2] > LEAST_SIDEWAYS_REACH for reach in reaches)
        # A foot's level way is square to the one in which it cannot move.
        off_line_rad = np.mean([np.arctan2(abs(way[2, 0]), abs(way[2, 1])) for way in ways])
        self.splay = 0.0 if self.can_sidestep else float(np.interp(off_line_rad, SPLAYED_RAD, (0.0, 1.0)))

        off_centre_m = kinematics.centre_of_mass_m(robot.stance_rad) - feet_m.mean(axis=0)
        self.is_balanced = bool(abs(off_centre_m[1]) < BALANCED * self.leg_length_m) and _has_even_legs(robot)
        self.feet = (feet_m + off_centre_m * (1, self.can_sidestep, 0)) / self.leg_length_m

        top_legs_s = min(TOP_SERVO_SHARE * self.servo_speed_rad_s, TOP_FROUDE_SPEED / self.pendulum_time_s, TOP_LEGS_S)
        top_m_s = top_legs_s * self.leg_length_m
        self.top_command = np.array([top_m_s, top_m_s, top_legs_s / self.radius])

    @cached_property
    def postures(self) -> Postures:
        return postures_of(self._robot, self._kinematics, lambda feet: self.actions_for(feet, POSTURE_WEIGHTS))

    def actions_for(self, feet: np.ndarray, weights: Sequence[float] = AXIS_WEIGHTS) -> np.ndarray:
        """The actions that bring the feet nearest to these places, which are in leg lengths."""
        robot = self._robot
        angles_rad = np.broadcast_to(robot.stance_rad, (*feet.shape[:-2], len(robot.joints)))
        for _ in range(SOLVER_STEPS):
            angles_rad = angles_rad + step_towards(self._kinematics, angles_rad, feet * self.leg_length_m, weights)
            angles_rad = angles_rad.clip(robot.low_rad, robot.high_rad)
        return robot.action_for(angles_rad)


def _has_even_legs(robot: Robot) -> bool:
    """Whether each part weighs what its mirror image does. A heavy diagonal leaves the centre where it is."""
    masses_kg = np.array([body.mass_kg for body in robot.bodies[1:]])
    return robot.mirror is None or np.allclose(masses_kg, masses_kg[robot.mirror.order], atol=BALANCED * robot.mass_kg)


def _with_soles(robot: Robot) -> list[Leg]:
    """The legs, with each tip moved to the centre of its foot's curve, which keeps its height as the foot rolls."""
    kinematics = Kinematics(robot)
    poses = kinematics.body_poses(robot.stance_rad)
    legs = []
    for leg in robot.legs:
        hull = kinematics.hulls[leg.foot_body]
        heights_m = hull[:, :3] @ poses[leg.foot_body, 2, :3] - hull[:, 3]
        is_sole = heights_m <= heights_m.min() + 0.01 * leg.length_m
        legs.append(replace(leg, tip_m=hull[is_sole, :3].mean(axis=0)))
    return legs
