import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import CHILD_ENV, wait_until

SLOW = """
import time
def cost(design, seed):
    print("began", file=open("began.txt", "a"))
    time.sleep(0.3)
    return design["size"]
"""


@pytest.mark.skipif(os.name != "posix", reason="it signals a process group, as a terminal does")
def test_when_the_terminal_closes_the_workers_finish_their_runs_into_a_journal(run):
    Path("slow.py").write_text(SLOW)
    line = [
        "select",
        "--designs",
        "designs.csv",
        "--function",
        "slow.py:cost",
        "--budget",
        "99",
        "--workers",
        "2",
    ]
    script = f"import rs_cli, signal; signal.signal(1, signal.SIG_DFL); rs_cli.main({line})"
    options = {"env": CHILD_ENV, "stderr": subprocess.PIPE, "text": True, "process_group": 0}
    began = Path("began.txt")
    with subprocess.Popen([sys.executable, "-c", script], **options) as child:
        wait_until(lambda: began.exists() and began.read_text().count("\n") > 3)
        os.killpg(child.pid, signal.SIGHUP)
        assert "stopped by SIGHUP" in child.communicate(timeout=60)[1]
    (journal,) = Path().glob("*.journal")
    assert journal.read_text().count("\n") - 1 == began.read_text().count("\n")
