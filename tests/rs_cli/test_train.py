from pathlib import Path

import pytest

from helpers import STORED


def test_train(run):
    printed = run(f"train alpharank --recipe {STORED / 'v1-recipe.toml'} --plot a.png")
    assert printed.count("held-out PCS") == 5
    assert "sb3:ppo:ppo.zip" in run("train PPO --scenario tight --steps 1 --plot p.png")
    agents = "alpharank:alpharank.safetensors,sb3:ppo:ppo.zip"
    assert "sb3:ppo" in run(f"compare --scenario tight --episodes 9 --agents {agents}")


def test_tensorboard(run):
    pytest.importorskip("tensorboard")
    run(f"train alpharank --recipe {STORED / 'v1-recipe.toml'} --tensorboard runs")
    run("train dqn --scenario tight --steps 1 --tensorboard runs")
    assert {log.parent.name for log in Path("runs").glob("*/events.*")} == {"alpharank", "dqn"}
