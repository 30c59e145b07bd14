import numpy as np
from hypothesis import given

from helpers import ROOT, damaged
from rs_train.alpharank.recipe import read_recipe, scenario_recipe
from rs_train.sb3.recipe import SB3Recipe


@given(content=damaged((ROOT / "train" / "recipes" / "default.toml").read_bytes()))
def test_a_damaged_recipe_reads_or_is_named(tmp_path, content):
    (tmp_path / "mine.toml").write_bytes(content)
    try:
        assert read_recipe(tmp_path / "mine.toml").stages
    except ValueError as error:
        assert "mine.toml" in str(error)


def test_default_sizes_shrink_as_the_problem_grows():
    def cells(n):
        scenario = {"n_alternatives": n, "budget": 9 * n}
        recipe = SB3Recipe(algorithm="dqn", scenario=scenario)
        buffer = recipe.make_model(recipe.make_env(), "cpu").buffer_size
        return np.array([scenario_recipe(scenario).stages[0].states, buffer]) * n

    assert (cells(1000) <= cells(64)).all()
