"""PPO in plain torch on `gym.make_vec`, to copy and change: python examples/ppo.py [UPDATES]

It needs nothing of rs-gym but the environment, and `compare` at the end.
"""

import sys

import gymnasium as gym
import torch
from torch import nn
from torch.distributions import Categorical

from rs_gym import make_scenario
from rs_train import compare

SCENARIO, COPIES, BATCH, WIDTH = "tight", 512, 1024, 24
RATE, LAMBDA, CLIP, ENTROPY = 3e-3, 0.9, 0.2, 0.005


class Network(nn.Module):
    """The same weights score every alternative, beside the mean over all of them."""

    def __init__(self, steps):
        super().__init__()
        self.steps = steps
        self.first, self.context = nn.Linear(5, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.second = nn.Linear(WIDTH, WIDTH, bias=False)
        self.score, self.value = nn.Linear(WIDTH, 1), nn.Linear(WIDTH, 1)

    def forward(self, observations):
        _, _, means, variances = observations[:, :-1].chunk(4, dim=1)
        top_two = means.topk(2).values
        leads = means == top_two[:, :1]
        gaps = top_two[:, :1] - torch.minimum(means, top_two[:, 1:])  # the leader's is its lead
        left = observations[:, -1:].expand_as(means) / self.steps
        inputs = [gaps, (gaps / variances.sqrt()).log1p(), variances.log(), leads, left]
        hidden = self.first(torch.stack(inputs, dim=2)).relu()
        hidden = (self.second(hidden) + self.context(hidden.mean(1, keepdim=True))).relu()
        return self.score(hidden)[..., 0], self.value(hidden.mean(1))[..., 0]


@torch.no_grad()
def play(envs, network, observations):
    """One whole episode on each copy. All have one length, so none needs a value after its end."""
    steps = []
    for _ in range(network.steps):
        seen = torch.tensor(observations)
        logits, values = network(seen)
        actions = (policy := Categorical(logits=logits)).sample()
        observations, rewards, *_ = envs.step(actions.numpy())
        steps.append(
            (seen, actions, policy.log_prob(actions), values, torch.tensor(rewards).float())
        )
    seen, actions, log_chances, values, rewards = map(torch.stack, zip(*steps, strict=True))

    advantages = rewards - values  # generalised advantage estimation, with no discount
    for t in reversed(range(network.steps - 1)):
        advantages[t] += values[t + 1] + LAMBDA * advantages[t + 1]
    batch = seen, actions, log_chances, advantages, advantages + values
    return [part.flatten(0, 1) for part in batch], rewards.sum(0).mean(), observations


def loss(network, seen, actions, old_log_chances, advantages, returns):
    logits, values = network(seen)
    policy = Categorical(logits=logits)
    ratios = (policy.log_prob(actions) - old_log_chances).exp()
    advantages = (advantages - advantages.mean()) / advantages.std()
    gains = torch.minimum(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
    return ((values - returns) ** 2 - gains - ENTROPY * policy.entropy()).mean()


def train(updates, seed=0):
    torch.manual_seed(seed)
    options = {"reward": "shaped", "dtype": "float32", "autoreset_mode": "SameStep"}
    envs = gym.make_vec("RankSelection-v0", COPIES, scenario=SCENARIO, **options)
    observations, _ = envs.reset(seed=seed * COPIES)  # copy i has the seed + i
    network = Network(make_scenario(SCENARIO).problem.steps)
    optimizer = torch.optim.Adam(network.parameters(), RATE)
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = RATE * (1 - update / updates)
        batch, pcs, observations = play(envs, network, observations)
        for rows in torch.randperm(len(batch[0])).split(BATCH):
            optimizer.zero_grad()
            loss(network, *(part[rows] for part in batch)).backward()
            optimizer.step()
        if update % 20 == 0:
            print(f"update {update}: PCS {pcs:.3f}")
    return network


if __name__ == "__main__":
    torch.set_num_threads(1)  # the network is too small to gain from more
    trained = train(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
    print(compare({"ocba": "ocba", "kg": "kg", "ea": "ea", "ppo": trained}, SCENARIO, 20_000))
