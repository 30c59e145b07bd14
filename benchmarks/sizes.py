"""Every interface at every size. Run it on an otherwise idle machine."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
from publishing import SEED, publish, run
from readers import write_replications
from timing import command, in_new_process, seconds

from rs_agents import Selector, make_agent, select_best
from rs_gym import make_scenario
from rs_gym.sb3 import make_vec_env
from rs_gym.tables.designs import read_designs
from rs_train import evaluate
from rs_train.alpharank.problems import MAX_ALTERNATIVES
from rs_train.alpharank.recipe import make_recipe
from rs_train.alpharank.training import train_alpharank
from rs_train.sb3.recipe import SB3Recipe
from rs_train.torch_setup import one_torch_thread

SIZES = (2, 10, 100, 1000, 10_000)
NOISE = {"known": {}, "unknown": {"noise_var": None, "prior_var": np.inf}}


def by_size(measure, sizes=SIZES):
    """A row's cells. `measure(n, factor)` is called for a small job, and one ten times as large."""
    cells = {n: " / ".join(rounded(measure(n, factor)) for factor in (1, 10)) for n in sizes}
    return {f"N = {n:,}": cells.get(n, "refused") for n in SIZES}


def rounded(value):
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def arguments(n, steps, noise="known"):
    return {"n_alternatives": n, "n0": 2, "budget": 2 * n + steps, **NOISE[noise]}


def stepping(make, scenario, policy=None, **options):
    """Whole episodes, with their resets."""
    n, steps = scenario.problem.n_alternatives, scenario.problem.steps
    env = make(min(100_000 // n, 1024), scenario=scenario, **options)
    agent, copies = policy and make_agent(policy, scenario.problem), getattr(env, "num_envs", None)
    actions = np.random.default_rng(SEED).integers(n, size=(steps, copies) if copies else steps)

    def work():
        observation = env.reset()[0]
        for action in actions:
            observation = env.step(agent.predict(observation)[0] if agent else action)[0]

    return seconds(work, 1) / actions.size


def evaluating(spec, scenario):
    problem = scenario.problem
    episodes = int(np.clip(5e6 / (problem.n_alternatives * problem.steps), 1, 2000))
    with ThreadPoolExecutor(1) as thread:
        work = partial(evaluate, spec, scenario, episodes, SEED, executor=thread)
        return seconds(work, 1) / episodes / problem.steps


def selecting(how, scenario, journal=False, **options):
    rng, problem = np.random.default_rng(SEED), scenario.problem
    means = rng.standard_normal(problem.n_alternatives).tolist()

    def work():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "journal") if journal else None
            how(lambda d, _: rng.normal(d), means, problem.budget, journal=path, **options)

    return seconds(work, 1) / problem.steps


def ask_and_tell(simulate, designs, budget, count=1, **options):
    with Selector(designs, budget, **options) as selector:
        while requests := selector.ask(count):
            selector.tell(requests, [simulate(r.design, r.seed) for r in requests])
        selector.result()


def per_sample():
    def single(_, **options):
        return gym.make("RankSelection-v0", **options)

    quietly = partial(select_best, progress=False)
    interfaces = {
        "gym.make step": partial(stepping, single),
        "the same, shaped reward": partial(stepping, single, reward="shaped"),
        "gym.make_vec step": partial(stepping, partial(gym.make_vec, "RankSelection-v0")),
        "SB3 VecEnv step": partial(stepping, make_vec_env),
        **{
            f"{p}.predict and step": partial(stepping, single, policy=p)
            for p in ("kg", "alpharank")
        },
        **{f"evaluate, {s}": partial(evaluating, s) for s in ("kg", "alpharank", "auto")},
        **{f"select_best, {s}": partial(selecting, quietly, agent=s) for s in ("ocba", "auto")},
        "select_best, auto, batched": partial(selecting, quietly, batched=True),
        "select_best, auto, journal": partial(selecting, quietly, journal=True),
        "Selector, auto, one at a time": partial(selecting, ask_and_tell),
        "Selector, auto, 16 at a time": partial(selecting, ask_and_tell, count=16),
    }

    def microseconds(name, noise, n, factor):
        steps = factor * max(3 * n if "auto" in name else 0, 200)
        return 1e6 * interfaces[name](make_scenario(**arguments(n, steps, noise)))

    rows = [
        {"interface": name, "noise": noise} | by_size(partial(microseconds, name, noise))
        for name in interfaces
        for noise in (["unknown"] if "elect" in name else NOISE)
    ]
    publish("per-sample", rows)


def write_designs(folder, n):
    path = Path(folder, "designs.csv")
    path.write_text("name,beds\n" + "".join(f"ward {i},{i % 97}\n" for i in range(n)))
    return path


def files():
    def designs(n, factor):
        return seconds(partial(read_designs, write_designs(folder, n * factor)), 1)

    def journal(n, factor):
        study = {"designs": range(n), "budget": 10 * n * factor, "seed": SEED, "simulator": ""}
        rng, path = np.random.default_rng(SEED), Path(folder, f"{n}-{factor}.journal")
        select_best(lambda d, _: rng.normal(np.sin(d)), **study, journal=path, progress=False)
        return seconds(lambda: Selector(**study, journal=path).close(), 1)

    readers = {
        "a journal, with its replay": journal,
        "designs, N / 10 N rows": designs,
    }
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            {"file": name} | by_size(lambda *size, read=read: 1000 * read(*size))
            for name, read in readers.items()
        ]
    publish("files", rows)


def commands():
    def elapsed(line, n, factor):
        budget = 2 * n + 200 * factor if line.startswith("play") else 5 * n * factor
        line = line.format(
            size=f"-n {n} --n0 2 --budget {budget}",
            table=write_replications(folder, n, 5 * factor),
            study=f"--designs {write_designs(folder, n)} --budget {budget}",
            model=model,
        )
        return in_new_process(command(line, typed="0x1000000\n")).seconds

    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.py")
        model.write_text(
            "import random\ndef cost(design, seed): return random.gauss(design['beds'] / 30, 1)"
        )
        lines = {
            "compare, 50 episodes": "compare {size} --episodes 50",
            "the same, unknown noise": "compare {size} --episodes 50 --noise-var unknown",
            "select --replications": "select --replications {table}",
            "select --function": "select {study} --function {model}:cost",
            "play, 200 / 2,000 steps": "play {size}",
        }
        for line in lines.values():
            for n in (2, 10, 1000):
                elapsed(line, n, 1)  # compiles
        rows = [{"rs-gym": name} | by_size(partial(elapsed, line)) for name, line in lines.items()]
    publish("commands", rows)


def training():
    def alpharank(stage, noise, n, factor):
        settings = {"scenarios": [arguments(n, 200 * factor, noise)], "held_out_episodes": 2}
        with tempfile.TemporaryDirectory() as folder:
            model = train_alpharank(make_recipe({**settings, "stages": [stage]}), Path(folder, "w"))
        return model.notes["history"][-1]["seconds"]

    def ppo(noise, n, factor):
        recipe = SB3Recipe(algorithm="ppo", scenario=arguments(n, 200 * factor, noise))
        model = recipe.make_model(recipe.make_env(), "cpu")
        work = partial(model.learn, 1, reset_num_timesteps=False)
        return seconds(work, 2) * 10_000 / (model.n_steps * model.n_envs)

    stages = {
        "rollout stage, 400 states or one batch": {
            "method": "rollout",
            "base": "ea",
            "states": 400,
        },
        "pathwise stage, 10 steps": {"method": "pathwise", "steps": 10},
    }
    allowed, rows = [n for n in SIZES if n <= MAX_ALTERNATIVES], []
    for noise in NOISE:
        for name, stage in stages.items():
            alpharank(stage, noise, 10, 1)  # compiles
            cells = by_size(partial(alpharank, stage, noise), allowed)
            rows.append({"training": f"AlphaRank, {name}", "noise": noise} | cells)
        rows.append(
            {"training": "PPO, 10,000 steps", "noise": noise} | by_size(partial(ppo, noise))
        )
    publish("training-sizes", rows)


if __name__ == "__main__":
    with one_torch_thread():
        run(per_sample, files, commands, training)
