import shlex
import sys
import warnings
from pathlib import Path

import pytest

from rs_cli import main

MODEL = """
import random, signal, sys
def cost(design, seed):
    return design["size"] + random.Random(seed).random()
def flaky(design, seed):
    return None if design["size"] == 2 else 1.0
def terminated(design, seed, calls=[]):
    calls.append(seed)
    return signal.raise_signal(signal.SIGTERM) if len(calls) == 5 else 1.0
if __name__ == "__main__":
    print("starting", sys.argv[1:], file=open("calls.txt", "a"))
    print(cost({"size": float(sys.argv[2])}, int(sys.argv[3])))
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder with a model and its designs, and returns all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("model.py").write_text(MODEL)
    Path("designs.csv").write_text("name,size\nbig,3\n$(touch x); y,1\nmiddle,2\n")

    def run(line, status=0):
        shown = warnings.catch_warnings(action="default", category=UserWarning)
        with shown, pytest.raises(SystemExit) as stopped:
            main(shlex.split(line))
        printed = "".join(capsys.readouterr())
        assert stopped.value.code == status, printed
        return printed

    return run
