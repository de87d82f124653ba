"""What `quadruped inspect` shows."""

import math
from collections.abc import Mapping
from typing import Any

from quadruped.reports.terminal import print_table
from quadruped.reports.verdict import NOT_STANDING
from quadruped.robot.limbs import limb_angles, standing_heights_m
from quadruped.robot.model import TO_CHECK, Robot
from quadruped.robot.names import leg_names
from quadruped.robot.statics import standing_shares

MOST_STEADY_SHARE = 0.35  # of stall; a trot stands on half the legs, and so needs twice as much


def facts(robot: Robot) -> dict[str, Any]:
    """What `--json` prints."""
    hips_m, belly_m = standing_heights_m(robot)
    shares, limbs = standing_shares(robot), limb_angles(robot)
    return {
        "name": robot.name,
        "mass_kg": robot.mass_kg,
        "leg_length_m": robot.leg_length_m,
        "standing_height_m": hips_m,
        "clearance_m": belly_m,
        "stands": robot.stands,
        "forward": robot.forward,
        "up": robot.up,
        "friction": robot.friction,
        "symmetric": robot.mirror is not None,
        "joints": [
            {
                "name": joint.name,
                "stance_rad": robot.stance_rad[index],
                "limb_deg": limbs[index].degrees,
                "limb_way": limbs[index].way,
                "range_rad": [robot.low_rad[index], robot.high_rad[index]],
                "wide_range_rad": [robot.wide_low_rad[index], robot.wide_high_rad[index]],
                "limits_rad": joint.limits_rad or None,
                "torque_nm": joint.torque_nm,
                "speed_rad_s": joint.speed_rad_s,
                "spin_up_s": joint.spin_up_s,
                "drive_rad_s": joint.drive_rad_s,
                "standing_share": shares[index],
            }
            for index, joint in enumerate(robot.joints)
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
        "guesses": robot.guesses,
        "repairs": list(robot.repairs),
    }


def print_facts(robot: Robot, written: Mapping[str, str]) -> None:
    print(
        f"{robot.name}: {robot.mass_kg:.3g} kg, {len(robot.legs)} legs of {robot.leg_length_m:.3f} m, "
        f"{len(robot.joints)} joints. Forward is {robot.forward}, up is {robot.up}, friction is {robot.friction:g}."
    )
    hips_m, belly_m = standing_heights_m(robot)
    print(f"Standing, its hips are {1000 * hips_m:.0f} mm above the floor, and its belly {1000 * belly_m:.0f} mm.")
    shares, limbs = standing_shares(robot), limb_angles(robot)
    print_table(
        [
            {
                "leg": name if index == leg.joints[0] else "",
                "joint": f"{index} {robot.joints[index].name}",
                "stance": _degrees(robot.stance_rad[index]),
                "its limb then": str(limbs[index]),
                "range": _degrees(robot.low_rad[index], robot.high_rad[index]),
                "wide range": _degrees(robot.wide_low_rad[index], robot.wide_high_rad[index]),
                "N m": robot.joints[index].torque_nm,
                "rad/s": robot.joints[index].speed_rad_s,
                "to stand": f"{shares[index]:.0%}",
            }
            for name, leg in zip(leg_names(robot), robot.legs)
            for index in leg.joints
        ]
    )
    print("Angles are in degrees. The default task uses the range, and cpg and ppo's drive task use the wide range.")
    routine = [line for line in robot.repairs if not line.startswith(TO_CHECK)]
    print("\n- ".join(["Routine repairs:", *routine]) if routine else "Nothing needed a repair.")
    if robot.guesses:
        print("\n! ".join(["\nCHECK these guesses, which decide how it walks:", *robot.guesses]), end="\n\n")
    print(standing(robot))
    for what, path in written.items():
        print(f"Wrote the {what} to {path}")


def _degrees(*angles_rad: float) -> str:
    return " to ".join(f"{math.degrees(angle_rad):z.0f}" for angle_rad in angles_rad)


def standing(robot: Robot) -> str:
    """Whether it stands, and how hard that is."""
    share = standing_shares(robot).max()
    effort = f"To stand, its busiest servo needs {share:.0%} of its stall torque."
    warning = " It will sag, and may overheat." if share > MOST_STEADY_SHARE else ""
    return f"{'It stands.' if robot.stands else NOT_STANDING} {effort}{warning}"
