"""What several test files share. Simulators live here so that other processes can import them."""

import os
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np
from hypothesis import strategies as st

from rs_agents import Policy
from rs_gym import Belief, make_scenario
from rs_gym.family import Family

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests" / "stored"
_CHILD_PATH = filter(None, [str(ROOT / "tests"), os.environ.get("PYTHONPATH")])
CHILD_ENV = {**os.environ, "PYTHONPATH": os.pathsep.join(_CHILD_PATH)}
RULES = ["ea", "ocba", "kg", "aoap", "sop", "ei", "daa"]
PROCEDURES = ["halving", "fbkt", "fbkt[seeded=true]", "dcr[group_size=3]:kg", "screen[finalists=3]"]

_SMALL = Family(n_alternatives=(2, 12), samples_each=(2, 8))
scenarios = st.integers(0, 2**32).map(lambda seed: _SMALL.draw(np.random.default_rng(seed)))


def random_beliefs(n_episodes=200, n=6, seed=0, shift=0.0, scale=1.0, order=slice(None), **changes):
    rng, shape = np.random.default_rng(seed), (n_episodes, n)
    arrays = {
        "counts": rng.integers(2, 15, shape),
        "sample_mean": shift + scale * rng.normal(0, 0.5, shape),
        "sample_var": scale**2 * rng.uniform(0.3, 3, shape),
        "prior_mean": shift + scale * rng.normal(0, 0.2, shape),
        "prior_var": scale**2 * rng.uniform(0.1, 2, shape),
        "noise_var": scale**2 * rng.uniform(0.3, 3, shape),
    }
    arrays = {name: array[:, order] for name, array in arrays.items()}
    return Belief.from_statistics(**{**arrays, "remaining": 30, **changes})


def normal(design, seed):
    """Independent noise of variance 1 around the design."""
    return design + np.random.default_rng([seed, abs(hash(design))]).standard_normal()


def logged(path, design, seed):
    time.sleep(0.01)
    with open(path, "a") as file:
        file.write(f"{design} {seed}\n")
    return normal(design, seed)


def crashing(fatal, design, seed):
    return os._exit(1) if (design, seed) == fatal else normal(design, seed)


class Greedy(Policy):
    """A user's own rule, in plain numpy, that knows nothing of padding."""

    def act(self, belief):
        return np.argmax(belief.posterior_mean + np.sqrt(belief.posterior_var), axis=1)


def python(*arguments, **options):
    """Run Python in another process, and return what it printed."""
    options.setdefault("env", CHILD_ENV)
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


def full_disk(descriptor):
    """Stands in for `os.fsync`."""
    raise OSError("No space left on device")


def damaged(content):
    """A strategy for `content` with a stretch replaced, or with its end cut off."""
    places = st.integers(0, len(content) - 1)
    spliced = st.tuples(places, st.integers(0, 4), st.binary(max_size=4)).map(
        lambda edit: content[: edit[0]] + edit[2] + content[edit[0] + edit[1] :]
    )
    return spliced | places.map(lambda end: content[:end])


make = partial(gym.make, "rs_gym:RankSelection-v0")


make_vec = partial(gym.make_vec, "RankSelection-v0")


THREE_STEPS = {"n_alternatives": 2, "n0": 1, "budget": 5}


def finish(env):
    """The rewards of equal allocation, and the last info."""
    rewards, ended = [], False
    while not ended:
        _, reward, ended, truncated, info = env.step(len(rewards) % env.action_space.n)
        assert not truncated
        assert ended or not info
        rewards.append(reward)
    return rewards, info


def slippage(n, samples_each, **arguments):
    return make_scenario(true_means=np.eye(n)[0] * 0.1, budget=samples_each * n, **arguments)


def three(prior_var, noise_var, n0, budget):
    return make_scenario(
        n_alternatives=3, prior_var=prior_var, noise_var=noise_var, n0=n0, budget=budget
    )


DESIGNS = [0.0, 0.25, 0.5, 1.5, 0.75]


AGENTS = ["auto", *RULES, "ttts", "alpharank", "rollout[runs=8]:kg", *PROCEDURES]


class Model:
    """A simulator with a setting, which also counts, logs, caches and times its calls."""

    lock = threading.Lock()

    def __init__(self, t=1):
        self.t, self.calls, self.log, self.cache, self.seconds = t, 0, [], {}, []
        self.rng = np.random.default_rng()

    def __call__(self, design, seed):
        with self.lock:
            self.calls += 1
            self.log.append((design, seed))
            self.seconds.append(time.time() + self.rng.random())
        return self.cache.setdefault(design, self.t * design) + normal(0, seed)


class Recorder:
    """A simulator that lists its calls, and does `failure()` in place of one."""

    def __init__(self, failure=None, at=20):
        self.calls, self.failure, self.at = [], failure, at

    def __call__(self, design, seed):
        if self.failure and len(self.calls) == self.at:
            failure, self.failure = self.failure, None
            return failure()
        self.calls.append((design, seed))
        return normal(design, seed)


VARIANTS = [
    {"outcomes": "bernoulli"},
    {"top": 2},
    {"sample_cost": 0.004},
    {"outcomes": "bernoulli", "top": 3, "sample_cost": 0.004, "minimize": True},
]


def small(**variant):
    return make_scenario(n_alternatives=5, n0=2, budget=40, **variant)
