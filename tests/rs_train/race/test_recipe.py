from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from rs_agents.alpharank.weights import load_arrays
from rs_agents.study.model.network import FORMAT, VERSION, shipped_weights
from rs_train.race.examples import Examples, collect
from rs_train.race.fitting import initial_network, losses
from rs_train.race.playing import draw_scenario
from rs_train.race.recipe import train_race


def test_a_little_training_beats_none_and_the_shipped_weights_beat_that(tmp_path):
    table = np.random.default_rng(0).normal(np.arange(6), 3, (50, 6))
    np.savez(tmp_path / "mine.npz", outputs=table, minimize=True)
    with ThreadPoolExecutor(1) as pool:
        train_race(tmp_path / "weights", pool, tmp_path, effort=0.002)
    trained, about = load_arrays(tmp_path / "weights", FORMAT, VERSION)
    assert about["real studies"] == ["mine"]
    assert trained.keys() == shipped_weights().keys()

    examples = collect(shipped_weights(), lambda rng: draw_scenario(rng, 30, 300), 200, [99])
    batch = Examples(*map(torch.from_numpy, examples))
    untrained, little, shipped = (
        losses({name: torch.tensor(x) for name, x in weights.items()}, batch).sum()
        for weights in (initial_network(np.random.default_rng(0)), trained, shipped_weights())
    )
    assert untrained > little > shipped
