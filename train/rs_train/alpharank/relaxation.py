"""Gradients of PCS through the belief update.

An episode is relaxed into stages. In each, the network's softmax shares out the stage's samples, in
fractions. A posterior mean then moves by √(v − v⁺) z, so the final posterior PCS is a smooth
function of the shares. The gradient leaves out how an early share changes the network's later
inputs. For an optimal policy that part has mean zero (the envelope theorem), and without it all
stages are one batch for autograd.
"""

import math
from typing import Any

import numpy as np
import torch

from rs_agents.alpharank.weights import Model
from rs_gym import Belief, Scenario
from rs_gym._support import Floats
from rs_gym.worlds.normal import DrawnMeans

_CONTENDERS = 3  # alternatives that the smoothed selection can fall on
_SMOOTHING = 0.03  # its temperature, as a fraction of how far posterior means move
_NODES = torch.linspace(-3.75, 3.75, 31, dtype=torch.float64)
_NODE_WEIGHTS = torch.softmax(-(_NODES**2) / 2, 0)
_LEAST_SHARE = 1e-5  # keeps the derivative of a square root finite


def relaxed_pcs(
    model: Model,
    parameters: dict[str, torch.Tensor],
    scenario: Scenario,
    n_episodes: int,
    n_stages: int,
    rng: np.random.Generator,
) -> torch.Tensor:
    """The mean PCS of relaxed episodes, differentiable in `parameters`, the model's weights.

    The true means are never drawn: samples come from the true prior's predictive distribution, and
    the score is the probability, under it, that the agent's selection is best.
    """
    problem, world, network = scenario.problem, scenario.world, model.network
    assert isinstance(world, DrawnMeans)
    shape = (problem.n_alternatives, n_episodes)
    sizes = _stage_sizes(problem.steps, n_stages)
    draws = rng.standard_normal((len(sizes) + 1, *shape))
    prior_mean, prior_var, noise = (x[:, None] for x in (world.mean, world.var, world.noise_var))

    # Play on numpy, keeping what the network saw.
    counts = np.full(shape, float(problem.n0))
    var = 1 / (1 / prior_var + counts / noise)
    mean = first_mean = prior_mean + np.sqrt(np.maximum(prior_var - var, 0)) * draws[0]
    squares = noise * rng.chisquare(max(problem.n0 - 1, 1), shape)
    seen, remaining = [], float(problem.steps)
    for size, draw in zip(sizes, draws[1:], strict=True):
        belief = Belief.from_statistics(
            counts=counts.T,
            remaining=remaining,
            sample_mean=_sample_mean(prior_mean, prior_var, noise, counts, mean).T,
            sample_var=(squares / np.maximum(counts - 1, 1)).T,
            prior_mean=problem.prior_mean,
            prior_var=problem.prior_var,
            noise_var=problem.noise_var,
        )
        seen.append(network.inputs(belief))
        scores = network.scores(model.weights, seen[-1])
        shares = np.exp(scores - scores.max(axis=0))
        taken = size * (shares / shares.sum(axis=0) + _LEAST_SHARE)
        move, var = _step(var, taken / noise)
        mean, counts, remaining = mean + move * draw, counts + taken, remaining - size
        if problem.noise_var is None:
            squares = squares + noise * rng.chisquare(taken)

    # Replay with the same inputs and draws, on the graph.
    device = next(iter(parameters.values())).device

    def tensor(array: Floats) -> torch.Tensor:
        return torch.tensor(array, device=device)

    inputs = tuple(
        torch.from_numpy(np.concatenate(x, axis=-1)).to(device) for x in zip(*seen, strict=True)
    )
    logits = network.scores(parameters, inputs, torch.relu_)
    stage_shares = logits.softmax(0).reshape(shape[0], len(sizes), -1).swapaxes(0, 1).double()
    added = tensor(sizes)[:, None, None] * (stage_shares + _LEAST_SHARE)
    before = problem.n0 + added.cumsum(0) - added
    true_prior = tensor(prior_mean), tensor(prior_var), tensor(noise)
    moves, variances = _step(
        1 / (1 / true_prior[1] + before / true_prior[2]), added / true_prior[2]
    )
    final_mean = tensor(first_mean) + (moves * tensor(draws[1:])).sum(0)

    final_counts = before[-1] + added[-1]
    pull = tensor(belief.prior_precision.T * belief.noise_var.T)
    sample_mean = _sample_mean(*true_prior, final_counts, final_mean)
    believed = (final_counts * sample_mean + pull * true_prior[0]) / (final_counts + pull)
    return _smoothed_pcs(believed, true_prior[0], final_mean, variances[-1]).mean()


def _stage_sizes(steps: int, n_stages: int) -> Floats:
    """Stages shrink toward the end, where the right action changes fastest."""
    if steps <= n_stages:
        return np.ones(steps)
    ramp = np.minimum(np.arange(n_stages, 0, -1) - 1, n_stages / 3)
    return 1 + (steps - n_stages) * ramp / ramp.sum()


def _step(var: Any, gained_precision: Any) -> tuple[Any, Any]:
    """The standard deviation of a posterior mean's move, and the variance after it."""
    after = var / (1 + var * gained_precision)
    return (var * after * gained_precision) ** 0.5, after


def _sample_mean(prior_mean: Any, prior_var: Any, noise: Any, counts: Any, mean: Any) -> Any:
    """The sample mean that gives this posterior mean."""
    return mean + (mean - prior_mean) * noise / (prior_var * (counts + 1e-12))


def _smoothed_pcs(
    believed: torch.Tensor, prior_mean: torch.Tensor, mean: torch.Tensor, var: torch.Tensor
) -> torch.Tensor:
    """Σ softmax(believed)ᵢ P(i is best). A hard selection would hide, from the gradient, the jump
    in PCS where the leader changes."""
    top, contenders = believed.topk(min(_CONTENDERS, len(believed)), dim=0)
    spread = (believed.detach() - prior_mean).std()
    sd = var.sqrt()
    own_mean, own_sd = mean.gather(0, contenders), sd.gather(0, contenders)
    temperature = _SMOOTHING * torch.minimum(spread, 2 * own_sd[:2].detach().mean(0))
    nodes, node_weights = _NODES.to(mean.device), _NODE_WEIGHTS.to(mean.device)
    points = own_mean[..., None] + own_sd[..., None] * nodes
    standard = ((points[:, None] - mean[..., None]) / (math.sqrt(2) * sd[..., None])).float()
    below = (0.5 * torch.erfc(-standard.clamp(-5, 5))).log().sum(1)
    # The product over all alternatives includes the contender's own Φ(node): divide it out.
    best = (below.exp() * (node_weights / torch.special.ndtr(nodes))).sum(-1)
    return ((top / temperature).softmax(0) * best).sum(0)
