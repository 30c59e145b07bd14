import os
import signal
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from helpers import python


def interrupted(design, seed):
    os.killpg(0, signal.SIGINT)
    time.sleep(0.3)
    return 1.0


@pytest.mark.skipif(os.name != "posix", reason="it signals a process group, as a terminal does")
@pytest.mark.parametrize("workers", ["dask", "spawn"])
def test_a_terminals_ctrl_c_spares_the_run_on_a_local_worker(workers):
    assert python(__file__, workers, process_group=0, timeout=120) == "1 kept\n"


if __name__ == "__main__":
    from distributed import Client

    from rs_agents import select_best

    signal.signal(signal.SIGINT, signal.default_int_handler)
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    on_dask, spawn = sys.argv[1] == "dask", get_context("spawn")
    with Client(n_workers=1, **local) if on_dask else ProcessPoolExecutor(1, spawn) as pool:
        try:
            select_best(interrupted, [1, 2], 9, executor=pool)
        except KeyboardInterrupt as error:
            print(error.selector.spent, "kept")
