"""Gradients of PCS through the belief update.

An episode is relaxed into stages. In each, the network's softmax shares out the stage's samples, in
fractions. Under a normal prior a posterior mean then moves by √(v − v⁺) z, so the final posterior
is a smooth function of the shares. The gradient holds each z fixed, and leaves out how an early
share changes the network's later inputs and its stop. For an optimal policy that part has mean zero
(the envelope theorem), and without it all stages are one batch for autograd.

Where the means do come from a normal prior, the objective is the final posterior PCS. In any other
world the normal prior is only a reference. The objective is then the reward R against the true
means, weighted by their density under the final posterior, which turns the reference into that
world: its gradient is ∇R + (R − its mean) ∇ ln density.
"""

from typing import Any, NamedTuple

import numpy as np
import torch

from rs_agents.alpharank.weights import Model
from rs_agents.worth import NotWorthIt
from rs_gym import Belief, Problem, Scenario
from rs_gym._support import Floats
from rs_gym.worlds.normal import DrawnMeans
from rs_train.alpharank.recipe import PathwiseStage
from rs_train.alpharank.smoothing import smoothed_pcs, smoothed_reward

_LEAST_SHARE = 1e-5  # keeps the derivative of a square root finite
_REFERENCE_WIDTH = 2.0  # a narrower one would tell more of the truth, and a wider one adds noise
_MOST_OUTLAY = 0.6  # with a cost, few episodes spend more


class _Prior(NamedTuple):
    """Normal, with the noise. Arrays broadcast to alternatives x episodes."""

    mean: Any
    var: Any
    noise: Any

    def variance(self, counts: Any) -> Any:
        return 1 / (1 / self.var + counts / self.noise)

    def move(self, counts: Any, added: Any) -> Any:
        """The standard deviation of a posterior mean's move."""
        return (self.variance(counts) * self.variance(counts + added) * added / self.noise) ** 0.5

    def posterior_mean(self, counts: Any, sums: Any) -> Any:
        return self.mean + self.variance(counts) * (sums - counts * self.mean) / self.noise

    def sums(self, counts: Any, posterior_mean: Any) -> Any:
        return counts * posterior_mean + (posterior_mean - self.mean) * self.noise / self.var


class _Path(NamedTuple):
    """For each stage: the network's inputs, what joins its scores, the samples, and z."""

    seen: list[tuple[Floats, ...]]
    offsets: Floats
    sizes: Floats
    draws: Floats
    first_mean: Floats
    last_belief: Belief


def relaxed_pcs(
    model: Model,
    parameters: dict[str, torch.Tensor],
    scenario: Scenario,
    n_episodes: int,
    stage: PathwiseStage,
    rng: np.random.Generator,
) -> torch.Tensor:
    """The mean PCS of relaxed episodes, differentiable in `parameters`, the model's weights."""
    problem, world = scenario.problem, scenario.world
    instances = scenario.instances(
        rng.integers(2**63, size=n_episodes).astype(np.uint64), np.zeros(n_episodes, int)
    )
    truth, noise = (
        instances.true_means.T,
        np.maximum(instances.noise_sd.T**2, 1e-3 * (problem.outcomes == "bernoulli")),
    )
    if isinstance(world, DrawnMeans):
        prior = _Prior(world.mean[:, None], world.var[:, None], noise)
    else:
        blur = noise.mean() * problem.n_alternatives / problem.budget
        prior = _Prior(truth.mean(), _REFERENCE_WIDTH * truth.var() + blur, noise)
    path = _play(model, problem, prior, truth, stage, rng)

    # Replay with the same inputs and draws, on the graph.
    device = next(iter(parameters.values())).device

    def tensor(array: Any) -> torch.Tensor:
        return torch.tensor(array, device=device)

    inputs = tuple(
        torch.from_numpy(np.concatenate(x, axis=-1)).to(device)
        for x in zip(*path.seen, strict=True)
    )
    logits = model.network.scores(parameters, inputs, torch.relu_) + tensor(path.offsets)
    shares = logits.softmax(0).reshape(len(truth), len(path.sizes), -1).swapaxes(0, 1).double()
    added = tensor(path.sizes)[:, None] * (shares + _LEAST_SHARE)
    after, prior = problem.n0 + added.cumsum(0), _Prior(*map(tensor, prior))
    mean = tensor(path.first_mean) + (prior.move(after - added, added) * tensor(path.draws)).sum(0)
    counts, var = after[-1], prior.variance(after[-1])

    belief = path.last_belief
    pull = tensor((belief.noise_var / belief.posterior_var - belief.counts).T)  # its prior's worth
    own_prior = tensor(belief.prior_mean.T)
    believed = (prior.sums(counts, mean) + pull * own_prior) / (counts + pull)
    if isinstance(world, DrawnMeans):
        return smoothed_pcs(believed, problem.top, prior.mean, mean, var).mean()
    reward = smoothed_reward(believed, problem.top, tensor(truth), var)
    gained = reward.detach() - (problem.sample_cost or 0.0) * tensor(path.sizes.sum(axis=0))
    density = -((tensor(truth) - mean) ** 2 / var + var.log()).sum(0) / 2
    surrogate = (reward + (gained - gained.mean()) * density).mean()
    return reward.mean().detach() + surrogate - surrogate.detach()


def _play(
    model: Model,
    problem: Problem,
    prior: _Prior,
    truth: Floats,
    stage: PathwiseStage,
    rng: np.random.Generator,
) -> _Path:
    """On numpy. Samples are normal, also where they stand for those of 0 or 1."""

    def sums_of(counts: Floats) -> Floats:
        return counts * truth + np.sqrt(counts * prior.noise) * rng.standard_normal(truth.shape)

    counts = np.full(truth.shape, float(problem.n0))
    sums, squares = (
        sums_of(counts),
        prior.noise * rng.chisquare(max(problem.n0 - 1, 1), truth.shape),
    )
    mean = first_mean = prior.posterior_mean(counts, sums)
    seen: list[tuple[Floats, ...]] = []
    offsets, sizes, draws = [], [], []
    remaining, going = np.full(truth.shape[1], float(problem.steps)), np.ones(truth.shape[1], bool)
    for size in _stage_sizes(problem, stage.decisions):
        belief = Belief.from_statistics(
            counts=counts.T,
            remaining=remaining,
            sample_mean=(sums / np.maximum(counts, 1e-12)).T,
            sample_var=(squares / np.maximum(counts - 1, 1)).T,
            outcomes=problem.outcomes,
            top=problem.top,
            sample_cost=problem.sample_cost,
            **problem.arrays,
        )
        if problem.sample_cost is not None and seen:
            going &= ~NotWorthIt(problem.sample_cost).reached(belief)
            if not going.any():
                break
        seen.append(model.network.inputs(belief))
        # Play takes the argmax, which would starve an alternative whose share is small but steady.
        # With this offset a score says how fast a count should grow, and a low count gets its turn.
        offsets.append((stage.tracking * np.log1p(counts)).astype(np.float32))
        sizes.append(np.where(going, size, _LEAST_SHARE))
        scores = model.network.scores(model.weights, seen[-1]) + offsets[-1]
        shares = np.exp(scores - scores.max(axis=0))
        taken = sizes[-1] * (shares / shares.sum(axis=0) + _LEAST_SHARE)
        move, before = prior.move(counts, taken), mean
        counts, sums, remaining = counts + taken, sums + sums_of(taken), remaining - sizes[-1]
        mean = prior.posterior_mean(counts, sums)
        draws.append((mean - before) / move)
        if not belief.noise_known:
            squares = squares + prior.noise * rng.chisquare(taken)
    return _Path(seen, np.hstack(offsets), np.array(sizes), np.array(draws), first_mean, belief)


def _stage_sizes(problem: Problem, n_stages: int) -> Floats:
    """Stages shrink toward both ends, where the right action changes fastest. With a cost the end
    is not known, and they only grow."""
    steps, rising = problem.steps, np.arange(n_stages, dtype=float)
    if problem.sample_cost:
        steps, ramp = min(steps, int(_MOST_OUTLAY / problem.sample_cost) + 1), rising**2
    else:
        ramp = np.minimum(np.minimum(rising[::-1], 3 * (rising + 1)), n_stages / 3)
    return np.ones(steps) if steps <= n_stages else 1 + (steps - n_stages) * ramp / ramp.sum()
