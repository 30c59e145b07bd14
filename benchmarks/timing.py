"""Timing a call here, or a program in a new process. Linux only, for its account of memory."""

import os
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple


def seconds(work, repeats=5):
    """The best of several runs, after one that warms up."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times[1:])


class Process(NamedTuple):
    seconds: float
    peak_mib: float
    printed: str


def in_new_process(code, status=0, cap_gib=None, **variables):
    """Run Python code in an empty folder, with these environment variables."""
    prelude = "import atexit, pathlib\n"
    # The kernel's own ru_maxrss would start from the size of this process.
    prelude += "atexit.register(lambda: print(pathlib.Path('/proc/self/status').read_text()))\n"
    if cap_gib:
        prelude += f"import resource as r; r.setrlimit(r.RLIMIT_AS, ({cap_gib} * 2**30,) * 2)\n"
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-c", prelude + code],
            cwd=folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        elapsed = time.perf_counter() - started
    if done.returncode != status:
        raise RuntimeError(f"{code}\nexited with {done.returncode}:\n{done.stderr}")
    printed, _, account = done.stdout.rpartition("Name:\t")
    return Process(
        elapsed, int(account.split("VmHWM:")[1].split()[0]) / 1024, printed + done.stderr
    )


def command(line, typed=""):
    """The code that runs an `rs-gym` command, with `typed` as its input."""
    code = f"import io, sys; sys.stdin = io.StringIO({typed!r}); from rs_cli import main\n"
    return f"{code}main({line.split()!r})"
