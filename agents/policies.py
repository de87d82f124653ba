"""The built-in policies as arrays, and back."""

from quadruped.files import Arrays

from .actor import GaussianActor
from .cpg.mixer import Mixer
from .cpg.policy import DrivenPolicy
from .cycle import CyclePolicy
from .features import FEATURES
from .mixture_actor_critic import MixtureActor
from .network import NetworkPolicy
from .protocol import Policy
from .saved import Saved, rebuilt
from .spaces import BoxActions, States
from .tables import GreedyPolicy

POLICIES: tuple[type[Saved], ...] = (
    GaussianActor,
    MixtureActor,
    GreedyPolicy,
    CyclePolicy,
    NetworkPolicy,
    DrivenPolicy,
)
PARTS: tuple[type[Saved], ...] = (States, BoxActions, Mixer, *FEATURES.values())


def policy_arrays(policy: Policy) -> Arrays:
    """The policy as arrays, or nothing if it is a user's own code."""
    return policy.state() if isinstance(policy, Saved) and type(policy) in POLICIES else {}


def policy_from(arrays: Arrays) -> Policy:
    """The policy that gave these arrays. Raises FormatError if none did."""
    policy: Policy = rebuilt(arrays, POLICIES + PARTS)
    return policy
