import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest

from helpers import (
    DESIGNS,
    Recorder,
    normal,
    wait_until,
)
from rs_agents import select_best
from rs_gym import SimulatorError


@pytest.mark.parametrize("threads", [False, True])
@pytest.mark.parametrize(
    "failure", [lambda: np.nan, lambda: np.inf, lambda: None, lambda: "3", lambda: 1 / 0]
)
def test_a_failed_run_is_named_and_the_rest_are_kept(failure, threads):
    simulate = Recorder(failure)
    with (
        ThreadPoolExecutor(1) as pool,
        pytest.raises(SimulatorError, match=r"design [\d.]+ with seed \d+") as caught,
    ):
        select_best(simulate, DESIGNS, 50, seed=0, executor=pool if threads else None)
    selector = caught.value.selector
    assert selector.result().counts.sum() == 20
    assert (
        selector.run(simulate).counts.sum() == len(set(simulate.calls)) == len(simulate.calls) == 50
    )


def test_ctrl_c_hands_back_the_samples():
    simulate = Recorder(partial(signal.raise_signal, signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            select_best(simulate, DESIGNS, 50, seed=0)
    finally:
        signal.signal(signal.SIGINT, previous)
    resumed = caught.value.selector.run(simulate)
    assert np.array_equal(resumed.means, select_best(normal, DESIGNS, 50, seed=0).means)


def test_a_slow_run_does_not_idle_the_other_worker():
    others, lock = [], threading.Lock()

    def simulate(design, seed):
        with lock:
            others.append(design)
            slow = len(others) == 15
        if slow:
            wait_until(lambda: len(others) == 60, 30)
        return normal(design, seed)

    with ThreadPoolExecutor(2) as pool:
        assert select_best(simulate, DESIGNS, 60, executor=pool, seed=0).counts.sum() == 60


def test_worker_processes():
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        choice = select_best(normal, DESIGNS, 300, executor=pool, seed=0)
    assert (choice.best, choice.counts.sum()) == (1.5, 300)
