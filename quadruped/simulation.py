"""Copies of a robot at a task, each in episodes of its own. One environment and a batch are both made of this."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numba import njit

from quadruped.agents.protocol import TaskSpec, Trial, mean_reward, never_clean
from quadruped.course import Curriculum
from quadruped.env_settings import EnvSettings
from quadruped.episode import Episode, draw_episode
from quadruped.errors import InputError, unknown
from quadruped.physics import simulate
from quadruped.physics.controller import Controller, Timing
from quadruped.physics.footing import Footing
from quadruped.physics.track import Track, turned
from quadruped.robot_files.load import RobotLike, load_robot
from quadruped.tasks import own_code
from quadruped.tasks.observation import Layout
from quadruped.tasks.registry import TaskLike, task_class, task_name
from quadruped.tasks.state import Inputs, Reward, State
from quadruped.tasks.task import Task, Terms
from quadruped.world import PUSH_INTERVAL_S, World

RESET_JITTER_RAD = 0.05
INFO = ("position", "heading", "forward", "turn", "tilt", "angles", "action", "fell")
UNSTABLE = "unstable"  # an ending that every task has


class Start(NamedTuple):
    """What the `options` of a reset ask for."""

    world: World
    command: np.ndarray | None = None
    trial: Trial | None = None


class Outcome(NamedTuple):
    """Of one action, with a row for each copy."""

    state: State  # with the command that the action was to obey
    terms: Terms  # of the reward
    endings: Terms
    is_time_up: np.ndarray


class Simulation:
    def __init__(
        self,
        robot: RobotLike,
        reward: Reward | None,
        world: World | Mapping[str, Any] | None,
        task: TaskLike,
        settings: Mapping[str, Any],
        copies: int = 1,
        threads: int = 1,
    ) -> None:
        """Raises InputError for any argument that is refused."""
        given = EnvSettings.checked({**settings, "task": task_name(task)})
        kind = task_class(task)
        self.world = world if isinstance(world, World) else World().changed(world or {})
        self.robot = robot = kind.robot_for(load_robot(robot))
        self.settings = given.resolved_for(robot, kind)
        self.period_s = self.settings.action_s
        self.task = kind(robot, self.period_s, copies)
        self.has_own_reward = reward is not None
        self._take_terms_from(self.task, reward)

        assert self.settings.physics_hz
        timing = Timing(self.period_s, self.settings.physics_hz)
        iterations = self.settings.solver_iterations
        self.physics = simulate(self.settings.engine, robot, timing.step_s, iterations, copies, threads)
        self._controller = Controller(self.task.easing, timing, copies)
        self._footing = Footing(robot)
        self.curriculum = Curriculum(copies, robot.leg_length_m)
        self._has_met_course = False
        self._episode_steps = max(1, round(self.settings.episode_s / self.period_s))

        # A first draw, of no seed's, refuses a wrong name or a faulty task now and not at the first reset.
        rng = np.random.default_rng(0)
        self.rngs = [rng] * copies
        self.episodes = [draw_episode(self.world, robot, rng)] * copies
        self._steps = 0  # that all have taken
        self._last_steps = np.zeros(copies, np.int64)  # at which each one's time is up
        self._is_command_set = [False] * copies
        self._middle_rad = robot.angles_rad(np.zeros(len(robot.joints)))
        self._reach_rad = robot.high_rad - self._middle_rad
        self._offsets_rad = np.zeros((copies, len(robot.joints)))
        self._stuck_rad = np.full_like(self._offsets_rad, np.nan)  # NaN for a joint that is free
        self._pushed: set[int] = set()
        self._noisy: dict[int, int] = {}  # for a copy: how many of its readings are
        steps = timing.frames * timing.steps_in_frame
        track = Track.at_rest((copies, steps + 1), robot.leg_length_m, robot.stance_rad)
        inputs = Inputs(np.zeros_like(self._offsets_rad), track.angles_rad[:, 1:].copy(), np.zeros(copies))
        self.state = self._state_of(track, inputs, np.tile(self._drawn_command(rng), (copies, 1)))
        self.layout = Layout(self.task, self.settings.observe, self.settings.imu, self._own_parts(self.state))
        self.layout.deviations(0.0, self.episodes[0].noise)
        self._errors = np.zeros((copies, len(self.layout.bounds)))
        self._deviations, self._normals = np.zeros_like(self._errors), np.zeros_like(self._errors)

        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (len(robot.joints),), np.float32)
        bounds = self.layout.bounds.astype(np.float32)
        self.observation_space = gymnasium.spaces.Box(-bounds, bounds)

    def _take_terms_from(self, task: Task, reward: Reward | None) -> None:
        """A user's code is called through checks."""
        self._own_parts: Callable[[State], Terms] = task.observe
        self._reward: Callable[[State], Terms] = task.reward
        self._endings: Callable[[State], Terms] = task.endings
        if self.settings.has_own_task:
            if type(task).reward is Task.reward and not reward:
                raise InputError(f"The task {self.settings.task} has no reward(self, state). See docs/tasks.md.")
            self._own_parts = functools.partial(own_code.task_parts, task.observe)
            self._reward = functools.partial(own_code.task_terms, task.reward, float)
            self._endings = self._own_endings
        if reward:
            self._reward = functools.partial(own_code.own_reward_terms, reward)

    @functools.cached_property
    def task_spec(self) -> TaskSpec:
        """What an agent is told."""
        is_symmetric = self.world.is_even_handed and self.task.mirror_signs is not None
        of_actions = self.robot.mirror if is_symmetric else None
        of_observations = self.layout.mirror if of_actions else None
        return TaskSpec(
            self.observation_space,
            self.action_space,
            parts=self.layout.places,
            period_s=self.period_s,
            episode_s=self.settings.episode_s,
            targets_poses="angles" in self.layout.places and not self.task.is_smooth,
            mirror_order=of_actions.order if of_actions else None,
            mirror_sign=of_actions.sign if of_actions else None,
            observation_mirror_order=of_observations.order if of_observations else None,
            observation_mirror_sign=of_observations.sign if of_observations else None,
            legs=self.task.legs,
            score=mean_reward if self.has_own_reward else self.task.score,
            rewards_heading=self.task.rewards_heading and not self.has_own_reward,
            is_clean=never_clean if self.has_own_reward else self.task.is_clean,
            has_course=self.world.is_course,
            is_damaged=bool(self.world.weak_joint or self.world.stuck_joint),
            is_smooth=self.task.is_smooth,
            has_own_reward=self.has_own_reward or self.settings.has_own_task,
            limits=self.task.limits_of(None),
            stance_action=self.robot.action_for(self.robot.stance_rad),
            action_per_rad=1 / self._reach_rad,
        )

    def start_for(self, options: Mapping[str, Any] | None) -> Start:
        """`options` may have a `command`, changes to the `world`, or an agent's whole `trial`."""
        options = options or {}
        for name in options.keys() - {"command", "world", "trial"}:
            raise unknown("option of reset", str(name), ["command", "world"])
        trial: Trial | None = options.get("trial")
        if trial:
            return Start(self.world.filled_with(trial.world), self._checked(trial.command), trial)
        world = self.world if options.get("world") is None else self.world.changed(options["world"])
        return Start(world, None if options.get("command") is None else self._checked(options["command"]))

    def reset(self, copies: Sequence[int], start: Start) -> None:
        """Begin an episode for each of these copies."""
        track, inputs = Track(self.state.track.rows.copy()), Inputs(*map(np.copy, self.state.inputs))
        self._place(copies, start, track, inputs)
        self.state = self._state_of(track, inputs, self.state.command)
        self._begin_tasks(copies, start)

    def step(
        self, actions: np.ndarray, restarted: Sequence[int] = (), advance: Callable[[np.ndarray], Track] | None = None
    ) -> Outcome:
        """Take an action for each copy. Those that are `restarted` are reset instead, and their outcome means nothing.

        `advance` stands in for the physics' own, to watch it.
        """
        actions, targets_rad = _targets(actions, self._middle_rad, self._reach_rad, self._offsets_rad, self._stuck_rad)
        if not len(actions):
            raise self.refusal_of("not finite")
        for copy in self._pushed.difference(restarted) if self._pushed else ():
            self._maybe_push(copy)
        inputs = Inputs(actions, self._controller.commands_rad(targets_rad), self.state.heading)
        track = (advance or self.physics.advance)(inputs.commands_rad)
        self._steps += 1
        if restarted:
            inputs = inputs._replace(heading_rad=inputs.heading_rad.copy())
            self._place(restarted, Start(self.world), track, inputs)

        self.state = state = self._state_of(track, inputs, self.state.command)
        outcome = Outcome(state, self._reward(state), self._endings(state), self._last_steps <= self._steps)
        if self._has_met_course:
            self.curriculum.watch(state, is_driven=self.task.legs is not None)
        if self.task.command_interval_s < math.inf:
            self._maybe_draw_commands(restarted)
        if restarted:
            self._begin_tasks(restarted, Start(self.world))
        return outcome

    def observations(self, copies: Sequence[int] | None = None) -> np.ndarray:
        """Of every copy. Noise is drawn for these alone, if they are given."""
        readings = self.layout.readings(self.state, self._own_parts(self.state))
        if self._noisy:
            self._add_noise(readings, self._noisy.keys() if copies is None else self._noisy.keys() & copies)
        return self.layout.scaled(readings, self._errors)

    def info(self, state: State) -> dict[str, np.ndarray]:
        """What Gymnasium's `info` has of a state."""
        info = {name: getattr(state, name) for name in INFO}
        return info | {"difficulty": self.curriculum.difficulty} if self._has_met_course else info

    def elapsed_s(self, copy: int) -> float:
        """Since its reset."""
        return float(self._steps + self._episode_steps - self._last_steps[copy]) * self.period_s

    def set_command(self, command: Any, copies: Sequence[int]) -> None:
        """It holds until the next call or reset."""
        self._command(copies, [self._checked(command)] * len(copies))
        for copy in copies:
            self._is_command_set[copy] = True

    def refusal_of(self, action: object) -> InputError:
        return InputError(f"An action must be {len(self.robot.joints)} finite numbers, but it was {action}.")

    def _state_of(self, track: Track, inputs: Inputs, command: np.ndarray) -> State:
        return State(self.physics, self._footing, track, inputs, command, self.period_s)

    def _add_noise(self, readings: np.ndarray, copies: Iterable[int]) -> None:
        """Each copy draws from its own generator."""
        self._normals[:] = 0.0
        for copy in copies:
            self.rngs[copy].standard_normal(out=self._normals[copy, : self._noisy[copy]])
        _add_normals(readings, self._deviations, self._normals)

    def _own_endings(self, state: State) -> Terms:
        return {**own_code.task_terms(self.task.endings, bool, state), UNSTABLE: self.physics.has_diverged.copy()}

    def _place(self, copies: Sequence[int], start: Start, track: Track, inputs: Inputs) -> None:
        """Put each copy at the start of a new episode, and write that into its rows of the track and the inputs."""
        for copy in copies:
            rng = self.rngs[copy]
            jitter_rad = rng.uniform(-RESET_JITTER_RAD, RESET_JITTER_RAD, len(self.robot.joints))
            angles_rad = np.clip(self.robot.stance_rad + jitter_rad, *self.robot.limits_rad)
            world_rng = np.random.default_rng(start.trial.world_seed) if start.trial else rng
            self._has_met_course |= start.world.is_course
            world = start.world
            if self._has_met_course:
                world = self.curriculum.next_world(copy, world, world_rng, start.trial)
            episode = draw_episode(world, self.robot, world_rng)
            self._take_up(episode, copy)
            self.physics.reset(angles_rad, episode.conditions, copy)
            self._controller.reset(angles_rad, episode.latency_s, copy)
            track.rows[copy] = self.physics.present.rows[copy]
            inputs.action[copy] = inputs.heading_rad[copy] = 0
            self._last_steps[copy] = self._steps + self._episode_steps
            inputs.commands_rad[copy] = angles_rad

    def _take_up(self, episode: Episode, copy: int) -> None:
        self._deviations[copy] = deviations = self.layout.deviations(episode.noise_rad, episode.noise)
        self.episodes[copy] = episode
        self._offsets_rad[copy] = episode.offsets_rad
        self._errors[copy] = self.layout.errors(episode.offsets_rad)
        self._stuck_rad[copy] = np.nan
        self._stuck_rad[copy, episode.stuck_joints] = self.robot.stance_rad[episode.stuck_joints]
        self._pushed.discard(copy)
        self._noisy.pop(copy, None)
        if episode.push_m_s:
            self._pushed.add(copy)
        if deviations.any():
            self._noisy[copy] = int(np.count_nonzero(deviations))

    def _begin_tasks(self, copies: Sequence[int], start: Start) -> None:
        drawn = [self._drawn_command(self.rngs[copy]) for copy in copies]  # also if it is set, to use the same numbers
        self._command(copies, drawn if start.command is None else [start.command] * len(copies))
        for copy in copies:
            own_code.called(self.task.reset, "The task's reset", copy)
            self._is_command_set[copy] = start.command is not None

    def _maybe_push(self, copy: int) -> None:
        rng = self.rngs[copy]
        if rng.random() < self.period_s / PUSH_INTERVAL_S:
            self.physics.push(turned((self.episodes[copy].push_m_s, 0.0, 0.0), rng.uniform(0, math.tau)), copy)

    def _maybe_draw_commands(self, restarted: Sequence[int]) -> None:
        chance = self.period_s / self.task.command_interval_s
        for copy in restarted:
            self._is_command_set[copy] = True  # until its episode begins
        drawing = zip(itertools.count(), self.rngs, self._is_command_set)
        if due := [copy for copy, rng, is_set in drawing if not is_set and rng.random() < chance]:
            self._command(due, [self._drawn_command(self.rngs[copy]) for copy in due])

    def _drawn_command(self, rng: np.random.Generator) -> np.ndarray:
        return np.ravel(own_code.called(self.task.command, "The task's command", rng)).astype(float)

    def _command(self, copies: Sequence[int], commands: Sequence[np.ndarray]) -> None:
        """In a new array, since earlier states keep the old one."""
        command = self.state.command.copy()
        command[list(copies)] = commands
        self.state = self.state.with_command(command)

    def _checked(self, command: Any) -> np.ndarray:
        size = self.state.command.shape[1]
        try:
            asked = np.array(command, float)
        except TypeError, ValueError:
            asked = np.array(np.nan)
        if asked.shape != (size,) or not np.isfinite(asked).all():
            wanted = "three finite numbers, forward, sideways and turn" if self.task.legs else f"{size} finite numbers"
            raise InputError(f"A command is {wanted}, but it was {command}.")
        return self.task.bounded_command(asked)


@njit(cache=True)
def _targets(
    actions: np.ndarray, middle_rad: np.ndarray, reach_rad: np.ndarray, offsets_rad: np.ndarray, stuck_rad: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The actions within -1 to 1, and the angles that they ask for. Both are empty if any is not finite."""
    clipped, targets_rad = np.empty(actions.shape), np.empty(actions.shape)
    for copy, joint in np.ndindex(actions.shape):
        if not math.isfinite(actions[copy, joint]):
            return clipped[:0], targets_rad[:0]
        clipped[copy, joint] = min(max(float(actions[copy, joint]), -1.0), 1.0)
        target_rad = middle_rad[joint] + reach_rad[joint] * clipped[copy, joint] + offsets_rad[copy, joint]
        targets_rad[copy, joint] = target_rad if math.isnan(stuck_rad[copy, joint]) else stuck_rad[copy, joint]
    return clipped, targets_rad


@njit(cache=True)
def _add_normals(readings: np.ndarray, deviations: np.ndarray, normals: np.ndarray) -> None:
    """A copy's normals are for those of its readings that have a deviation, in order."""
    for copy in range(len(readings)):
        used = 0
        for k in range(readings.shape[1]):
            if deviations[copy, k]:
                readings[copy, k] += deviations[copy, k] * normals[copy, used]
                used += 1
