"""Fitting the value output to the posterior PCS that the network's own play ends with."""

import numpy as np
import torch

from rs_agents.alpharank.policy import AlphaRank
from rs_agents.alpharank.shared import SharedNetwork
from rs_agents.alpharank.weights import Model
from rs_gym import posterior_pcs
from rs_gym._support import Floats
from rs_train.alpharank.context import Batch, Round, as_model, as_parameters
from rs_train.alpharank.recipe import ValueStage

_STATES_PER_EPISODE = 16
_STATES_PER_STEP = 512
_MOST_STEPS = 1000  # a longer episode repeats each action


def fit_value(model: Model, stage: ValueStage, round_: Round) -> Model:
    network = model.network
    assert isinstance(network, SharedNetwork)
    records = round_.collect(_record, model, stage.states, _STATES_PER_EPISODE)
    *inputs, outcomes = (
        torch.from_numpy(np.concatenate(parts)).to(round_.device)
        for parts in zip(*records, strict=True)
    )
    order = torch.from_numpy(round_.rng.permutation(len(outcomes)))
    minibatches = list(order.split(_STATES_PER_STEP))
    parameters = as_parameters(model, round_.device)

    def loss(states: torch.Tensor) -> torch.Tensor:
        pooled, pcs, general = (array[states] for array in inputs)
        logits = network.value_logit(parameters, pooled, pcs, general, torch.relu)
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, outcomes[states])

    optimizer = torch.optim.Adam(parameters.values(), stage.learning_rate)
    losses = map(loss, round_.shuffled(minibatches, stage.epochs))
    round_.descend(optimizer, losses, stage.epochs * len(minibatches))
    return as_model(model, parameters)


def _record(batch: Batch) -> tuple[Floats, ...]:
    scenario, model, rng = batch.scenario, batch.model, np.random.default_rng(batch.seed)
    assert isinstance(model.network, SharedNetwork)
    policy = AlphaRank(scenario.problem, model)
    episodes = batch.begin()
    belief = episodes.belief

    repeats = -(-scenario.problem.steps // _MOST_STEPS)
    lefts = range(scenario.problem.steps, 0, -repeats)
    recorded = set(rng.permutation(lefts)[:_STATES_PER_EPISODE].tolist())
    states = []
    for left in lefts:
        if left in recorded:
            states.append(model.network.value_inputs(model.weights, belief))
        episodes.sample(np.tile(belief.requests(policy.act(belief)), (min(repeats, left), 1)))
    outcomes = np.tile(posterior_pcs(belief), len(states)).astype(np.float32)
    return *map(np.concatenate, zip(*states, strict=True)), outcomes
