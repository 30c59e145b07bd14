"""A plain function or a torch module as a `Policy`."""

import sys
import threading
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from rs_agents.argmax import largest, outside_padding
from rs_agents.encoders.ratios import Ratios
from rs_agents.encoders.raw import Raw
from rs_agents.policy import Policy
from rs_gym import Belief, Problem
from rs_gym._support import Floats, Ints, checks


class FunctionPolicy(Policy):
    """Calls `function(observations)`, with a row for each episode.

    It returns an action for each row, or a score for each action, of which the highest is taken; of
    a tuple, the first item counts. A function is given a numpy array. A torch module is given a
    tensor of its own type and device, in evaluation mode and without gradients.

    Batches take turns in any order, so the function must keep nothing from one call to the next.

    Args:
        features: Show the feature wrappers' observation, in place of the environment's.
    """

    def __init__(self, function: Callable[[Any], Any], problem: Problem, *, features: bool = False):
        super().__init__(problem)
        if not callable(function):
            raise TypeError(f"function must be callable, got {type(function).__name__}")
        self.function = function
        self._encoder = Ratios() if checks.flag("features", features) else Raw()
        self._calling = threading.Lock()  # a user's function need not be safe on threads

    @property
    def name(self) -> str:
        named = getattr(self.function, "func", self.function)  # that of a partial
        return str(getattr(named, "__name__", type(named).__name__))

    def act(self, belief: Belief) -> Ints:
        n, n_episodes = max(self.problem.n_alternatives, belief.n_alternatives), belief.n_episodes
        observations = np.ascontiguousarray(self._encoder.observations(belief, n))
        with self._calling:
            returned = _call(self.function, observations)
        result = _as_array(returned[0] if isinstance(returned, tuple) and returned else returned)
        stops = belief.sample_cost is not None
        if (
            result.shape in ((n_episodes, n), (n_episodes, n + stops))
            and result.dtype.kind in "biuf"
        ):
            if np.isnan(result).any():
                raise ValueError(f"{self.name} returned a score that is NaN")
            scores = np.ascontiguousarray(result.T[: belief.n_alternatives], np.float64)
            actions = largest(scores, belief.mask.T)
            if result.shape[1] == n:
                return actions
            return np.where(result[:, n] > scores.max(axis=0), belief.n_alternatives, actions)
        if result.shape not in ((n_episodes,), (n_episodes, 1)) or result.dtype.kind not in "iu":
            raise ValueError(
                f"{self.name} is given a batch of observations, here of shape "
                f"{observations.shape}, and must return {n_episodes} integer actions, or scores of "
                f"shape {(n_episodes, n + stops)}; got {type(returned).__name__} of shape "
                f"{result.shape} and type {result.dtype}"
            )
        actions = checks.actions(
            f"the actions of {self.name}", result.ravel(), n_episodes, n + stops
        )
        return outside_padding(actions, belief)

    def __deepcopy__(self, memo: Any) -> Self:
        """Copies share the function, which may be a method of something large."""
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_calling"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _calling=threading.Lock())


def _call(function: Any, observations: Floats) -> Any:
    torch = sys.modules.get("torch")  # a module's owner has imported it
    if torch is None or not isinstance(function, torch.nn.Module):
        return function(observations)
    tensors = (*function.parameters(), *function.buffers())
    like = next((tensor for tensor in tensors if tensor.is_floating_point()), torch.empty(0))
    training = [part for part in function.modules() if part.training]
    function.eval()
    try:
        with torch.no_grad():
            return function(torch.as_tensor(observations).to(like))
    finally:
        for part in training:
            part.training = True


def _as_array(result: Any) -> np.ndarray:
    result = getattr(result, "logits", result)  # of torch's Categorical
    if hasattr(result, "detach"):
        result = result.detach().cpu()
        result = result.double() if result.is_floating_point() else result  # numpy lacks bfloat16
        return np.asarray(result.numpy())
    return np.asarray(result)
