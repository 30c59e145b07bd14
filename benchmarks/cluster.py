"""Dask on loopback: two workers against one, and what a task costs the client."""

import time

from distributed import Client, LocalCluster
from publishing import publish

from rs_agents import select_best
from rs_train import evaluate


def slow(design, seed):
    """Twenty milliseconds of work."""
    end = time.thread_time() + 0.02
    while time.thread_time() < end:
        pass
    return design + hash((design, seed)) % 1000 / 100


JOBS = {
    "evaluate rollout:kg, 512 episodes of high": lambda pool, size: evaluate(
        "rollout:kg", "high", 512 // size, executor=pool
    ),
    "select_best, 300 runs of 20 ms": lambda pool, size: select_best(
        slow, range(10), 300 // size, executor=pool, progress=False
    ),
    "1,000 empty tasks": lambda pool, size: list(pool.map(abs, range(1000 // size))),
    "100 empty tasks, one at a time": lambda pool, size: [
        pool.submit(abs, k).result() for k in range(100 // size)
    ],
}

if __name__ == "__main__":
    times = {name: [] for name in JOBS}
    for workers in (1, 2):
        local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
        with LocalCluster(n_workers=workers, **local) as cluster, Client(cluster) as client:
            for name, job in JOBS.items():
                job(client.get_executor(pure=False), 6)  # the workers import and load kernels
                started = time.perf_counter()
                job(client.get_executor(pure=False), 1)
                times[name].append(time.perf_counter() - started)
    rows = [
        {"job": name, "one worker": f"{a:.1f} s", "two": f"{b:.1f} s", "ratio": f"{a / b:.2f}"}
        for name, (a, b) in times.items()
    ]
    publish("cluster", rows)
