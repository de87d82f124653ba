"""The Gymnasium environment. docs/environment.md describes it."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, Literal, NamedTuple, Self

import gymnasium
import numpy as np
from pydantic import Field

from quadruped import defaults
from quadruped.agents.protocol import Motion, TaskSpec
from quadruped.errors import InputError, unknown
from quadruped.physics import DEFAULT_HZ, EngineName, default_iterations, engine_named
from quadruped.physics.interface import Contact, State, turned
from quadruped.physics.posture import has_fallen
from quadruped.render.camera import Camera
from quadruped.render.viewer import Viewer
from quadruped.render.window import Window
from quadruped.robot.kinematics import Kinematics
from quadruped.robot_files.load import RobotLike, load_robot
from quadruped.settings import Settings
from quadruped.tasks.step import Reward, Step
from quadruped.tasks.straight import Straight
from quadruped.world import PUSH_INTERVAL_S, World, draw_episode, joints_named

RESET_JITTER_RAD = 0.05
RENDER_MODES = ["human", "rgb_array"]


class EnvSettings(Settings):
    engine: EngineName = defaults.ENGINE
    physics_hz: Annotated[int, Field(ge=60, le=10_000)] = DEFAULT_HZ
    solver_iterations: Annotated[int, Field(ge=1, le=10_000)] | None = None  # Bullet's; by default, to suit the legs
    period_s: Annotated[float, Field(ge=0.01, le=5)] = defaults.PERIOD_S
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
        robot: RobotLike = defaults.ROBOT,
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
        self.task = Straight(self.robot, self.settings.imu, reward)
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": 1 / self.period_s}
        self.observers: list[Callable[[Frame], None]] = []

        joints = len(self.robot.joints)
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (joints,), np.float32)
        self.observation_space = gymnasium.spaces.Box(-1.0, 1.0, (self.task.layout.size,), np.float32)
        self._substeps = max(1, round(self.period_s * self.settings.physics_hz))
        self._episode_steps = max(1, round(self.settings.episode_s / self.period_s))
        self._middle_rad = self.robot.angles_rad(np.zeros(joints))
        self._reach_rad = self.robot.high_rad - self._middle_rad
        self._leg_length_m = self.robot.leg_length_m
        self._stuck = joints_named(self.robot, self.world.stuck_joint)
        joints_named(self.robot, self.world.weak_joint)  # a wrong name is refused now, not at the reset
        self._kinematics = Kinematics(self.robot)
        self.physics = engine_named(self.settings.engine).simulate(
            self.robot, self.period_s / self._substeps, self.world.is_rough, iterations
        )
        self._camera: Camera | None = None
        self._viewer: Viewer | None = None

    @property
    def task_spec(self) -> TaskSpec:
        """What an agent is told."""
        # A weak or stuck joint breaks the symmetry that the body was built with.
        mirror = None if self.world.weak_joint or self.world.stuck_joint else self.robot.mirror
        return TaskSpec(
            self.observation_space,
            self.action_space,
            parts=self.task.layout.places,
            period_s=self.period_s,
            mirror_order=mirror.order if mirror else None,
            mirror_sign=mirror.sign if mirror else None,
            sensor_mirror_sign=self.task.layout.mirror_sign,
        )

    @property
    def motion(self) -> Motion:
        """How the trunk moved in the last step."""
        step = self._last_step
        return Motion(
            step.forward / step.leg_length, step.sideways / step.leg_length, step.turn, step.heading, step.tilt
        )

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
        step = self._last_step = self._measure(action)
        terms = self.task.reward_terms(step)
        info = self._info(step)
        for name, value in terms.items():
            info[f"reward_{name}"] = value
        self._steps += 1
        truncated = self._steps >= self._episode_steps
        return self._observe(step.angles), float(sum(terms.values())), step.fell, truncated, info

    def shove(self, angle_rad: float) -> None:
        """Turn the robot where it stands, as a knock would. The next step reports the turn."""
        self.physics.turn(angle_rad)

    @contextmanager
    def observed_by(self, observer: Callable[[Frame], None]) -> Iterator[None]:
        """Have `observer` among the observers for a while."""
        self.observers.append(observer)
        try:
            yield
        finally:
            self.observers.remove(observer)

    def show_in(self, viewer: Viewer) -> None:
        """Show every step of the physics in `viewer`, which is closed with the environment."""
        self._viewer = viewer
        self.observers.append(
            lambda frame: viewer.show(self.physics.step_s, frame.state, self.episode.conditions.bumps)
        )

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
        readings_rad = {"angles": angles_rad - self.episode.offsets_rad}
        if self.settings.imu:
            x, y, z = -(self.episode.conditions.gravity_m_s2 @ self._state.pose[:3, :3])
            readings_rad["roll"] = np.array([math.atan2(y, z)])
            readings_rad["pitch"] = np.array([math.atan2(-x, math.hypot(y, z))])
            readings_rad["heading"] = np.array([self._state.heading_rad])
        if self.episode.noise_rad:
            for reading_rad in readings_rad.values():
                reading_rad += self.np_random.normal(0.0, self.episode.noise_rad, len(reading_rad))
        return self.task.layout.observation(readings_rad)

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
            self._camera = self._camera or Camera(self.robot)
            return self._camera.picture(self._state, self.episode.conditions)
        if self.render_mode == "human" and self._viewer is None:
            self.show_in(Window(self.robot, self.world.is_rough))
        return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> Literal[False]:
        self.close()
        return False

    def close(self) -> None:
        if self._viewer is not None:
            self._viewer.close()
        self.physics.close()
