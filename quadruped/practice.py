"""Copies of a run's environment for a library's learner, which says when each is reset."""

import math
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from quadruped.agents.limits import Limits
from quadruped.agents.practice import PracticePlan, Sight, Steps
from quadruped.course import SharedCurriculum
from quadruped.env import QuadrupedEnv
from quadruped.mirror import Mirror
from quadruped.render.viewer import Viewer
from quadruped.simulation import Simulation, Start
from quadruped.tasks.observation import Layout
from quadruped.tasks.state import Reward, State

PRIVILEGED = ("velocity", "gyro", "gravity", "contacts", "heights")
LEAST_COPIES_FOR_A_THREAD = 16
# On the drive task.
EPISODE_S = (3.0, 9.0)
COMMAND_S = 3.0  # on average, until the next
RESET_INTERVAL = 8  # actions between the cuts of episodes, since many resets at once cost little more than one
AXIS_CHANCE = 0.55  # that a command asks for anything along an axis
OVERSHOOT = 1.2  # commands are drawn this far past the limits and cut back, so that many are at one
CROSSING_SHARES = (0.6, 1.3)  # likewise, of the top forward speed


class RobotPractice:
    def __init__(self, env: QuadrupedEnv, reward: Reward | None, plan: PracticePlan, threads: int) -> None:
        """As `env`, which was given this `reward`. Bullet has no batch, and so has one copy."""
        self.copies = copies = 1 if env.settings.engine == "bullet" else plan.copies
        threads = max(1, min(threads, copies // LEAST_COPIES_FOR_A_THREAD))
        world = env.world.filled_with(plan.world)
        settings = env.settings.model_dump(exclude={"task"})
        self.simulation = simulation = Simulation(env.robot, reward, world, type(env.task), settings, copies, threads)
        if copies > 1 and plan.limits:
            simulation.curriculum = SharedCurriculum(copies, env.robot.leg_length_m)
        self._viewer: Viewer | None = None
        self._privileged = Layout(simulation.task, PRIVILEGED, False, {}) if plan.is_privileged else None
        mirror = self._privileged and self._privileged.mirror
        self.privileged_mirror = mirror and Mirror.joined(mirror, Mirror.of_signs(1))
        self._has_limits = bool(plan.limits) and not env.settings.has_own_task
        self._is_crossing = np.zeros(copies, bool)
        self._cut_steps = np.full(copies, math.inf)  # at which each one's episode is cut short
        self._steps = 0

    def begin(self, plan: PracticePlan, rng: np.random.Generator) -> None:
        """A learner that starts from another may have changed its limits since the practice was made."""
        simulation = self.simulation
        self._limits = plan.limits if self._has_limits else None
        self._rng = rng
        simulation.rngs = rng.spawn(self.copies)
        if simulation.task.is_smooth and self.copies > 1:  # so that the copies do not all go in step
            self._cut_steps = rng.uniform(0, simulation.settings.episode_s / simulation.period_s, self.copies)

    def show_in(self, viewer: Viewer) -> None:
        """Show its first copy. The viewer is closed with the practice."""
        self._viewer = viewer

    def reset(self, copies: np.ndarray) -> Sight:
        simulation, numbers = self.simulation, copies.tolist()
        simulation.reset(numbers, Start(simulation.world))
        if self._limits:
            self._begin_drives(numbers, self._limits)
        elif self._steps:
            self._cut_steps[copies] = math.inf
        return Sight(*(rows[copies] for rows in self._sight(numbers)))

    def step(self, actions: np.ndarray) -> Steps:
        simulation = self.simulation
        state, terms, endings, is_time_up = simulation.step(np.array(actions, float))
        self._steps += 1
        if self._viewer and self._viewer.is_watched:
            conditions = simulation.episodes[0].conditions
            self._viewer.show(simulation.period_s, simulation.physics.configuration(), conditions)
        terminated = np.any(list(endings.values()), axis=0)
        truncated = is_time_up.copy()
        if self._steps % RESET_INTERVAL == 0 or terminated.any():
            truncated |= (self._cut_steps <= self._steps) | (self._is_crossing & simulation.curriculum.is_decided)
        forward_m = state.forward
        if self._limits:
            forward_m = np.where(self._is_for_speed(state, self._limits), forward_m, np.nan)
            is_due = (self._rng.random(self.copies) < simulation.period_s / COMMAND_S) & ~self._is_crossing
            self._draw_commands(np.flatnonzero(is_due).tolist(), self._limits)
        rewards = sum(terms.values(), np.zeros(self.copies))
        return Steps(
            self._sight(),
            rewards,
            terms,
            terminated,
            truncated & ~terminated,
            forward_m,
            state,
            self._is_crossing.copy(),
        )

    def close(self) -> None:
        if self._viewer:
            self._viewer.close()
        self.simulation.physics.close()

    def _sight(self, copies: list[int] | None = None) -> Sight:
        state = self.simulation.state
        privileged = np.zeros((self.copies, 0))
        if self._privileged:
            privileged = np.column_stack([self._privileged.readings(state, {}), self._is_crossing])
        return Sight(self.simulation.observations(copies), privileged)

    def _is_for_speed(self, state: State, limits: Limits) -> np.ndarray:
        return np.asarray((state.command[:, 0] == limits.forward_m_s) & ~self._is_crossing)

    def _begin_drives(self, copies: list[int], limits: Limits) -> None:
        """A copy that faces one of the course's obstacles is asked to cross it, and goes on until that is decided."""
        simulation = self.simulation
        self._is_crossing[copies] = simulation.curriculum.has_obstacle[copies]
        lengths = self._rng.uniform(*EPISODE_S, len(copies)) / simulation.period_s
        self._cut_steps[copies] = np.where(self._is_crossing[copies], math.inf, self._steps + lengths)
        self._draw_commands(copies, limits)

    def _draw_commands(self, copies: list[int], limits: Limits) -> None:
        rng = self._rng
        for copy in copies:
            shares = rng.uniform(-OVERSHOOT, OVERSHOOT, 3) * (rng.random(3) < AXIS_CHANCE)
            if self._is_crossing[copy]:
                shares = np.array([rng.uniform(*CROSSING_SHARES), 0.0, 0.0])
            self.simulation.set_command(limits.command_at(shares.clip(-1, 1)), [copy])


class GymnasiumPractice:
    """One copy of another environment."""

    copies = 1
    privileged_mirror = None

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        self._env = env

    def begin(self, plan: PracticePlan, rng: np.random.Generator) -> None:
        self._rng = rng

    def reset(self, copies: np.ndarray) -> Sight:
        return _sight_of(self._env.reset(seed=int(self._rng.integers(2**32)))[0])

    def step(self, actions: np.ndarray) -> Steps:
        observation, reward, terminated, truncated, info = self._env.step(actions[0])
        flags = np.array([terminated], bool), np.array([truncated and not terminated], bool)
        terms = {name: np.array([value]) for name, value in reward_terms(info).items()}
        return Steps(_sight_of(observation), np.array([reward], float), terms, *flags, np.array([np.nan]))

    def close(self) -> None:
        """The environment is its maker's to close."""


def reward_terms(info: Mapping[str, Any]) -> dict[str, float]:
    """Those that a step's `info` has, as this project's and Gymnasium's MuJoCo environments name them."""
    return {
        name.removeprefix("reward_"): float(value)
        for name, value in info.items()
        if str(name).startswith("reward_") and isinstance(value, float | np.floating)
    }


def _sight_of(observation: Any) -> Sight:
    return Sight(np.ravel(observation)[None], np.zeros((1, 0)))
