"""A selection that is smooth in the beliefs. A hard one would hide, from the gradient, the jump in
PCS where the leaders change. Arrays are alternatives x episodes."""

import math

import torch
from torch import Tensor

# Temperatures, as fractions of how far posterior means move. A jump of 0 or 1 needs the higher.
_SMOOTHING, _REWARD_SMOOTHING = 0.03, 0.15
_NODES = torch.linspace(0, 1, 33) ** 1.3
_TAIL = 3.5  # standard deviations


def _selections(believed: Tensor, top: int, var: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The leading set, and those one near swap away, as marks of shape (sets, alternatives,
    episodes). Then each one's believed sum, and the standard deviation at the boundary."""
    n = len(believed)
    swaps = [
        (0, 0),
        *((top - 1, j) for j in (top, top + 1) if j < n),
        *[(top - 2, top)] * (top > 1),
    ]
    order = believed.topk(min(top + 2, n), dim=0).indices
    marks = torch.zeros(len(swaps), *believed.shape, device=believed.device)
    for marked, (dropped, added) in zip(marks, swaps, strict=True):
        marked.scatter_(0, order[:top], 1.0).scatter_(0, order[dropped, None], 0.0)
        marked.scatter_(0, order[added, None], 1.0)
    sd = var.detach().gather(0, order[top - 1 : top + 1]).sqrt().mean(0)
    return marks, (marks * believed).sum(1), sd


def smoothed_reward(believed: Tensor, top: int, truth: Tensor, var: Tensor) -> Tensor:
    marks, sums, sd = _selections(believed, top, var)
    right = torch.where(marks > 0, truth, math.inf).amin(1) >= truth.topk(top, dim=0).values[-1]
    return ((sums / (_REWARD_SMOOTHING * sd)).softmax(0) * right).sum(0)


def smoothed_pcs(
    believed: Tensor, top: int, prior_mean: Tensor, mean: Tensor, var: Tensor
) -> Tensor:
    """Σ softmax(believed sum) P(that set is the top), under normal posteriors."""
    marks, sums, near_sd = _selections(believed, top, var)
    temperature = _SMOOTHING * torch.minimum((believed.detach() - prior_mean).std(), 2 * near_sd)
    # The least mean of a right set is the top-th largest of all, so it lies between these.
    sd = var.sqrt()
    low, high = ((mean + k * sd).detach().topk(top, dim=0).values[-1] for k in (-_TAIL, _TAIL))
    offsets = (high - low).float()[:, None] * _NODES.to(mean.device)
    standard = ((low - mean).float()[..., None] + offsets) / (math.sqrt(2) * sd.float()[..., None])
    below = (0.5 * torch.erfc(-standard.clamp(-3.5, 3.5))).swapaxes(0, 1)
    marks = marks.permute(2, 0, 1)
    rivals_below, own_above = ((1 - marks) @ below.log()).exp(), (marks @ (-below).log1p()).exp()
    chances = (-own_above.diff() * (rivals_below[..., 1:] + rivals_below[..., :-1]) / 2).sum(-1)
    return ((sums / temperature).softmax(0) * chances.T).sum(0)
