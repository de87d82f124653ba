"""Users' own code, as tests name it."""

import os

from quadruped.agents.actor_critic import ActorCritic


class FailsOnSomeSeeds(ActorCritic):
    def __init__(self, task, seed):
        super().__init__(task, seed)
        self.seed = seed

    def act(self, observation):
        if self.seed == 1:
            raise RuntimeError("a bug in the agent")
        if self.seed == 2:
            os._exit(9)
        return super().act(observation)


def backwards(step):
    return -step.forward / step.leg_length
