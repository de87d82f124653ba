"""The Gymnasium environment. docs/environment.md describes it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple, Self

import gymnasium
import numpy as np

from quadruped import defaults
from quadruped.episode import Episode
from quadruped.errors import unknown
from quadruped.physics.interface import Contact, Physics
from quadruped.physics.track import Configuration, Track
from quadruped.render.camera import Camera
from quadruped.render.viewer import Viewer, open_viewer
from quadruped.robot_files.load import RobotLike
from quadruped.simulation import Simulation
from quadruped.tasks.registry import TaskLike
from quadruped.tasks.state import Reward, Step
from quadruped.world import World

RENDER_MODES = ["human", "rgb_array"]
ONLY_COPY = (0,)


class Frame(NamedTuple):
    """What an observer is shown after each step of the physics."""

    time_s: float  # since the reset
    state: Configuration
    contacts: list[Contact]
    torques_nm: np.ndarray


class QuadrupedEnv(gymnasium.Env[np.ndarray, np.ndarray]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 1 / defaults.PERIOD_S}
    last_step: Step
    last_ending: str | None  # the way in which the last step ended the episode, if it did

    def __init__(
        self,
        robot: RobotLike = defaults.ROBOT,
        render_mode: str | None = None,
        reward: Reward | None = None,
        world: World | Mapping[str, Any] | None = None,
        task: TaskLike = "straight",
        **settings: Any,
    ) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise unknown("render_mode", render_mode, RENDER_MODES)
        simulation = Simulation(robot, reward, world, task, settings)
        self._simulation: Simulation | None = simulation
        self.robot, self.world, self.task = simulation.robot, simulation.world, simulation.task
        self.settings, self.period_s = simulation.settings, simulation.period_s
        self.action_space, self.observation_space = simulation.action_space, simulation.observation_space
        self.layout, self.parts = simulation.layout, simulation.layout.places
        self.task_spec = simulation.task_spec
        self._has_own_task = self.settings.has_own_task
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": 1 / self.period_s}
        self.observers: list[Callable[[Frame], None]] = []
        self._camera: Camera | None = None
        self._viewer: Viewer | None = None

    @property
    def simulation(self) -> Simulation:
        """Raises once the environment is closed, when Bullet gives its simulation's number to the next."""
        if self._simulation is None:
            raise gymnasium.error.ClosedEnvironmentError("This environment has been closed. Make a new one.")
        return self._simulation

    @property
    def physics(self) -> Physics:
        return self.simulation.physics

    @property
    def episode(self) -> Episode:
        """What this episode has drawn from the world."""
        return self.simulation.episodes[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """`options` may have a `command`, and changes to the `world` for this episode."""
        simulation = self.simulation
        start = simulation.start_for(options)
        super().reset(seed=seed)
        simulation.rngs = [self.np_random]
        simulation.reset(ONLY_COPY, start)
        if self.render_mode == "human":
            self.render()
        return simulation.observations()[0], _only_copy(simulation.info(simulation.state))

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        simulation = self.simulation
        actions = np.array(action, float, ndmin=2)
        if actions.shape != simulation.state.action.shape:
            raise simulation.refusal_of(action)
        is_watched = self.observers or (self._viewer and self._viewer.is_watched)
        state, terms, endings, is_time_up = simulation.step(actions, (), self._advance_watched if is_watched else None)
        self.last_step = Step(state)
        self.last_ending = None
        for name, has_ended in endings.items():
            if has_ended.item():
                self.last_ending = self.last_ending or name

        info = _only_copy(simulation.info(state))
        reward = 0.0
        for name, values in terms.items():
            info[f"reward_{name}"] = value = values.item()
            reward += value
        if self._has_own_task:
            info |= {f"ending_{name}": has_ended.item() for name, has_ended in endings.items()}
        return simulation.observations()[0], reward, self.last_ending is not None, is_time_up.item(), info

    def drive(self, forward_m_s: float, sideways_m_s: float, turn_rad_s: float) -> None:
        """Set the drive task's command until the next call or reset. The next observation has it."""
        self.simulation.set_command((forward_m_s, sideways_m_s, turn_rad_s), ONLY_COPY)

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

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            self._camera = self._camera or Camera(self.robot)
            return self._camera.picture(self.physics.configuration(), self.episode.conditions)
        if self.render_mode == "human" and self._viewer is None:
            self.show_in(open_viewer(self.robot))
        return None

    def close(self) -> None:
        if self._viewer is not None:
            self._viewer.close()
        if self._simulation is not None:
            self._simulation.physics.close()
        self._simulation = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy goes on from the same moment by itself. It has none of those who watch this one."""
        return vars(self) | {"observers": [], "_viewer": None, "_camera": None}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> Literal[False]:
        self.close()
        return False

    def _advance_watched(self, commands_rad: np.ndarray) -> Track:
        physics = self.physics
        start_s = self.simulation.elapsed_s(0)
        rows = [physics.present.rows.copy()]
        for step in range(commands_rad.shape[1]):
            torques_nm = physics.torques_nm(commands_rad[:, step])[0]
            rows.append(physics.advance(commands_rad[:, step, None]).rows[:, 1:])
            now = physics.configuration()
            if self._viewer:
                self._viewer.show(physics.step_s, now, self.episode.conditions)
            for observer in self.observers:
                observer(Frame(start_s + (step + 1) * physics.step_s, now, physics.contacts(), torques_nm))
        return Track(np.concatenate(rows, axis=1))


def _only_copy(info: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """Its arrays are copies, which a user may change."""
    return {name: rows.item() if rows.ndim == 1 else rows[0].copy() for name, rows in info.items()}
