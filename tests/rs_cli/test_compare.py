import json
from pathlib import Path

from rs_train import evaluate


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


def test_fixed_means_get_a_flat_prior(run):
    run("compare --true-means 100,101,102 --agents kg --episodes 5 --out r.json")
    assert json.loads(Path("r.json").read_text())["problem"]["prior_var"] is None
