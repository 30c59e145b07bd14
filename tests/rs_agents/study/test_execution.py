import io
import os
import signal
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest
from distributed import Client
from tqdm import tqdm

from helpers import (
    DESIGNS,
    Recorder,
    crashing,
    normal,
    wait_until,
)
from rs_agents import Selector, select_best
from rs_agents.output import progress_bar
from rs_agents.study import execution
from rs_gym import SimulatorError


@pytest.mark.parametrize("threads", [False, True])
@pytest.mark.parametrize(
    "failure", [lambda: np.nan, lambda: np.inf, lambda: None, lambda: "3", lambda: 1 / 0, sys.exit]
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


def test_worker_processes_and_the_death_of_one(tmp_path):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        choice = select_best(normal, DESIGNS, 300, executor=pool, seed=0)
        assert (choice.best, choice.counts.sum()) == (1.5, 300)
        fatal = Selector(DESIGNS, 50, seed=0).ask(9)[-1]
        named = f"worker process died .*design {fatal.design} with seed {fatal.seed}"
        with pytest.raises(SimulatorError, match=named) as caught:
            select_best(partial(crashing, fatal[:2]), DESIGNS, 50, executor=pool, seed=0)
    assert caught.value.selector.spent > 0
    assert caught.value.selector.run(normal).counts.sum() == 50


def test_a_broken_progress_bar_stops_no_study(monkeypatch):
    class Pipe(io.StringIO):
        def write(self, text):
            raise BrokenPipeError

    def closing_bar(*arguments, **options):
        bar = progress_bar(True, None, 20, "", file=io.StringIO(), mininterval=0)
        bar.sp, bar.fp, bar.delay = Pipe().write, Pipe(), 0
        return bar

    monkeypatch.setattr(execution, "progress_bar", closing_bar)
    assert select_best(normal, DESIGNS, 20).counts.sum() == 20
    other_thread = threading.Thread(target=lambda: tqdm(disable=True), daemon=True)
    other_thread.start()
    other_thread.join(10)
    assert not other_thread.is_alive()


@pytest.mark.skipif(os.name != "posix", reason="it signals its own process")
@pytest.mark.parametrize(("presses", "kept"), [(1, 1), (2, 0)])
def test_ctrl_c_keeps_a_dask_run_in_progress_until_it_is_pressed_again(presses, kept):
    def simulate(design, seed, process=os.getpid()):  # noqa: B008
        for _ in range(presses):
            time.sleep(0.2)
            os.kill(process, signal.SIGINT)
        time.sleep(0.4)
        return 1.0

    local = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp"}
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with Client(processes=False, **local) as client, pytest.raises(KeyboardInterrupt) as caught:
            select_best(simulate, DESIGNS, 50, executor=client, workers=1)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert caught.value.selector.spent == kept
