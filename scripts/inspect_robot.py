"""Show what was understood of a robot file."""

import json
from argparse import Namespace

from quadruped.render.stance import stance_picture
from quadruped.render.video import write_picture
from quadruped.reports import inspection
from quadruped.robot_files.load import load_robot, robot_file
from quadruped.robot_files.settings_file import write_settings
from quadruped.runs.folder import DEFAULT_PARENT, file_name
from quadruped.scripts.main import main_of
from quadruped.scripts.options import settings_in


def run(options: Namespace) -> None:
    settings = settings_in("robot", options)
    file = robot_file(options.robot)
    robot = load_robot(options.robot, settings, finds_bullets_rate=False)
    written = {}
    if options.write_settings:
        written["settings"] = str(write_settings(robot, file, settings))
    if options.picture or not options.json:
        path = options.picture or DEFAULT_PARENT / f"{file_name(robot.name)}-stance.png"
        write_picture(path, stance_picture(robot))
        written["picture"] = str(path)
    if options.json:
        print(json.dumps(inspection.facts(robot) | {"urdf": str(file.resolve())} | written))
    else:
        inspection.print_facts(robot, written)


if __name__ == "__main__":
    main_of("inspect")
