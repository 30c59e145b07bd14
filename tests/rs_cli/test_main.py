import pytest

import rs_agents
import rs_gym
import rs_train
from helpers import ROOT, python


def test_help_imports_nothing_heavy():
    script = "import sys, rs_cli; print({'torch', 'numba', 'numpy'} & set(sys.modules))"
    assert python("-c", script) == "set()\n"


def test_there_is_one_version(run):
    version = rs_gym.__version__
    assert run("--version") == f"rs-gym {version}\n"
    assert rs_agents.__version__ == rs_train.__version__ == version
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text()
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text()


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
