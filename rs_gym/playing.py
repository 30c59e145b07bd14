"""The beliefs behind a family's observations, which do not show their own prior and noise."""

import numpy as np

from rs_gym._support import Floats
from rs_gym.beliefs import Belief


class Playing:
    """The episodes that an environment of the family is playing, as far as an agent may know them.

    The environment keeps this up to date, and its `problem` carries it.

    Attributes:
        at_start: The samples that each episode had left before its first step.
    """

    def __init__(self, at_start: Floats):
        self.belief: Belief | None = None
        self.at_start = at_start

    def find(self, observations: Floats) -> tuple[Belief, bool] | None:
        """A copy of the beliefs behind these observations, and whether all begin their episodes.
        None unless all are current ones."""
        if self.belief is None:
            return None
        current = {row: e for e, row in enumerate(_as_keys(self.belief.observations()))}
        try:
            episodes = np.array([current[row] for row in _as_keys(observations)])
        except KeyError:
            return None
        belief = self.belief.take(episodes)
        return belief, bool((belief.remaining == self.at_start[episodes]).all())


def _as_keys(observations: Floats) -> list[bytes]:
    """Rounded, since an observation may have been through float32."""
    return [row.tobytes() for row in np.ascontiguousarray(observations, np.float32)]
