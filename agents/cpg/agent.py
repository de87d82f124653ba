"""The cpg agent's trials. Each is a short episode from the stance, with a command and a world of its own choosing."""

import copy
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
from .climber import Climber
from .crawl import GEAR, Crawl
from .crossing import Crossing
from .inverse import limits_of, possible
from .loop import AHEAD, BACK, FORWARD, SIDESTEP, SPIN, TURN, in_bytes
from .mixer import PACE_RATES, STILL
from .primitive import CRAWL_LEGS_S, CrawlPrimitive, LimpPrimitive, Primitive
from .repertoire import Repertoire
from .schedule import Schedule
from .senses import Senses
from .stages import ListedStage
from .trials import Results, TrialPlan, TrialResult

SETTLING_S = 0.3  # after the blend is reached, before a trial is judged
LEAST_CYCLES = 2  # that are judged
LEAST_EPISODE_S = 20.0
MOST_PERIOD_S = 0.05
MOST_FIXED_TRIALS = 4  # of a stage that has a list of them
RISKY_TILT_RAD = (0.06, 0.25)  # from no risk to as bad as a fall
STRAIGHT_RAD_S = 0.009  # which is 10 degrees in a gait test
TRIMMED_RAD_S = 0.035  # a gait that veers more is seldom steady enough for a trim to hold it
# A slow gait's score is divided by (1 + heat / COOL) to this power.
COOL, HEAT_POWER = 0.02, 0.35


class CpgSettings(Settings):
    sigma: Annotated[float, Field(gt=0, le=3)] = 1.0  # of the search, in units of the usual spread
    top_speed: Annotated[float, Field(gt=0)] | None = None  # in m/s


class Cpg(Saved):
    KIND = "cpg"
    # What it has learned, and then where it is in its schedule and in a trial.
    STORED = (
        *("rng", "forward", "backward", "sideways", "turn", "crawl", "limp", "climber", "repertoire", "steps"),
        *("rounds_done", "stages_done", "trials_done", "trial_scores", "trial_velocities", "trials_clean"),
        *("harshness", "blend", "mixer", "posture", "senses", "rollout", "crossing", "heats", "played"),
    )
    RENAMED = {"forward": "ahead", "backward": "back", "sideways": "sidestep", "turn": "spin"}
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
        self.legs = legs = task.legs
        self.seed = seed
        self.rng = np.random.default_rng(seed)
        sigma = self.settings.sigma
        self.ahead, self.back, self.sidestep, self.spin = (
            Primitive(direction, legs, sigma, self.rng) for direction in (AHEAD, BACK, SIDESTEP, SPIN)
        )
        self.crawl = CrawlPrimitive(legs, sigma, self.rng)
        self.limp = LimpPrimitive(legs, sigma, self.rng)
        self.climber = Climber(legs, seed, feels_slopes=len(Senses(task.parts).tilt_indices) > 0)
        self.repertoire = Repertoire(task, legs, self.settings.top_speed)
        self.steps = 0
        self.rounds_done = 0
        self.stages_done = 0  # of this round
        self.trials_done = 0  # of a stage that has a fixed list
        self.trial_scores = np.zeros(MOST_FIXED_TRIALS)
        self.trial_velocities = np.zeros((MOST_FIXED_TRIALS, 3))
        self.trials_clean = np.zeros(MOST_FIXED_TRIALS, bool)
        self._lay_out_round()
        self._begin_trial()

    def ask(self) -> Trial:
        return self._trial

    @property
    def is_trial_over(self) -> bool:
        return self.played == 0

    def act(self, observation: Any) -> np.ndarray:
        blend = self._played_blend
        if self._plan.obstacle:  # which would turn it aside
            share = self.senses.correction(observation, 0.0, 0.0, self._turn_rad_s, self.task.period_s)
            blend = possible(blend + share * self._turn_blend)
        action = self.mixer.step(blend, self._pace, self.posture.steepness)
        return self.posture.step(action, self.mixer.amplitude, self.senses.tilt_rad(observation))

    def learn(self, transition: Transition) -> None:
        self.steps += 1
        self.played += 1
        assert transition.motion
        if self.played > self._settling_steps or transition.ends_episode:
            self.rollout.add(transition)
            if self._plan.is_slow:
                self.heats += transition.motion.heats
        is_decided = self._plan.obstacle and self.crossing.is_decided_by(transition.motion)
        if self.rollout.steps == self._judged_steps or transition.ends_episode or is_decided:
            self._tell(self._result())
            self._go_on()

    def policy(self) -> Policy:
        return self.repertoire.policy()

    def restore(self, state: Arrays) -> None:
        is_whole = "played" in state  # an earlier format keeps only what was learned, and begins its round anew
        super().restore(state if is_whole else self.state() | state)
        self._lay_out_round()
        if is_whole:
            self._lay_out_trial()
        else:
            self.limp.guess = np.array(self.ahead.loop(self.ahead.leading_point))
            self._go_on()

    def start_from(self, parent: object, policy: Policy) -> None:
        if not isinstance(parent, Cpg):
            raise InputError("cpg can start only from a run of its own, since it needs that gait's loops")
        for name in ("ahead", "back", "sidestep", "spin", "crawl", "limp", "climber"):
            getattr(self, name).begin_at(getattr(parent, name))
        if parent.task.has_course:
            self.ahead.guess = self.climber.guess.copy()
        if not parent.task.is_damaged:
            self.limp.guess = self.ahead.guess.copy()
        self.repertoire.restore(parent.repertoire.state())
        self.repertoire.trot.cycles = in_bytes(self.repertoire.trot.cycles)  # which those of an earlier format are not
        self.repertoire.model.age()
        if self.task.is_damaged:  # it limps at every speed
            self.repertoire.trot.crawl = Crawl(len(self.legs.stance_action))
        self._begin_trial()

    def _lay_out_round(self) -> None:
        gaits = (self.ahead, self.back, self.sidestep, self.spin, self.crawl, self.limp, self.climber)
        schedule = Schedule(*gaits, self.repertoire)
        stages_of = schedule.on_the_course if self.task.has_course else schedule.on_the_level
        self._stages = list((schedule.with_damage if self.task.is_damaged else stages_of)(self.rounds_done))

    def _go_on(self) -> None:
        while self._stages[self.stages_done].is_over(self.steps * self.task.period_s, self.trials_done):
            self.trials_done = 0
            self.stages_done += 1
            if self.stages_done == len(self._stages):
                self.stages_done = 0
                self.rounds_done += 1
                self._lay_out_round()
        self._begin_trial()

    def _begin_trial(self) -> None:
        stage = self._stages[self.stages_done]
        self.harshness = self.rng.uniform(-1, 1)
        self.blend = stage.blend(stage.plan(self.trials_done, self.harshness), self.rng)
        self.mixer = self.repertoire.mixer()
        self.posture = copy.deepcopy(self.repertoire.posture)
        stage.install(self.mixer, self.posture)
        self.senses = Senses(self.task.parts)
        self.rollout = Rollout()
        self.crossing = Crossing(self.legs, self.task.period_s)
        self.heats = np.zeros(len(self.legs.stance_action))  # each servo's, summed over the judged steps
        self.played = 0
        self._lay_out_trial()

    def _lay_out_trial(self) -> None:
        """Work out all of the trial that is not stored."""
        stage, repertoire, legs = self._stages[self.stages_done], self.repertoire, self.legs
        self._plan = plan = stage.plan(self.trials_done, self.harshness)
        self._pace = stage.pace(plan)
        if plan.is_slow:
            self._played_blend = STILL
            command = self.blend * CRAWL_LEGS_S * (legs.leg_length_m, legs.leg_length_m, 1 / legs.radius)
        elif stage.plays_controller:
            self._played_blend = repertoire.trimmed(self.blend)
            command = repertoire.model.mean_of_parts(self.blend)
        else:
            self._played_blend = self.blend
            command = self.blend * legs.top_command
        self._turn_rad_s = limits_of(repertoire.model).turn_rad_s
        self._turn_blend = np.eye(3)[TURN] * self._turn_rad_s / (repertoire.model.top_speeds()[TURN].min() or 1.0)

        # Whole cycles are judged, so that the body's wag cancels.
        cycle_s = 1 / self.mixer.hz_at(self._played_blend, self._pace)
        judged_s = max(LEAST_CYCLES, round(plan.judged_s / cycle_s)) * cycle_s
        ramp_s = self.mixer.ramp_s / (PACE_RATES[FORWARD] if self._pace[GEAR] < 1 else 1.0)
        self._judged_steps = round(judged_s / self.task.period_s)
        self._settling_steps = round((ramp_s + SETTLING_S) / self.task.period_s)
        seeds = np.random.SeedSequence([self.seed, stage.world_number(), self.trials_done])
        is_for_speed = self.blend[FORWARD] == 1 and not (plan.is_slow or plan.obstacle)
        world_seed = int(seeds.generate_state(1)[0])
        self._trial = Trial(tuple(command.tolist()), plan.world, world_seed, plan.obstacle, bool(is_for_speed))

    def _result(self) -> TrialResult:
        rollout, plan = self.rollout, self._plan
        if plan.obstacle:
            return TrialResult(plan, self.blend, self.crossing.score(rollout), STILL, 0.0, self.crossing.has_crossed)
        if rollout.fell:
            return TrialResult(plan, self.blend, -math.inf, STILL, _risk(rollout), False)
        length_m = self.legs.leg_length_m
        made = np.array([rollout.forward_legs * length_m, rollout.sideways_legs * length_m, rollout.turn_rad])
        velocity = made / (rollout.steps * self.task.period_s)
        score = self.task.score(rollout, 0.0)
        score -= abs(score) * (1.0 - (1.0 + self.heats.max() / rollout.steps / COOL) ** -HEAT_POWER)
        is_clean = self.task.is_clean(rollout) and abs(velocity[TURN]) < self._most_veer_rad_s(plan)
        return TrialResult(plan, self.blend, score, velocity, _risk(rollout), is_clean)

    def _most_veer_rad_s(self, plan: TrialPlan) -> float:
        """Servo offsets and damage turn any gait, and a trim sees to a lopsided robot."""
        if plan.harshness is not None or self.task.is_damaged:
            return math.inf
        return TRIMMED_RAD_S if self.repertoire.is_lopsided else STRAIGHT_RAD_S

    def _tell(self, result: TrialResult) -> None:
        stage = self._stages[self.stages_done]
        stage.tell(result)
        if isinstance(stage, ListedStage):
            self.trial_scores[self.trials_done] = result.score
            self.trial_velocities[self.trials_done] = result.velocity
            self.trials_clean[self.trials_done] = result.is_clean
            self.trials_done += 1
            if self.trials_done == len(stage.plans()):
                kept = (self.trial_scores, self.trial_velocities, self.trials_clean)
                stage.conclude(Results(*(each[: self.trials_done].copy() for each in kept)))


def _risk(rollout: Rollout) -> float:
    """From 0 for a calm rollout to 1 for a fall."""
    tilt_rad = math.sqrt(rollout.tilt_squared / rollout.steps)
    rocking = float(np.interp(tilt_rad, RISKY_TILT_RAD, (0, 1)))
    return min(1.0, rollout.fell + rollout.off_feet / rollout.steps + rocking)
