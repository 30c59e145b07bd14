import threading

import numpy as np
import pytest

from helpers import Recorder, finish, make, normal
from rs_gym import SimulatorError


def test_a_simulator_may_hold_a_lock_and_a_failure_wastes_no_run():
    class Model:
        def __init__(self):
            self.lock, self.calls = threading.Lock(), []

        def __call__(self, design, seed):
            self.calls.append((design, seed))
            return None if len(self.calls) == 4 else normal(design, seed)

    model = Model()
    env = make(simulator=model, true_means=[0, 1, 2])
    assert env.spec.id == "RankSelection-v0"
    with pytest.raises(SimulatorError, match=r"None for design \d with seed \d+"):
        env.reset(seed=0)
    env.reset(seed=0)
    assert len(model.calls) == 7


@pytest.mark.parametrize(("arguments", "n_seeds"), [({}, 100), ({"common_seeds": False}, 300)])
def test_designs_share_seeds_unless_told_not_to(arguments, n_seeds):
    model = Recorder()
    env = make(simulator=model, true_means=[0, 1, 2], budget=300, **arguments)
    for _ in range(2):
        env.reset(seed=0), finish(env)
    assert model.calls[:300] == model.calls[300:]
    seeds = {seed for _, seed in model.calls}
    assert len(seeds) == n_seeds
    assert 0 <= min(seeds) <= max(seeds) < 2**31


def test_own_seeds_leave_the_designs_independent_under_a_simple_generator():
    model = Recorder()
    make(simulator=model, true_means=[0, 1], n0=2000, budget=4001, common_seeds=False).reset(seed=0)
    draws = np.reshape([16807 * seed % (2**31 - 1) for _, seed in model.calls], (-1, 2)) / 2**31
    counts = np.histogram2d(*draws.T, bins=4, range=[(0, 1)] * 2)[0]
    assert np.abs(counts - 125).max() < 4 * 125**0.5
