"""A robot, resolved: everything that an engine, a view or an export needs to know."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from quadruped.mirror import Mirror

GRAVITY_M_S2 = 9.81
SPIN_UP_S = 0.03  # of a typical hobby servo
UNMEASURED_BULLET_RATE_FACTOR = 2  # which few robots need more than
TO_CHECK = "CHECK: "  # begins those of a robot's repairs that are guesses which decide how it walks
PLAIN_RGB = (0.62, 0.65, 0.70)

ShapeKind = Literal["box", "sphere", "cylinder", "capsule", "mesh"]


@dataclass(frozen=True, eq=False)
class Shape:
    """A primitive along its own z axis, or a mesh. A collision mesh is convex."""

    kind: ShapeKind
    pose: np.ndarray  # 4 x 4, in the body's frame
    size_m: tuple[float, ...] = ()  # box: its sides; sphere: radius; cylinder, capsule: radius, length
    vertices: np.ndarray = field(default_factory=lambda: np.zeros((0, 3)))
    faces: np.ndarray = field(default_factory=lambda: np.zeros((0, 3), np.int32))
    rgb: tuple[float, ...] = PLAIN_RGB


@dataclass(frozen=True, eq=False)
class Body:
    """A rigid part: a link, with every link that is fixed to it."""

    name: str
    mass_kg: float
    centre_m: np.ndarray  # of mass
    inertia: np.ndarray  # 3 x 3 in kg m^2, about the centre of mass
    collisions: tuple[Shape, ...]
    visuals: tuple[Shape, ...]

    def inertia_about(self, axis: np.ndarray) -> float:
        """In kg m^2, about an axis through the origin of its frame."""
        arm_m = np.cross(axis, self.centre_m)
        return float(axis @ self.inertia @ axis + self.mass_kg * arm_m @ arm_m)


@dataclass(frozen=True, eq=False)
class Joint:
    """A hinge and its servo. Joint i moves body i + 1; body 0 is the trunk."""

    name: str
    parent: int  # a body
    origin: np.ndarray  # 4 x 4, in the parent's frame
    axis: np.ndarray
    limits_rad: tuple[float, ...]  # lower and upper, or empty for a joint that turns freely
    torque_nm: float  # at stall
    speed_rad_s: float  # with no load
    damping_nm_s: float
    drive_rad_s: float = 0.0  # how fast the controller moves its command towards a new pose, at most
    spin_up_s: float = SPIN_UP_S  # the time constant of its speed, with no load


@dataclass(frozen=True, eq=False)
class Leg:
    joints: tuple[int, ...]  # from the hip outwards
    tip_m: np.ndarray  # the foot, in the last body's frame
    length_m: float

    @property
    def foot_body(self) -> int:
        return self.joints[-1] + 1


@dataclass(frozen=True, eq=False)
class Mechanism:
    """Bodies and joints, before a stance or a range has been chosen."""

    bodies: tuple[Body, ...]
    joints: tuple[Joint, ...]
    legs: tuple[Leg, ...]

    @property
    def mass_kg(self) -> float:
        return sum(body.mass_kg for body in self.bodies)

    @property
    def leg_length_m(self) -> float:
        return float(np.median([leg.length_m for leg in self.legs]))

    @property
    def joint_names(self) -> list[str]:
        return [joint.name for joint in self.joints]

    @property
    def limits_rad(self) -> np.ndarray:
        """Lower limits and upper limits, infinite where there are none."""
        return np.array([joint.limits_rad or (-np.inf, np.inf) for joint in self.joints]).T

    @property
    def pendulum_time_s(self) -> float:
        """sqrt(leg length / g): the time scale by which motions of different sizes compare."""
        return float(np.sqrt(self.leg_length_m / GRAVITY_M_S2))


@dataclass(frozen=True, eq=False)
class Robot(Mechanism):
    """The trunk's frame is at its centre of mass, with x forward, y left and z up."""

    name: str
    source: str  # the name of the file that was read
    forward: str  # in the file's own axes, such as "+x"
    up: str
    friction: float
    servo_lag_s: float  # the controller eases its command towards a new pose with this time constant
    stance_rad: np.ndarray
    low_rad: np.ndarray  # the working range: what -1 and 1 mean
    high_rad: np.ndarray
    wide_low_rad: np.ndarray  # the range for smooth gaits, which keep their balance over a wider one
    wide_high_rad: np.ndarray
    mirror: Mirror | None
    colliding_bodies: tuple[tuple[int, int], ...] = ()  # pairs that can meet in the working range
    wide_colliding_bodies: tuple[tuple[int, int], ...] = ()
    rate_factor: int = 1  # times the usual rate of the physics, at which very light links would tremble
    bullet_rate_factor: int = UNMEASURED_BULLET_RATE_FACTOR  # times that again, for a quick gait to keep its path
    stands: bool = False
    repairs: tuple[str, ...] = ()

    @property
    def guesses(self) -> list[str]:
        return [line.removeprefix(TO_CHECK) for line in self.repairs if line.startswith(TO_CHECK)]

    def angles_rad(self, scaled: np.ndarray) -> np.ndarray:
        """Joint angles for values from -1 to 1."""
        return self.low_rad + (scaled + 1.0) / 2.0 * (self.high_rad - self.low_rad)

    def action_for(self, angles_rad: np.ndarray) -> np.ndarray:
        """The inverse of `angles_rad`."""
        return np.asarray(2.0 * (angles_rad - self.low_rad) / (self.high_rad - self.low_rad) - 1.0)

    def widened(self) -> Robot:
        """The robot with the wide range as its working range."""
        return replace(
            self, low_rad=self.wide_low_rad, high_rad=self.wide_high_rad, colliding_bodies=self.wide_colliding_bodies
        )
