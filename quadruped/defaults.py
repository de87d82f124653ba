"""The defaults that both the settings and the help texts use. They stand apart so that --help is quick."""

from importlib.util import find_spec
from typing import Literal

ROBOT = "crawler"
BUNDLED_ROBOTS = ("crawler", "strider")
AGENT = "actor-critic"
SEED = 0
MINUTES = 40.0
CPG_MINUTES = 30.0
PPO_MINUTES = 1100.0
PPO_COURSE_MINUTES = 1600.0
STUDY_SEEDS = 10
HAS_BULLET = find_spec("pybullet") is not None
ENGINE: Literal["bullet", "mujoco"] = "bullet" if HAS_BULLET else "mujoco"
ENGINES = ("bullet", "mujoco")
PERIOD_S = 0.4
VIDEO_S = 10.0
EXPORT_FORMATS = ("c", "python", "onnx", "csv", "opencat")
DRIVERS = ("pins", "pca9685")
BOARDS = ("uno", "nano", "mega", "r4", "esp32", "pico")
OPENCAT_BOARDS = ("biboard", "nyboard")
IMUS = ("mpu6050",)
PORT = 8080
RUNS_FOLDER = "runs"
