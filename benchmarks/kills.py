"""Kill a study at random moments, on a process pool and on Dask, and count what it pays twice.

The simulator writes down each run as it returns, so the count does not rest on the journal's word.
"""

import json
import logging
import multiprocessing
import os
import random
import signal
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from distributed import Client, LocalCluster

from rs_agents import select_best

WORKERS, DESIGNS, RUN_SECONDS = 2, range(8), 0.02
CATCHABLE = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
FORK = multiprocessing.get_context("fork")


def simulate(log, design, seed):
    rng = random.Random(f"{design} {seed}")
    time.sleep(rng.uniform(0, 2 * RUN_SECONDS))
    with open(log, "a") as file:
        file.write(f"{design} {seed} {time.time()}\n")
    return rng.gauss(design, 10)


def study(folder, address, budget, started):
    """In a process of its own. Workers need only the simulator's name."""
    from kills import simulate

    os.setpgid(0, 0)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    pool = Client(address) if address else ProcessPoolExecutor(WORKERS, FORK)
    with suppress(KeyboardInterrupt), pool:
        started.set()
        run = partial(simulate, str(folder / "log"))
        select_best(run, DESIGNS, budget, executor=pool, journal=folder / "j", progress=False)


def saved_runs(folder):
    lines = (folder / "j").read_text().split("\n")[1:-1] if (folder / "j").exists() else []
    return [(design, seed) for design, _, seed, _ in map(json.loads, lines)]


def returned_runs(folder):
    rows = map(str.split, (folder / "log").read_text().split("\n")[:-1])
    return [((int(design), int(seed)), float(when)) for design, seed, when in rows]


def trial(on_dask, n_kills, n_signals, seed):
    """Of one study that gets `n_kills` of SIGKILL and `n_signals` of the others, in any order."""
    rng, counts = random.Random(seed), Counter()
    signals = [signal.SIGKILL] * n_kills + [CATCHABLE[k % 3] for k in range(n_signals)]
    rng.shuffle(signals)
    context = multiprocessing.get_context("forkserver")  # so that a start costs no imports
    context.set_forkserver_preload(["warm_study"])
    with ExitStack() as stack:
        folder, address = Path(stack.enter_context(tempfile.TemporaryDirectory())), None
        (folder / "log").touch()
        if on_dask:
            local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.ERROR}
            cluster = LocalCluster(n_workers=WORKERS, threads_per_worker=1, **local)
            address = stack.enter_context(cluster).scheduler_address

        def start(budget):
            started = context.Event()
            process = context.Process(target=study, args=(folder, address, budget, started))
            process.start()
            assert started.wait(120)
            return process

        def finish(budget):
            (process := start(budget)).join()
            assert process.exitcode == 0
            assert len(saved_runs(folder)) == budget

        finish(2 * len(DESIGNS))  # the workers import the simulator
        for number in signals:
            before, n_returned = saved_runs(folder), len(returned_runs(folder))
            process = start(10**6)
            is_starting = rng.random() < 0.1  # the rest wait for runs, however slow the machine
            while not is_starting and len(returned_runs(folder)) == n_returned:
                assert process.is_alive()
                time.sleep(0.005)
            time.sleep(rng.uniform(0, 0.05 if is_starting else 0.4))
            os.kill(process.pid, number)
            killed_at = time.time()
            process.join()
            time.sleep(4 * RUN_SECONDS)  # workers that outlive it end their runs
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            after, returned = saved_runs(folder), returned_runs(folder)[n_returned:]
            unsaved = [when for run, when in returned if run not in set(after)]
            counts["stops among runs"] += bool(returned)
            counts["saved runs lost"] += len(set(before) - set(after))
            counts["saved runs repeated"] += sum(run in set(before) for run, _ in returned)
            if number == signal.SIGKILL:
                counts["on their way"] += sum(when < killed_at for when in unsaved)
                counts["most unsaved"] = max(counts["most unsaved"], len(unsaved))
            else:
                counts["unsaved after a signal"] += len(unsaved)
        finish(len(saved_runs(folder)) + 5)
        return {"runs": len(set(saved_runs(folder))), **counts}


if __name__ == "__main__":
    from publishing import SEED, publish

    os.chdir(Path(__file__).parent)  # where the fork server looks for what it preloads
    titles = {
        "runs": "runs in the study",
        "stops among runs": "of the 130 stops, those that came after a run had returned",
        "saved runs lost": "saved runs that were lost",
        "saved runs repeated": "saved runs that were made again",
        "unsaved after a signal": "runs lost to 30 of SIGINT, SIGTERM and SIGHUP",
        "on their way": "runs lost on their way to the journal, to 100 of SIGKILL",
        "most unsaved": "most runs that one SIGKILL cost, those in progress included",
    }
    pool, dask = (trial(on_dask, 100, 30, SEED) for on_dask in (False, True))
    publish("kills", [{"": text, "pool": pool[k], "Dask": dask[k]} for k, text in titles.items()])
