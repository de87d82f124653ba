"""Every command's options. It imports none of their work, so that --help is quick."""

import argparse
import math
from argparse import ArgumentParser
from pathlib import Path
from typing import NoReturn

from quadruped import defaults
from quadruped.agents.registry import AGENTS
from quadruped.errors import InputError
from quadruped.paths import user_path

BUNDLED = " or ".join(defaults.BUNDLED_ROBOTS)
ROBOT_HELP = f"{', '.join(defaults.BUNDLED_ROBOTS)}, or a URDF, xacro or MJCF file"
MINUTES_HELP = f"default: {defaults.MINUTES:g}, or {defaults.CPG_MINUTES:g} for cpg; ppo has more on the drive task"
MAX_PORT = 65_000  # which leaves some to go on to
BENCHMARK_PARTS = (
    "simulation",
    "stepping",
    "terrain",
    "commands",
    "learners",
    "recording",
    "learning",
    "ppo",
    "studies",
)


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def make_parser() -> Parser:
    """Its result has the command's options, and `script`: the module in this folder that runs it."""
    parser = Parser(prog="quadruped", description="A simulated legged robot learns to walk.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, script, add_options in (
        ("train", "train", _train),
        ("evaluate", "evaluate", _evaluate),
        ("play", "play", _play),
        ("record", "record", _record),
        ("inspect", "inspect_robot", _inspect),  # scripts/inspect.py would hide the standard library's
        ("new", "new", _new),
        ("report", "report", _report),
        ("compare", "compare", _compare),
        ("reproduce", "reproduce", _reproduce),
        ("export", "export", _export),
        ("benchmark", "benchmark", _benchmark),
    ):
        about = add_options.__doc__
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        add_options(command)
        command.set_defaults(script=script)
    return parser


def _train(parser: ArgumentParser) -> None:
    """Train a robot to walk."""
    add = parser.add_argument
    add("--robot", metavar="NAME|FILE", help=f"{ROBOT_HELP} (default: {defaults.ROBOT})")
    add("--agent", metavar="NAME", help=f"{', '.join(AGENTS)}, or package.module:Class (default: {defaults.AGENT})")
    add("--seed", type=int, metavar="N", help=f"default: {defaults.SEED}")
    add("--minutes", type=float, metavar="M", help=f"robot time, in total ({MINUTES_HELP})")
    add("--out", metavar="RUN", help=f"a new folder for the run (default: one under {defaults.RUNS_FOLDER}/)")
    _add_engine(parser)
    add("--config", metavar="FILE.toml", help="settings, which the other options override")
    _add_set(parser, "agent.discount=0.9")
    add("--resume", metavar="RUN", help="go on with a run")
    add("--from", dest="start_from", metavar="RUN", help="start a new run from what this one has learned")
    add("--watch", action="store_true", help="show it learning in a window, or without PyBullet in a browser")
    _add_browser(parser)
    add("--tensorboard", action="store_true", help="log the curve and each reward term in the run's tensorboard/")
    add("--reward", metavar="MODULE:FUNCTION", help="your own reward")
    _add_task(parser)
    add("--env", metavar="GYMNASIUM_ID", help="another environment, in place of the robot")
    add("--steps", type=int, metavar="N", help="the budget in actions; needed with --env")


def _evaluate(parser: ArgumentParser) -> None:
    """Give a run's gait the gait test."""
    _add_run(parser)
    _add_conditions(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    _add_drive(parser, "measure how it obeys this command")
    parser.add_argument("--stress", action="store_true", help="also find where it stops walking")
    parser.add_argument("--course", action="store_true", help="also find the highest obstacles that it passes")


def _play(parser: ArgumentParser) -> None:
    """Watch a run's gait in a window or a browser."""
    _add_run(parser)
    _add_conditions(parser)
    parser.add_argument("--seconds", type=float, default=math.inf, metavar="S", help="close after this robot time")
    _add_browser(parser)
    parser.add_argument("--serial", metavar="PORT", help="also drive the real robot whose sketch is on this port")


def _add_browser(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--browser", action="store_true", help="watch it in a browser, in place of PyBullet's window")
    add("--port", type=port, metavar="N", help=f"the browser's, or the next free (default: {defaults.PORT})")


def _record(parser: ArgumentParser) -> None:
    """Record a run's gait as a video or a film strip. It needs no display."""
    add = parser.add_argument
    _add_run(parser)
    add("--out", type=path, required=True, metavar="FILE", help=".mp4, .gif, or .png for a film strip")
    add("--seconds", type=float, metavar="S", help=f"of a video (default: {defaults.VIDEO_S:g})")
    add("--montage", action="store_true", help="show several moments of training side by side")
    add("--course", action="store_true", help="show each obstacle, at the highest level that it passes")
    _add_drive(parser, "in place of a tour of commands")
    _add_conditions(parser)


def _inspect(parser: ArgumentParser) -> None:
    """Show what was understood of a robot file."""
    add = parser.add_argument
    add("robot", metavar="NAME|FILE", help=ROBOT_HELP)
    add("--json", action="store_true", help="print one JSON object, and draw no picture unless asked")
    add("--picture", type=path, metavar="FILE.png", help=f"default: {defaults.RUNS_FOLDER}/NAME-stance.png")
    add("--write-settings", action="store_true", help="write the values to a TOML file beside the robot")
    _add_set(parser, "robot.forward=-y")


def _new(parser: ArgumentParser) -> None:
    """Write a URDF from a few measurements. Lengths are in m and the mass in kg, or have a unit, as in 8cm."""
    add = parser.add_argument
    add("file", type=path, metavar="FILE.urdf")
    add("--kind", metavar="upright|sprawling", help="legs under it as a dog's (the default), or beside it as an ant's")
    add("--legs", metavar="4|6|8", help="default: 4")
    add("--joints", metavar="2|3", help="in each leg (default: 2)")
    add("--body", nargs=3, metavar=("LENGTH", "WIDTH", "HEIGHT"), help="default: to suit the legs")
    add("--thigh", metavar="M", help="between the axes of a leg's last two joints")
    add("--shank", metavar="M", help="from the last axis to the tip of the foot")
    add("--mass", metavar="KG", help="of the whole robot (default: to suit its size and servos)")
    add("--servo", metavar="NAME", help="such as MG996R (default: one that suits its size)")
    add("--hips", nargs=2, metavar=("LENGTH", "WIDTH"), help="between the front and rear hips, and the left and right")
    add("--height", metavar="M", help="of the hips' axes above the floor, as it stands")
    add("--offset", metavar="M", help="with three joints: sideways from the first axis to the thigh")
    add("--knees", metavar="back|forward|inward|outward", help="the way that upright legs' knees point (default: back)")
    add("--centre-of-mass", nargs="+", metavar="WAY M", help="from the body's middle, as in: back 20mm left 5mm")


def _report(parser: ArgumentParser) -> None:
    """Write one self-contained HTML page about runs or studies."""
    add = parser.add_argument
    add("runs", nargs="+", metavar="RUN", help=f"run folders, study folders, {BUNDLED}")
    add("--out", type=path, metavar="FILE.html", help="default: report.html in the one folder given, or here")
    _add_trusted_code(parser)


def _compare(parser: ArgumentParser) -> None:
    """Run agents x robots x settings x seeds on all cores. Run it again to go on after a stop."""
    add = parser.add_argument
    add("--agents", metavar="A,B", help=f"default: {defaults.AGENT}")
    add("--robots", "--robot", metavar="A,B", help=f"names or files (default: {defaults.ROBOT})")
    add("--minutes", type=float, metavar="M", help=f"robot time for each run ({MINUTES_HELP})")
    add("--out", type=path, required=True, metavar="DIR")
    _add_engine(parser)
    _add_task(parser)
    add("--config", type=path, metavar="FILE.toml", help="the study, which the other options override")
    _add_set(parser, "world.randomize=true")
    add("--vary", action="append", default=[], metavar="KEY=A,B", help="a setting, and values to try")
    add("--course", action="store_true", help="also find the highest obstacles that each run passes")
    _add_seeds_and_workers(parser)
    add("--cluster", metavar="ADDRESS", help="a Dask scheduler, such as tcp://127.0.0.1:8786")


def _reproduce(parser: ArgumentParser) -> None:
    """Make one of the papers' results as a figure and a table."""
    add = parser.add_argument
    add("name", choices=("gaits", "state-merging", "ablations"))
    add("--out", type=path, default=Path(defaults.RUNS_FOLDER, "reproduce"), metavar="DIR", help="default: %(default)s")
    add("--minutes", type=float, metavar="M", help="robot time for each run (default: the paper's)")
    _add_engine(parser)
    _add_seeds_and_workers(parser)


def _export(parser: ArgumentParser) -> None:
    """Write a run's gait as C with an Arduino sketch, as plain Python, ONNX or a CSV of poses, or for OpenCat."""
    add = parser.add_argument
    _add_run(parser)
    add("--format", choices=defaults.EXPORT_FORMATS, required=True)
    add("--out", type=path, required=True, metavar="PATH", help="a new file; for c, a .h file or a folder")
    add("--open-loop", action="store_true", help="export only the forward cycle of poses, which any agent has")
    add("--driver", choices=defaults.DRIVERS, help="what the sketch's servos are wired to (default: pins)")
    add("--board", choices=(*defaults.BOARDS, *defaults.OPENCAT_BOARDS), help="whose pins and memory it must fit")
    add("--imu", choices=defaults.IMUS, help="the sketch reads this, to hold its heading and keep level")
    add(
        "--servos", type=path, metavar="FILE.toml", help="your calibration; written if new (default: ROBOT-servos.toml)"
    )


def _benchmark(parser: ArgumentParser) -> None:
    """Measure speed and memory beside the peers. All of it takes about half an hour."""
    add = parser.add_argument
    add("--only", default=",".join(BENCHMARK_PARTS), metavar="A,B", help=f"some of: {', '.join(BENCHMARK_PARTS)}")
    add("--robot", action="append", metavar="NAME|FILE", help="to simulate and inspect; may be repeated")
    add("--seeds", type=positive, default=defaults.STUDY_SEEDS, metavar="N", help="default: %(default)s")
    add("--study-runs", type=positive, default=1000, metavar="N", help="default: %(default)s")
    add("--json", action="store_true", help="print one JSON object")


def _add_engine(parser: ArgumentParser) -> None:
    parser.add_argument("--engine", choices=defaults.ENGINES, help=f"default: {defaults.ENGINE}")


def _add_task(parser: ArgumentParser) -> None:
    parser.add_argument("--task", metavar="NAME", help="straight, drive, or package.module:Class for your own")


def _add_set(parser: ArgumentParser, example: str) -> None:
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help=f"a setting, such as {example}")


def _add_run(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help=f"a run folder, or {BUNDLED} for a bundled gait")
    _add_trusted_code(parser)


def _add_trusted_code(parser: ArgumentParser) -> None:
    parser.add_argument("--agent", metavar="MODULE:CLASS", help="your own agent, if the run was made with it")
    parser.add_argument("--task", metavar="MODULE:CLASS", help="your own task, if the run was made with it")
    parser.add_argument("--env", metavar="MODULE:ID", help="your own environment, if the run was made with it")
    parser.add_argument("--reward", metavar="MODULE:FUNCTION", help="your own reward, to see the return by it")


def _add_conditions(parser: ArgumentParser) -> None:
    parser.add_argument("--robot", metavar="NAME|FILE", help="try the gait on another body with the same joints")
    parser.add_argument("--engine", choices=defaults.ENGINES, help="default: the one it was trained in")
    parser.add_argument("--physics-hz", type=int, metavar="N", help="steps of the physics a second")
    parser.add_argument("--perfect-world", action="store_true", help="in place of the one it was trained in")
    _add_set(parser, "world.slope_deg=10")


def _add_drive(parser: ArgumentParser, purpose: str) -> None:
    names = ("FORWARD_M_S", "SIDEWAYS_M_S", "TURN_RAD_S")
    parser.add_argument("--drive", type=float, nargs=3, metavar=names, help=f"{purpose}; left is positive")


def _add_seeds_and_workers(parser: ArgumentParser) -> None:
    parser.add_argument("--seeds", type=positive, metavar="N", help="how many seeds")
    parser.add_argument("--first-seed", type=int, metavar="N", help=f"default: {defaults.SEED}")
    parser.add_argument("--workers", type=positive, metavar="N", help="processes (default: one for each core)")


def path(text: str) -> Path:
    try:
        return user_path(text)
    except InputError as error:  # whose message argparse would drop
        raise argparse.ArgumentTypeError(str(error).rstrip(".")) from None


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is below 1")
    return int(text)


def port(text: str) -> int:
    if not 0 <= int(text) <= MAX_PORT:
        raise argparse.ArgumentTypeError(f"{text} is not from 0 to {MAX_PORT}")
    return int(text)
