import numpy as np
import pytest
from stable_baselines3.common.callbacks import BaseCallback, CheckpointCallback

from rs_agents import SB3Policy
from rs_agents.sb3.policy import ALGORITHMS, algorithm_class
from rs_cli.train import SB3_ALGORITHMS
from rs_gym import make_scenario
from rs_gym.envs.copies import Copies
from rs_train import compare, evaluate
from rs_train.sb3.recipe import SB3Recipe
from rs_train.sb3.training import train_sb3
from training_helpers import SHORT_PPO, SMALL, Stop, stop_after


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_trains_to_an_ordinary_file(tmp_path, algorithm):
    assert algorithm in SB3_ALGORITHMS.split()
    recipe = SB3Recipe(algorithm=algorithm, scenario=SMALL, minutes=None, steps=2300)
    untrained = recipe.make_model(recipe.make_env(), "cpu").policy.parameters_to_vector()
    train_sb3(recipe, tmp_path / "m.zip")
    model = algorithm_class(algorithm).load(tmp_path / "m.zip")
    assert algorithm == "ars" or model.gamma == 1
    assert not np.array_equal(model.policy.parameters_to_vector(), untrained)
    result = evaluate(f"sb3:{algorithm}:{tmp_path / 'm.zip'}", make_scenario(**SMALL), 50)
    assert result.shares.sum() == pytest.approx(1)


def test_ars_counts_each_step_once(tmp_path):
    recipe = SB3Recipe(algorithm="ars", scenario=SMALL, minutes=None, steps=1)
    model = train_sb3(recipe, tmp_path / "m.zip")
    episodes = model.pop_size * model.n_eval_episodes
    assert model.num_timesteps == episodes * make_scenario(**SMALL).problem.steps


def test_ppo_learns_with_our_recipe(tmp_path):
    recipe = SB3Recipe(algorithm="ppo", scenario={"scenario": "tight"}, minutes=None, steps=400_000)
    train_sb3(recipe, tmp_path / "m.zip")
    assert compare(["ea", f"sb3:ppo:{tmp_path / 'm.zip'}"], "tight", 2000).difference(1).mean > 0.08


def test_sb3_training_resumes_and_takes_the_family(tmp_path):
    recipe = SHORT_PPO.model_copy(update={"scenario": {"scenario": "family", "n_alternatives": 3}})
    with pytest.raises(Stop):
        train_sb3(recipe, tmp_path / "m.zip", on_round=stop_after(3))
    with pytest.raises(ValueError, match="other settings"):
        train_sb3(SHORT_PPO, tmp_path / "m.zip")
    history = train_sb3(recipe, tmp_path / "m.zip").rs_training["history"]
    assert [entry["steps"] for entry in history] == list(range(128, 1025, 128))


def test_no_run_or_resumed_run_meets_anothers_episodes(tmp_path, monkeypatch):
    keys, begin = [], Copies._begin

    def noted(copies, rows):
        episodes = begin(copies, rows)
        keys.extend(episodes.instances.keys)
        return episodes

    monkeypatch.setattr(Copies, "_begin", noted)
    with pytest.raises(Stop):
        train_sb3(SHORT_PPO, tmp_path / "0.zip", on_round=stop_after(1))
    for seed in (0, 1, 128):  # the first goes on from step 128
        train_sb3(SHORT_PPO.model_copy(update={"seed": seed}), tmp_path / f"{seed}.zip")
    assert len(set(keys)) == len(keys) > 500


class Listing(BaseCallback):
    def __init__(self):
        super().__init__()
        self.events = []

    def _on_step(self):
        assert "dones" in self.locals
        return True

    def _on_training_start(self):
        self.events.append("start")

    def _on_rollout_start(self):
        self.events.append("rollout")

    def _on_training_end(self):
        self.events.append("end")


def test_callbacks_see_the_whole_run_and_do_not_change_it(tmp_path):
    listing, saving = Listing(), CheckpointCallback(64, str(tmp_path / "saved"))
    watched = train_sb3(SHORT_PPO, tmp_path / "a.zip", callback=[listing, saving])
    assert listing.events == ["start", *["rollout"] * 8, "end"]
    assert len(list((tmp_path / "saved").iterdir())) == 2
    plain = train_sb3(SHORT_PPO, tmp_path / "b.zip")
    assert np.array_equal(*(model.policy.parameters_to_vector() for model in (watched, plain)))
    with pytest.raises(ValueError, match="callback must be an instance"):
        train_sb3(SHORT_PPO, tmp_path / "c.zip", callback=Listing)


@pytest.mark.parametrize("algorithm", ["ppo", "dqn", "ars"])
def test_a_callback_that_stops_the_training_finishes_the_run(tmp_path, algorithm):
    recipe = SB3Recipe(algorithm=algorithm, scenario=SMALL, minutes=None, steps=10**6)
    going_on = iter([True, True, False])
    model = train_sb3(recipe, tmp_path / "m.zip", callback=lambda *_: next(going_on))
    assert [entry["steps"] for entry in model.rs_training["history"]] == [model.num_timesteps]
    assert 0 < model.num_timesteps <= 3 * 1024
    assert not (tmp_path / "m.zip.checkpoint").exists()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_takes_a_stop_action(algorithm):
    arguments = {"n_alternatives": 4, "n0": 1, "budget": 9, "top": 2, "sample_cost": 0.01}
    recipe = SB3Recipe(algorithm=algorithm, scenario=arguments | {"outcomes": "bernoulli"})
    model = recipe.make_model(recipe.make_env(), "cpu")
    scenario = make_scenario(**recipe.scenario)
    policy = SB3Policy(model, scenario.problem, deterministic=False)
    assert 4 <= evaluate(policy, scenario, 50).mean_samples <= 9
    assert model.action_space.shape == (5,) or model.action_space.n == 5
    with pytest.raises(ValueError, match="trained with a stop action"):
        SB3Policy(model, scenario.with_cost(None).problem)


def test_ppo_learns_to_stop_at_once_where_samples_are_dear(tmp_path):
    arguments = {"n_alternatives": 3, "n0": 1, "budget": 12, "sample_cost": 0.2}
    model = train_sb3(
        SB3Recipe(algorithm="ppo", scenario=arguments, steps=60_000), tmp_path / "m.zip"
    )
    scenario = make_scenario(**arguments)
    assert evaluate(SB3Policy(model, scenario.problem), scenario, 200).mean_samples < 3.2
