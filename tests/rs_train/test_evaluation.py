import csv
import json
import socket
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
from distributed import Client

from helpers import CHILD_ENV, Greedy, normal, wait_until
from rs_agents import select_best
from rs_gym import make_scenario
from rs_train import compare, evaluate
from rs_train.alpharank.recipe import make_recipe
from rs_train.alpharank.training import train_alpharank
from rs_train.cli import main


class Immediate(Executor):
    def submit(self, function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future


def test_workers_and_company_do_not_change_a_result():
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(3) as three:
        alone = evaluate("ttts", "tight", 4500, seed=2, executor=one)
        among = compare(["kg", "ttts", "kg"], "tight", 4500, seed=2, executor=three)
    assert np.array_equal(alone.scores, among["ttts"].scores)
    assert among.difference("kg (2)", "kg") == (0, 0)
    assert not np.array_equal(alone.scores, evaluate("ttts", "tight", 4500, seed=3).scores)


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


@pytest.mark.parametrize("agent", ["kg", "alpharank", "halving"])
def test_a_curves_point_is_a_run_at_that_budget(agent):
    point = evaluate(agent, "tight", 300, budgets=[30]).curve[0]
    alone = evaluate(agent, make_scenario("tight", budget=30), 300)
    assert point == pytest.approx((30, alone.pcs, alone.stderr))


def test_the_budget_to_reach_a_pcs():
    results = compare(["ea", "kg"], "tight", 4000, target_pcs=0.58)
    ea, kg = (result.budget_to_reach(0.58) for result in results)
    assert kg < 50 < ea
    again = evaluate("ea", make_scenario("tight", budget=round(ea)), 4000)
    assert again.pcs == pytest.approx(0.58, abs=0.01)


@pytest.mark.parametrize("agent", ["ea", "halving"])
def test_memory_grows_only_by_the_scores(agent):
    def peak(episodes):
        tracemalloc.start()
        evaluate(agent, "tight", episodes, executor=Immediate())
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(4000)  # compiles
    assert peak(64_000) - peak(4000) < 60_000 * 20  # a score and a cost take 16 bytes


def test_shares_use_the_users_labels():
    result = evaluate("ocba", make_scenario(true_means=[0, 9, 1], minimize=True), 100)
    assert result.shares.argmin() == 1
    assert result.shares_by_rank == pytest.approx(result.shares[[0, 2, 1]])


def test_an_agent_that_breaks_the_rules_is_named():
    class Broken(Greedy):
        def act(self, belief):
            return super().act(belief) + 10

    with pytest.raises(ValueError, match="the actions of Broken must be integers from 0 to 9"):
        evaluate(Broken(make_scenario().problem), episodes=5)


def test_files(tmp_path):
    results = compare({"=mine": "kg", "ea": "ea"}, "tight", 50, budgets=3)
    results.save(tmp_path / "r.json"), results.save(tmp_path / "r.csv")
    document = json.loads((tmp_path / "r.json").read_text())
    assert (document["format_version"], document["agents"][1]["pcs"]) == (1, results["ea"].pcs)
    with (tmp_path / "r.csv").open() as file:
        first = next(csv.DictReader(file))
    assert (first["agent"], float(first["pcs_at_50"])) == ("'=mine", pytest.approx(results[0].pcs))
    assert len(results.plot(tmp_path / "r.png").axes) == 3


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler's address, and its two worker processes, on loopback."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--no-nanny", "--nthreads", "1", *local]
    with ExitStack() as stack:
        processes = []
        for command in (["scheduler", "--port", str(port), *local], worker, worker):
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *command],
                env=CHILD_ENV,
                cwd=tmp_path,
                stderr=subprocess.DEVNULL,
            )
            processes.append(stack.enter_context(process))
            stack.callback(process.kill)
        yield address, processes[1:]


def test_a_dask_cluster_gives_the_same_results_also_when_a_worker_dies(cluster, tmp_path, capsys):
    address, workers = cluster
    with Client(address, timeout=120, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        executor = client.get_executor(pure=False)
        assert select_best(normal, [0, 2, 1], 200, executor=executor, seed=0).best == 2

        stages = [{"method": "rollout", "base": "ea", "states": 3000}]
        recipe = make_recipe({"scenarios": ["tight"], "held_out_episodes": 50, "stages": stages})
        here = train_alpharank(recipe, tmp_path / "here")
        there = train_alpharank(recipe, tmp_path / "there", executor=executor)
        np.testing.assert_equal(here.weights, there.weights)

        with pytest.raises(SystemExit, match="0"):
            main(["compare", "--agents", "kg", "--episodes", "99", "--scheduler", address])
        assert f"{evaluate('kg', episodes=99).pcs:.4f}" in capsys.readouterr().out

        def kill_one_midway():
            wait_until(lambda: sum(map(len, client.processing().values())) > 0)
            workers[0].kill()

        killer = threading.Thread(target=kill_one_midway)
        killer.start()
        remote = evaluate("sop", "high", 100_000, executor=executor)
        killer.join()
        assert len(client.nthreads()) == 1
    assert np.array_equal(remote.scores, evaluate("sop", "high", 100_000).scores)
