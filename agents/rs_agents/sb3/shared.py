"""Stable-Baselines3 policy classes whose weights are shared across alternatives.

Saved models name these classes, so their module, names and layers are part of the file format.
"""

from typing import Any

from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from stable_baselines3.sac.policies import SACPolicy
from stable_baselines3.td3.policies import TD3Policy
from torch import Tensor, nn

from rs_agents.sb3.layers import (
    ActionValues,
    ActorAndCritic,
    PerAlternative,
    Sizes,
    ValueOfScores,
    score_head,
    scorer,
)
from rs_agents.sb3.policy import has_stop_action


class Sharing:
    """What all of them add to the policy class that follows this one among their bases."""

    takes_scores = False
    serves_any_size = True

    def __init__(self, *arguments: Any, width: int = 32, **options: Any):
        self.width = width
        super().__init__(*arguments, **options)

    @property
    def n_actions(self: Any) -> int:
        if hasattr(self.action_space, "n") == self.takes_scores:
            fix = "add" if self.takes_scores else "leave out"
            raise ValueError(f"{type(self).__name__} has another action: {fix} the score wrapper")
        return int(self.action_space.shape[0] if self.takes_scores else self.action_space.n)

    @property
    def sizes(self: Any) -> Sizes:
        size = self.observation_space.shape[0]
        stops = has_stop_action(size, self.n_actions)
        blocks, others = divmod(size, self.n_actions - stops)
        return Sizes(blocks, others, self.width, stops)

    def act_on_any_size(self: Any, observations: Tensor, deterministic: bool) -> Tensor:
        """`predict` would refuse observations of another number of alternatives."""
        return self._predict(observations, deterministic)

    def _get_constructor_parameters(self: Any) -> dict[str, Any]:
        return {**super()._get_constructor_parameters(), "width": self.width}  # type: ignore[misc]


class SharingActorCritic(Sharing):
    action_net: Any
    mlp_extractor: Any

    def __init__(self, *arguments: Any, **options: Any):
        super().__init__(*arguments, **{**options, "ortho_init": False})

    def _build_mlp_extractor(self: Any) -> None:
        self.mlp_extractor = ActorAndCritic(self.sizes, self.n_actions)

    def _build(self: Any, lr_schedule: Schedule) -> None:
        super()._build(lr_schedule)  # type: ignore[misc]
        self.action_net = nn.Identity()  # a dense layer here would tell the alternatives apart
        self._renew_optimizer(lr_schedule(1))

    def _renew_optimizer(self: Any, rate: float) -> None:
        self.optimizer = self.optimizer_class(self.parameters(), lr=rate, **self.optimizer_kwargs)


class SharingScores(Sharing):
    """For algorithms whose action is a score for each alternative."""

    takes_scores = True

    def make_actor(self: Any, features_extractor: Any = None) -> Any:
        actor = super().make_actor(features_extractor)  # type: ignore[misc]
        if getattr(actor, "use_sde", False):
            raise ValueError("a shared policy takes no use_sde")
        if hasattr(actor, "log_std"):
            actor.latent_pi = PerAlternative(self.sizes)
            actor.mu, actor.log_std = (nn.Sequential(*score_head(self.width)) for _ in range(2))
        else:
            actor.mu = scorer(self.sizes).append(nn.Tanh())
        return actor.to(self.device)

    def make_critic(self: Any, features_extractor: Any = None) -> Any:
        critic = super().make_critic(features_extractor)  # type: ignore[misc]
        for k in range(critic.n_critics):
            outputs = getattr(critic, "n_quantiles", 1)
            critic.q_networks[k] = ValueOfScores(self.sizes, self.n_actions, outputs)
            critic.add_module(f"qf{k}", critic.q_networks[k])
        return critic.to(self.device)


class SharedPolicy(SharingActorCritic, ActorCriticPolicy):
    """For PPO, A2C and TRPO: `PPO(SharedPolicy, env, policy_kwargs={"width": 32})`."""


class SharedQPolicy(Sharing, DQNPolicy):
    """For DQN. `dueling` gives the state's value a head of its own, which learns faster."""

    def __init__(self, *arguments: Any, dueling: bool = False, **options: Any):
        self.dueling = dueling
        super().__init__(*arguments, **options)

    def make_q_net(self) -> QNetwork:
        network, sizes = super().make_q_net(), self.sizes
        values = nn.Sequential(ActionValues(sizes), nn.Flatten()) if self.dueling else scorer(sizes)
        network.q_net = values.to(self.device)
        return network

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return {**super()._get_constructor_parameters(), "dueling": self.dueling}


class SharedSACPolicy(SharingScores, SACPolicy):
    """For SAC."""


class SharedTD3Policy(SharingScores, TD3Policy):
    """For TD3 and DDPG."""
