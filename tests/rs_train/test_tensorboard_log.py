import sys

import pytest
from stable_baselines3.common.callbacks import BaseCallback

from rs_train.alpharank.training import train_alpharank
from rs_train.sb3.training import train_sb3
from training_helpers import SHORT, SHORT_PPO, Stop, stop_after

events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")


def logged(folder, tag):
    scalars = events.EventAccumulator(str(folder)).Reload().Scalars(tag)
    return [scalar.step for scalar in scalars], pytest.approx([scalar.value for scalar in scalars])


def test_a_resumed_alpharank_run_has_each_round_once(tmp_path):
    with pytest.raises(Stop):
        train_alpharank(SHORT, tmp_path / "a.weights", tensorboard=tmp_path, on_round=stop_after(2))
    history = train_alpharank(SHORT, tmp_path / "a.weights", tensorboard=tmp_path).notes["history"]
    expected = [0, 1, 2, 3, 4], [entry["pcs"] for entry in history]
    assert logged(tmp_path / "a", "held_out/pcs") == expected


def test_a_resumed_sb3_run_drops_what_was_logged_after_its_checkpoint(tmp_path):
    class Recording(BaseCallback):
        def __init__(self, fails_at=None):
            super().__init__()
            self.fails_at = fails_at

        def _on_step(self):
            self.logger.record("mine/steps", self.num_timesteps)
            if self.num_timesteps == self.fails_at:
                raise Stop
            return True

    recipe = SHORT_PPO.model_copy(update={"steps": 2048})  # a check after every second rollout
    with pytest.raises(Stop):
        train_sb3(recipe, tmp_path / "m.zip", tensorboard=tmp_path, callback=Recording(400))
    model = train_sb3(recipe, tmp_path / "m.zip", tensorboard=tmp_path, callback=Recording())
    history, steps = model.rs_training["history"], list(range(128, 2049, 128))
    gains = [entry["gain"] for entry in history]
    assert logged(tmp_path / "m", "held_out/gain_over_kg") == (steps[1::2], gains)
    assert logged(tmp_path / "m", "mine/steps") == (steps, steps)
    assert logged(tmp_path / "m", "rollout/ep_rew_mean")[0] == steps


def test_sb3s_own_argument_names_the_folder_too(tmp_path):
    settings = SHORT_PPO.hyperparameters | {"tensorboard_log": str(tmp_path)}
    recipe = SHORT_PPO.model_copy(update={"hyperparameters": settings, "steps": 1})
    train_sb3(recipe, tmp_path / "m.zip")
    assert logged(tmp_path / "m", "held_out/pcs")[0] == [128]


def test_without_tensorboard_the_error_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch.utils.tensorboard", None)
    with pytest.raises(ValueError, match="pip install tensorboard"):
        train_sb3(SHORT_PPO, tmp_path / "m.zip", tensorboard=tmp_path)
