"""The Gymnasium environment. docs/environment.md describes it."""

import math
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self

import gymnasium
import numpy as np
from pydantic import Field

from quadruped.errors import InputError, unknown
from quadruped.physics import DEFAULT_HZ, Engine, default_iterations, make_physics
from quadruped.physics.interface import Contact, State, turned
from quadruped.posture import has_fallen
from quadruped.reward import Reward, Step, straight_ahead
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.load import RobotLike, load_robot
from quadruped.settings import Settings
from quadruped.world import PUSH_INTERVAL_S, World, draw_episode, joints_named

RESET_JITTER_RAD = 0.05
IMU_SPANS_RAD = np.array([math.pi / 3, math.pi / 3, math.pi])  # what 1 means for roll, pitch and heading
IMU_MIRROR_SIGN = (-1.0, 1.0, -1.0)
RENDER_MODES = ["human", "rgb_array"]


class EnvSettings(Settings):
    engine: Engine = "bullet"
    physics_hz: Annotated[int, Field(ge=60, le=10_000)] = DEFAULT_HZ
    solver_iterations: Annotated[int, Field(ge=1, le=10_000)] | None = None  # Bullet's; by default, to suit the legs
    period_s: Annotated[float, Field(ge=0.01, le=5)] = 0.4
    episode_s: Annotated[float, Field(ge=1, le=3600)] = 20.0
    imu: bool = False


class Frame(NamedTuple):
    """What an observer is shown after each step of the physics."""

    time_s: float  # since the reset
    state: State
    contacts: list[Contact]
    torques_nm: np.ndarray


class QuadrupedEnv(gymnasium.Env[np.ndarray, np.ndarray]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 2.5}

    def __init__(
        self,
        robot: RobotLike = "crawler",
        render_mode: str | None = None,
        reward: Reward | None = None,
        world: World | Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise unknown("render_mode", render_mode, RENDER_MODES)
        self.settings = EnvSettings.checked(settings)
        self.world = world if isinstance(world, World) else World.checked(world or {}, "world.")
        self.period_s = self.settings.period_s
        if (self.world.spread("latency_s") or (0, 0))[1] > self.period_s:
            raise InputError(f"world.latency_s can be one period, {self.period_s} s, at most.")
        self.robot = load_robot(robot)
        iterations = self.settings.solver_iterations or default_iterations(self.robot)
        self.settings = self.settings.model_copy(update={"solver_iterations": iterations})
        self.reward = reward or straight_ahead
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": 1 / self.period_s}
        self.observers: list[Callable[[Frame], None]] = []

        joints = len(self.robot.joints)
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (joints,), np.float32)
        self.observation_space = gymnasium.spaces.Box(-1.0, 1.0, (joints + 3 * self.settings.imu,), np.float32)
        self._substeps = max(1, round(self.period_s * self.settings.physics_hz))
        self._episode_steps = max(1, round(self.settings.episode_s / self.period_s))
        self._middle_rad = self.robot.angles_rad(np.zeros(joints))
        self._reach_rad = self.robot.high_rad - self._middle_rad
        self._leg_length_m = self.robot.leg_length_m
        self._stuck = joints_named(self.robot, self.world.stuck_joint)
        joints_named(self.robot, self.world.weak_joint)  # a wrong name is refused now, not at the reset
        self._kinematics = Kinematics(self.robot)
        self.physics = make_physics(
            self.settings.engine, self.robot, self.period_s / self._substeps, self.world.is_rough, iterations
        )
        self._view: Any = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        jitter_rad = self.np_random.uniform(-RESET_JITTER_RAD, RESET_JITTER_RAD, len(self.robot.joints))
        angles_rad = np.clip(self.robot.stance_rad + jitter_rad, *self.robot.limits_rad)
        self.episode = draw_episode(self.world, self.robot, self.np_random)
        bumps = self.episode.conditions.bumps
        height_m = (bumps.height_m if bumps else 0.0) - float(self._kinematics.lowest_m(angles_rad).min())
        self.physics.reset(height_m, angles_rad, self.episode.conditions)
        self._state = self.physics.state()
        self._steps, self._ticks, self._heading_rad = 0, 0, 0.0
        if self.render_mode == "human":
            self.render()
        start = self._measure(np.zeros(len(angles_rad)))
        return self._observe(start.angles), self._info(start)

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        action = np.asarray(action, float)
        if action.shape != self._middle_rad.shape or not math.isfinite(action.sum()):
            raise InputError(f"An action must be {len(self._middle_rad)} finite numbers, but it was {action}.")
        action = np.minimum(np.maximum(action, -1.0), 1.0)
        self._move(self._middle_rad + self._reach_rad * action + self.episode.offsets_rad)
        step = self._measure(action)
        terms = self.reward(step)
        if not isinstance(terms, Mapping):
            terms = {"custom": terms}
        info = self._info(step)
        for name, value in terms.items():
            info[f"reward_{name}"] = value
        self._steps += 1
        truncated = self._steps >= self._episode_steps
        return self._observe(step.angles), float(sum(terms.values())), step.fell, truncated, info

    def shove(self, angle_rad: float) -> None:
        """Turn the robot where it stands, as a knock would. The next step reports the turn."""
        self.physics.turn(angle_rad)

    def _move(self, targets_rad: np.ndarray) -> None:
        if self._stuck:
            targets_rad[self._stuck] = self.robot.stance_rad[self._stuck]
        if self.episode.push_m_s and self.np_random.uniform() < self.period_s / PUSH_INTERVAL_S:
            side = self.np_random.uniform(0, 2 * math.pi)
            self.physics.push(turned((self.episode.push_m_s, 0.0, 0.0), side))
        delay = round(self.episode.latency_s / self.physics.step_s)
        if delay:
            self._advance(delay)
        self.physics.set_targets(targets_rad)
        self._advance(self._substeps - delay)

    def _advance(self, steps: int) -> None:
        physics = self.physics
        if not self.observers:
            physics.advance(steps)
            self._ticks += steps
            return
        for _ in range(steps):
            physics.advance(1)
            self._ticks += 1
            frame = Frame(self._ticks * physics.step_s, physics.state(), physics.contacts(), physics.torques_nm())
            for observer in self.observers:
                observer(frame)

    def _measure(self, action: np.ndarray) -> Step:
        before, after = self._state, self.physics.state()
        turn = math.remainder(after.heading_rad - before.heading_rad, math.tau)
        # The heading halfway through the step, so that a wagging body is not short-changed.
        cos, sin = math.cos(self._heading_rad + turn / 2), math.sin(self._heading_rad + turn / 2)
        x, y = after.position_m[0] - before.position_m[0], after.position_m[1] - before.position_m[1]
        self._state = after
        self._heading_rad += turn
        return Step(
            forward=cos * x + sin * y,
            sideways=cos * y - sin * x,
            progress=x,
            turn=turn,
            heading=self._heading_rad,
            tilt=math.acos(max(-1.0, min(1.0, after.upright))),
            height=after.position_m[2],
            fell=self._ticks > 0 and has_fallen(self.physics, after),
            angles=np.array(after.angles_rad),
            action=action,
            leg_length=self._leg_length_m,
            period=self.period_s,
        )

    def _observe(self, angles_rad: np.ndarray) -> np.ndarray:
        readings_rad, spans_rad = angles_rad - self.episode.offsets_rad - self._middle_rad, self._reach_rad
        if self.settings.imu:
            x, y, z = -(self.episode.conditions.gravity_m_s2 @ self._state.pose[:3, :3])
            imu_rad = math.atan2(y, z), math.atan2(-x, math.hypot(y, z)), self._state.heading_rad
            readings_rad, spans_rad = np.append(readings_rad, imu_rad), np.append(spans_rad, IMU_SPANS_RAD)
        if self.episode.noise_rad:
            readings_rad += self.np_random.normal(0.0, self.episode.noise_rad, len(readings_rad))
        return np.minimum(np.maximum(readings_rad / spans_rad, -1.0), 1.0).astype(np.float32)

    def _info(self, step: Step) -> dict[str, Any]:
        return {
            "position": np.array(self._state.position_m),
            "heading": step.heading,
            "forward": step.forward,
            "turn": step.turn,
            "tilt": step.tilt,
            "angles": step.angles,
            "action": step.action,
            "fell": step.fell,
        }

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            from quadruped.views.camera import Camera

            self._view = self._view or Camera(self.robot)
            return self._view.picture(self._state, self.episode.conditions)
        if self.render_mode == "human" and self._view is None:
            from quadruped.views.window import Window

            self._view = Window(self)  # it observes every step from now on
        return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> Literal[False]:
        self.close()
        return False

    def close(self) -> None:
        if self.render_mode == "human" and self._view is not None:
            self._view.close()
        self._view = None
        self.physics.close()
