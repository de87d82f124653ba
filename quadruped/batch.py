"""Many copies of the environment as one Gymnasium VectorEnv, which MuJoCo steps on a pool of threads."""

import functools
from collections.abc import Mapping, Sequence
from os import process_cpu_count
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import batch_space

from quadruped import defaults
from quadruped.env import QuadrupedEnv
from quadruped.errors import InputError, unknown
from quadruped.render.camera import Camera
from quadruped.robot_files.load import RobotLike, load_robot
from quadruped.simulation import Outcome, Simulation, Start
from quadruped.tasks.registry import TaskLike
from quadruped.tasks.state import Reward
from quadruped.world import World

MAX_COPIES = 100_000
MAX_THREADS = 1024
RENDER_MODES = ["rgb_array"]

Info = dict[str, Any]


def make_batch(
    num_envs: int = 1,
    threads: int | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    engine: str = "mujoco",
    **arguments: Any,
) -> VectorEnv[Any, Any, Any]:
    """What `gymnasium.make_vec` calls."""
    for name, count, most in (("num_envs", num_envs, MAX_COPIES), ("threads", threads, MAX_THREADS)):
        if count is not None and not (isinstance(count, int | np.integer) and 1 <= count <= most):
            raise InputError(f"{name} must be a whole number from 1 to {most:,}, but it was {count!r}.")
    modes = [mode.value for mode in AutoresetMode]
    if autoreset_mode not in (*AutoresetMode, *modes):
        raise unknown("autoreset_mode", str(autoreset_mode), modes)
    mode = AutoresetMode(autoreset_mode)
    if engine != "bullet":
        return QuadrupedBatch(int(num_envs), int(threads or process_cpu_count() or 1), mode, engine=engine, **arguments)
    if threads and threads > 1:
        raise InputError('Bullet has no threads. For a process for each copy, give vectorization_mode="async".')
    robot = load_robot(arguments.pop("robot", defaults.ROBOT))
    return SyncVectorEnv(
        [functools.partial(QuadrupedEnv, robot, engine=engine, **arguments)] * num_envs, autoreset_mode=mode
    )


class QuadrupedBatch(VectorEnv[np.ndarray, np.ndarray, np.ndarray]):
    def __init__(
        self,
        num_envs: int,
        threads: int,
        autoreset_mode: AutoresetMode,
        robot: RobotLike = defaults.ROBOT,
        render_mode: str | None = None,
        reward: Reward | None = None,
        world: World | Mapping[str, Any] | None = None,
        task: TaskLike = "straight",
        **settings: Any,
    ) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise unknown("render_mode of a batch", render_mode, RENDER_MODES)
        self.simulation = simulation = Simulation(
            robot, reward, world, task, settings, num_envs, min(threads, num_envs)
        )
        self.robot, self.world, self.task = simulation.robot, simulation.world, simulation.task
        self.settings, self.period_s = simulation.settings, simulation.period_s
        self.parts, self.task_spec = simulation.layout.places, simulation.task_spec
        self.num_envs = num_envs
        self.render_mode = render_mode
        self.metadata = {
            "autoreset_mode": autoreset_mode,
            "render_modes": RENDER_MODES,
            "render_fps": 1 / self.period_s,
        }
        self.single_action_space = simulation.action_space
        self.single_observation_space = simulation.observation_space
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._autoreset_mode = autoreset_mode
        self._has_ended = np.zeros(num_envs, bool)
        self._observations: np.ndarray | None = None  # the last, once it has been reset

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, Info]:
        """Copy i is seeded with `seed + i`. `options` are as one environment's, and may have a `reset_mask`."""
        self._require_open()
        options = dict(options or {})
        is_reset = np.array(options.pop("reset_mask", np.ones(self.num_envs, bool)))
        if is_reset.shape != (self.num_envs,) or is_reset.dtype != bool:
            raise InputError(f"reset_mask must be {self.num_envs} booleans, one for each copy.")
        if self._observations is None and not is_reset.all():
            raise gymnasium.error.ResetNeeded("The first reset must be of every copy. Leave out reset_mask.")
        start = self.simulation.start_for(options)
        self._seed(seed, is_reset)
        return self._restart(is_reset, start).copy(), _masked(self.simulation.info(self.simulation.state), is_reset)

    def step(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        self._require_open()
        if self._observations is None or (self._autoreset_mode is AutoresetMode.DISABLED and self._has_ended.any()):
            raise gymnasium.error.ResetNeeded("A copy must be reset before its first step, and after its last.")
        actions = np.array(actions, float)
        if actions.shape != self.action_space.shape:
            raise InputError(f"The actions must have the shape {self.action_space.shape}, not {actions.shape}.")
        has_acted = ~self._has_ended
        outcome = self.simulation.step(actions, np.flatnonzero(self._has_ended).tolist())
        self._observations = self.simulation.observations()

        none = np.zeros(self.num_envs)
        rewards = np.where(has_acted, sum(outcome.terms.values(), none), 0.0)
        terminated = has_acted & np.any(list(outcome.endings.values()), axis=0)
        truncated = has_acted & outcome.is_time_up
        self._has_ended = terminated | truncated
        if self._autoreset_mode is AutoresetMode.SAME_STEP and self._has_ended.any():
            info = self._restart_at_once(outcome)
        else:
            info = self._info(outcome, np.ones(self.num_envs, bool), has_acted)
        return self._observations.copy(), rewards, terminated, truncated, info

    def drive(self, forward_m_s: float, sideways_m_s: float, turn_rad_s: float) -> None:
        """Set every copy's command on the drive task, until the next call or its reset."""
        self.simulation.set_command((forward_m_s, sideways_m_s, turn_rad_s), range(self.num_envs))

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        physics = self.simulation.physics
        return tuple(
            self._camera.picture(physics.configuration(copy), each) for copy, each in enumerate(physics.conditions)
        )

    @functools.cached_property
    def _camera(self) -> Camera:
        return Camera(self.robot)

    def _require_open(self) -> None:
        if self.closed:
            raise gymnasium.error.ClosedEnvironmentError("This environment has been closed. Make a new one.")

    def _seed(self, seed: Any, is_reset: np.ndarray) -> None:
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + self.num_envs)
        seeds = [None] * self.num_envs if seed is None else list(seed)
        if len(seeds) != self.num_envs:
            raise InputError(f"Give one seed, or a list of {self.num_envs}, but not {len(seeds)}.")
        for copy in np.flatnonzero(is_reset):
            own = seeds[copy]
            if own is not None or self._observations is None:
                self.simulation.rngs[copy] = seeding.np_random(None if own is None else int(own))[0]

    def _restart(self, is_reset: np.ndarray, start: Start) -> np.ndarray:
        """The other copies keep their observations."""
        copies = np.flatnonzero(is_reset).tolist()
        self.simulation.reset(copies, start)
        observations = self.simulation.observations(copies)
        if self._observations is not None:
            observations[~is_reset] = self._observations[~is_reset]
        self._observations = observations
        self._has_ended = self._has_ended & ~is_reset
        return observations

    def _restart_at_once(self, outcome: Outcome) -> Info:
        """Reset the copies that have ended. Their last observation and info go under "final_obs" and "final_info"."""
        assert self._observations is not None
        has_ended = self._has_ended
        final_observations = np.full(self.num_envs, None, object)
        for copy in np.flatnonzero(has_ended):
            final_observations[copy] = self._observations[copy]
        final = {"final_obs": final_observations, "final_info": self._info(outcome, has_ended, has_ended)}
        self._restart(has_ended, Start(self.world))
        info = self._info(outcome._replace(state=self.simulation.state), np.ones(self.num_envs, bool), ~has_ended)
        return info | final | {f"_{name}": has_ended.copy() for name in final}

    def _info(self, outcome: Outcome, has_state: np.ndarray, has_acted: np.ndarray) -> Info:
        of_action = {f"reward_{name}": values for name, values in outcome.terms.items()}
        if self.settings.has_own_task:
            of_action |= {f"ending_{name}": values for name, values in outcome.endings.items()}
        return _masked(self.simulation.info(outcome.state), has_state) | _masked(of_action, has_acted)


def _masked(arrays: Mapping[str, np.ndarray], is_given: np.ndarray) -> Info:
    """As Gymnasium has it: "_name" says which copies have "name", and the others' rows are zero."""
    info: Info = {}
    if not is_given.any():
        return info
    is_whole = is_given.all()
    for name, rows in arrays.items():
        info[name] = rows.copy()
        info[f"_{name}"] = is_given.copy()
        if not is_whole:
            info[name][~is_given] = 0
    return info
