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


def test_the_new_questions_are_flags(run):
    flags = "--top 2 --sample-cost 0.002 --sample-costs 0.004,0.001 --budget 100 --episodes 30"
    printed = run(f"compare --scenario audibert-4 {flags} --agents ocbam,sr")
    assert "Bernoulli, top 2, 0.002 a sample" in printed
    assert printed.split("PCS at mean samples")[1].count(" at ") == 6
