"""What is known of each mean, and how a sample changes that. Importing a kind registers it."""

from rs_gym.beliefs.base import Belief
from rs_gym.beliefs.bernoulli import BernoulliBelief
from rs_gym.beliefs.normal import NormalBelief

__all__ = ["Belief", "BernoulliBelief", "NormalBelief"]
