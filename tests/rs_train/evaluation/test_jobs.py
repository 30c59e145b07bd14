import numpy as np
import pytest

from helpers import Greedy, make, make_vec
from rs_gym import make_scenario
from rs_gym.sb3 import make_vec_env
from rs_train import evaluate


@pytest.mark.parametrize("delta", [0, 0.2])
def test_scoring_by_the_posterior_has_the_same_mean_and_less_variance(delta):
    posterior, truth = (
        evaluate("kg", "tight", 40_000, score=s, delta=delta) for s in ("auto", "truth")
    )
    assert posterior.pcs == pytest.approx(truth.pcs, abs=3.5 * truth.stderr)
    assert posterior.stderr < 0.6 * truth.stderr
    assert np.array_equal(truth.scores, truth.costs <= delta)


@pytest.mark.parametrize(
    "arguments", [{"true_prior_var": 5}, {"noise_var": None}, {"true_means": [0, 0.1]}]
)
def test_a_wrong_or_partial_belief_is_scored_by_the_truth(arguments):
    assert set(evaluate("kg", make_scenario(**arguments), 200).scores) == {0, 1}


def test_an_agent_that_breaks_the_rules_is_named():
    class Broken(Greedy):
        def act(self, belief):
            return super().act(belief) + 10

    with pytest.raises(ValueError, match="the actions of Broken must be integers from 0 to 9"):
        evaluate(Broken(make_scenario().problem), episodes=5)


@pytest.mark.parametrize("seed", [0, 7])
def test_no_environment_plays_an_evaluations_episodes(seed):
    tested = set()

    class Watching(Greedy):
        def act(self, belief):
            if belief.remaining[0] == self.problem.steps:
                tested.update(belief.sample_mean[:, 0])
            return super().act(belief)

    evaluate(Watching(make_scenario().problem), episodes=100, seed=seed)
    single, vector, sb3 = make(), make_vec(16), make_vec_env(16)
    single.reset(seed=seed), sb3.seed(seed)
    trained = {*vector.reset(seed=0)[0][:, 0]}
    for _ in range(100):
        trained |= {single.reset()[0][0], *vector.reset()[0][:, 0], *sb3.reset()[:, 0]}
    assert len(tested) == 100
    assert not tested & trained
