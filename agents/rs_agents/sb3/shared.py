"""Stable-Baselines3 policy classes whose weights are shared across alternatives.

They take the raw observation or the feature wrappers', since both come in blocks of N. Saved models
name these classes, so their module, names and layers are part of the file format.
"""

from typing import Any

import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn


class _PerAlternative(nn.Module):
    """Two layers on each alternative's inputs; the second also sees the mean of the first.

    Its output has shape (batch, alternatives, width), for any number of alternatives.
    """

    def __init__(self, n_inputs: int, n_alternatives: int, width: int):
        super().__init__()
        self.n_blocks, self.n_others = divmod(n_inputs, n_alternatives)
        self.embed = nn.Linear(self.n_blocks + self.n_others, width)
        self.own, self.context = nn.Linear(width, width, bias=False), nn.Linear(width, width)

    def forward(self, observations: Tensor) -> Tensor:
        split = observations.shape[1] - self.n_others
        n = split // self.n_blocks
        inputs = observations[:, :split].reshape(-1, self.n_blocks, n).transpose(1, 2)
        if self.n_others:  # the samples left, on the scale of the other inputs
            others = observations[:, None, split:].asinh().expand(-1, n, -1)
            inputs = torch.cat([inputs, others], dim=2)
        first = self.embed(inputs.contiguous()).relu_()
        return self.own(first).add_(self.context(first.mean(1, keepdim=True))).relu_()


def _scorer(n_inputs: int, n_alternatives: int, width: int) -> nn.Module:
    last = nn.Linear(width, 1)
    nn.init.orthogonal_(last.weight, 0.01)
    return nn.Sequential(_PerAlternative(n_inputs, n_alternatives, width), last, nn.Flatten())


class _ActorAndCritic(nn.Module):
    def __init__(self, n_inputs: int, n_alternatives: int, width: int):
        super().__init__()
        self.latent_dim_pi, self.latent_dim_vf = n_alternatives, width
        self.actor = _scorer(n_inputs, n_alternatives, width)
        self.critic = _PerAlternative(n_inputs, n_alternatives, width)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(observations), self.forward_critic(observations)

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self.actor(observations)

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self.critic(observations).mean(1)


def _count_alternatives(action_space: Any) -> int:
    if not hasattr(action_space, "n"):
        raise ValueError("a shared policy needs the Discrete action: leave out the score wrapper")
    return int(action_space.n)


class SharedPolicy(ActorCriticPolicy):
    """For PPO, A2C and TRPO: `PPO(SharedPolicy, env, policy_kwargs={"width": 32})`."""

    def __init__(self, *arguments: Any, width: int = 32, **options: Any):
        self.width = width
        super().__init__(*arguments, **{**options, "ortho_init": False})

    def _build_mlp_extractor(self) -> None:
        n = _count_alternatives(self.action_space)
        self.mlp_extractor = _ActorAndCritic(self.features_dim, n, self.width)  # type: ignore[assignment]

    def _build(self, lr_schedule: Schedule) -> None:
        super()._build(lr_schedule)
        self.action_net = nn.Identity()  # a dense layer here would tell the alternatives apart
        options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def act_on_any_size(self, observations: Tensor, deterministic: bool) -> Tensor:
        """`predict` would refuse observations of another number of alternatives."""
        return self.get_distribution(observations).get_actions(deterministic)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return {**super()._get_constructor_parameters(), "width": self.width}


class SharedQPolicy(DQNPolicy):
    """For DQN."""

    def __init__(self, *arguments: Any, width: int = 32, **options: Any):
        self.width = width
        super().__init__(*arguments, **options)

    def make_q_net(self) -> QNetwork:
        network = super().make_q_net()
        n = _count_alternatives(self.action_space)
        network.q_net = _scorer(network.features_dim, n, self.width).to(self.device)  # type: ignore[assignment]
        return network

    def act_on_any_size(self, observations: Tensor, deterministic: bool) -> Tensor:
        """Always greedy: exploring is the algorithm's part."""
        return self.q_net(observations).argmax(dim=1)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return {**super()._get_constructor_parameters(), "width": self.width}
