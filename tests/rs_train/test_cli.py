import io
import json
import shlex
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

from helpers import STORED, python
from rs_train import evaluate
from rs_train.cli import main
from rs_train.cli.designs import read_designs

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


def test_help_imports_nothing_heavy():
    script = "import sys, rs_train.cli; print({'torch', 'numba', 'numpy'} & set(sys.modules))"
    assert python("-c", script) == "set()\n"


def test_scenarios(run):
    assert "large-noisy 10,000 120,000" in " ".join(run("scenarios").split())


def test_compare(run):
    printed = run(
        "compare --scenario tight --agents 'kg,rollout[runs=4,horizon=0]:ea,helpers:Greedy' "
        "--episodes 40 --out r.json --plot r.png"
    )
    pcs = evaluate("kg", "tight", 40).pcs
    assert f"{pcs:.4f}" in printed
    assert json.loads(Path("r.json").read_text())["agents"][0]["pcs"] == pcs
    assert Path("r.png").read_bytes().startswith(b"\x89PNG")


def test_compare_takes_procedures_for_many_alternatives(run):
    assert "dcr:alpharank" in run("compare -n 301 --n0 0 --budget 600 --episodes 2")


def test_a_padded_table_does_not_win(run):
    costs = np.random.default_rng(0).normal([9, 5, 7], 0.5, (20, 3))
    np.savetxt("t.csv", np.pad(costs, (0, 1)), delimiter=",")
    printed = run("select --replications t.csv --minimize --next 6")
    assert "padding" in printed
    assert "Design 1 is selected" in printed
    assert sum(int(line.split()[-1]) for line in printed.split("───\n")[-1].splitlines()[:-1]) == 6
    assert "1.0000" in run("compare --replications t.csv --minimize --budget 20 --episodes 20")


@pytest.mark.parametrize("workers", [1, 2])
def test_select_with_a_function(run, workers):
    printed = run(
        "select --designs designs.csv --function model.py:cost --budget 20 --minimize --out o.csv "
        f"--workers {workers}"
    )
    assert "Design 1 is selected" in printed
    assert len(Path("o.csv").read_text().splitlines()) == 4


@pytest.mark.parametrize("placeholders", ["", "{name} {size} {seed}"])
def test_select_with_a_command_uses_no_shell_and_goes_on_from_its_journal(run, placeholders):
    line = f"select --designs designs.csv --command '{sys.executable} model.py {placeholders}'"
    run(f"{line} --budget 8 --journal j")
    assert "Design 0 is selected" in run(f"{line} --budget 10 --journal j")
    calls = Path("calls.txt").read_text()
    assert len(calls.splitlines()) == 10
    assert "['$(touch x); y', '1', '" in calls
    assert not Path("x").exists()


def test_a_file_of_designs(tmp_path):
    path = tmp_path / "d.csv"
    path.write_text("name;beds;rate\n007;30;1,5\nb;auto;2,5\nc;inf;1\nTotal;30;5\n")
    assert [tuple(design.values()) for design in read_designs(path)] == [
        ("007", 30, 1.5),
        ("b", "auto", 2.5),
        ("c", np.inf, 1),
    ]
    path.write_text("beds,rate\ncount,per day\n30,1.5\n10,2\n")
    with pytest.raises(ValueError, match="line 2: this row has no numbers"):
        read_designs(path)


def test_a_design_may_be_named_total(tmp_path):
    path = tmp_path / "d.csv"
    path.write_text("recall,share,cost\nNone,0,1\nPartial,0.5,2\nTotal,1,4\n")
    assert read_designs(path)[-1] == {"recall": "Total", "share": 1, "cost": 4}
    path.write_text(path.read_text().replace("4", "3"))
    with pytest.raises(ValueError, match="line 4: this row may be a design or a row of totals"):
        read_designs(path)


def test_a_function_finds_the_modules_beside_its_file(run):
    Path("lab").mkdir()
    Path("lab/neighbour.py").write_text(MODEL)
    Path("lab/sim.py").write_text("from neighbour import cost")
    assert "Design 0" in run("select --designs designs.csv --function lab/sim.py:cost --budget 9")


def test_a_terminated_selection_leaves_a_journal(run):
    run("select --designs designs.csv --function model.py:terminated --budget 9", 130)
    assert next(Path().glob("*.journal")).read_text().count("\n") == 1 + 4


def test_a_failed_selection_leaves_a_journal(run):
    line = "select --designs designs.csv --function model.py:flaky --budget 9 --seed 0"
    printed = run(f"{line} --replications {STORED / 'ragged.csv'}", 2)
    assert "returned None for design" in printed
    assert next(Path().glob("*.journal")).name in printed


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare --agents best", "agent must be one of"),
        ("compare --scenario huge", "scenario must be one of"),
        ("compare --out r.txt", "--out must end in"),
        ("compare --replications none.csv", "none.csv"),
        ("compare --noise-var 1,x", "--noise-var must be numbers"),
        ("select", "give --replications"),
        ("select --replications designs.csv --out designs.csv", "would overwrite"),
        ("select --designs designs.csv --function model.py:nope --budget 9", "no function named"),
        ("select --designs designs.csv --command nope --budget 9", "no program"),
        ("train ppo --set speed=1", "a hyperparameter must be one of"),
        ("train ppo --set n_steps=many", "n_steps must be a whole number"),
        ("train ppo --set learning_rate=fast", "learning_rate must be a number"),
        ("train ppo --set batch_size=1", "ppo refused"),
        ("train alpharank --network wide", "network"),
    ],
)
def test_errors_name_the_cause(run, line, message):
    assert message in run(line, 2)


def test_train(run):
    printed = run(f"train alpharank --recipe {STORED / 'v1-recipe.toml'} --plot a.png")
    assert printed.count("held-out PCS") == 5
    assert "sb3:ppo:ppo.zip" in run("train PPO --scenario tight --steps 1 --plot p.png")
    agents = "alpharank:alpharank.safetensors,sb3:ppo:ppo.zip"
    assert "sb3:ppo" in run(f"compare --scenario tight --episodes 9 --agents {agents}")


def test_play(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("7\nhm\n0 1\n2x99\n"))
    printed = run("play --seed 4 --agents ea")
    assert printed.count("Type a number from 0 to 4") == 2
    truth = printed.split("ea: samples")[1].splitlines()[2:7]
    assert [line.split()[2:] for line in truth] == [[n, "5"] for n in ("2", "2", "19", "1", "1")]
    assert "You left the game" in run("play")
