import threading

import pytest

from helpers import make, normal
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
