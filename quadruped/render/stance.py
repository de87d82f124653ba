"""A picture of a robot as it stands, with each joint's zero and positive direction."""

import numpy as np
from PIL import Image, ImageDraw

from quadruped.physics.track import Configuration
from quadruped.render.camera import Camera
from quadruped.render.film import INK, captioned, tiled, write
from quadruped.render.lettering import shortened
from quadruped.render.scene import forward_arrow, size_of
from quadruped.robot.geometry import rotation_about, transformed, unit
from quadruped.robot.kinematics import Kinematics, hips_m
from quadruped.robot.limbs import limb_direction
from quadruped.robot.model import Leg, Robot

SIZE = (1100, 820)  # of each side's view
ZOOM = 1.05
TURNS_RAD = {"right": 0.0, "left": np.pi}  # that bring a side towards the camera
JOINT_RGBS = ((0, 110, 60), (130, 40, 170), (0, 80, 200), (150, 90, 0))  # along a leg
WHITE = (255, 255, 255)
ZERO_LENGTH = 0.3  # in leg lengths
ARC_RADIUS = 0.2
ARC_RAD = 1.1
HEAD_PIXELS = 13
TEXT_PIXELS = 15


def stance_picture(robot: Robot) -> np.ndarray:
    """A view of each side, with an arrow on the floor for forward."""
    return tiled([_side_picture(robot, side) for side in TURNS_RAD], len(TURNS_RAD))


def _side_picture(robot: Robot, side: str) -> np.ndarray:
    radius_m, height_m = size_of(robot)
    turn_rad = TURNS_RAD[side]
    state = Configuration(
        (0, 0, height_m), (0, 0, np.sin(turn_rad / 2), np.cos(turn_rad / 2)), robot.stance_rad.tolist()
    )
    arrow = forward_arrow(radius_m)
    camera = Camera(robot, SIZE, ZOOM)
    picture = camera.picture(state, props=[arrow._replace(vertices=arrow.vertices @ state.pose[:3, :3].T)])

    image = Image.fromarray(captioned(picture, f"{side} side: {robot.name}", f"red arrow: forward ({robot.forward})"))
    draw = ImageDraw.Draw(image)
    left_m = hips_m(robot)[:, 1] - hips_m(robot)[:, 1].mean()
    near_legs = [leg for leg, offset_m in zip(robot.legs, left_m) if (offset_m > 0) == (side == "left")]
    for leg in near_legs:
        for number, joint in enumerate(leg.joints):
            pixels = camera.pixels_of(transformed(state.pose, _marks_m(robot, leg, number)), state)
            label = f"{joint}"
            _draw_marks(draw, pixels, label, JOINT_RGBS[number % len(JOINT_RGBS)])
    _draw_key(draw, robot, near_legs)
    return np.asarray(image)


def _marks_m(robot: Robot, leg: Leg, number: int) -> np.ndarray:
    """The joint, the end of a line along its limb as it would lie at 0, and then an arc from that line."""
    kinematics = Kinematics(robot)
    joint = leg.joints[number]
    pose_rad = robot.stance_rad.copy()
    pose_rad[joint] = 0.0
    poses = kinematics.body_poses(pose_rad)
    pivot_m = poses[joint + 1, :3, 3]
    axis = kinematics.axes_in(poses)[joint]
    limb = limb_direction(kinematics, pose_rad, leg, joint)
    arc = rotation_about(axis, np.linspace(0, ARC_RAD, 12)) @ limb
    return np.asarray(pivot_m + leg.length_m * np.vstack([np.zeros(3), ZERO_LENGTH * limb, ARC_RADIUS * arc]))


def _draw_marks(draw: ImageDraw.ImageDraw, pixels: np.ndarray, label: str, rgb: tuple[int, int, int]) -> None:
    arc = pixels[2:]
    onward = HEAD_PIXELS * unit(arc[-1] - arc[-3])
    across = onward[::-1] * (0.5, -0.5)
    for colour, width in ((WHITE, 6), (rgb, 3)):
        draw.line(pixels[:2].ravel().tolist(), colour, width)
        draw.line(arc.ravel().tolist(), colour, width, joint="curve")
    draw.polygon(np.ravel([arc[-1] + onward, arc[-1] + across, arc[-1] - across]).tolist(), rgb, WHITE)
    draw.circle(pixels[0].tolist(), 0.7 * TEXT_PIXELS, rgb, WHITE)
    write(draw, pixels[0].tolist(), label, WHITE, TEXT_PIXELS - 2, anchor="mm")


def _draw_key(draw: ImageDraw.ImageDraw, robot: Robot, legs: list[Leg]) -> None:
    lines = [("line: the limb at 0    curved arrow: positive", INK)]
    for leg in legs:
        for number, joint in enumerate(leg.joints):
            name = shortened(robot.joints[joint].name)
            lines.append(
                (
                    f"{joint}  {name}, at {np.degrees(robot.stance_rad[joint]):z.0f} deg",
                    JOINT_RGBS[number % len(JOINT_RGBS)],
                )
            )
    for row, (text, rgb) in enumerate(lines):
        place = (20, 70 + 1.3 * TEXT_PIXELS * row)
        write(draw, place, text, rgb, TEXT_PIXELS, stroke_width=2, stroke_fill=WHITE)
