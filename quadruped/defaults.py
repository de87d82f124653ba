"""The defaults that both the settings and the help texts use. They stand apart so that --help is quick."""

from typing import Final

ROBOT = "crawler"
BUNDLED_ROBOTS = ("crawler", "strider")
AGENT = "actor-critic"
SEED = 0
MINUTES = 40.0
CPG_MINUTES = 30.0
STUDY_SEEDS = 10
ENGINE: Final = "bullet"
ENGINES = ("bullet", "mujoco")
PERIOD_S = 0.4
VIDEO_S = 10.0
RUNS_FOLDER = "runs"
