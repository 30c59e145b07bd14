import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import CHILD_ENV, wait_until

pytestmark = pytest.mark.skipif(os.name != "posix", reason="they signal a process group")

SLOW = """
import os, time
def cost(design, seed):
    print(os.getpid(), file=open("began.txt", "a"))
    time.sleep(float(os.environ["SECONDS_EACH"]))
    return 1.0
if __name__ == "__main__":
    print(cost(0, 0))
"""
COMMAND = ["--command", f"{sys.executable} -S slow.py"]


def start(simulator, seconds_each):
    """A study on two workers, in a process group of its own, as a terminal would start it."""
    Path("slow.py").write_text(SLOW)
    line = ["select", "--designs", "designs.csv", "--budget", "99", "--workers", "2", *simulator]
    script = (
        "import rs_cli, signal; signal.signal(1, signal.SIG_DFL); "
        f"signal.signal(2, signal.default_int_handler); rs_cli.main({line})"
    )
    options = {"stderr": subprocess.PIPE, "text": True, "process_group": 0}
    env = CHILD_ENV | {"SECONDS_EACH": str(seconds_each)}
    return subprocess.Popen([sys.executable, "-c", script], env=env, **options)


def began():
    return Path("began.txt").read_text().split() if Path("began.txt").exists() else []


@pytest.mark.parametrize("simulator", [["--function", "slow.py:cost"], COMMAND])
def test_when_the_terminal_closes_the_workers_finish_their_runs_into_a_journal(run, simulator):
    with start(simulator, 0.3) as child:
        wait_until(lambda: len(began()) > 3)
        os.killpg(child.pid, signal.SIGHUP)
        assert "stopped by SIGHUP" in child.communicate(timeout=60)[1]
    (journal,) = Path().glob("*.journal")
    assert journal.read_text().count("\n") - 1 == len(began())


def test_a_second_ctrl_c_ends_a_commands_programs(run):
    with start(COMMAND, 100) as child:
        wait_until(lambda: len(began()) == 2)
        os.killpg(child.pid, signal.SIGINT)
        assert any("Waiting for the runs" in line for line in child.stderr)
        os.killpg(child.pid, signal.SIGINT)
        child.communicate(timeout=30)
    for pid in began():
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid), 0)
