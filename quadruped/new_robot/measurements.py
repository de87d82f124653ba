"""What a maker has measured, with the rest filled in, and refused if no robot could be like that."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from quadruped.errors import InputError
from quadruped.robot.model import GRAVITY_M_S2
from quadruped.robot_files import quantities
from quadruped.robot_files.overrides import Mass, ServoName
from quadruped.robot_files.servo_table import ServoModel, servo_named
from quadruped.settings import Settings

LENGTHS_M = (0.005, 1.5)
LEAST_LEG_M = 0.03
USUAL_LEG_M = 0.17
THIGH_SHARES = {("upright", 2): 0.5, ("upright", 3): 0.5, ("sprawling", 2): 0.3, ("sprawling", 3): 0.4}  # of a leg
USUAL_HEIGHTS = {"upright": 0.75, "sprawling": 0.55}  # of the hips, in leg lengths
USUAL_OFFSET = 0.22  # likewise: the short first limb of a leg with three joints
MOST_HIPS = 2.0  # times the body
LIMB_RATIOS = (0.2, 3.0)  # of the thigh to the shank
LEAST_SPACING = 0.25  # leg lengths between the hips on one side
LEAST_WIDTH = 0.1
MOST_HEIGHT = 2.0
LEAST_DENSITY_KG_M3 = 10.0  # of the whole mass in the body, as of the lightest foam
MOST_DENSITY_KG_M3 = 8000.0  # of the body, as of solid steel
BODY_DENSITY_KG_M3 = 250.0  # with its battery, where no mass is given
LEAST_FRAME_SHARE = 0.05  # of the mass, for what is not servos
COMMON_SERVOS = ("MG90S", "MG996R", "DS3218")  # the weakest first
AMPLE_TORQUE = 0.4  # times weight and leg length

Length = Annotated[float, Field(gt=0), BeforeValidator(quantities.length_m)]


Way = Literal["forward", "back", "left", "right"]
WAYS = {"forward": 1, "back": -1, "left": 1j, "right": -1j}


def _in_pairs(words: Any) -> Any:
    if isinstance(words, list | tuple) and len(words) % 2:
        raise ValueError("give a direction and a length, as in: back 20mm")
    return dict(zip(words[::2], words[1::2])) if isinstance(words, list | tuple) else words


class GivenMeasurements(Settings):
    kind: Literal["upright", "sprawling"] = "upright"
    legs: Annotated[Literal[4, 6, 8], BeforeValidator(int)] = 4
    joints: Annotated[Literal[2, 3], BeforeValidator(int)] = 2
    body: tuple[Length, Length, Length] | None = None
    thigh: Length | None = None
    shank: Length | None = None
    mass: Mass | None = None
    servo: ServoName | None = None
    hips: tuple[Length, Length] | None = None
    height: Length | None = None
    offset: Annotated[float, Field(ge=0), BeforeValidator(quantities.length_m)] | None = None
    knees: Literal["back", "forward", "inward", "outward"] | None = None
    centre_of_mass: Annotated[dict[Way, Length] | None, BeforeValidator(_in_pairs)] = None


@dataclass(frozen=True)
class Measurements:
    kind: str
    legs: int
    joints: int  # in each leg
    body_m: tuple[float, float, float]
    thigh_m: float
    shank_m: float
    mass_kg: float
    servo: ServoModel
    offset_m: float  # from the first axis to the thigh, in a leg of three joints
    knees: str
    hips_m: tuple[float, float] | None  # from the front to the rear ones, and from the left to the right ones
    height_m: float | None  # of the hips
    centre_of_mass_m: complex | None  # ahead of the body's middle, and to its left

    @property
    def leg_m(self) -> float:
        return self.thigh_m + self.shank_m

    @property
    def servos_kg(self) -> float:
        return self.legs * self.joints * self.servo.mass_kg


def measurements_of(given: Mapping[str, Any]) -> Measurements:
    """`given` has the command's options by name. Raises InputError, naming the option, if they are impossible."""
    options = GivenMeasurements.checked(given, "--")
    _refuse_other_units(options)
    _refuse_unused(options)
    thigh_m, shank_m = _limbs_m(options)
    leg_m = thigh_m + shank_m
    body_m = options.body or _usual_body_m(options, leg_m)
    centre = options.centre_of_mass

    def with_servo(name: str) -> Measurements:
        servo = servo_named(name)
        servos_kg = options.legs * options.joints * servo.mass_kg
        mass_kg = options.mass or round(1.2 * servos_kg + BODY_DENSITY_KG_M3 * math.prod(body_m), 3)
        return Measurements(
            kind=options.kind,
            legs=options.legs,
            joints=options.joints,
            body_m=body_m,
            thigh_m=thigh_m,
            shank_m=shank_m,
            mass_kg=mass_kg,
            servo=servo,
            offset_m=(USUAL_OFFSET * leg_m if options.offset is None else options.offset) * (options.joints - 2),
            knees=options.knees or "back",
            hips_m=options.hips,
            height_m=options.height,
            centre_of_mass_m=sum(WAYS[way] * length_m for way, length_m in centre.items()) if centre else None,
        )

    candidates = [with_servo(name) for name in ([options.servo] if options.servo else COMMON_SERVOS)]
    light_enough = [robot for robot in candidates if _has_a_frame(robot)] or candidates[:1]
    chosen = next(filter(_is_strong, light_enough), light_enough[-1])
    _refuse_impossible(chosen)
    return chosen


def _usual_length(options: GivenMeasurements) -> float:
    """Of the body, in leg lengths."""
    spacing = 1.4 if options.legs == 4 else 1.0 if options.kind == "upright" else 0.7
    return 0.3 + spacing * (options.legs // 2 - 1)


def _usual_body_m(options: GivenMeasurements, leg_m: float) -> tuple[float, float, float]:
    if options.hips:
        return options.hips[0] + 0.15 * leg_m, 0.8 * options.hips[1], min(0.26 * leg_m, options.hips[1])
    return _usual_length(options) * leg_m, 0.75 * leg_m, 0.26 * leg_m


def _limbs_m(options: GivenMeasurements) -> tuple[float, float]:
    share = THIGH_SHARES[options.kind, options.joints]
    leg_m = USUAL_LEG_M
    if options.thigh:
        leg_m = options.thigh / share
    elif options.shank:
        leg_m = options.shank / (1 - share)
    elif options.height:
        leg_m = options.height / USUAL_HEIGHTS[options.kind]
    elif options.hips:
        leg_m = options.hips[0] / (_usual_length(options) - 0.15)
    elif options.body:
        leg_m = options.body[0] / _usual_length(options)
    return options.thigh or share * leg_m, options.shank or (1 - share) * leg_m


def _has_a_frame(robot: Measurements) -> bool:
    return robot.servos_kg <= (1 - LEAST_FRAME_SHARE) * robot.mass_kg


def _is_strong(robot: Measurements) -> bool:
    return robot.servo.torque_nm >= AMPLE_TORQUE * robot.mass_kg * GRAVITY_M_S2 * robot.leg_m


def _refuse_other_units(options: GivenMeasurements) -> None:
    lengths_m = [("thigh", options.thigh), ("shank", options.shank), *(("body", side) for side in options.body or ())]
    lengths_m += [("height", options.height), *(("hips", spacing) for spacing in options.hips or ())]
    for name, length_m in lengths_m:
        if length_m and not LENGTHS_M[0] <= length_m <= LENGTHS_M[1]:
            raise InputError(
                f"--{name} has {length_m:g} m, outside {LENGTHS_M[0]} to {LENGTHS_M[1]} m. "
                "Lengths are in metres, or have a unit, as in 80mm."
            )


def _refuse_unused(options: GivenMeasurements) -> None:
    if options.offset is not None and options.joints != 3:
        raise InputError("--offset is for the first limb of a leg with three joints. Leave it out, or give --joints 3.")
    if options.knees and options.kind != "upright":
        raise InputError("--knees is for upright legs, since sprawling ones have theirs up. Leave it out.")


def _refuse_impossible(robot: Measurements) -> None:
    length_m, width_m, height_m = robot.body_m
    leg_m = robot.leg_m
    least_length_m = LEAST_SPACING * leg_m * (robot.legs // 2)
    if leg_m < LEAST_LEG_M:
        raise InputError(f"--thigh and --shank make a leg of {leg_m:.3g} m, too short for any servo. Lengthen them.")
    if not LIMB_RATIOS[0] <= robot.thigh_m / robot.shank_m <= LIMB_RATIOS[1]:
        raise InputError(
            f"--thigh must be {LIMB_RATIOS[0]:g} to {LIMB_RATIOS[1]:g} times --shank, or the leg cannot step. "
            f"They are {robot.thigh_m:g} and {robot.shank_m:g} m."
        )
    if robot.offset_m > leg_m:
        raise InputError(f"--offset is {robot.offset_m:g} m, longer than the leg. It is in metres, or has a unit.")
    if robot.hips_m and not (least_length_m <= robot.hips_m[0] <= MOST_HIPS * length_m):
        raise InputError(
            f"--hips must be {least_length_m:.3g} m or more from front to rear, and at most twice the --body. "
            "Give that spacing first, and then the one from left to right."
        )
    if robot.hips_m and robot.hips_m[1] > MOST_HIPS * (width_m + leg_m):
        raise InputError(f"--hips are {robot.hips_m[1]:g} m from left to right, far wider than the body. Check both.")
    if length_m < least_length_m:
        raise InputError(f"--body is too short for {robot.legs} such legs. It needs {least_length_m:.3g} m or more.")
    if width_m < LEAST_WIDTH * leg_m or height_m > MOST_HEIGHT * min(width_m, length_m):
        raise InputError(
            "--body is too narrow or too tall to stay upright. Give its length, width and height, in turn."
        )
    if not _has_a_frame(robot):
        raise InputError(
            f"--mass is {robot.mass_kg:g} kg, but its {robot.legs * robot.joints} {robot.servo.name} servos "
            f"alone weigh {robot.servos_kg:.3g} kg. Give the whole robot's mass, or another --servo."
        )
    if robot.mass_kg < LEAST_DENSITY_KG_M3 * math.prod(robot.body_m):
        raise InputError(f"--mass is {robot.mass_kg:g} kg, less than such a --body of foam. Check both.")
    if robot.mass_kg - robot.servos_kg > MOST_DENSITY_KG_M3 * math.prod(robot.body_m):
        raise InputError(
            f"--mass is {robot.mass_kg:g} kg, more than such a body of solid steel. "
            "It is in kg, or has a unit, as in 270g."
        )
