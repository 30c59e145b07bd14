import csv
import itertools
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest
from hypothesis import given

from helpers import (
    CHILD_ENV,
    PROCEDURES,
    RULES,
    STORED,
    damaged,
    full_disk,
    logged,
    normal,
    wait_until,
)
from rs_agents import Selector, select_best
from rs_agents.procedures.halving import Halving
from rs_gym import SimulatorError, Table, make_scenario
from rs_train import compare

DESIGNS = [0.0, 0.25, 0.5, 1.5, 0.75]
AGENTS = ["auto", *RULES, "ttts", "alpharank", "rollout[runs=8]:kg", *PROCEDURES]


class Recorder:
    """A simulator that lists its calls, and does `failure()` in place of one."""

    def __init__(self, failure=None, at=20):
        self.calls, self.failure, self.at = [], failure, at

    def __call__(self, design, seed):
        if self.failure and len(self.calls) == self.at:
            failure, self.failure = self.failure, None
            return failure()
        self.calls.append((design, seed))
        return normal(design, seed)


@pytest.mark.parametrize("agent", AGENTS)
def test_any_agent_spends_the_budget_on_common_seeds_and_finds_the_best(agent):
    simulate = Recorder()
    choice = select_best(simulate, DESIGNS, 203, agent=agent, seed=1)
    assert (choice.best, choice.index) == (1.5, 3)
    assert len(set(simulate.calls)) == len(simulate.calls) == choice.counts.sum() == 203
    seeds = [[seed for d, seed in simulate.calls if d == design] for design in DESIGNS]
    assert all(own == max(seeds, key=len)[: len(own)] for own in seeds)
    outputs = [normal(1.5, seed) for seed in seeds[3]]
    assert choice.means[3] == pytest.approx(np.mean(outputs))
    assert choice.stderrs[3] == pytest.approx(np.std(outputs, ddof=1) / len(outputs) ** 0.5)


@pytest.mark.parametrize("agent", AGENTS)
def test_constant_outputs_are_a_tie(agent):
    choice = select_best(lambda design, seed: -2, range(4), 30, agent=agent, seed=0)
    assert (choice.counts.sum(), len(choice.tied), choice.means.tolist()) == (30, 3, [-2] * 4)
    assert choice.confidence <= 0.5
    assert "tie" in choice.table()


@pytest.mark.parametrize("agent", ["auto", "ocba"])
@pytest.mark.parametrize(("shift", "scale"), [(1e9, 1), (-1e9, 1), (0, 1e-9), (0, 1e9), (5, -1)])
def test_shifts_scales_and_minimize_change_nothing(agent, shift, scale):
    plain = select_best(normal, DESIGNS, 60, agent=agent, seed=2)
    changed = select_best(
        lambda *run: shift + scale * normal(*run),
        DESIGNS,
        60,
        agent=agent,
        seed=2,
        minimize=scale < 0,
    )
    assert changed.index == plain.index
    assert np.array_equal(changed.counts, plain.counts)
    assert (changed.means - shift) / scale == pytest.approx(plain.means, abs=1e-5)
    assert changed.confidence == pytest.approx(plain.confidence, abs=1e-4)


@pytest.mark.parametrize("agent", AGENTS)
def test_one_design_and_two(agent):
    only = select_best(normal, [7], 5, agent=agent)
    assert (only.best, only.counts.sum(), only.confidence) == (7, 5, pytest.approx(1, abs=1e-4))
    assert select_best(normal, [0, 50], 21, agent=agent, seed=0).best == 50


@pytest.mark.parametrize("simulate", [lambda design, seed: 1.0, lambda design, seed: seed % 97])
def test_identical_designs_are_selected_equally_often(simulate):
    wins = np.bincount([select_best(simulate, range(5), 11, seed=s).index for s in range(500)])
    assert np.abs(wins - 100).max() < 4 * (500 * 0.2 * 0.8) ** 0.5


def hard_tables():
    rng = np.random.default_rng(0)
    noisy = rng.normal(np.linspace(0, 0.8, 9), 1, (4000, 9))
    return {
        "constant best": np.column_stack([noisy, np.full(4000, 1.0)]),
        "constant worst": np.column_stack([noisy, np.full(4000, -0.2)]),
        "bernoulli": rng.random((4000, 10)) < np.linspace(0.05, 0.5, 10),
        "rare and large": np.column_stack([noisy, 80.0 * (rng.random(4000) < 0.02)]),
    }


@pytest.mark.parametrize("case", hard_tables())
def test_auto_is_no_worse_than_equal_allocation_on_hard_outputs(case):
    scenario = make_scenario(replications=hard_tables()[case], budget=300)
    gain = compare(["ea", "auto"], scenario, 1500).difference("auto")
    assert gain.mean > -2 * gain.stderr


def test_auto_uses_common_random_numbers():
    rng = np.random.default_rng(0)
    table = rng.normal(0, 5, (2000, 1)) + rng.normal(np.linspace(0, 1, 10), 0.5, (2000, 10))
    results = compare(["ocba", "ea", "auto"], make_scenario(replications=table, budget=120), 1000)
    assert results["auto"].opportunity_cost < results["ea"].opportunity_cost / 1.5
    assert results["auto"].opportunity_cost < results["ocba"].opportunity_cost / 4


def test_the_confidence_is_calibrated_when_means_are_close():
    rng, outcomes = np.random.default_rng(0), []
    for seed in range(300):
        means = rng.normal(0, np.exp(rng.uniform(np.log(0.03), np.log(0.3))), 10)
        choice = select_best(
            lambda designs, seeds: rng.normal(designs),
            means,
            200,
            agent="halving",
            seed=seed,
            batched=True,
        )
        outcomes.append((choice.confidence, choice.best == means.max()))
    confidence, pcs = np.mean(outcomes, axis=0)
    assert confidence == pytest.approx(pcs, abs=3 * 0.5 / 300**0.5)


def test_stop_at_and_delta():
    sure = select_best(normal, DESIGNS, 5000, stop_at=0.9, seed=0)
    assert sure.confidence >= 0.9
    assert sure.counts.sum() < 500
    twins = partial(select_best, normal, [0, 1, 1.0001], 600, stop_at=0.99, seed=0)
    assert twins(delta=0.5).counts.sum() < twins().counts.sum() / 3


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ({"budget": 9}, "budget must be at least 10"),
        ({"budget": 10**9}, "budget must be a whole number from 0 to 100,000,000"),
        ({"journal": True}, "journal must be the name of a file"),
        ({"executor": 4}, "executor must be a concurrent.futures.Executor"),
        ({"workers": 4}, "workers needs an executor"),
    ],
)
def test_bad_arguments_are_named(argument, message):
    with pytest.raises(ValueError, match=message):
        select_best(normal, DESIGNS, **{"budget": 20} | argument)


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


@pytest.mark.parametrize("agent", ["auto", "kg", *PROCEDURES])
def test_ask_and_tell_in_any_order(agent):
    selector, running, rng = (
        Selector(DESIGNS, 101, agent=agent, seed=0),
        [],
        np.random.default_rng(0),
    )
    while not selector.done:
        running += selector.ask(7 - len(running))
        request = running.pop(rng.integers(len(running)))
        selector.tell(request, normal(request.design, request.seed))
    assert (selector.spent, selector.ask(), selector.result().best) == (101, None, 1.5)
    with pytest.raises(ValueError, match="not a request from ask"):
        selector.tell(request, 1.0)


def test_a_refused_result_loses_no_other_and_can_be_told_again():
    selector = Selector(DESIGNS, 20)
    requests = selector.ask(4)
    with pytest.raises(SimulatorError):
        selector.tell(requests[:3], [1.0, None, 2.0])
    selector.tell(requests[1], 3.0)
    selector.cancel(requests[3])
    assert (selector.spent, selector.ask()) == (3, requests[3])


def test_earlier_replications_count():
    simulate = Recorder()
    choice = select_best(simulate, DESIGNS, 30, replications={0: [90, 91, 92], 1: [0.1]}, seed=0)
    assert (len(simulate.calls), choice.counts.sum()) == (26, 30)
    assert choice.means[0] > 10


@pytest.mark.parametrize(
    ("designs", "names", "means"),
    [
        (["low", "mid", "high"], ["High", "low", "mid"], [20, 30, 10]),
        ([4, 5, 6], ["6.0", "4", "5"], [20, 30, 10]),
        ([{"beds": 3, "name": n} for n in "abc"], ["c", "a", "b"], [20, 30, 10]),
        (["low", "mid", "high"], ["3", "1", "2"], [20, 30, 10]),
        (["low", "mid", "high"], ["x", "y", "z"], [10, 20, 30]),
        ([1, 2, 3], ["0", "1", "2"], [10, 20, 30]),
        (["a", "new", "c", "b"], ["a", "b", "c"], [10, np.nan, 30, 20]),
    ],
)
def test_a_tables_columns_go_to_the_designs_that_they_name(designs, names, means):
    table = Table(np.array([[9.0, 19, 29], [11, 21, 31]]), tuple(names))
    np.testing.assert_equal(Selector(designs, 20, replications=table).result().means, means)


@pytest.mark.parametrize(
    ("designs", "names", "message"),
    [
        (["low", "high"], ("hihg", "low"), "'hihg' is not one"),
        ([1, 0], ("0", "1"), "places or their names"),
        ("abc", ("x", "y"), "2 columns for 3 designs"),
    ],
)
def test_columns_that_may_belong_to_other_designs_are_refused(designs, names, message):
    with pytest.raises(ValueError, match=message):
        Selector(list(designs), 20, replications=Table(np.eye(2), names))


def test_results_are_taken_in_once_for_each_plan_and_not_for_each_run():
    sizes = []

    class Counting(Halving):
        def tell(self, alternatives, samples, replications=None):
            sizes.append(len(samples))

    select_best(normal, range(64), 1000, agent=Counting(Selector(range(64), 1000).problem))
    assert (sum(sizes), len(sizes)) == (1000, 1 + 6)  # the warm-up, and the rounds


def test_endless_designs_are_refused(monkeypatch):
    monkeypatch.setattr("rs_agents.selection.inputs.MAX_ALTERNATIVES", 99)
    with pytest.raises(ValueError, match="from 1 to 99 designs"):
        Selector(itertools.count(), 1000)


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


def test_after_kill_9_the_same_call_repeats_no_finished_run(tmp_path):
    journal, calls = tmp_path / "j", tmp_path / "calls"
    script = (
        "from functools import partial; from helpers import logged; from rs_agents import *;"
        f"select_best(partial(logged, {str(calls)!r}), {DESIGNS}, 150, journal={str(journal)!r})"
    )
    with subprocess.Popen([sys.executable, "-c", script], env=CHILD_ENV) as child:
        wait_until(lambda: journal.exists() and journal.read_text().count("\n") > 30)
        child.kill()
    finished, before = journal.read_text().count("\n") - 1, calls.read_text().splitlines()
    assert len(before) - 1 <= finished < 150
    calls.unlink()
    choice = select_best(partial(logged, str(calls)), DESIGNS, 150, journal=journal)
    after = calls.read_text().splitlines()
    assert (choice.counts.sum(), len(after)) == (150, 150 - finished)
    assert not set(after) & set(before[:finished])


@pytest.mark.parametrize("agent", ["auto", "ttts", *PROCEDURES])
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, agent):
    run = partial(select_best, designs=DESIGNS, budget=70, agent=agent, seed=0)
    simulate = Recorder(lambda: None, at=33)
    with pytest.raises(SimulatorError):
        run(simulate, journal=tmp_path / "j")
    with (tmp_path / "j").open("a") as file:
        file.write("[1, 40, 12")  # cut short by a kill
    assert np.array_equal(run(simulate, journal=tmp_path / "j").means, run(normal).means)
    assert len(simulate.calls) == 70


@pytest.mark.parametrize(
    "change",
    [{"designs": DESIGNS[::-1]}, {"seed": 1}, {"minimize": True}, {"simulate": Recorder()}],
)
def test_another_studys_journal_is_refused(tmp_path, change):
    study = {"simulate": normal, "designs": DESIGNS, "budget": 12, "seed": 0}
    select_best(**study, journal=tmp_path / "j")
    before = (tmp_path / "j").read_bytes()
    with pytest.raises(ValueError, match="another study"):
        select_best(**study | change, journal=tmp_path / "j")
    assert (tmp_path / "j").read_bytes() == before


def test_a_journal_has_one_writer_and_survives_a_full_disk(tmp_path, monkeypatch):
    with Selector(DESIGNS, 20, journal=tmp_path / "j") as selector:
        with pytest.raises(ValueError, match="in use"):
            Selector(DESIGNS, 20, journal=tmp_path / "j")
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full_disk)
            with pytest.raises(OSError, match="No space"):
                selector.tell(selector.ask(), 1.0)
        selector.tell(selector.ask(), 2.0)
    with Selector(DESIGNS, 20, journal=tmp_path / "j") as again:
        assert again.spent == 2


def test_a_run_goes_on_after_the_disk_was_full(tmp_path, monkeypatch):
    simulate = Recorder()
    with monkeypatch.context() as patch:
        selector = Selector(DESIGNS, 20, journal=tmp_path / "j")
        patch.setattr(os, "fsync", full_disk)
        with pytest.raises(OSError, match="No space"):
            selector.run(lambda *run: time.sleep(0.06) or simulate(*run))
    selector.run(simulate)
    assert len(simulate.calls) == Selector(DESIGNS, 20, journal=tmp_path / "j").spent == 20


def test_each_slow_run_is_synced_and_quick_ones_by_the_end(tmp_path, monkeypatch):
    path, synced = tmp_path / "j", []
    selector = Selector(DESIGNS, 12, journal=path)
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(path.read_text().count("\n") - 1))
    selector.run(lambda *run: time.sleep(0.06 * (selector.spent < 3)) or 1.0)
    assert (synced[:3], synced[-1]) == ([1, 2, 3], 12)
    assert len(synced) < 12


def test_a_run_does_not_go_on_over_another_runs_lines(tmp_path):
    first = Selector(DESIGNS, 20, journal=tmp_path / "j", simulator="normal")
    first.close()
    select_best(normal, DESIGNS, 20, journal=tmp_path / "j")
    with pytest.raises(ValueError, match="another run has changed"):
        first.tell(first.ask(), 1.0)
    assert (tmp_path / "j").read_text().count("\n") == 21


@pytest.mark.parametrize(
    ("line", "message"),
    [("[0, 50, 123, 1.0]", "another run's seed"), (None, "two lines"), ("[0, 1", "line 22")],
)
def test_a_wrong_line_in_a_journal_is_named(tmp_path, line, message):
    lines = (STORED / "v1.journal").read_text().splitlines()
    (tmp_path / "j").write_text("\n".join([*lines, line or lines[5], ""]))
    with pytest.raises(ValueError, match=message):
        select_best(normal, DESIGNS, 30, journal=tmp_path / "j")


def test_a_version_1_journal_opens_whole(tmp_path):
    (tmp_path / "j").write_bytes((STORED / "v1.journal").read_bytes())
    choice = select_best(normal, DESIGNS, 20, journal=tmp_path / "j")
    assert (tmp_path / "j").read_bytes() == (STORED / "v1.journal").read_bytes()
    assert choice.counts.sum() == 20


@given(content=damaged((STORED / "v1.journal").read_bytes()))
def test_a_damaged_journal_opens_or_is_named(tmp_path, content):
    (tmp_path / "mine").write_bytes(content)
    try:
        with Selector(DESIGNS, 30, journal=tmp_path / "mine", simulator="normal") as selector:
            assert selector.spent == max(content.count(b"\n") - 1, 0)
    except ValueError as error:
        assert "mine" in str(error)
        assert (tmp_path / "mine").read_bytes() == content


def test_names_stay_text_in_a_spreadsheet_and_a_picture(tmp_path):
    names = ["=1+1", "@x", "$\\bad$ [red]"]
    choice = select_best(lambda design, seed: normal(len(design), seed), names, 20, seed=0)
    choice.save(tmp_path / "c.csv")
    with (tmp_path / "c.csv").open() as file:
        assert [row["design"] for row in csv.DictReader(file)] == ["'=1+1", "'@x", names[2]]
    assert choice.plot(tmp_path / "c.png").axes
    assert names[2] in choice.table()
