import numpy as np
import pytest

from helpers import RULES, VARIANTS, small
from rs_agents import make_agent
from rs_gym.episodes import Episodes
from rs_train import compare

NEW = ["random", "ucbe", "lucb", "ttei", "ocbam", "aoam"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_agent_plays_every_variant(variant):
    specs = [*RULES, *NEW, "ttts", "alpharank", "rollout[runs=8]:kg", "halving", "sr"]
    specs += [] if "top" in variant else ["kn", "fbkt", "dcr[group_size=3]:kg", "auto"]
    scenario = small(**variant)
    results = compare(specs, scenario, 300, delta=0.01)
    warm_up_alone = compare(["ea"], scenario.with_budget(10), 300, delta=0.01)[0].pcs
    assert all(result.pcs > warm_up_alone for result in results)
    assert (results["kg"].mean_samples < 39) == ("sample_cost" in variant)


def test_a_rule_for_the_best_serves_the_top():
    results = compare(["ea", "kg", "ocba"], small(top=3), 3000)
    assert all(d.mean > 5 * d.stderr for d in map(results.difference, ("kg", "ocba")))


@pytest.mark.parametrize("spec", [*NEW, "alpharank"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_padding_is_never_sampled_and_predict_agrees(spec, variant):
    scenario = small(**variant)
    belief = Episodes.begin(scenario, 0, range(50)).belief
    agent = make_agent(spec, scenario.problem)
    predicted = agent.predict(belief.observations())[0]
    agent.reset(50, np.random.default_rng(0))
    assert (predicted == agent.act(belief)).mean() > 0.9  # exact ties may fall otherwise
    for members in ([2, -1, 0, -1], [-1, 3]):
        group = belief.regroup(np.tile(members, (50, 1, 1)), 9)
        assert group.mask[np.arange(50), agent.act(group)].all()
