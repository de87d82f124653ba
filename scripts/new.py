"""Write a URDF from a few measurements."""

from argparse import Namespace

from quadruped.new_robot.measurements import GivenMeasurements
from quadruped.new_robot.write import write_robot
from quadruped.reports.advice import print_commands, shell_words
from quadruped.reports.inspection import standing
from quadruped.robot_files.load import load_robot
from quadruped.scripts.main import main_of


def run(options: Namespace) -> None:
    path = options.file
    given = {name: value for name in GivenMeasurements.model_fields if (value := getattr(options, name)) is not None}
    made = write_robot(path, given)
    body = " x ".join(f"{side_m:.3g}" for side_m in made.body_m)
    print(
        f"Wrote {path}: {made.kind}, {made.mass_kg:g} kg, with a body of {body} m and {made.legs} legs. Each has "
        f"{made.joints} {made.servo.name} servos, a thigh of {made.thigh_m:.3g} m and a shank of {made.shank_m:.3g} m.",
        flush=True,
    )
    print(standing(load_robot(path)))
    file = shell_words([str(path)])
    print_commands({"see it": f"inspect {file}", "teach it to walk": f"train --agent cpg --robot {file}"})


if __name__ == "__main__":
    main_of("new")
