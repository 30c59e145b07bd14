import pytest

from rs_train.alpharank.recipe import make_recipe
from rs_train.alpharank.training import train_alpharank


@pytest.mark.parametrize(
    ("n", "states", "message"), [(1001, 1, "dcr:alpharank:FILE"), (1000, 10**6, "at most 50,000")]
)
def test_training_that_would_not_fit_is_refused(tmp_path, n, states, message):
    scenario = {"n_alternatives": n, "budget": 9 * n}
    recipe = {"scenarios": [scenario], "stages": [{"method": "rollout", "states": states}]}
    with pytest.raises(ValueError, match=message):
        train_alpharank(make_recipe(recipe), tmp_path / "w")
