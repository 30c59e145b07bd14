"""Speed, as ratios to a peer in the same run. Run it on an otherwise idle machine."""

import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import gymnasium as gym
import numpy as np
from peer import ocba_solver
from publishing import publish, run
from stable_baselines3 import PPO
from stable_baselines3.common import env_util
from timing import command, in_new_process, seconds

from rs_agents import make_agent, select_best
from rs_gym.sb3 import make_vec_env
from rs_train import evaluate
from rs_train.torch_setup import one_torch_thread

VARIANTS = {
    "Bernoulli": {"outcomes": "bernoulli"},
    "top 3": {"top": 3},
    "audibert-1": {"scenario": "audibert-1"},
    "a stop action": {"sample_cost": 0.001},
}


def random_actions(n_actions, shape, stopping=0.0):
    """With `stopping`, that is the chance of the last action."""
    rng = np.random.default_rng(0)
    actions = rng.integers(n_actions - (stopping > 0), size=shape)
    return np.where(rng.random(shape) < stopping, n_actions - 1, actions)


def single_rate(name, steps=30_000, stopping=0.0, **arguments):
    env = gym.make(name, **arguments)
    actions = random_actions(env.action_space.n, steps, stopping).tolist()

    def work():
        env.reset(seed=0)
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()

    return steps / seconds(work)


def batch_rate(env, n_actions, steps, stopping=0.0):
    actions = random_actions(n_actions, (steps, env.num_envs), stopping)
    env.reset()

    def work():
        for row in actions:
            env.step(row)

    return actions.size / seconds(work)


def variants():
    cases = [(name, arguments, 0.0) for name, arguments in VARIANTS.items()]
    cases[-1:] = [(f"a stop every {k} steps", cases[-1][1], 1 / k) for k in (100, 11)]
    rows = []
    for name, arguments, stopping in cases:
        alone = single_rate("RankSelection-v0", stopping=stopping, **arguments)
        envs = gym.make_vec("RankSelection-v0", 1024, **arguments)
        many = batch_rate(envs, envs.single_action_space.n, 1000, stopping)
        ratios = {
            "gym.make": alone / single_rate("CartPole-v1"),
            "gym.make_vec": many / batch_rate(gym.make_vec("CartPole-v1", 1024), 2, 1000),
        }
        rows.append({"variant": name} | {form: f"{ratio:.2f}" for form, ratio in ratios.items()})
    publish("variants", rows)


def peer_rate(budget=2000, batch=1):
    outputs = np.random.default_rng(0).normal(100 + np.arange(10), 6, (budget, 10))
    solvers = [ocba_solver(outputs, budget, batch) for _ in range(6)]
    with warnings.catch_warnings(action="ignore"):
        return (budget - 50) / seconds(lambda: solvers.pop().solve())


def decision_rate(spec, episodes, workers=1):
    """Everything that `evaluate` does, over the decisions that it makes."""
    with ThreadPoolExecutor(workers) as threads:
        return (
            episodes * 150 / seconds(lambda: evaluate(spec, "high", episodes, executor=threads), 3)
        )


def ratios():
    rows = []

    def row(interface, ours, peer, theirs):
        rates = {"per second": f"{ours:,.0f}", "peer": peer, "its rate": f"{theirs:,.0f}"}
        rows.append({"interface": interface, **rates, "ratio": f"{ours / theirs:,.2f}"})

    row("gym.make step", single_rate("RankSelection-v0"), "CartPole-v1", single_rate("CartPole-v1"))
    row(
        "gym.make_vec step, 1,024 copies",
        batch_rate(gym.make_vec("RankSelection-v0", 1024), 10, 1510),
        "CartPole-v1, native",
        batch_rate(gym.make_vec("CartPole-v1", 1024), 2, 1510),
    )
    row(
        "SB3 VecEnv step, 1,024 copies",
        batch_rate(make_vec_env(1024), 10, 1500),
        "SB3's make_vec_env of CartPole-v1",
        batch_rate(env_util.make_vec_env("CartPole-v1", 1024), 2, 30),
    )
    peer, rates = (
        peer_rate(),
        {spec: decision_rate(spec, 40_000) for spec in ("ocba", "aoap", "kg")},
    )
    for spec, rate in rates.items():
        row(f"evaluate, {spec}", rate, "sim-tools' OCBA, batch 1", peer)
    rollout = decision_rate("rollout[runs=100,horizon=20,adaptive=false]:aoap", 16)
    # Runs are cut short near the end of the budget, so only the steps that are taken count.
    steps = 1000 * np.minimum(np.arange(1, 151), 21).mean()
    row(
        "rollout:aoap, K=100, H=20: simulated steps",
        steps * rollout,
        "evaluate, aoap",
        rates["aoap"],
    )
    row(
        "evaluate, alpharank", decision_rate("alpharank", 4000), "that rollout's decisions", rollout
    )

    env = gym.make("RankSelection-v0")
    observation = env.reset(seed=0)[0]
    ours, theirs = (
        1000 / seconds(lambda agent=agent: [agent.predict(observation) for _ in range(1000)])
        for agent in (make_agent("alpharank", env.unwrapped.problem), PPO("MlpPolicy", env))
    )
    row("alpharank.predict, one observation", ours, "SB3's default predict", theirs)
    outputs = np.random.default_rng(0).normal(100, 6, 4096).tolist()
    for agent in ("ocba", "auto"):
        selection = partial(
            select_best,
            lambda d, seed: d + outputs[(seed + 97 * d) % 4096],
            range(10),
            2000,
            agent=agent,
        )
        row(f"select_best, {agent}", 2000 / seconds(selection), "sim-tools' OCBA, batch 1", peer)
    in_tens = peer_rate(batch=10)
    row("select_best, auto", 2000 / seconds(selection), "sim-tools' OCBA, batch 10", in_tens)
    for spec, episodes in (("kg", 100_000), ("alpharank", 8000)):
        two, one = (decision_rate(spec, episodes, workers) for workers in (2, 1))
        row(f"evaluate on two cores, {spec}", two, "on one", one)
    publish("speed", rows)


def start_up():
    step = "import gymnasium as g, rs_gym; e = g.make('RankSelection-v0'); e.reset(); e.step(0)"
    select = "from rs_agents import *; select_best(lambda d, seed: d + seed % 9, range(5), 60)"
    cases = {
        "import rs_gym, and a first step": step,
        "import rs_agents, and select_best on 60 runs": select,
        "rs-gym --help": command("--help"),
        "rs-gym scenarios": command("scenarios"),
        "rs-gym compare": command("compare"),
    }
    rows = []
    for what, code in cases.items():
        with tempfile.TemporaryDirectory() as cache:
            first, *later = (in_new_process(code, NUMBA_CACHE_DIR=cache).seconds for _ in range(4))
        rows.append(
            {"seconds for": what, "first, compiling": f"{first:.2f}", "later": f"{min(later):.2f}"}
        )
    publish("start-up", rows)


SELECTION = """
import time
from rs_gym import make_scenario
from rs_train import evaluate
evaluate({agent!r}, make_scenario("large", n_alternatives=2000, budget=6000), 1)
scenario, started = make_scenario("large", n_alternatives={n}, budget={n} * 3), time.perf_counter()
evaluate({agent!r}, scenario, 1)
print(time.perf_counter() - started)
"""


def million():
    rows = []
    for agent in ("screen", "dcr:alpharank", "halving"):
        row = {"agent": agent}
        for n in (10**4, 10**5, 10**6):
            process = in_new_process(SELECTION.format(agent=agent, n=n))
            row[f"N = {n:,}"] = f"{float(process.printed):.2f} s"
        rows.append(row | {"peak memory": f"{process.peak_mib:.0f} MiB"})
    publish("million", rows)


if __name__ == "__main__":
    with one_torch_thread():
        run(ratios, variants, start_up, million)
