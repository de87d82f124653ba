"""What counts as a fall."""

import math

from quadruped.physics.interface import Physics, State

FALLEN_BELOW_UPRIGHT = math.cos(math.radians(60))


def has_fallen(physics: Physics, state: State) -> bool:
    """Whether the trunk tilts over 60 degrees or touches the ground. A simulation gone to NaN has fallen."""
    return not state.upright >= FALLEN_BELOW_UPRIGHT or physics.trunk_touches()
