import pytest

from helpers import ROOT, STORED
from rs_train.experiment import ExperimentRecipe, read_experiment


def test_the_example_is_the_one_in_the_docs():
    example = ROOT / "examples" / "experiment.toml"
    assert example.read_text().split("\n", 1)[1] in (ROOT / "docs" / "experiments.md").read_text()
    runs = read_experiment(example).runs()
    assert len(runs) == 30
    assert {(run.learner, run.recipe.algorithm, run.recipe.shared) for run in runs} == {
        ("ppo", "ppo", True),
        ("a2c", "a2c", True),
        ("ppo-unshared", "ppo", False),
    }
    assert {(run.recipe.steps, run.recipe.minutes) for run in runs} == {(1_000_000, None)}


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    stored = STORED / "v1-experiment" / "recipe.toml"
    (tmp_path / "r").write_text(stored.read_text(), "utf-8-sig", newline="\r\n")
    assert read_experiment(tmp_path / "r") == read_experiment(stored)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"learners": ["ppq"]}, "learner 'ppq'.*algorithm"),
        ({"learners": {"../up": {"algorithm": "ppo"}}}, "pattern"),
        ({"learners": ["ppo", "PPO"]}, "twice"),
        ({"learners": {"kg": {"algorithm": "ppo"}}}, "'kg'"),
        ({"scenarios": ["tigth"]}, "tigth"),
        ({"scenarios": {"mine": {"bugdet": 3}}}, "bugdet"),
        ({"seeds": [1, 1]}, "twice"),
        ({"seeds": 10**12}, "at most 1000"),
        ({"training": {"seed": 3}}, "give seeds"),
        ({"training": {"step": 3}}, "step"),
    ],
)
def test_a_mistake_is_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        ExperimentRecipe(**{"scenarios": ["tight"], "learners": ["ppo"]} | change)
