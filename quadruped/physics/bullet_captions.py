"""Lines of text in the top left corner of PyBullet's window, which can only write in the world."""

from collections.abc import Sequence

import numpy as np

from quadruped.physics.bullet_model import pybullet
from quadruped.physics.track import LEVEL

INK_RGB = (0.1, 0.1, 0.15)
TEXT_SIZE = 1.3
DEPTH = 0.3  # of the way from the camera to the robot
MARGIN_PIXELS = 14
LINE_PIXELS = 30


class Captions:
    """Each line hangs on an unseen body that follows the camera, since writing text anew takes a whole frame."""

    def __init__(self) -> None:
        self._anchors: list[int] = []
        self._items: dict[int, int] = {}
        self._texts: dict[int, str] = {}

    def show(self, lines: Sequence[str], aim_m: np.ndarray) -> None:
        """`aim_m` is where the camera has just been aimed. It reports that a frame late."""
        while len(self._anchors) < len(lines):
            speck = pybullet.createVisualShape(pybullet.GEOM_SPHERE, radius=1e-6)
            self._anchors.append(pybullet.createMultiBody(baseVisualShapeIndex=speck))
        for number, (text, place_m) in enumerate(zip(lines, aim_m + _places_m(len(lines)))):
            pybullet.resetBasePositionAndOrientation(self._anchors[number], place_m, LEVEL)
            if text != self._texts.get(number):
                self._write(number, text)

    def _write(self, number: int, text: str) -> None:
        self._texts[number] = text
        self._items[number] = pybullet.addUserDebugText(
            text,
            (0, 0, 0),
            textColorRGB=INK_RGB,
            textSize=TEXT_SIZE,
            parentObjectUniqueId=self._anchors[number],
            replaceItemUniqueId=self._items.get(number, -1),
        )


def _places_m(count: int) -> np.ndarray:
    """From the camera's aim to what it sees at the start of each line."""
    camera = pybullet.getDebugVisualizerCamera()
    width, height, view, projection = camera[:4]
    depth_m = DEPTH * camera[10]
    across = 2 * MARGIN_PIXELS / max(width, 1) - 1
    ups = 1 - 2 * LINE_PIXELS * np.arange(1, count + 1) / max(height, 1)
    seen_m = [(across * depth_m / projection[0], up * depth_m / projection[5], -depth_m, 1.0) for up in ups]
    return np.asarray((seen_m @ np.linalg.inv(np.reshape(view, (4, 4))))[:, :3] - camera[11])
