"""The same as `rs_agents.sb3.shared`, for sb3-contrib. Saved models name these classes too."""

from typing import Any

import torch
from sb3_contrib.ars.policies import ARSPolicy
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.crossq.policies import CrossQPolicy
from sb3_contrib.qrdqn.policies import QRDQNPolicy
from sb3_contrib.tqc.policies import TQCPolicy
from torch import Tensor, nn
from torch.distributions import Categorical

from rs_agents.sb3.layers import ActionValues, ActorAndCritic, scorer
from rs_agents.sb3.shared import Sharing, SharingActorCritic, SharingScores


class SharedMaskablePolicy(SharingActorCritic, MaskableActorCriticPolicy):
    """For MaskablePPO."""

    def act_on_any_size(self, observations: Tensor, deterministic: bool) -> Tensor:
        logits = self.mlp_extractor.forward_actor(observations.float())
        return logits.argmax(1) if deterministic else Categorical(logits=logits).sample()


class SharedRecurrentPolicy(SharingActorCritic, RecurrentActorCriticPolicy):
    """For RecurrentPPO. The memory reads the alternatives' mean, and each alternative sees it."""

    serves_any_size = False

    def __init__(self, *arguments: Any, **options: Any):
        super().__init__(
            *arguments, **{**options, "shared_lstm": False, "enable_critic_lstm": True}
        )
        layers, _, units = self.lstm_hidden_state_shape
        self.lstm_actor, self.lstm_critic = (
            nn.LSTM(self.sizes.blocks, units, layers, **self.lstm_kwargs) for _ in range(2)
        )
        self._renew_optimizer(self.optimizer.defaults["lr"])

    def _build_mlp_extractor(self) -> None:
        sizes = self.sizes._replace(others=self.sizes.others + self.lstm_output_dim)
        self.mlp_extractor = ActorAndCritic(sizes, self.n_actions)

    def _process_sequence(self, features: Tensor, *arguments: Any) -> tuple[Tensor, Any]:
        memory, states = super()._process_sequence(
            self.sizes.split(features)[0].mean(2), *arguments
        )
        return torch.cat([features, memory], dim=1), states


class SharedQuantilePolicy(Sharing, QRDQNPolicy):
    """For QR-DQN."""

    def make_quantile_net(self) -> Any:
        network = super().make_quantile_net()
        network.quantile_net = ActionValues(self.sizes, self.n_quantiles).to(self.device)
        return network

    def act_on_any_size(self, observations: Tensor, deterministic: bool) -> Tensor:
        return self.quantile_net.quantile_net(observations.float()).mean(1).argmax(1)


class SharedARSPolicy(Sharing, ARSPolicy):
    """For ARS."""

    def __init__(self, *arguments: Any, **options: Any):
        super().__init__(*arguments, **options)
        self.action_net = scorer(self.sizes)


class SharedTQCPolicy(SharingScores, TQCPolicy):
    """For TQC."""


class SharedCrossQPolicy(SharingScores, CrossQPolicy):
    """For CrossQ. These networks have no batch renormalisation."""
