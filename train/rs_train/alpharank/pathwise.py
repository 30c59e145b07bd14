"""Gradient ascent on the PCS of relaxed episodes, over several problems at each step."""

from functools import partial

import numpy as np
import torch

from rs_agents.alpharank.weights import Model
from rs_train.alpharank.context import Batch, Round, as_model, as_parameters
from rs_train.alpharank.recipe import PathwiseStage
from rs_train.alpharank.relaxation import relaxed_pcs
from rs_train.workers import map_in_order

_WARM_UP_STEPS = 20
_LARGEST_NORM = 0.7
_ADAM_ARRAYS = ("step", "exp_avg", "exp_avg_sq")


def ascend(model: Model, stage: PathwiseStage, round_: Round) -> Model:
    parameters = as_parameters(model, "cpu")
    optimizer = torch.optim.Adam(parameters.values(), betas=(0.9, 0.99), maximize=True)
    saved = round_.optimizer_state
    for name, parameter in parameters.items():
        if f"{name}.step" in saved:
            optimizer.state[parameter] = {
                k: torch.tensor(saved[f"{name}.{k}"]) for k in _ADAM_ARRAYS
            }

    steps = range(round_.index * stage.steps, (round_.index + 1) * stage.steps)
    gradient = partial(_gradient, stage, round_.device)
    for step in round_.track(steps, stage.steps, "ascending"):
        batches = [round_.draw_batch(model) for _ in range(stage.problems_per_step)]
        batches.sort(key=lambda batch: -batch.scenario.problem.steps)  # the slowest go first
        gradients = list(map_in_order(round_.executor, gradient, batches))
        for parameter, parts in zip(parameters.values(), zip(*gradients, strict=True), strict=True):
            parameter.grad = torch.from_numpy(np.sum(parts, axis=0))
        torch.nn.utils.clip_grad_norm_(parameters.values(), 1.0, error_if_nonfinite=True)
        fallen = (1 - stage.falls_to) * step / (stage.rounds * stage.steps)
        factor = min((step + 1) / _WARM_UP_STEPS, 1) * (1 - fallen)
        optimizer.param_groups[0]["lr"] = stage.learning_rate * factor
        optimizer.step()
        model = as_model(model, parameters)

    for name, parameter in parameters.items():
        saved.update({f"{name}.{k}": optimizer.state[parameter][k].numpy() for k in _ADAM_ARRAYS})
    return model


def _gradient(stage: PathwiseStage, device: str, batch: Batch) -> list[np.ndarray]:
    parameters = as_parameters(batch.model, device)
    rng = np.random.default_rng(batch.seed)
    pcs = relaxed_pcs(batch.model, parameters, batch.scenario, batch.n_episodes, stage, rng)
    gradients = torch.autograd.grad(pcs, list(parameters.values()), materialize_grads=True)
    # The sizes have a heavy tail, and one problem would otherwise often decide a whole step.
    norm = torch.stack([gradient.norm() for gradient in gradients]).norm()
    shrink = max(float(norm) / _LARGEST_NORM, 1.0)
    return [gradient.detach().cpu().numpy() / shrink for gradient in gradients]
