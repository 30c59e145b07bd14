"""What the tests of training share. Importing this imports torch."""

from helpers import STORED
from rs_train.alpharank.recipe import read_recipe
from rs_train.sb3.recipe import SB3Recipe

SMALL = {"scenario": "tight", "n_alternatives": 3, "budget": 9}


SHORT = read_recipe(STORED / "v1-recipe.toml")


SHORT_PPO = SB3Recipe(
    algorithm="ppo",
    scenario=SMALL,
    hyperparameters={"n_envs": 8, "batch_size": 64},
    minutes=None,
    steps=1024,
)


class Stop(Exception):
    pass


def stop_after(rounds):
    entries = []

    def on_round(entry):
        entries.append(entry)
        if len(entries) == rounds:
            raise Stop

    return on_round
