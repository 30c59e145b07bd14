import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from helpers import STORED
from rs_gym import __version__, make_scenario
from rs_train import evaluate
from rs_train.experiment import ExperimentRecipe, run_experiment, runs

SCENARIOS = {"few": {"n_alternatives": 4, "n0": 1, "budget": 12}, "tight": {"scenario": "tight"}}


def recipe(**changes):
    training = {"steps": 256, "hyperparameters": {"n_envs": 32}}
    settings = {"scenarios": SCENARIOS, "learners": ["a2c"], "seeds": 2, "episodes": 1000}
    return ExperimentRecipe(**settings | {"training": training} | changes)


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiment")
    return folder, run_experiment(recipe(), folder)


def test_the_table_is_what_the_saved_models_score(done):
    folder, results = done
    scenario = make_scenario("tight")
    specs = [f"sb3:a2c:{folder}/runs/tight/a2c/seed-{seed}.zip" for seed in (0, 1)]
    first, second, ea, kg = (evaluate(spec, scenario, 1000).pcs for spec in [*specs, "ea", "kg"])
    table = results.to_frame().set_index(["scenario", "agent"])
    row = table.loc["tight", "a2c"]
    assert first != second
    assert (row.pcs_mean_low, row.pcs_mean_high) == pytest.approx(sorted([first, second]))
    assert row.gap_closed_mean == pytest.approx(((first + second) / 2 - ea) / (kg - ea))
    assert table.gap_closed_iqm["all"][["ea", "kg"]].tolist() == pytest.approx([0, 1])
    pd.testing.assert_frame_equal(
        pd.read_csv(folder / "results.csv").drop(columns="format_version"), results.to_frame()
    )
    for name in ("results.md", "results.tex"):
        assert f"{row.pcs_mean:.4f}" in (folder / name).read_text()


def test_the_files_say_where_they_came_from(done):
    whole = json.loads((done[0] / "results.json").read_text())
    assert whole["versions"]["rs-gym"] == whole["runs"][0]["versions"]["rs-gym"] == __version__
    assert ExperimentRecipe(**whole["recipe"]) == recipe()
    assert (done[0] / "curves.pdf").read_bytes().startswith(b"%PDF")
    labels = [text.get_text() for text in done[1].plot().legends[0].texts]
    assert labels == ["a2c", "ea", "kg", "ocba"]


def test_only_what_is_missing_is_trained_and_threads_change_nothing(done, tmp_path, monkeypatch):
    shutil.copytree(done[0], tmp_path, dirs_exist_ok=True)
    shutil.rmtree(tmp_path / "runs" / "few")
    (tmp_path / "runs" / "tight" / "a2c" / "seed-0.json").unlink()
    trained, train = [], runs.train_sb3
    monkeypatch.setattr(runs, "train_sb3", lambda *a, **k: trained.append(a[1]) or train(*a, **k))
    with ThreadPoolExecutor(3) as threads:
        again = run_experiment(recipe(), tmp_path, executor=threads)
    assert [path.parts[-3] for path in trained] == ["few", "few"]
    pd.testing.assert_frame_equal(again.to_frame("runs"), done[1].to_frame("runs"))


def test_other_settings_overwrite_no_run(done):
    with pytest.raises(ValueError, match="other settings"):
        run_experiment(recipe(training={"steps": 999}), done[0])


def test_a_stored_experiment_opens_without_its_models(tmp_path):
    shutil.copytree(STORED / "v1-experiment", tmp_path, dirs_exist_ok=True)
    stored = json.loads((tmp_path / "runs" / "tight" / "a2c" / "seed-0.json").read_text())
    results = run_experiment(tmp_path / "recipe.toml", tmp_path)
    assert results.to_frame("runs").pcs.tolist() == [stored["pcs"]]
    assert not list(tmp_path.rglob("*.zip"))
