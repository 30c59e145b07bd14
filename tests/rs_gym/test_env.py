import copy
import os
import pickle
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from hypothesis import given
from stable_baselines3.common import env_checker
from stable_baselines3.common.vec_env import SubprocVecEnv

from helpers import CHILD_ENV, ROOT, normal, python, scenarios
from rs_gym import SimulatorError
from rs_gym.sb3 import make_vec_env
from rs_train import evaluate

make = partial(gym.make, "rs_gym:RankSelection-v0")
make_vec = partial(gym.make_vec, "RankSelection-v0")
THREE_STEPS = {"n_alternatives": 2, "n0": 1, "budget": 5}
WORLDS = [
    {},
    {"scenario": "tight", "noise_var": None, "n0": 2, "reward": "shaped"},
    {"true_means": [1, 2, 3], "minimize": True, "reward": "opportunity_cost"},
    {"replications": np.random.default_rng(0).normal(size=(9, 3))},
    {"simulator": normal, "n_alternatives": 3, "reward": "posterior"},
    {"scenario": "family"},
]


def finish(env):
    """The rewards of equal allocation, and the last info."""
    rewards, ended = [], False
    while not ended:
        _, reward, ended, truncated, info = env.step(len(rewards) % env.action_space.n)
        assert not truncated
        assert ended or not info
        rewards.append(reward)
    return rewards, info


@pytest.mark.parametrize("world", WORLDS)
def test_both_checkers_pass(world):
    check_env(make(**world).unwrapped, skip_render_check=bool(world))
    env_checker.check_env(make(**world))


def test_the_observation_and_the_episode_follow_the_layout():
    env = make(scenario="tight")
    observation, info = env.reset(seed=0)
    sample_mean, sample_var, mean, var = observation[:-1].reshape(4, 10)
    assert (observation.dtype, observation[-1], info) == (np.float64, 40, {})
    assert not sample_var.any()
    assert var == pytest.approx(0.3 / 1.3)
    assert mean == pytest.approx(sample_mean * 0.3 / 1.3)
    rewards, info = finish(env)
    assert len(rewards) == 40
    assert rewards[-1] == info["is_success"] == (info["true_means"].argmax() == info["selected"])


def test_the_rewards_agree():
    totals = {}
    for reward in ("posterior", "shaped", "opportunity_cost"):
        env = make(scenario="tight", reward=reward)
        env.reset(seed=1)
        rewards, info = finish(env)
        totals[reward] = sum(rewards)
    assert totals["shaped"] == pytest.approx(totals["posterior"])
    means = info["true_means"]
    assert totals["opportunity_cost"] == means[info["selected"]] - means.max()


def test_minimize_keeps_the_users_sign_and_labels_are_shuffled():
    env, winners = make(true_means=[30, 10, 20], minimize=True, budget=20), set()
    for seed in range(20):
        assert env.reset(seed=seed)[0][:3].max() < 0
        info = finish(env)[1]
        assert (info["designs"][info["selected"]], info["true_means"].min()) == (1, 10)
        winners.add(info["selected"])
    assert winners == {0, 1, 2}


def test_a_tables_designs_share_rows():
    env = make(replications=np.arange(50.0)[:, None] + [0, 0.5], budget=9)
    means = env.reset(seed=0)[0][:2]
    assert abs(means[0] - means[1]) == 0.5


@pytest.mark.parametrize("action", [-1, 10, 1.5, "1", None])
def test_a_bad_action_changes_nothing(action):
    env, twin = make(), make()
    env.reset(seed=0), twin.reset(seed=0)
    with pytest.raises(ValueError, match="action must be an integer from 0 to 9"):
        env.step(action)
    assert np.array_equal(env.step(0)[0], twin.step(0)[0])


def test_steps_need_a_running_episode():
    env = make(**THREE_STEPS)
    with pytest.raises(gym.error.ResetNeeded):
        env.step(0)
    env.reset()
    finish(env)
    with pytest.raises(gym.error.ResetNeeded, match="after the episode ended"):
        env.step(0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scenario": "huge"}, "scenario must be one of high"),
        ({"noise_var": -1}, "noise_var must be positive"),
        ({"prior_var": [1, 2]}, "prior_var must be one number or 10"),
        ({"budget": 10}, "budget must be at least 50"),
        ({"budget": 10**12}, "budget must be a whole number"),
        ({"n_alternatives": 10**9}, "n_alternatives must be a whole number"),
        ({"noise_var": None, "n0": 1}, "n0 must be at least 2"),
        ({"prior_var": np.inf, "n0": 0}, "n0 must be at least 1"),
        ({"reward": "best"}, "reward must be one of"),
        ({"budjet": 5}, "must be one of .*budget"),
        ({"simulator": normal, "n_alternatives": 3}, "needs the simulator's true_means"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        make(**arguments)


def test_too_large_a_batch_is_refused():
    with pytest.raises(ValueError, match="a batch may hold"):
        make_vec(10**6, scenario="large")


def test_a_reset_leaves_the_last_observation_and_info_alone():
    env = make(true_means=[0, 1], n0=1, budget=3)
    env.reset(seed=0)
    last = env.step(0)
    saved = copy.deepcopy(last)
    env.reset(), env.step(1)
    np.testing.assert_equal(last, saved)


def test_one_seed_gives_a_repeatable_run_of_different_episodes():
    def five(env):
        return np.array([env.reset(seed=3 if k == 0 else None)[0] for k in range(5)])

    first = five(make_vec(4))
    assert np.array_equal(first, five(make_vec(4)))
    assert np.array_equal(first[:, 0], five(make()))
    assert len(np.unique(first[..., 0])) == 20


@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_autoreset_mode_matches_gymnasiums_own(mode):
    arguments = {**THREE_STEPS, "reward": "posterior"}
    ours = make_vec(3, autoreset_mode=mode, **arguments)
    theirs = make_vec(3, "sync", vector_kwargs={"autoreset_mode": mode}, **arguments)
    ours.reset(seed=0), theirs.reset(seed=0)
    for step in range(14):
        got, expected = (env.step(np.array([0, 1, step % 2])) for env in (ours, theirs))
        np.testing.assert_equal(got[:4], expected[:4])
        assert got[4].keys() == expected[4].keys()
        assert np.array_equal(got[1] > 0, got[2])
        again = got[2] if mode is AutoresetMode.DISABLED else np.zeros(3, bool)
        again = again | [step == 1, False, False]  # puts the copies out of step
        if again.any():
            np.testing.assert_equal(
                *(e.reset(options={"reset_mask": again})[0] for e in (ours, theirs))
            )


@given(scenarios)
def test_single_vector_and_sb3_environments_agree(scenario):
    arguments = {"scenario": scenario, "reward": "shaped"}
    single, vector, sb3 = (
        make(**arguments),
        make_vec(3, **arguments),
        make_vec_env(3, 4, **arguments),
    )
    np.testing.assert_equal(single.reset(seed=5)[0], vector.reset(seed=4)[0][1])
    sb3.reset()
    rng = np.random.default_rng(0)
    for left in reversed(range(scenario.problem.steps)):
        actions = rng.integers(scenario.problem.n_alternatives, size=3)
        one, many, theirs = single.step(actions[1]), vector.step(actions), sb3.step(actions)
        assert single.observation_space.contains(one[0])
        assert one[2] == many[2][1] == theirs[2][1] == (left == 0)
        np.testing.assert_allclose(one[0], many[0][1], rtol=1e-12)
        np.testing.assert_equal(many[0][1], theirs[3][1].get("terminal_observation", theirs[0][1]))
        assert [many[1][1], theirs[1][1]] == pytest.approx([one[1]] * 2, abs=1e-6)


def test_staggered_copies_end_in_turn_and_then_play_whole_episodes():
    env, ends = make_vec_env(4, 0, scenario="tight", reward="shaped", stagger=True), []
    assert env.reset()[:, -1].tolist() == [40, 30, 20, 10]
    for _ in range(50):
        ends += [info["episode"]["l"] for info in env.step(np.zeros(4, int))[3] if info]
    assert ends == [10, 20, 30, 40, 40]


def test_the_family_draws_a_new_problem_for_each_episode():
    env, lengths = make_vec_env(4, 0, scenario="family", n_alternatives=3), []
    env.reset()
    for _ in range(200):
        lengths += [info["episode"]["l"] for info in env.step(np.zeros(4, int))[3] if info]
    assert len(set(lengths)) > 8


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_in_the_same_way(world, clone):
    env = make(**world)
    env.reset(seed=0)
    for _ in range(7):
        env.step(1)
    twin = clone(env)
    for step in range(20):
        np.testing.assert_equal(env.step(step % 3), twin.step(step % 3))


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_worker_processes_after_a_rollout(method):
    evaluate("rollout:kg", "tight", 2)
    expected = make().reset(seed=0)[0]
    theirs = gym.vector.AsyncVectorEnv([make], context=method)
    assert np.array_equal(theirs.reset(seed=0)[0][0], expected)
    theirs.close()
    sb3 = SubprocVecEnv([make], method)
    sb3.seed(0)
    assert np.array_equal(sb3.reset()[0], expected)
    sb3.close()


def test_a_simulator_may_hold_a_lock_and_a_failure_wastes_no_run():
    class Model:
        def __init__(self):
            self.lock, self.calls = threading.Lock(), []

        def __call__(self, design, seed):
            self.calls.append((design, seed))
            return None if len(self.calls) == 4 else normal(design, seed)

    model = Model()
    env = make(simulator=model, true_means=[0, 1, 2])
    assert env.spec.id == "RankSelection-v0"
    with pytest.raises(SimulatorError, match=r"None for design \d with seed \d+"):
        env.reset(seed=0)
    env.reset(seed=0)
    assert len(model.calls) == 7


def test_rendering_shows_each_alternative():
    env = make(render_mode="ansi")
    env.reset(seed=0)
    env.step(4)
    assert [int(line.split()[1]) for line in env.render().splitlines()[2:]] == [5] * 4 + [6] + [
        5
    ] * 5
    env = make(render_mode="rgb_array")
    env.reset(seed=0)
    before = env.render()
    env.step(0)
    assert before.shape == (480, 640, 3)
    assert (before != env.render()).any()


def test_human_mode_without_a_display_prints(capsys):
    with make(render_mode="human", **THREE_STEPS) as env:
        env.reset(seed=0)
        finish(env)
    assert capsys.readouterr().out.count("samples left") == 4


def test_record_video(tmp_path):
    env = gym.wrappers.RecordVideo(make(render_mode="rgb_array", **THREE_STEPS), tmp_path / "v")
    env.reset(seed=0)
    finish(env)
    env.close()
    assert next(tmp_path.glob("v/*.mp4")).stat().st_size > 2000


FIRST_STEP = (
    "import gymnasium, rs_gym; env = gymnasium.make('RankSelection-v0'); env.reset(seed=0);"
    "print(rs_gym.__file__, env.step(0)[0][-1])"
)


def test_an_install_with_nowhere_to_write(tmp_path):
    shutil.copytree(ROOT / "rs_gym", tmp_path / "rs_gym", ignore=lambda *_: ["__pycache__"])
    (tmp_path / "rs_gym" / "__pycache__").touch()  # a file, so that not even root can write in it
    env = {"HOME": os.devnull, "PYTHONPATH": str(tmp_path)}
    assert python("-c", FIRST_STEP, env=env, cwd=tmp_path).split() == [
        str(tmp_path / "rs_gym" / "__init__.py"),
        "149.0",
    ]


def test_four_cold_workers_at_once(tmp_path):
    env = {**CHILD_ENV, "NUMBA_CACHE_DIR": str(tmp_path)}
    with ThreadPoolExecutor(4) as threads:
        printed = list(threads.map(lambda _: python("-c", FIRST_STEP, env=env), range(4)))
    assert all(line.endswith("149.0\n") for line in printed)
