"""The limits of a command."""

from .common import finite
from .tables import BACKWARD_M_S, FORWARD_M_S, SIDEWAYS_M_S, TURN_RAD_S


def shares_of(command: list[float]) -> list[float]:
    """A command as shares of the limits. One that is past them is scaled down, and keeps its direction."""
    limits = (BACKWARD_M_S if command[0] < 0 else FORWARD_M_S, SIDEWAYS_M_S, TURN_RAD_S)
    shares = [finite(value) / limit if limit else 0.0 for value, limit in zip(command, limits)]
    largest = max(1.0, max(abs(share) for share in shares))
    return [share / largest for share in shares]
