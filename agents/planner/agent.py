"""The planner's schedule: short trials of promising gaits, and whole episodes that prove the best."""

from typing import Any

import numpy as np

from quadruped.settings import Settings

from ..cycle import CyclePolicy, MAX_ERROR_RAD
from ..protocol import Policy, Task, Transition
from ..saved import Saved
from ..spaces import BoxActions
from ..travel import Travel
from .finalists import Finalists, Q
from .gaits import Symmetry, bounded, in_phase, poses_of
from .model import GaitModel, Posterior, P

P0, Q0 = dict(P), dict(Q)
A = dict(INIT=16, BETA=1.5, NUDGE=.1, TURN=.3, TILT=1., FALL=.15, SHARE=.3, FIRST=240, GROW=90, MAXLEN=7, GLOBAL=.3, POST=.4, TOL=.002, GAIN=.3, REP=1000)
NONE = -1


class Planner(Saved):
    def __init__(self, task: Task, seed: int, **settings: Any) -> None:
        self.A = A | settings
        P.update(P0); Q.update(Q0)
        P.update({k: v for k, v in settings.items() if k in P}); Q.update({k: v for k, v in settings.items() if k in Q})
        self.rng = np.random.default_rng(seed)
        self.actions, self.symmetry = BoxActions(task.action_space), Symmetry(task)
        self.heading_index = NONE if task.heading_index is None else task.heading_index
        joints = len(self.actions)
        self.model, self.finalists = GaitModel(joints), Finalists(joints)
        self.steps, self.proof_steps = 0, 0
        self.gait = np.zeros((2, joints))
        self._begin_trial(0)

    def act(self, observation: Any) -> np.ndarray:
        return self.player(observation)

    def learn(self, transition: Transition) -> None:
        self.steps += 1
        ended = transition.terminated or transition.truncated
        if self.proving != NONE:
            self.proof_steps += 1
            self.travel.add(transition)
            if ended:
                self.finalists.record(self.proving, self.travel)
        else:
            self.played += 1
            if self.played > 1 or transition.terminated:
                self.travel.add(transition)
        if not ended and (self.proving != NONE or self.played < self.length):
            return
        t, A = self.travel, self.A
        if t.steps >= 2 or t.fell:
            worth = (t.forward - A["TURN"] * abs(t.turn_rad) - A["TILT"] * t.tilt_squared) / t.steps
            if t.fell:
                worth = -A["FALL"] * min(1, 5 / t.steps)
            self.model.add(self.gait, self.nudge, worth, t.turn_rad / t.steps, 0 if t.fell and t.steps < 3 else t.steps)
        if ended and self.proof_steps < A["SHARE"] * (self.steps - A["FIRST"]) and self.model.trials:
            self._begin_proof()
        else:
            self._begin_trial(self.player.phase)

    def _begin_trial(self, phase: int) -> None:
        A = self.A
        gait = self._propose()
        self.gait = gait * in_phase(gait, self.gait)
        self.nudge = self.symmetry.lopsided(self.rng.normal(0, A["NUDGE"], gait.shape), self.gait)
        self.player = CyclePolicy(self.actions, poses_of(self.gait + self.nudge))
        self.player.phase = phase
        self.travel, self.proving, self.played = Travel(), NONE, 0
        self.length = min(A["MAXLEN"], 3 + 2 * (self.model.trials // A["GROW"]))

    def _random(self, count):
        shape = (count, *self.gait.shape)
        return bounded(self.symmetry.nearest(self.rng.normal(0, 1, shape) * [[self.A["POST"]], [1.0]] * self.rng.uniform(.4, 1.4, (count, 1, 1))))

    def _near(self, parents, count, radius):
        parents = parents[self.rng.integers(len(parents), size=count)]
        steps = self.rng.normal(0, 1, parents.shape) * radius * self.rng.uniform(.2, 1.5, (count, 1, 1))
        steps = poses_of(steps * (self.rng.uniform(size=parents.shape) < 0.6))
        return bounded(self.symmetry.nearest(parents + steps, parents))

    def _propose(self) -> np.ndarray:
        A = self.A
        if self.model.trials < A["INIT"]:
            return self._random(1)[0]
        posterior = Posterior(self.model)
        is_global = self.rng.uniform() < A["GLOBAL"]
        beta = A["BETA"] * (1 if is_global else self.rng.uniform(0.2, 1))
        best = self.model.gaits[np.argsort(-posterior.bound(self.model.gaits, 0))[:5]]
        gaits = np.concatenate([self._random(96), best]) if is_global else self._near(best, 48, 0.2)
        for radius in (0.3, 0.15) if is_global else (0.1,):
            elite = gaits[np.argsort(-posterior.bound(gaits, beta))[:5]]
            gaits = np.concatenate([elite, self._near(elite, 64, radius)])
        return gaits[np.argmax(posterior.bound(gaits, beta))]

    def _favourite(self):
        return self.model.gaits[np.argmax(Posterior(self.model).bound(self.model.gaits, -1.0))]

    def _begin_proof(self) -> None:
        finalists, A = self.finalists, self.A
        index = NONE
        if len(finalists):
            score, forward, turn, falls = finalists.means()
            leader = int(np.argmax(np.where(falls > 0, -np.inf, score)))
            chain = np.sum(np.all(finalists.gaits == finalists.gaits[-1], axis=(1, 2)))
            g = self.model.turn_gradient(finalists.gaits[-1])
            if not falls[-1] and forward[-1] > score[leader] and abs(turn[-1]) > A["TOL"] and chain < 3 and self.heading_index < 0:
                trim = finalists.trims[-1] + self._correction(g, -turn[-1])
                index = finalists.enter(finalists.gaits[-1], trim, g)
            elif not falls[leader] and finalists.proofs[leader] < min(4, 1 + self.steps // A["REP"]):
                index = leader
        if index == NONE:
            gait = self._favourite()
            index = finalists.enter(gait, np.zeros_like(gait), self.model.turn_gradient(gait))
        self.proving, self.travel, self.player = index, Travel(), self._policy_of(index)
        self.gait, self.nudge = finalists.gaits[index], np.zeros_like(self.gait)

    def _correction(self, gradient, turn_rad):
        change = turn_rad * gradient / (np.sum(gradient**2) + 1e-12)
        return change * min(1.0, 0.4 / (np.abs(change).max() + 1e-12))

    def _policy_of(self, index: int) -> CyclePolicy:
        f = self.finalists
        steering = self._correction(f.gradients[index], -self.A["GAIN"] * MAX_ERROR_RAD) / MAX_ERROR_RAD
        return CyclePolicy(self.actions, poses_of(f.gaits[index] + f.trims[index]), poses_of(steering), self.heading_index)

    def policy(self) -> Policy:
        scores = self.finalists.proven_scores()
        if len(scores) and np.isfinite(scores.max()) and not self.finalists.totals[np.argmax(scores), 4]:
            return self._policy_of(int(np.argmax(scores)))
        return CyclePolicy(self.actions, poses_of(self._favourite() if self.model.trials else np.zeros_like(self.gait)))
