"""The Stopping seam: whether it is worth going on."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from rs_gym._support import Bools
from rs_gym.beliefs import Belief


class Stopping(ABC):
    @abstractmethod
    def reached(self, belief: Belief) -> Bools:
        """The episodes that should take no more samples."""

    @abstractmethod
    def patience(self, belief: Belief) -> int:
        """Samples that every episode may take before `reached` is worth asking again."""


@dataclass(frozen=True)
class Budget(Stopping):
    """Stop when only `unspent` samples are left."""

    unspent: int = 0

    def reached(self, belief: Belief) -> Bools:
        return belief.remaining <= self.unspent

    def patience(self, belief: Belief) -> int:
        return int(belief.remaining.min()) - self.unspent
