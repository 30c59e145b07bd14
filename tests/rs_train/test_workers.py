import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from itertools import chain

import numpy as np
import pytest
from distributed import Client

from helpers import CHILD_ENV, normal, wait_until
from rs_agents import select_best
from rs_cli import main
from rs_train import evaluate
from rs_train.alpharank.recipe import make_recipe
from rs_train.alpharank.training import train_alpharank
from rs_train.workers import executor_or_threads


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
        executor = client
        assert select_best(normal, [0, 2, 1], 200, executor=executor, seed=0).best == 2

        stages = [{"method": "rollout", "base": "ea", "states": 3000}]
        recipe = make_recipe({"scenarios": ["tight"], "held_out_episodes": 50, "stages": stages})
        here = train_alpharank(recipe, tmp_path / "here")
        there = train_alpharank(recipe, tmp_path / "there", executor=executor)
        np.testing.assert_equal(here.weights, there.weights)

        with pytest.raises(SystemExit, match="0"):
            main(["compare", "--agents", "kg", "--episodes", "99", "--scheduler", address])
        assert f"{evaluate('kg', episodes=99).pcs:.4f}" in capsys.readouterr().out

        def nap():
            return time.time(), time.sleep(0.1) or time.time()

        with executor_or_threads(None, 1, address) as one_at_a_time:
            naps = [future.result() for future in [one_at_a_time.submit(nap) for _ in range(3)]]
        assert list(chain(*naps)) == sorted(chain(*naps))

        def kill_one_midway():
            wait_until(lambda: sum(map(len, client.processing().values())) > 0)
            workers[0].kill()

        killer = threading.Thread(target=kill_one_midway)
        killer.start()
        remote = evaluate("sop", "high", 100_000, executor=executor)
        killer.join()
        assert len(client.nthreads()) == 1
    assert np.array_equal(remote.scores, evaluate("sop", "high", 100_000).scores)
