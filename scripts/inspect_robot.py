"""Show what was understood of a robot file."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from quadruped.scripts.main import main_of
from quadruped.scripts.options import ROBOT_HELP, add_set, settings_in


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("robot", metavar="NAME|FILE", help=ROBOT_HELP)
    parser.add_argument("--json", action="store_true", help="print one JSON object, and draw no picture unless asked")
    parser.add_argument("--picture", type=Path, metavar="FILE.png", help="default: runs/NAME-stance.png")
    parser.add_argument(
        "--write-settings", action="store_true", help="write the values to a TOML file beside the robot"
    )
    add_set(parser, "robot.forward=-y")


def run(options: Namespace) -> None:
    from quadruped.robot.load import load_robot, robot_file
    from quadruped.robot.settings_file import write_settings
    from quadruped.views import inspection

    settings, file = settings_in("robot", options), robot_file(options.robot)
    robot = load_robot(options.robot, settings)
    written = {}
    if options.write_settings:
        written["settings"] = str(write_settings(robot, file, settings))
    if options.picture or not options.json:
        written["picture"] = str(inspection.draw_stance(robot, options.picture))
    if options.json:
        print(json.dumps(inspection.facts(robot) | {"urdf": str(file.resolve())} | written))
    else:
        inspection.print_facts(robot, written)


if __name__ == "__main__":
    main_of("inspect")
