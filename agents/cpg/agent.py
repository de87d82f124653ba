"""The cpg agent's trials. Each is a short episode from the stance, with a command and a world of its own choosing."""

import itertools
import math
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from quadruped.errors import InputError
from quadruped.files import Arrays
from quadruped.settings import Settings

from ..protocol import Policy, TaskSpec, Trial
from ..rollout import Rollout
from ..saved import Saved
from ..transition import Transition
from .loop import AHEAD, BACK, SIDESTEP, SPIN
from .primitive import Primitive
from .repertoire import Repertoire
from .schedule import schedule
from .stages import ListedStage, TrialResult

SETTLING_S = 0.3  # after the blend is reached, before a trial is judged
LEAST_CYCLES = 2  # that are judged
LEAST_EPISODE_S = 20.0
MOST_PERIOD_S = 0.05
MOST_FIXED_TRIALS = 4  # of a stage that has a list of them
RISKY_TILT_RAD = (0.06, 0.25)  # from no risk to as bad as a fall


class CpgSettings(Settings):
    sigma: Annotated[float, Field(gt=0, le=3)] = 1.0  # of the search, in units of the usual spread


class Cpg(Saved):
    KIND = "cpg"
    STORED = (
        "rng",
        "forward",
        "backward",
        "sideways",
        "turn",
        "repertoire",
        "steps",
        "stages_done",
        "trials_done",
        "trial_scores",
        "trial_velocities",
        "sluggishness",
        "effort",
        "mixer",
        "stretch",
        "played",
    )
    RENAMED = {
        "forward": "ahead",
        "backward": "back",
        "sideways": "sidestep",
        "turn": "spin",
        "sluggishness": "spin_up_level",
        "effort": "blend",
        "stretch": "rollout",
    }
    Settings = CpgSettings
    played: int  # steps of this trial
    rollout: Rollout
    _settling_steps: int
    _judged_steps: int

    def __init__(self, task: TaskSpec, seed: int, **settings: Any) -> None:
        self.settings = CpgSettings.checked(settings, "agent.")
        if task.legs is None:
            raise InputError("cpg learns the robot's drive task. Leave out --env and env.task.")
        if task.period_s > MOST_PERIOD_S or task.episode_s < LEAST_EPISODE_S:
            raise InputError(
                f"cpg needs an env.period_s of {MOST_PERIOD_S} at most, and an env.episode_s of {LEAST_EPISODE_S:g} or "
                "more. Leave them out."
            )
        task.require_open_loop("cpg")
        self.task = task
        self.legs = task.legs
        self.seed = seed
        self.rng = np.random.default_rng(seed)
        self.ahead, self.back, self.sidestep, self.spin = (
            Primitive(direction, self.legs, self.settings.sigma, self.rng)
            for direction in (AHEAD, BACK, SIDESTEP, SPIN)
        )
        self.repertoire = Repertoire(task, self.legs)
        self.steps = 0
        self.stages_done = 0
        self.trials_done = 0  # of a stage that has a fixed list
        self.trial_scores = np.zeros(MOST_FIXED_TRIALS)
        self.trial_velocities = np.zeros((MOST_FIXED_TRIALS, 3))
        self._find_stage()
        self._begin_trial()

    def ask(self) -> Trial:
        return self._trial

    @property
    def is_trial_over(self) -> bool:
        return self.played == 0

    def act(self, observation: Any) -> np.ndarray:
        return self.mixer.step(self._played_blend)

    def learn(self, transition: Transition) -> None:
        self.steps += 1
        self.played += 1
        if self.played > self._settling_steps or transition.ends_episode:
            self.rollout.add(transition)
        if self.rollout.steps == self._judged_steps or transition.ends_episode:
            self._tell(self._result())
            while self._is_stage_over():
                self.stage = next(self._stages)
                self.stages_done += 1
                self.trials_done = 0
            self._begin_trial()

    def policy(self) -> Policy:
        return self.repertoire.policy()

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self._find_stage()
        self._lay_out_trial()

    def _find_stage(self) -> None:
        is_lopsided = self.task.mirror_order is None or not self.legs.is_balanced
        stages = schedule((self.ahead, self.back, self.sidestep, self.spin), self.repertoire, is_lopsided)
        self._stages = itertools.islice(stages, self.stages_done, None)
        self.stage = next(self._stages)

    def _is_stage_over(self) -> bool:
        is_impossible = self.stage.direction is SIDESTEP and not self.legs.can_sidestep
        return is_impossible or self.stage.is_over(self.steps * self.task.period_s, self.trials_done)

    def _begin_trial(self) -> None:
        self.spin_up_level = self.rng.uniform(-1, 1)
        plan = self.stage.plan(self.trials_done, self.spin_up_level)
        self.blend = self.stage.blend(plan, self.rng)
        self.mixer = self.stage.mixer(plan)
        self.rollout = Rollout()
        self.played = 0
        self._lay_out_trial()

    def _lay_out_trial(self) -> None:
        """Work out all of the trial that is not stored."""
        self._plan = self.stage.plan(self.trials_done, self.spin_up_level)
        # Whole cycles are judged, so that the body's wag cancels.
        cycle_s = 1 / self.mixer.hz_at(self.blend)
        judged_s = max(LEAST_CYCLES, round(self._plan.judged_s / cycle_s)) * cycle_s
        self._judged_steps = round(judged_s / self.task.period_s)
        self._settling_steps = round((self.mixer.ramp_s + SETTLING_S) / self.task.period_s)
        if self.stage.plays_controller:
            self._played_blend = self.repertoire.trimmed(self.blend)
            command = self.repertoire.model.mean_of_parts(self.blend)
        else:
            self._played_blend = self.blend
            command = self.blend * self.legs.top_command
        seeds = np.random.SeedSequence([self.seed, self.stage.world_number(), self.trials_done])
        self._trial = Trial(tuple(command.tolist()), self._plan.world, int(seeds.generate_state(1)[0]))

    def _result(self) -> TrialResult:
        rollout = self.rollout
        if rollout.fell:
            return TrialResult(self._plan, self.blend, -math.inf, np.zeros(3), _risk(rollout))
        length_m = self.legs.leg_length_m
        made = np.array([rollout.forward_legs * length_m, rollout.sideways_legs * length_m, rollout.turn_rad])
        velocity = made / (rollout.steps * self.task.period_s)
        return TrialResult(self._plan, self.blend, self.task.score(rollout, 0.0), velocity, _risk(rollout))

    def _tell(self, result: TrialResult) -> None:
        stage = self.stage
        stage.tell(result)
        if isinstance(stage, ListedStage):
            self.trial_scores[self.trials_done] = result.score
            self.trial_velocities[self.trials_done] = result.velocity
            self.trials_done += 1
            if self.trials_done == len(stage.plans()):
                stage.conclude(self.trial_scores[: self.trials_done], self.trial_velocities[: self.trials_done])


def _risk(rollout: Rollout) -> float:
    """From 0 for a calm rollout to 1 for a fall."""
    tilt_rad = math.sqrt(rollout.tilt_squared / rollout.steps)
    rocking = float(np.interp(tilt_rad, RISKY_TILT_RAD, (0, 1)))
    return min(1.0, rollout.fell + rollout.off_feet / rollout.steps + rocking)
