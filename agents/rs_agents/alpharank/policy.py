"""AlphaRank at decision time: the argmax of one forward pass."""

import numpy as np

from rs_agents.alpharank.shared import SharedNetwork
from rs_agents.alpharank.stopping import stop_inputs, stop_logit
from rs_agents.alpharank.weights import SHIPPED, Model, load_model
from rs_agents.argmax import largest
from rs_agents.policy import Policy
from rs_agents.worth import or_stop
from rs_gym import Belief, Problem, make_scenario, posterior_pcs
from rs_gym._support import Floats, Ints, checks
from rs_gym.atomic import PathLike

_CELLS_PER_PASS = 2048  # alternatives x episodes whose activations stay in a core's cache
_PAPER_SCENARIOS = ("tight", "low")


class AlphaRank(Policy):
    """A trained network.

    Args:
        weights: None for the shipped network, which serves any problem; `"paper"` for the published
            architecture, shipped for the `tight` and `low` scenarios; a file; or a `Model`.
        epsilon: The chance of a random action on the first step. It falls to 0 with the budget.
    """

    def __init__(
        self, problem: Problem, weights: PathLike | Model | None = None, *, epsilon: float = 0.0
    ):
        super().__init__(problem)
        self.epsilon = checks.real_number("epsilon", epsilon, 0, 1)
        self._rng = np.random.default_rng(0)
        if weights is None:
            weights = SHIPPED / "default.safetensors"
        elif weights == "paper":
            weights = SHIPPED / f"paper-{_paper_scenario(problem)}.safetensors"
        self.model = weights if isinstance(weights, Model) else load_model(weights)

    @property
    def name(self) -> str:
        return "alpharank" if isinstance(self.model.network, SharedNetwork) else "alpharank:paper"

    def reset(self, n_episodes: int, rng: np.random.Generator) -> None:
        self._rng = rng

    def act(self, belief: Belief) -> Ints:
        scores = self.scores(belief).T
        if self.epsilon:
            left = belief.remaining / (belief.remaining + (belief.counts * belief.mask).sum(axis=1))
            exploring = self._rng.random(belief.n_episodes) < self.epsilon * left
            scores = np.where(exploring, self._rng.random(scores.shape), scores)
        actions = largest(scores, belief.mask.T)
        if not belief.sample_cost or not isinstance(self.model.network, SharedNetwork):
            return or_stop(actions, belief)
        stops = stop_logit(self.model.weights, stop_inputs(belief)) > 0
        return np.where(stops, belief.n_alternatives, actions)

    def scores(self, belief: Belief) -> Floats:
        """The network's logits, of shape (episodes, alternatives)."""
        network, weights = self.model.network, self.model.weights
        inputs = network.inputs(belief)
        scores = np.empty((belief.n_alternatives, belief.n_episodes))
        step = max(_CELLS_PER_PASS // belief.n_alternatives, 1)
        for start in range(0, belief.n_episodes, step):
            part = tuple(array[..., start : start + step] for array in inputs)
            scores[:, start : start + step] = network.scores(weights, part)
        return scores.T

    def value(self, belief: Belief) -> Floats:
        """The posterior PCS that this policy expects to end with."""
        network, weights = self.model.network, self.model.weights
        if not isinstance(network, SharedNetwork):
            raise ValueError("the paper's network has no value output; the default network has one")
        logits = network.value_logit(weights, *network.value_inputs(weights, belief))
        values = (1 + np.tanh(logits / 2)) / 2  # the logistic function
        if belief.remaining.all():
            return values
        return np.where(belief.remaining > 0, values, posterior_pcs(belief))


def _paper_scenario(problem: Problem) -> str:
    """The shipped scenario that this problem is, perhaps with fewer alternatives or samples."""
    for name in _PAPER_SCENARIOS:
        trained = make_scenario(name).problem
        if problem.n_alternatives <= trained.n_alternatives and problem.noise_var is not None:
            cut = make_scenario(name, n_alternatives=problem.n_alternatives).problem
            fields = ("n0", "prior_mean", "prior_var", "noise_var")
            same = all(np.all(np.equal(getattr(cut, f), getattr(problem, f))) for f in fields)
            if same and problem.top == 1 and problem.steps <= trained.steps:
                return name
    raise ValueError(
        "alpharank:paper is shipped only for the tight and low scenarios. For this problem, run "
        "`rs-gym train alpharank --network paper --scenario NAME --out FILE` and use "
        "alpharank:FILE; or use alpharank, which serves any problem"
    )
