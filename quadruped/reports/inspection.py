"""What `quadruped inspect` shows."""

from collections.abc import Mapping
from typing import Any

from quadruped.reports.terminal import print_table
from quadruped.reports.verdict import NOT_STANDING
from quadruped.robot.model import Robot
from quadruped.robot.names import leg_names
from quadruped.robot.statics import standing_shares

MOST_STEADY_SHARE = 0.35  # of stall; a trot stands on half the legs, and so needs twice as much


def facts(robot: Robot) -> dict[str, Any]:
    """What `--json` prints."""
    return {
        "name": robot.name,
        "mass_kg": robot.mass_kg,
        "leg_length_m": robot.leg_length_m,
        "stands": robot.stands,
        "forward": robot.forward,
        "up": robot.up,
        "friction": robot.friction,
        "symmetric": robot.mirror is not None,
        "joints": [
            {
                "name": joint.name,
                "stance_rad": stance_rad,
                "range_rad": [low_rad, high_rad],
                "limits_rad": joint.limits_rad or None,
                "torque_nm": joint.torque_nm,
                "speed_rad_s": joint.speed_rad_s,
                "spin_up_s": joint.spin_up_s,
                "drive_rad_s": joint.drive_rad_s,
                "standing_share": share,
            }
            for joint, stance_rad, low_rad, high_rad, share in zip(
                robot.joints, robot.stance_rad, robot.low_rad, robot.high_rad, standing_shares(robot)
            )
        ],
        "legs": [
            {
                "name": name,
                "joints": [robot.joints[index].name for index in leg.joints],
                "foot": robot.bodies[leg.foot_body].name,
                "length_m": leg.length_m,
            }
            for name, leg in zip(leg_names(robot), robot.legs)
        ],
        "repairs": list(robot.repairs),
    }


def print_facts(robot: Robot, written: Mapping[str, str]) -> None:
    print(
        f"{robot.name}: {robot.mass_kg:.3g} kg, {len(robot.legs)} legs of {robot.leg_length_m:.3f} m, "
        f"{len(robot.joints)} joints. Forward is {robot.forward}, up is {robot.up}, friction is {robot.friction:g}."
    )
    shares = standing_shares(robot)
    print_table(
        [
            {
                "leg": name if index == leg.joints[0] else "",
                "joint": robot.joints[index].name,
                "stance rad": f"{robot.stance_rad[index]:z.2f}",
                "range rad": f"{robot.low_rad[index]:z.2f} to {robot.high_rad[index]:z.2f}",
                "N m": robot.joints[index].torque_nm,
                "rad/s": robot.joints[index].speed_rad_s,
                "of stall to stand": f"{shares[index]:.0%}",
            }
            for name, leg in zip(leg_names(robot), robot.legs)
            for index in leg.joints
        ]
    )
    print(
        "\n- ".join(["Repairs and guesses:", *robot.repairs]) if robot.repairs else "Nothing was repaired or guessed."
    )
    print(standing(robot))
    for what, path in written.items():
        print(f"Wrote the {what} to {path}")


def standing(robot: Robot) -> str:
    """Whether it stands, and how hard that is."""
    share = standing_shares(robot).max()
    effort = f"To stand, its busiest servo needs {share:.0%} of its stall torque."
    warning = " It will sag, and may overheat." if share > MOST_STEADY_SHARE else ""
    return f"{'It stands.' if robot.stands else NOT_STANDING} {effort}{warning}"
