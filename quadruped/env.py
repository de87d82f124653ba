"""The Gymnasium environment. docs/environment.md describes it."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, Literal, NamedTuple, Self

import gymnasium
import numpy as np
from pydantic import Field, model_validator

from quadruped import defaults
from quadruped.agents.protocol import Lesson, TaskSpec
from quadruped.agents.transition import Motion
from quadruped.errors import InputError, unknown
from quadruped.physics import EngineName, default_hz, default_iterations, engine_named
from quadruped.physics.controller import Controller, Timing
from quadruped.physics.footing import Footing
from quadruped.physics.interface import Contact, Physics, State, turned
from quadruped.render.camera import Camera
from quadruped.render.viewer import Viewer, open_viewer
from quadruped.robot.kinematics import Kinematics
from quadruped.robot.model import Robot
from quadruped.robot_files.load import RobotLike, load_robot
from quadruped.settings import Settings
from quadruped.tasks.registry import TASKS, TaskName
from quadruped.tasks.step import Movement, Reward, Step, step_of
from quadruped.world import PUSH_INTERVAL_S, World, draw_episode, joints_named

RESET_JITTER_RAD = 0.05
RENDER_MODES = ["human", "rgb_array"]


class EnvSettings(Settings):
    task: TaskName = "straight"
    engine: EngineName = Field(default_factory=lambda: defaults.ENGINE)
    physics_hz: Annotated[int, Field(ge=60, le=10_000)] | None = None  # by default, to suit the robot
    solver_iterations: Annotated[int, Field(ge=1, le=10_000)] | None = None  # Bullet's; likewise
    period_s: Annotated[float, Field(ge=0.01, le=5)] | None = None  # by default, the task's
    episode_s: Annotated[float, Field(ge=1, le=3600)] = 20.0
    imu: bool = False

    @model_validator(mode="after")
    def _is_for_its_engine(self) -> Self:
        if self.solver_iterations and self.engine != "bullet":
            raise ValueError("solver_iterations is for Bullet, and MuJoCo's solver needs none. Leave it out")
        return self

    @property
    def action_s(self) -> float:
        """The period, whether or not it is set."""
        return self.period_s or TASKS[self.task].default_period_s

    def resolved_for(self, robot: Robot) -> Self:
        """With the defaults that depend on the robot and the task filled in."""
        physics_hz = self.physics_hz or TASKS[self.task].default_hz(robot, self.engine)
        iterations = (self.solver_iterations or default_iterations(robot)) if self.engine == "bullet" else None
        return self.model_copy(
            update={"physics_hz": physics_hz, "solver_iterations": iterations, "period_s": self.action_s}
        )

    def in_engine(self, engine: str, robot: Robot) -> Self:
        """For another engine. A rate that was the default for this one becomes the default for that."""
        # Up to run format 3, Bullet had the plain rate on every task.
        usual_hz = (TASKS[self.task].default_hz(robot, self.engine), default_hz(robot))
        kept = self.model_copy(update={"physics_hz": None}) if self.physics_hz in usual_hz else self
        return self.checked(kept.model_dump() | {"engine": engine, "solver_iterations": None}, "env.")


class Frame(NamedTuple):
    """What an observer is shown after each step of the physics."""

    time_s: float  # since the reset
    state: State
    contacts: list[Contact]
    torques_nm: np.ndarray


class QuadrupedEnv(gymnasium.Env[np.ndarray, np.ndarray]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 1 / defaults.PERIOD_S}
    last_movement: Movement
    last_step: Step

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
        given = EnvSettings.checked(settings)
        self.world = world if isinstance(world, World) else World.checked(world or {}, "world.")
        if isinstance(world, Mapping):
            self.world.require_weak_joint()
        self.period_s = given.action_s
        self.task = TASKS[given.task](load_robot(robot), given.imu, self.period_s, reward)
        self.robot = self.task.robot
        self.settings = given.resolved_for(self.robot)
        assert self.settings.physics_hz
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": 1 / self.period_s}
        self.observers: list[Callable[[Frame], None]] = []
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (len(self.robot.joints),), np.float32)
        bounds = self.task.layout.bounds.astype(np.float32)
        self.observation_space = gymnasium.spaces.Box(-bounds, bounds)

        self._timing = Timing(self.period_s, self.settings.physics_hz)
        self._episode_steps = max(1, round(self.settings.episode_s / self.period_s))
        self._middle_rad = self.robot.angles_rad(np.zeros(len(self.robot.joints)))
        self._reach_rad = self.robot.high_rad - self._middle_rad
        self._leg_length_m = self.robot.leg_length_m
        self._stuck = joints_named(self.robot, self.world.stuck_joint)
        joints_named(self.robot, self.world.weak_joint)  # a wrong name is refused now, not at the reset
        self._kinematics = Kinematics(self.robot)
        self._footing = Footing(self.robot)
        self._camera: Camera | None = None
        self._viewer: Viewer | None = None
        engine = engine_named(self.settings.engine)
        self._physics: Physics | None = engine.simulate(
            self.robot, self._timing.step_s, self.world.is_rough, self.settings.solver_iterations
        )

    @property
    def physics(self) -> Physics:
        """Raises once the environment is closed, when Bullet gives its simulation's number to the next."""
        if self._physics is None:
            raise gymnasium.error.ClosedEnvironmentError("This environment has been closed. Make a new one.")
        return self._physics

    @property
    def task_spec(self) -> TaskSpec:
        """What an agent is told."""
        mirror = self.robot.mirror if self.world.is_even_handed else None
        return TaskSpec(
            self.observation_space,
            self.action_space,
            parts=self.task.layout.places,
            period_s=self.period_s,
            episode_s=self.settings.episode_s,
            mirror_order=mirror.order if mirror else None,
            mirror_sign=mirror.sign if mirror else None,
            sensor_mirror_sign=self.task.layout.mirror_sign,
            legs=self.task.legs,
            score=self.task.score,
            rewards_heading=self.task.rewards_heading,
        )

    @property
    def motion(self) -> Motion:
        """How the robot moved in the last step."""
        step = self.last_step
        return Motion(
            forward_legs=step.forward / step.leg_length,
            sideways_legs=step.sideways / step.leg_length,
            turn_rad=step.turn,
            heading_rad=step.heading,
            tilt_rad=step.tilt,
            slip_legs=step.slip / step.leg_length,
            off_feet=step.off_feet,
            lifts_legs=step.lifts / step.leg_length,
            command=step.command,
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """`options` may have a `command`, as `drive` takes it, or an agent's whole `lesson`."""
        super().reset(seed=seed)
        for name in (options or {}).keys() - {"command", "lesson"}:
            raise unknown("option of reset", str(name), ["command"])
        lesson: Lesson | None = (options or {}).get("lesson")
        command = lesson.command if lesson else (options or {}).get("command")
        jitter_rad = self.np_random.uniform(-RESET_JITTER_RAD, RESET_JITTER_RAD, len(self.robot.joints))
        angles_rad = np.clip(self.robot.stance_rad + jitter_rad, *self.robot.limits_rad)
        world = self.world.filled_with(lesson.world) if lesson else self.world
        world_rng = np.random.default_rng(lesson.world_seed) if lesson else self.np_random
        self.episode = draw_episode(world, self.robot, world_rng)
        bumps = self.episode.conditions.bumps
        height_m = (bumps.height_m if bumps else 0.0) - float(self._kinematics.lowest_m(angles_rad).min())
        self.physics.reset(height_m, angles_rad, self.episode.conditions)
        self._controller = Controller(self.task.easing, self._timing, angles_rad, self.episode.latency_s)
        self.task.reset(self.np_random)
        if command is not None:
            self.task.set_command(command)
        self._steps = 0
        self._heading_rad = 0.0
        if self.render_mode == "human":
            self.render()
        info = {"position": np.array([0.0, 0.0, height_m]), "heading": 0.0, "forward": 0.0, "turn": 0.0, "tilt": 0.0}
        info |= {"angles": angles_rad, "action": np.zeros_like(angles_rad), "fell": False}
        return self._observe(angles_rad), info

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        action = np.asarray(action, float)
        if action.shape != self._middle_rad.shape or not math.isfinite(action.sum()):
            raise InputError(f"An action must be {len(self._middle_rad)} finite numbers, but it was {action}.")
        self.last_movement = self._move(np.minimum(np.maximum(action, -1.0), 1.0))
        self.last_step = step = step_of(self.last_movement, self._heading_rad, self._leg_length_m, self.period_s)
        self._heading_rad = step.heading
        self._steps += 1

        terms = self.task.reward_terms(step)
        info = {
            "position": self.physics.row[:3].copy(),
            "heading": step.heading,
            "forward": step.forward,
            "turn": step.turn,
            "tilt": step.tilt,
            "angles": step.angles,
            "action": step.action,
            "fell": step.fell,
        }
        for name, value in terms.items():
            info[f"reward_{name}"] = value
        self.task.advance(self.np_random)
        truncated = self._steps >= self._episode_steps
        return self._observe(step.angles), float(sum(terms.values())), step.fell, truncated, info

    def drive(self, forward_m_s: float, sideways_m_s: float, turn_rad_s: float) -> None:
        """Set the drive task's command until the next call or reset. The next observation has it."""
        self.task.set_command((forward_m_s, sideways_m_s, turn_rad_s))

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

        def show(frame: Frame) -> None:
            viewer.show(self.physics.step_s, frame.state, self.episode.conditions.bumps)
            if not viewer.is_open:
                self.observers = [observer for observer in self.observers if observer is not show]

        self._viewer = viewer
        self.observers.append(show)

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            self._camera = self._camera or Camera(self.robot)
            return self._camera.picture(self.physics.state(), self.episode.conditions)
        if self.render_mode == "human" and self._viewer is None:
            self.show_in(open_viewer(self.robot, self.world.is_rough))
        return None

    def close(self) -> None:
        if self._viewer is not None:
            self._viewer.close()
        if self._physics is not None:
            self._physics.close()
        self._physics = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy goes on from the same moment by itself. It has none of those who watch this one."""
        return vars(self) | {"observers": [], "_viewer": None, "_camera": None}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> Literal[False]:
        self.close()
        return False

    def _move(self, action: np.ndarray) -> Movement:
        physics, episode = self.physics, self.episode
        targets_rad = self._middle_rad + self._reach_rad * action + episode.offsets_rad
        if self._stuck:
            targets_rad[self._stuck] = self.robot.stance_rad[self._stuck]
        if episode.push_m_s and self.np_random.uniform() < self.period_s / PUSH_INTERVAL_S:
            side_rad = self.np_random.uniform(0, 2 * math.pi)
            physics.push(turned((episode.push_m_s, 0.0, 0.0), side_rad))
        commands_rad = self._controller.commands_rad(targets_rad)
        track = self._advance_observed(commands_rad) if self.observers else physics.advance(commands_rad)
        footfalls = self._footing.measure(track, episode.conditions.bumps)
        return Movement(
            action, self.task.command, track, footfalls, physics.effort(commands_rad, track), physics.has_diverged
        )

    def _advance_observed(self, commands_rad: np.ndarray) -> np.ndarray:
        physics = self.physics
        rows = [physics.row]
        for step, command_rad in enumerate(commands_rad[:, None], 1):
            torques_nm = physics.torques_nm(command_rad[0])
            rows.append(physics.advance(command_rad)[-1])
            time_s = self._steps * self.period_s + step * physics.step_s
            frame = Frame(time_s, physics.state(), physics.contacts(), torques_nm)
            for observer in self.observers:
                observer(frame)
        return np.array(rows)

    def _observe(self, angles_rad: np.ndarray) -> np.ndarray:
        readings_rad = {"angles": angles_rad - self.episode.offsets_rad}
        if self.settings.imu:
            state = self.physics.state()
            x, y, z = -(self.episode.conditions.gravity_m_s2 @ state.pose[:3, :3])
            readings_rad["roll"] = np.array([math.atan2(y, z)])
            readings_rad["pitch"] = np.array([math.atan2(-x, math.hypot(y, z))])
            readings_rad["heading"] = np.array([state.heading_rad])
        if self.episode.noise_rad:
            for reading_rad in readings_rad.values():
                reading_rad += self.np_random.normal(0.0, self.episode.noise_rad, len(reading_rad))
        return self.task.layout.observation({**readings_rad, **self.task.readings})
