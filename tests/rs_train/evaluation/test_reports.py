import csv
import json

import pytest

from rs_train import compare


def test_files(tmp_path):
    results = compare({"=mine": "kg", "ea": "ea"}, "tight", 50, budgets=3)
    results.save(tmp_path / "r.json"), results.save(tmp_path / "r.csv")
    document = json.loads((tmp_path / "r.json").read_text())
    assert (document["format_version"], document["agents"][1]["pcs"]) == (1, results["ea"].pcs)
    with (tmp_path / "r.csv").open() as file:
        first = next(csv.DictReader(file))
    assert (first["agent"], float(first["pcs_at_50"])) == ("'=mine", pytest.approx(results[0].pcs))
    assert len(results.plot(tmp_path / "r.png").axes) == 3
