"""Speed, as ratios to a peer in the same run. Run it on an otherwise idle machine."""

import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import gymnasium as gym
import numpy as np
from peer import ocba_solver
from publishing import publish, run
from stable_baselines3 import PPO
from stable_baselines3.common import env_util

from rs_agents import make_agent, select_best
from rs_gym import make_scenario
from rs_gym.sb3 import make_vec_env
from rs_train import evaluate
from rs_train.torch_setup import one_torch_thread


def seconds(work, repeats=5):
    """The best of several runs, after one that warms up."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times[1:])


def single_rate(name, steps=30_000):
    env = gym.make(name)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=steps).tolist()

    def work():
        env.reset(seed=0)
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()

    return steps / seconds(work)


def batch_rate(env, n_actions, steps):
    actions = np.random.default_rng(0).integers(n_actions, size=(steps, env.num_envs))
    env.reset()

    def work():
        for row in actions:
            env.step(row)

    return actions.size / seconds(work)


def peer_rate(budget=2000):
    outputs = np.random.default_rng(0).normal(100 + np.arange(10), 6, (budget, 10))
    solvers = [ocba_solver(outputs, budget, batch=1) for _ in range(6)]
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
    for spec, episodes in (("kg", 100_000), ("alpharank", 8000)):
        two, one = (decision_rate(spec, episodes, workers) for workers in (2, 1))
        row(f"evaluate on two cores, {spec}", two, "on one", one)
    publish("speed", rows)


def in_new_process(code):
    done = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True)
    return done.stdout


def start_up():
    step = "import gymnasium as g, rs_gym; e = g.make('RankSelection-v0'); e.reset(); e.step(0)"
    cold = "import os, tempfile; d = tempfile.TemporaryDirectory(); "
    cold += "os.environ['NUMBA_CACHE_DIR'] = d.name; "
    command = "from rs_train.cli import main; main({!r}.split())".format
    cases = {
        "import rs_gym, and a first step": step,
        "the same, compiling": cold + step,
        "rs-gym --help": command("--help"),
        "rs-gym compare": command("compare"),
        "rs-gym compare, compiling": cold + command("compare"),
    }
    timed = {
        k: seconds(partial(in_new_process, c), 1 if cold in c else 3) for k, c in cases.items()
    }
    publish("start-up", [{"what": k, "seconds": f"{s:.2f}"} for k, s in timed.items()])


SELECTION = """
import time
from rs_gym import make_scenario
from rs_train import evaluate
evaluate({agent!r}, make_scenario("large", n_alternatives=2000, budget=6000), 1)
scenario, started = make_scenario("large", n_alternatives={n}, budget={n} * 3), time.perf_counter()
evaluate({agent!r}, scenario, 1)
print(time.perf_counter() - started, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def million():
    rows = []
    for agent in ("screen", "dcr:alpharank", "halving"):
        row = {"agent": agent}
        for n in (10**4, 10**5, 10**6):
            elapsed, kib = map(float, in_new_process(SELECTION.format(agent=agent, n=n)).split())
            row[f"N = {n:,}"] = f"{elapsed:.2f} s"
        rows.append(row | {"peak memory": f"{kib / 1024:.0f} MiB"})
    publish("million", rows)


def step_seconds(env, scenario, agent=None):
    env.reset()
    n, batch = scenario.problem.n_alternatives, getattr(env, "num_envs", None)
    actions = np.random.default_rng(0).integers(n, size=(300, batch) if batch else 300)

    def work():
        observation = env.reset() if hasattr(env, "step_wait") else env.reset()[0]
        for action in actions[: scenario.problem.steps]:
            observation = env.step(action if agent is None else agent.predict(observation)[0])[0]

    return seconds(work, 2) / actions[: scenario.problem.steps].size


def evaluate_seconds(spec, scenario):
    problem = scenario.problem
    episodes = int(np.clip(5e6 / (problem.n_alternatives * problem.steps), 1, 2000))
    with ThreadPoolExecutor(1) as thread:
        work = partial(evaluate, spec, scenario, episodes, executor=thread)
        return seconds(work, 1) / episodes / problem.steps


def select_seconds(agent, scenario):
    rng, problem = np.random.default_rng(0), scenario.problem
    means = rng.standard_normal(problem.n_alternatives)
    work = partial(select_best, lambda d, seed: rng.normal(d), means, problem.budget, agent=agent)
    return seconds(partial(work, progress=False), 1) / problem.budget


def sizes():
    def env(make, policy=None):
        def measure(scenario):
            copies = min(100_000 // scenario.problem.n_alternatives, 1024)
            agent = policy and make_agent(policy, scenario.problem)
            return step_seconds(make(copies, scenario=scenario), scenario, agent)

        return measure

    def single(_, scenario):
        return gym.make("RankSelection-v0", scenario=scenario)

    interfaces = {
        "gym.make step": env(single),
        "gym.make_vec step": env(partial(gym.make_vec, "RankSelection-v0")),
        "SB3 VecEnv step": env(make_vec_env),
        "kg.predict and step": env(single, "kg"),
        "alpharank.predict and step": env(single, "alpharank"),
        **{f"evaluate, {s}": partial(evaluate_seconds, s) for s in ("kg", "alpharank", "auto")},
        **{f"select_best, {s}": partial(select_seconds, s) for s in ("ocba", "auto")},
    }
    rows = []
    for name, measure in interfaces.items():
        variants = [(None, 1), (None, 10)] if "select" in name else [(1, 1), (1, 10), (None, 1)]
        for noise_var, factor in variants:
            row = {
                "interface": name,
                "noise": "known" if noise_var else "unknown",
                "steps": f"× {factor}",
            }
            for n in (2, 10, 100, 1000, 10_000):
                steps = 3 * n if "auto" in name else 200
                known = {"noise_var": noise_var, "prior_var": 1 if noise_var else np.inf}
                scenario = make_scenario(
                    n_alternatives=n, n0=2, budget=2 * n + factor * max(steps, 200), **known
                )
                row[f"N = {n:,}"] = f"{1e6 * measure(scenario):.3g}"
            rows.append(row)
    publish("sizes", rows)


if __name__ == "__main__":
    with one_torch_thread():
        run(ratios, start_up, million, sizes)
