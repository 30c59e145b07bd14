"""A short round of `benchmarks/kills.py`, with real processes."""

import json
import os

import pytest

from helpers import ROOT, python


@pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")
@pytest.mark.parametrize("on_dask", [False, True])
def test_a_study_that_is_killed_at_random_loses_and_repeats_no_finished_run(on_dask):
    script = f"import json, kills; print(json.dumps(kills.trial({on_dask}, 4, 3, seed=0)))"
    counts = json.loads(python("-c", script, cwd=ROOT / "benchmarks", timeout=300))
    assert counts["stops among runs"] >= 5
    assert counts["saved runs lost"] == counts["saved runs repeated"] == 0
    assert counts["unsaved after a signal"] == 0
    assert counts["most unsaved"] <= 2  # one for each worker
