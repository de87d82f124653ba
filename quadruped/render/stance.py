"""A picture of a robot as it stands."""

import numpy as np

from quadruped.physics.interface import LEVEL, State
from quadruped.render.camera import Camera
from quadruped.render.film import captioned
from quadruped.render.scene import forward_arrow, size_of
from quadruped.robot.model import Robot

SIZE = (800, 600)


def stance_picture(robot: Robot) -> np.ndarray:
    """The stance, with an arrow on the floor for forward."""
    radius_m, height_m = size_of(robot)
    state = State((0, 0, height_m), LEVEL, robot.stance_rad.tolist())
    picture = Camera(robot, SIZE).picture(state, props=[forward_arrow(radius_m)])
    return captioned(picture, robot.name, f"arrow: forward ({robot.forward})")
