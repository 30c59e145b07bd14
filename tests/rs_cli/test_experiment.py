from pathlib import Path

from helpers import STORED


def test_an_experiment_trains_in_a_worker_and_prints_its_table(run):
    Path("trial.toml").write_text((STORED / "v1-experiment" / "recipe.toml").read_text())
    assert "IQM gap closed" in run("experiment trial.toml --workers 1")
    assert Path("trial/runs/tight/a2c/seed-0.zip").exists()
    assert "cannot write" in run("experiment trial.toml --out model.py", status=2)
