"""Fitting the learned stop. Episodes play on well past the default rule's stop, and the stop is
made a probability at each state, so that the return over all stopping times can be raised
directly."""

from dataclasses import replace

import numpy as np
import torch

from rs_agents.alpharank.policy import AlphaRank
from rs_agents.alpharank.stopping import stop_inputs, stop_logit
from rs_agents.alpharank.weights import Model
from rs_agents.argmax import largest
from rs_gym._support import Floats
from rs_train.alpharank.context import Batch, Round, as_model, as_parameters
from rs_train.alpharank.recipe import StopStage

_GROWTH = 0.15  # between states, of the mean samples of an alternative
_PAST_DEFAULT = 3.0  # an episode ends where a sample is worth e⁻³ of its cost
_SHARPNESS = 6.0
_USUAL_STATES = 40  # of an episode
_BATCHES_PER_STEP = 8


def fit_stop(model: Model, stage: StopStage, round_: Round) -> Model:
    costly = replace(round_, problems=round_.problems.with_costs())
    records = costly.collect(_record, model, stage.states, _USUAL_STATES)
    parameters = as_parameters(model, round_.device)

    def mean_return(record: tuple[Floats, ...]) -> torch.Tensor:
        inputs, returns, open_ = (torch.from_numpy(x).to(round_.device) for x in record)
        # A state with no choice is left at once.
        logits = torch.full(returns.shape, 30.0, device=round_.device)
        logits[open_] = _SHARPNESS * stop_logit(parameters, inputs, torch.relu)
        reaching = torch.nn.functional.logsigmoid(-logits[:-1]).cumsum(0).exp()
        return (reaching * returns.diff(dim=0)).sum(0).mean()

    groups = [records[k : k + _BATCHES_PER_STEP] for k in range(0, len(records), _BATCHES_PER_STEP)]
    losses = (
        -torch.stack(list(map(mean_return, g))).sum() for g in round_.shuffled(groups, stage.epochs)
    )
    optimizer = torch.optim.Adam(parameters.values(), stage.learning_rate)
    round_.descend(optimizer, losses, stage.epochs * len(groups))
    return as_model(model, parameters)


def _record(batch: Batch) -> tuple[Floats, ...]:
    """The inputs of the states with a choice; and by state and episode, the return from stopping
    there, and whether there is a choice."""
    problem, episodes = batch.scenario.problem, batch.begin()
    policy, cost = AlphaRank(problem, batch.model), problem.sample_cost or 0.0
    going, spent = np.arange(batch.n_episodes), problem.warm_up
    inputs, returns, open_ = [], [np.zeros(batch.n_episodes)], []
    while going.size:
        returns.append(returns[-1].copy())
        score = episodes.score(episodes.select(), batch.scenario.belief_is_exact)
        returns[-1][going] = score - cost * spent
        summaries = stop_inputs(episodes.belief)
        kept = np.flatnonzero((summaries[:, 0] < _PAST_DEFAULT) & (spent < problem.budget))
        going, episodes = going[kept], episodes.take(kept) if kept.size else episodes
        inputs.append(summaries[kept])
        open_.append(np.isin(np.arange(batch.n_episodes), going))
        if going.size:
            repeats = min(
                max(int(_GROWTH * spent / problem.n_alternatives), 1), problem.budget - spent
            )
            actions = largest(policy.scores(episodes.belief).T, episodes.belief.mask.T)
            episodes.sample(np.tile(actions, (repeats, 1)))
            spent += repeats
    return np.concatenate(inputs), np.array(returns[1:], np.float32), np.array(open_)
