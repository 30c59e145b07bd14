"""Networks whose weights are shared across alternatives.

They take the raw observation or the feature wrappers', since both come in blocks of N. The names of
their layers are part of saved models.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

_SHARPNESS = 6.0  # of the softmax that stands in for the highest score
_ADVANTAGE_SCALE = 0.1  # one sample changes the value little


class Sizes(NamedTuple):
    """An observation is `blocks` numbers for each alternative, and `others` for them all."""

    blocks: int
    others: int
    width: int
    stops: bool = False  # whether a stop action follows the alternatives'

    def split(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Shapes (batch, blocks, alternatives) and (batch, others)."""
        end = observations.shape[1] - self.others
        own = observations[:, :end].reshape(-1, self.blocks, end // self.blocks)
        return own, observations[:, end:]


class PerAlternative(nn.Module):
    """Two layers on each alternative's inputs; the second also sees the mean of the first.

    Its output has shape (batch, actions, width), for any number of alternatives. The stop action's
    row is a third layer, on the mean and the maximum of the others.
    """

    def __init__(self, sizes: Sizes):
        super().__init__()
        self.sizes, width = sizes, sizes.width
        self.embed = nn.Linear(sizes.blocks + sizes.others, width)
        self.own, self.context = nn.Linear(width, width, bias=False), nn.Linear(width, width)
        if sizes.stops:
            self.stop = nn.Linear(2 * width, width)

    def forward(self, observations: Tensor) -> Tensor:
        own, others = self.sizes.split(observations)
        inputs = own.transpose(1, 2)
        if self.sizes.others:  # the samples left, on the scale of the other inputs
            inputs = torch.cat([inputs, others[:, None].asinh().expand(-1, own.shape[2], -1)], 2)
        first = self.embed(inputs.contiguous()).relu_()
        second = self.own(first).add_(self.context(first.mean(1, keepdim=True))).relu_()
        if not self.sizes.stops:
            return second
        stop = self.stop(torch.cat([second.mean(1), second.amax(1)], 1)).relu_()
        return torch.cat([second, stop[:, None]], 1)


def score_head(width: int) -> list[nn.Module]:
    """A number for each alternative, near 0 at first."""
    last = nn.Linear(width, 1)
    nn.init.orthogonal_(last.weight, 0.01)
    return [last, nn.Flatten()]


def scorer(sizes: Sizes) -> nn.Sequential:
    return nn.Sequential(PerAlternative(sizes), *score_head(sizes.width))


class ActorAndCritic(nn.Module):
    """In the place of SB3's `MlpExtractor`."""

    def __init__(self, sizes: Sizes, n_actions: int):
        super().__init__()
        self.latent_dim_pi, self.latent_dim_vf = n_actions, sizes.width
        self.actor, self.critic = scorer(sizes), PerAlternative(sizes)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(observations), self.forward_critic(observations)

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self.actor(observations)

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self.critic(observations).mean(1)


class ActionValues(nn.Module):
    """A state's value plus each action's advantage, with shape (batch, quantiles, alternatives).

    The advantages are tiny beside the value, so one head for both would lose them in its errors.
    """

    def __init__(self, sizes: Sizes, n_quantiles: int = 1):
        super().__init__()
        self.trunk = PerAlternative(sizes)
        self.value = nn.Linear(sizes.width, n_quantiles)
        self.advantage = nn.Linear(sizes.width, n_quantiles, bias=False)

    def forward(self, observations: Tensor) -> Tensor:
        hidden = self.trunk(observations)
        mean = hidden.mean(1, keepdim=True)
        advantages = self.advantage(hidden - mean)
        return self.value(mean).add(advantages, alpha=_ADVANTAGE_SCALE).transpose(1, 2)


class ValueOfScores(nn.Module):
    """A critic of an observation followed by a score for each alternative. Only the highest score
    counts, which has no gradient, so it weights the action values by a softmax of the scores."""

    def __init__(self, sizes: Sizes, n_actions: int, n_quantiles: int):
        super().__init__()
        self.values, self._n = ActionValues(sizes, n_quantiles), n_actions

    def forward(self, inputs: Tensor) -> Tensor:
        chances = (_SHARPNESS * inputs[:, None, -self._n :]).softmax(2)
        return (self.values(inputs[:, : -self._n].detach()) * chances).sum(2)
