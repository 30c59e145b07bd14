"""Fitting the network's verdicts, each by a loss whose minimum is the true value."""

import numpy as np
import torch

from rs_agents.alpharank.network import Weights
from rs_agents.study.model.network import SHAPES, Verdicts, forward
from rs_train.race.examples import Examples

_BATCH, _RATE = 256, 4e-3
_COVERAGE = 0.95
_LARGEST_LEAD = 10.0


def initial_network(rng: np.random.Generator) -> dict[str, np.ndarray]:
    return {
        name: (rng.normal(0, shape[0] ** -0.5, shape) * (len(shape) > 1)).astype(np.float32)
        for name, shape in SHAPES.items()
    }


def fit_network(weights: Weights, examples: Examples, steps: int, seed: int) -> Weights:
    rng = np.random.default_rng(seed)
    learned = {name: torch.tensor(weights[name], requires_grad=True) for name in SHAPES}
    optimizer = torch.optim.AdamW(learned.values(), _RATE, weight_decay=0.01, fused=True)
    warm_up = max(0.05, 2 / steps)  # torch divides by its steps less one
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, steps, pct_start=warm_up)
    for _ in range(steps):
        rows = rng.integers(len(examples.own), size=_BATCH)
        optimizer.zero_grad()
        losses(learned, Examples(*(torch.from_numpy(x[rows]) for x in examples))).sum().backward()
        torch.nn.utils.clip_grad_norm_(learned.values(), 1.0)
        optimizer.step()
        schedule.step()
    return {**weights, **{name: array.detach().numpy() for name, array in learned.items()}}


def losses(weights: Weights, batch: Examples) -> torch.Tensor:
    """A softmax over who is the best, a Poisson loss on the lead, and a quantile of the miss."""
    outputs = forward(weights, batch.own.float(), batch.shared, torch.relu)
    rivals, best = Verdicts(*outputs[:, :-1].unbind(2)), Verdicts(*outputs[:, -1:].unbind(2))
    is_best = torch.arange(batch.band_sizes.shape[1]) == batch.best_band[:, None]
    logits = torch.where(is_best, best.upset, rivals.upset) + (batch.band_sizes + 1e-30).log()
    logits = torch.nn.functional.pad(logits, (1, 0))  # the leader's
    upset = torch.nn.functional.cross_entropy(logits, batch.best_band + 1)
    gain = rivals.gain.exp() - batch.leads.clamp(max=_LARGEST_LEAD) * rivals.gain
    excess = (batch.misses + 0.1).log() - rivals.reach
    reach = torch.maximum(_COVERAGE * excess, (_COVERAGE - 1) * excess)
    present = batch.band_sizes > 0
    return torch.stack([upset, gain[present].mean(), reach[present].mean()])
