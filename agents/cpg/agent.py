"""The cpg agent's trials. Each is a short episode from the stance, with a command and a world of its own choosing."""

import itertools
import math
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from quadruped.errors import InputError
from quadruped.files import Arrays
from quadruped.settings import Settings

from ..protocol import Lesson, Policy, TaskSpec
from ..saved import Saved
from ..stretch import Stretch
from ..transition import Transition
from .inverse import EFFORT_NORM
from .loop import SIDEWAYS, TURN
from .repertoire import Repertoire
from .schedule import AHEAD, BACK, MAP_S, SEARCH_S, SIDESTEP, SPIN, Trial, Work, fixed_trials, stages
from .search import cautious
from .skill import Skill

SETTLING_S = 0.3  # after the effort is reached, before a trial is judged
LEAST_CYCLES = 2  # that are judged
LEAST_EPISODE_S = 20.0
MOST_PERIOD_S = 0.05
MOST_FIXED_TRIALS = 4
EFFORT_SPREADS = (1.0, 1.0, 0.6)  # of the blends that are tried; commands seldom need much of the spin
RISKY_TILT_RAD = (0.06, 0.25)  # from no risk to as bad as a fall


class CpgSettings(Settings):
    sigma: Annotated[float, Field(gt=0, le=3)] = 1.0  # of the search, in units of the usual spread


class Cpg(Saved):
    KIND = "cpg"
    STORED = {
        "rng": "rng",
        "forward": "ahead",
        "backward": "back",
        "sideways": "sidestep",
        "turn": "spin",
        "repertoire": "repertoire",
        "steps": "steps",
        "stages_done": "stages_done",
        "trials_done": "trials_done",
        "trial_scores": "trial_scores",
        "trial_velocities": "trial_velocities",
        "sluggishness": "sluggishness",
        "effort": "effort",
        "mixer": "mixer",
        "stretch": "stretch",
        "played": "played",
    }
    Settings = CpgSettings
    lesson: Lesson

    def __init__(self, task: TaskSpec, seed: int, **settings: Any) -> None:
        self.settings = CpgSettings.checked(settings, "agent.")
        if task.legs is None:
            raise InputError("cpg learns the robot's drive task. Leave out --env and env.task.")
        if task.period_s > MOST_PERIOD_S or task.episode_s < LEAST_EPISODE_S:
            raise InputError(
                f"cpg needs an env.period_s of {MOST_PERIOD_S} at most, and an env.episode_s of {LEAST_EPISODE_S:g} or "
                "more. Leave them out."
            )
        self.task = task
        self.legs = task.legs
        self.seed = seed
        self.rng = np.random.default_rng(seed)
        self.ahead, self.back, self.sidestep, self.spin = (
            Skill(direction, self.legs, self.settings.sigma, self.rng) for direction in (AHEAD, BACK, SIDESTEP, SPIN)
        )
        self.repertoire = Repertoire(task, self.legs)
        self.steps = 0
        self.stages_done = 0
        self.trials_done = 0  # of a stage that has a fixed list
        self.trial_scores = np.zeros(MOST_FIXED_TRIALS)
        self.trial_velocities = np.zeros((MOST_FIXED_TRIALS, 3))
        self._find_stage()
        self._begin_trial()

    def act(self, observation: Any) -> np.ndarray:
        return self.mixer.step(self._played_effort)

    def learn(self, transition: Transition) -> None:
        self.steps += 1
        self.played += 1
        if self.played > self._settling_steps or transition.ends_episode:
            self.stretch.add(transition)
        if self.stretch.steps == self._judged_steps or transition.ends_episode:
            self._judge_trial()
            while self._is_stage_over():
                self._next_stage()
            self._begin_trial()

    def policy(self) -> Policy:
        return self.repertoire.policy()

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self._find_stage()
        self._set_lesson()

    @property
    def _skill(self) -> Skill:
        return {AHEAD: self.ahead, BACK: self.back, SIDESTEP: self.sidestep, SPIN: self.spin}[self.stage.direction]

    def _find_stage(self) -> None:
        is_lopsided = self.task.mirror_order is None or not self.legs.is_balanced
        self._stages = itertools.islice(stages(is_lopsided), self.stages_done, None)
        self.stage = next(self._stages)

    def _next_stage(self) -> None:
        self.stage = next(self._stages)
        self.stages_done += 1
        self.trials_done = 0

    def _is_stage_over(self) -> bool:
        work, direction, until_s = self.stage
        if direction is SIDESTEP and not self.legs.can_sidestep:
            return True
        if work in (Work.SEARCH, Work.MAP):
            return self.steps * self.task.period_s >= until_s
        finalists = self._skill.finalists
        if work is Work.CONFIRM and finalists.confirmed[finalists.leader]:
            return True
        return self.trials_done == len(fixed_trials(self.stage))

    def _trial(self) -> Trial:
        if self.stage.work is Work.SEARCH:
            signs = self.stage.direction.signs
            return Trial(signs[self._skill.search.trials % len(signs)], SEARCH_S, self.sluggishness)
        if self.stage.work is Work.MAP:
            return Trial(1.0, MAP_S)
        return fixed_trials(self.stage)[self.trials_done]

    def _begin_trial(self) -> None:
        work, direction, _ = self.stage
        self.sluggishness = self.rng.uniform(-1, 1)
        sign = self._trial().sign
        self.effort = self._random_effort() if work is Work.MAP else sign * np.eye(3)[direction.axis]
        if work in (Work.SURVEY, Work.SEARCH, Work.VALIDATE):
            search = self._skill.search
            loop = self._skill.loop(search.candidate if work is Work.SEARCH else search.best)
            self.mixer = self.repertoire.mixer_with(loop, direction.axis, (sign,))
        else:
            self.mixer = self.repertoire.mixer()
        self.stretch = Stretch()
        self.played = 0
        self._set_lesson()

    def _set_lesson(self) -> None:
        trial = self._trial()
        # Whole cycles are judged, so that the body's wag cancels.
        cycle_s = 1 / self.mixer.hz_at(self.effort)
        judged_s = max(LEAST_CYCLES, round(trial.judged_s / cycle_s)) * cycle_s
        self._judged_steps = round(judged_s / self.task.period_s)
        self._settling_steps = round((self.mixer.ramp_s + SETTLING_S) / self.task.period_s)
        if self.stage.work in (Work.MAP, Work.STRAIGHTEN):
            self._played_effort = self.repertoire.trimmed(self.effort)
            command = self.repertoire.model.mean_of_parts(self.effort)
        else:  # a loop is asked for more than it can give, so that faster is better
            self._played_effort = self.effort
            command = self.effort * self.legs.top_command
        # All of a direction's finalists meet the same worlds.
        searched = 1 + self._skill.search.trials if self.stage.work is Work.SEARCH else 0
        world_seed = np.random.SeedSequence([self.seed, searched, self.trials_done]).generate_state(1)[0]
        self.lesson = Lesson(tuple(command.tolist()), trial.world, int(world_seed))

    def _random_effort(self) -> np.ndarray:
        """Most are large, since that is where blends surprise."""
        direction = self.rng.laplace(scale=EFFORT_SPREADS)
        direction[SIDEWAYS] *= self.legs.can_sidestep * self.rng.integers(2)
        size = min(1.0, 1.15 * self.rng.uniform() ** 0.6)
        return np.asarray(size * direction / np.linalg.norm(direction, EFFORT_NORM))

    def _judge_trial(self) -> None:
        stretch = self.stretch
        score = -math.inf if stretch.fell else self.task.score(stretch, 0.0)
        length_m = self.legs.leg_length_m
        made = np.array([stretch.forward_legs * length_m, stretch.sideways_legs * length_m, stretch.turn_rad])
        velocity = np.zeros(3) if stretch.fell else made / (stretch.steps * self.task.period_s)
        if self.stage.work is Work.SEARCH:
            self._skill.search.tell(self.sluggishness, score)
            return
        if self.stage.work is Work.MAP:
            self.repertoire.add_blend(self.effort, velocity, _risk(stretch))
            return
        if self.stage.work in (Work.SURVEY, Work.VALIDATE):
            self._skill.search.remember(self._skill.search.best, self._trial().sluggishness or 0.0, score)
        self.trial_scores[self.trials_done] = score
        self.trial_velocities[self.trials_done] = velocity
        self.trials_done += 1
        if self.trials_done == len(fixed_trials(self.stage)):
            self._conclude(self.trial_scores[: self.trials_done], self.trial_velocities[: self.trials_done])

    def _conclude(self, scores: np.ndarray, velocities: np.ndarray) -> None:
        """Act on a stage's fixed list of trials."""
        work, direction, _ = self.stage
        if work is Work.STRAIGHTEN:
            self.repertoire.straighten(direction.signs[0], velocities[:, TURN])
            return
        skill = self._skill
        finalists = skill.finalists
        if work is Work.CONFIRM:
            finalists.confirm_leader(float(cautious(scores)), velocities[:2].mean(axis=0))
        else:  # a first guess leads only until something has been validated
            score = -math.inf if work is Work.SURVEY else float(cautious(scores))
            finalists.enter(skill.search.best, score, velocities[: len(direction.signs)])
        leader = finalists.leader
        self.repertoire.adopt(direction, skill.loop(finalists.points[leader]), finalists.velocities[leader])


def _risk(stretch: Stretch) -> float:
    """From 0 for a calm stretch to 1 for a fall."""
    tilt_rad = math.sqrt(stretch.tilt_squared / stretch.steps)
    rocking = float(np.interp(tilt_rad, RISKY_TILT_RAD, (0, 1)))
    return min(1.0, stretch.fell + stretch.off_feet / stretch.steps + rocking)
