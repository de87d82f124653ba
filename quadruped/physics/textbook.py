"""PyBullet as tutorials use it: 240 Hz, the default solver and the robot's own file. The benchmark's peer."""

from pathlib import Path

import numpy as np
import pybullet_data

from quadruped.physics.bullet_model import Client, pybullet
from quadruped.physics.quiet import silenced
from quadruped.robot.geometry import AXES, rpy_from_rotation
from quadruped.robot.model import GRAVITY_M_S2, Robot

HZ = 240
EPISODE_ACTIONS = 50


class TextbookLoop:
    def __init__(self, robot: Robot, file: Path, period_s: float) -> None:
        self.robot = robot
        self.steps = round(period_s * HZ)
        self.client = Client()
        self.client.setGravity(0, 0, -GRAVITY_M_S2)
        self.client.loadURDF(str(Path(pybullet_data.getDataPath(), "plane.urdf")))
        forward = AXES.get(robot.forward, AXES["+x"])
        up = AXES.get(robot.up, AXES["+z"])
        level = pybullet.getQuaternionFromEuler(rpy_from_rotation(np.array([forward, np.cross(up, forward), up])))
        with silenced():
            self.body = self.client.loadURDF(str(file), baseOrientation=level)
        links = range(self.client.getNumJoints(self.body))
        numbers = {self.client.getJointInfo(self.body, link)[1].decode(): link for link in links}
        self.joints = [numbers[name] for name in robot.joint_names]
        self.start = self.client.getBasePositionAndOrientation(self.body)
        self.reset()
        lowest_m = min(self.client.getAABB(self.body, link)[0][2] for link in links)
        self.start = np.subtract(self.start[0], (0, 0, lowest_m)), self.start[1]
        self.reset()

    def reset(self) -> None:
        self.actions = 0
        self.client.resetBasePositionAndOrientation(self.body, *self.start)
        for joint, angle_rad in zip(self.joints, self.robot.stance_rad):
            self.client.resetJointState(self.body, joint, angle_rad, 0.0)

    def step(self, action: np.ndarray) -> None:
        """One action. It resets after a fall, as a robot on its back is cheaper to simulate."""
        client = self.client
        for number, joint, angle_rad in zip(self.joints, self.robot.joints, self.robot.angles_rad(action)):
            client.setJointMotorControl2(
                self.body,
                number,
                pybullet.POSITION_CONTROL,
                angle_rad,
                force=joint.torque_nm,
                maxVelocity=joint.speed_rad_s,
            )
        for _ in range(self.steps):
            pybullet.stepSimulation(client.id)
        client.getJointStates(self.body, self.joints)
        orientation = client.getBasePositionAndOrientation(self.body)[1]
        turned = pybullet.multiplyTransforms(
            (0, 0, 0), orientation, *pybullet.invertTransform((0, 0, 0), self.start[1])
        )[1]
        self.actions += 1
        if pybullet.getMatrixFromQuaternion(turned)[8] < 0.5 or self.actions == EPISODE_ACTIONS:
            self.reset()

    def picture(self, size: tuple[int, int]) -> object:
        position_m = self.client.getBasePositionAndOrientation(self.body)[0]
        view = pybullet.computeViewMatrixFromYawPitchRoll(position_m, 5 * self.robot.leg_length_m, 30, -25, 0, 2)
        lens = pybullet.computeProjectionMatrixFOV(30, size[0] / size[1], 0.01, 100)
        return self.client.getCameraImage(*size, view, lens, shadow=1)
