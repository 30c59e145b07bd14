import numpy as np
import pytest
import torch

from helpers import VARIANTS, small
from rs_agents.alpharank.policy import AlphaRank
from rs_agents.alpharank.shared import SharedNetwork
from rs_agents.alpharank.weights import Model
from rs_gym import make_scenario
from rs_train import compare
from rs_train.alpharank.context import as_model, as_parameters
from rs_train.alpharank.recipe import PathwiseStage
from rs_train.alpharank.relaxation import relaxed_pcs

STAGE = PathwiseStage(method="pathwise", decisions=10, tracking=1)
FIXED = make_scenario(true_means=[0, 0.3, 0.6, 0.9, -3], n0=2, budget=40)


@pytest.mark.parametrize("scenario", [FIXED, *(small(**variant) for variant in VARIANTS[:2])])
def test_its_gradient_teaches_a_new_network_to_pass_equal_allocation(scenario):
    rng, network = np.random.default_rng(0), SharedNetwork(8)
    model = Model(network, network.initial_weights(rng))
    parameters = as_parameters(model, "cpu")
    optimizer = torch.optim.Adam(parameters.values(), 0.03, maximize=True)
    for _ in range(150):
        optimizer.zero_grad()
        relaxed_pcs(model, parameters, scenario, 200, STAGE, rng).backward()
        optimizer.step()
        model = as_model(model, parameters)
    gain = compare(["ea", AlphaRank(scenario.problem, model)], scenario, 3000).difference(1)
    assert gain.mean > 3 * gain.stderr
