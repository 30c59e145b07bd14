"""The published loop's step: play with a rollout, record its Q values, and fit the network."""

import math
from collections import defaultdict
from functools import partial

import numpy as np
import torch

from rs_agents import make_agent
from rs_agents.alpharank.policy import AlphaRank
from rs_agents.alpharank.weights import Model
from rs_agents.rollout import Rollout
from rs_gym._support import Floats
from rs_train.alpharank.context import Batch, Round, as_model, as_parameters
from rs_train.alpharank.recipe import RolloutStage

_MOST_DECISIONS = 100  # in a longer episode, each action is repeated
_TEMPERATURE = 0.15  # of the targets, as a fraction of the best action's lead over the mean
_CELLS_PER_STEP = 2560


def distil(model: Model, stage: RolloutStage, round_: Round) -> Model:
    """Cross-entropy with L2, by Adam."""
    records = round_.collect(partial(_record, stage), model, stage.states, _MOST_DECISIONS)
    minibatches = _minibatches(records, round_.rng)
    parameters = as_parameters(model, round_.device)
    dropout = torch.Generator(round_.device).manual_seed(int(round_.rng.integers(2**63)))

    def activate(x: torch.Tensor) -> torch.Tensor:
        if not stage.dropout:
            return x.relu()
        kept = torch.rand(x.shape, generator=dropout, device=x.device) >= stage.dropout
        return x.relu() * kept / (1 - stage.dropout)

    def loss(minibatch: list[Floats]) -> torch.Tensor:
        *inputs, targets = (torch.from_numpy(array).to(round_.device) for array in minibatch)
        scores = model.network.scores(parameters, tuple(inputs), activate)
        return -(targets * scores.log_softmax(0)).sum(0).mean()

    optimizer = torch.optim.Adam(parameters.values(), stage.learning_rate, weight_decay=stage.l2)
    losses = map(loss, round_.shuffled(minibatches, stage.epochs))
    round_.descend(optimizer, losses, stage.epochs * len(minibatches))
    return as_model(model, parameters)


def _record(stage: RolloutStage, batch: Batch) -> list[Floats]:
    """The network's inputs and then the targets, with states along the last axis."""
    scenario, n_episodes = batch.scenario, batch.n_episodes
    problem, rng = scenario.problem, np.random.default_rng(batch.seed)
    is_network = stage.base == "network"
    base = AlphaRank(problem, batch.model) if is_network else make_agent(stage.base, problem)
    rollout = Rollout(problem, base, runs=stage.runs, horizon=stage.horizon, seed=batch.seed)
    rollout.reset(n_episodes, rng)
    episodes = batch.begin()
    belief = episodes.belief

    states, repeats = [], math.ceil(problem.steps / _MOST_DECISIONS)
    for left in range(problem.steps, 0, -repeats):
        decision = rollout.decide(belief)
        states.append((*batch.model.network.inputs(belief), _targets(decision.q_values).T))
        exploring = rng.random(n_episodes) < stage.exploration * left / problem.steps
        random_actions = rng.integers(problem.n_alternatives, size=n_episodes)
        exploring |= decision.actions == problem.n_alternatives  # the stop has a stage of its own
        actions = np.where(exploring, random_actions, decision.actions)
        episodes.sample(np.tile(actions, (min(repeats, left), 1)))
    return [np.concatenate(arrays, axis=-1) for arrays in zip(*states, strict=True)]


def _targets(q_values: Floats) -> Floats:
    """A softmax of the advantages, since the level of Q would swamp its differences. Where all
    actions look alike the target is all zeros, which teaches nothing."""
    advantages = q_values - np.nanmax(q_values, axis=1, keepdims=True)
    lead = -np.nanmean(advantages, axis=1, keepdims=True)
    weights = np.nan_to_num(np.exp(advantages / (_TEMPERATURE * lead + 1e-300)))
    return (weights / weights.sum(axis=1, keepdims=True) * (lead > 0)).astype(np.float32)


def _minibatches(records: list[list[Floats]], rng: np.random.Generator) -> list[list[Floats]]:
    """Shuffled states, in groups that have the same number of alternatives."""
    by_size = defaultdict(list)
    for record in records:
        by_size[len(record[-1])].append(record)
    minibatches = []
    for n_alternatives, group in by_size.items():
        arrays = [np.concatenate(parts, axis=-1) for parts in zip(*group, strict=True)]
        order = rng.permutation(arrays[0].shape[-1])
        n_parts = math.ceil(len(order) / max(_CELLS_PER_STEP // n_alternatives, 1))
        for states in np.array_split(order, n_parts):
            minibatches.append([array.take(states, axis=-1) for array in arrays])
    return minibatches
