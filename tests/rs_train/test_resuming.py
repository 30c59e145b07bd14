import shutil

import pytest

from helpers import STORED
from rs_gym import make_scenario
from rs_train import evaluate
from rs_train.alpharank.recipe import read_recipe
from rs_train.alpharank.training import train_alpharank
from rs_train.sb3.training import train_sb3
from training_helpers import SHORT, SHORT_PPO, SMALL, Stop


def test_a_version_2_checkpoint_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    model = train_alpharank(read_recipe("v1-recipe-second-set.toml"), "v2-shared.safetensors")
    assert [entry["method"] for entry in model.notes["history"]][1:] == [
        "pathwise",
        "pathwise",
        "stop",
    ]
    assert model.network.second_set


def test_version_1_checkpoints_resume(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    entries = train_alpharank(SHORT, tmp_path / "v1-shared.safetensors").notes["history"]
    assert [entry["method"] for entry in entries] == [
        "start",
        "rollout",
        *["pathwise"] * 2,
        "value",
    ]
    assert train_sb3(SHORT_PPO, tmp_path / "v1-ppo.zip").rs_training["history"][-1]["steps"] == 1024
    assert (
        evaluate(f"sb3:ppo:{STORED / 'v1-ppo.zip.checkpoint'}", make_scenario(**SMALL), 99).pcs
        > 0.4
    )


@pytest.mark.parametrize(("train", "recipe"), [(train_alpharank, SHORT), (train_sb3, SHORT_PPO)])
def test_a_training_keeps_out_a_second_and_replaces_no_journal(tmp_path, train, recipe):
    def start_another(entry):
        with pytest.raises(ValueError, match="in use by another run"):
            train(recipe, tmp_path / "out", overwrite=True)
        raise Stop

    with pytest.raises(Stop):
        train(recipe, tmp_path / "out", on_round=start_another)
    shutil.copy(STORED / "v1.journal", tmp_path / "out")
    with pytest.raises(ValueError, match="is the journal of a study"):
        train(recipe, tmp_path / "out", overwrite=True)
