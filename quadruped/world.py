"""Imperfect worlds. Each setting is a number, or a [low, high] that every episode draws from."""

import math
import os
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BeforeValidator, PlainSerializer

from quadruped.errors import InputError, unknown
from quadruped.paths import user_path
from quadruped.physics.terrain import OBSTACLES
from quadruped.picture import Picture
from quadruped.robot_files import quantities
from quadruped.settings import Settings, dotted

Spread = tuple[float, float] | None
Length = float | str  # leg lengths, or a text with its unit

LEVEL, COURSE = "level", "course"
TERRAINS = (LEVEL, *OBSTACLES, COURSE)
WEAK_STRENGTH = (0.1, 0.1)
PUSH_INTERVAL_S = 4.0  # on average
# What `randomize` gives to each setting that is not set: the errors of a carefully built hobby robot.
SENSIBLE_SPREAD = {
    "friction": (0.5, 1.0),
    "mass": (0.9, 1.1),
    "payload": (0.0, 0.15),
    "strength": (0.8, 1.1),
    "spin_up": (0.65, 1.5),
    "latency_s": (0.0, 0.04),
    "offset_rad": (0.0, 0.02),
    "noise_rad": (0.0, 0.02),
    "push": (0.0, 0.5),
    "slope_deg": (-3.0, 3.0),
    "side_slope_deg": (-2.0, 2.0),
    "roughness": (0.0, 0.02),
}


def _both_ends(value: Any) -> Any:
    return value if value is None or isinstance(value, list | tuple) else (value, value)


def _within(least: float, most: float) -> AfterValidator:
    def check(spread: Spread) -> Spread:
        if spread is not None and not least <= spread[0] <= spread[1] <= most:
            raise ValueError(f"give a number, or [low, high], from {least} to {most}")
        return spread

    return AfterValidator(check)


def _terrain(value: Any) -> str | Picture | None:
    if isinstance(value, Picture | None):
        return value
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"give {', '.join(TERRAINS)}, or the path of a grey image")
    if (name := str(value).strip().lower()) in TERRAINS:
        return None if name == LEVEL else name
    if not user_path(value).suffix and not user_path(value).is_file():
        raise unknown("terrain", str(value), [*TERRAINS, "the path of a grey image"])
    return Picture(str(user_path(value)))


def _as_text(terrain: object) -> str:
    return str(terrain)


def _length(value: Any) -> Length:
    number = quantities.length_m(value)
    if isinstance(number, bool) or not isinstance(number, int | float | np.number) or not 0 <= number < math.inf:
        raise ValueError('give a number of leg lengths that is not negative, or a length such as "15 mm"')
    return value.strip() if quantities.has_unit(value) else float(number)


def _lengths(value: Any) -> Any:
    if value is not None and len(value := _both_ends(value)) != 2:
        raise ValueError("give one length, or [low, high]")
    return value and tuple(map(_length, value))


Ends = BeforeValidator(_both_ends)


class World(Settings):
    randomize: bool = False
    friction: Annotated[Spread, Ends, _within(0.01, 2)] = None  # in place of the robot's own
    mass: Annotated[Spread, Ends, _within(0.1, 100)] = None  # times every body's
    payload: Annotated[Spread, Ends, _within(0, 100)] = None  # on the trunk, as a share of the robot's mass
    strength: Annotated[Spread, Ends, _within(0, 10)] = None  # times every servo's torque
    spin_up: Annotated[Spread, Ends, _within(0.25, 10)] = None  # times every servo's spin-up time
    latency_s: Annotated[Spread, Ends, _within(0, 10)] = None  # until a command reaches the servos
    offset_rad: Annotated[Spread, Ends, _within(0, 1)] = None  # the largest error in a servo's zero
    noise_rad: Annotated[Spread, Ends, _within(0, 1)] = None  # the deviation of each angle that is read
    noise: dict[str, Annotated[Spread, Ends, _within(0, 1e6)]] = {}  # by part of the observation, in its own unit
    push: Annotated[Spread, Ends, _within(0, 20)] = None  # leg lengths a second, from any side
    slope_deg: Annotated[Spread, Ends, _within(-45, 45)] = None  # uphill ahead
    side_slope_deg: Annotated[Spread, Ends, _within(-45, 45)] = None  # uphill to the left
    roughness: Annotated[Spread, Ends, _within(0, 0.5)] = None  # the bumps' height, in leg lengths
    terrain: Annotated[Any, BeforeValidator(_terrain), PlainSerializer(_as_text, when_used="json-unless-none")] = None
    terrain_height: Annotated[tuple[Length, Length] | None, BeforeValidator(_lengths)] = None
    terrain_size: Annotated[Length, BeforeValidator(_length)] | None = None  # the length of a picture, or of blocks
    ramp_deg: Annotated[Spread, Ends, _within(0, 45)] = None
    weak_joint: str | None = None  # a name or pattern
    weak_strength: Annotated[Spread, Ends, _within(0, 1)] = WEAK_STRENGTH
    stuck_joint: str | None = None  # it stays at the stance

    def spread(self, name: str) -> Spread:
        """The ends between which a setting is drawn, or None where the world is perfect in that."""
        return getattr(self, name) or (SENSIBLE_SPREAD.get(name) if self.randomize else None)

    @property
    def is_course(self) -> bool:
        return bool(self.terrain == COURSE)

    @property
    def picture(self) -> Picture | None:
        return self.terrain if isinstance(self.terrain, Picture) else None

    def off_the_course(self) -> World:
        """With a level floor in place of the course, if it has that."""
        return self.model_copy(update={"terrain": None}) if self.is_course else self

    def given(self) -> dict[str, Any]:
        """The settings that have an effect."""
        unused = self.unused()
        return {name: value for name, value in self if not self._is_default(name) and name not in unused}

    def _is_default(self, name: str) -> bool:
        return bool(getattr(self, name) == World.model_fields[name].default)

    @property
    def is_even_handed(self) -> bool:
        """Whether it treats left and right alike, on average."""
        return not (self.weak_joint or self.stuck_joint or self.picture or sum(self.spread("side_slope_deg") or ()))

    def changed(self, settings: Mapping[str, Any]) -> World:
        """This world, with the settings of a user. Raises InputError if they are refused."""
        if not isinstance(settings, Mapping):
            raise InputError(f"A world is a dict of settings, such as {{'friction': 0.5}}, but it was {settings!r}.")
        world = World.checked(dict(self) | dict(settings), "world.")
        for name, purpose in world.unused().items():
            if name in settings:
                raise InputError(f"world.{name} is for {purpose}, which this world does not have. Leave it out.")
        return world

    def unused(self) -> dict[str, str]:
        has_effect = {
            "weak_strength": ("a world.weak_joint", self.weak_joint),
            "terrain_height": (
                "a world.terrain of step, stairs, blocks or a picture",
                self.terrain in ("step", "stairs", "blocks") or self.picture,
            ),
            "terrain_size": ("a world.terrain of blocks or a picture", self.terrain == "blocks" or self.picture),
            "ramp_deg": ("a world.terrain of ramp", self.terrain == "ramp"),
        }
        return {name: purpose for name, (purpose, has) in has_effect.items() if not (has or self._is_default(name))}

    def filled_with(self, settings: Mapping[str, Any]) -> World:
        """This world, with those of the settings in which it is perfect."""
        unset = {name: value for name, value in settings.items() if self.spread(name) is None}
        return World.checked(dict(self) | unset, "world.") if unset else self

    def in_words(self) -> str:
        """Its settings, as they are typed. Empty for the perfect world."""
        words = []
        for name, value in dotted(self.given()).items():
            if isinstance(value, tuple | float):
                low, high = (end if isinstance(end, str) else f"{end:g}" for end in _both_ends(value))
                value = low if low == high else f"[{low}, {high}]"
            words.append(f"{name}={'true' if value is True else value}")
        return ", ".join(words)
