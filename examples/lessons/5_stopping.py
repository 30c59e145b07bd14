# %% [markdown]
# # 5. When to stop
#
# A fixed budget wastes samples on an easy instance, and runs out on a hard one. So let each sample
# cost $c$, and add an action that stops and selects. The Bellman equation gains one term:
#
# $$V(s) = \max\big(\mathrm{PCS}(s),\ \max_a \mathbb{E}[V(s') \mid s, a] - c\big).$$
#
# ## Two alternatives, exactly
#
# Sample the two in pairs, and watch only their difference. With the prior N(0, 1) on it and noise
# variance $\sigma^2$, the state after $n$ pairs is its posterior mean $m$, with variance
# $v_n = 1 / (1 + n / \sigma^2)$. Stopping is worth $\Phi(|m| / \sqrt{v_n})$. Another pair moves $m$
# by a normal step of variance $v_n - v_{n+1}$, so its expected value is a Gaussian blur of the next
# value function.

# %%
# %matplotlib inline
import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.stats import norm

from rs_agents import make_agent, select_best
from rs_agents.output import save_figure
from rs_gym import Belief, make_scenario, posterior_pcs
from rs_train import compare

NOISE_VAR, MEANS = 4, np.linspace(-2.5, 2.5, 2001)


def solve(cost, most=300):
    """Where to go on: a row for each number of samples taken, and a column for each mean."""
    variances = 1 / (1 + np.arange(most + 1) / NOISE_VAR)
    stop = norm.cdf(np.abs(MEANS) / np.sqrt(variances)[:, None])
    value, go_on = stop[most], np.zeros(stop.shape, bool)
    for n in reversed(range(most)):
        step = np.sqrt(variances[n] - variances[n + 1]) / (MEANS[1] - MEANS[0])
        onward = gaussian_filter1d(value, step, mode="nearest") - cost
        value, go_on[n] = np.maximum(stop[n], onward), onward > stop[n]
    return go_on


figure, axes = plt.subplots(layout="constrained")
taken = np.arange(301)
for cost in (0.001, 0.003, 0.01):
    edge = (solve(cost) * MEANS).max(axis=1)
    axes.fill_between(taken, -edge, edge, alpha=0.4, lw=0, label=f"go on, at a cost of {cost}")
sure = norm.ppf(0.95) / np.sqrt(1 + taken / NOISE_VAR)
axes.plot(taken, sure, "k:", label="PCS = 0.95")
axes.plot(taken, -sure, "k:")
axes.set(xlabel="pairs taken", ylabel="posterior mean of the difference", xlim=(0, 200))
axes.legend()
save_figure(figure, "out/lessons/5_region.png")

# %% [markdown]
# The best rule is not "stop when sure". Early on it asks for more certainty than later, since
# certainty is then cheap. After many pairs with no clear lead, the two are all but tied, and
# settling it would cost more than it gains. So the region narrows faster than any curve of equal
# PCS.
#
# ## Ten alternatives
#
# Here the equation is out of reach, so we borrow its lesson. KG samples, and we compare three
# rules: a fixed budget; stop when $1 - \mathrm{PCS}$ is small; and stop when
# $(1 - \mathrm{PCS})\,d$ is small, where $d$ is the posterior deviation of the gap between the top
# two. The last also gives up on near-ties.
#
# Stopping changes no earlier sample, so one set of long episodes serves every rule and level.

# %%
scenario, episodes = make_scenario("high", budget=600), 1000
envs = gym.make_vec("RankSelection-v0", episodes, scenario="high", budget=600)
kg, observations = make_agent("kg", scenario.problem), envs.reset(seed=0)[0]
pcs, deviations = [], []
for _ in range(scenario.problem.steps):
    belief = Belief.from_observations(scenario.problem, observations)
    top_two = np.argsort(belief.posterior_mean)[:, -2:]
    deviations.append(np.take_along_axis(belief.posterior_var, top_two, 1).sum(axis=1) ** 0.5)
    pcs.append(posterior_pcs(belief))
    observations = envs.step(kg.act(belief))[0]
pcs, samples = np.array(pcs), scenario.problem.warm_up + np.arange(len(pcs))


def outcome(doubt, level):
    """Mean samples and PCS, if each episode stops when its doubt first falls below the level."""
    stops = doubt < level
    stops[-1] = True
    when = stops.argmax(axis=0)
    return samples[when].mean(), pcs[when, np.arange(episodes)].mean()


figure, axes = plt.subplots(layout="constrained")
axes.plot(samples, pcs.mean(axis=1), label="fixed budget")
for name, doubt in (
    ("stop when sure", 1 - pcs),
    ("also give up on near-ties", (1 - pcs) * deviations),
):
    curve = [outcome(doubt, level) for level in np.geomspace(0.002, 0.6, 40)]
    axes.plot(*np.transpose(curve), label=name)
axes.set(xlabel="mean samples", ylabel="PCS", xlim=(50, 300))
axes.legend()
save_figure(figure, "out/lessons/5_savings.png")

# %% [markdown]
# Read it sideways: how many samples does each rule need for a PCS of 0.89?
#
# The environment poses this question itself, given a `sample_cost`. Every rule then has a stopping
# rule of the last kind, and AlphaRank has learned its own.

# %%
costly = make_scenario("high", budget=600, sample_cost=0.0015)
compare(["ea", "kg", "alpharank"], costly, episodes=1000)

# %% [markdown]
# ## Change something
#
# `select_best` stops when sure, with no prior given. Move the last two means closer together. Then
# say with `delta=0.2` that a near-tie does not matter to you.


# %%
def simulate(mean, seed):
    return np.random.default_rng([seed, round(1000 * mean)]).normal(mean)


select_best(simulate, [0.0, 0.5, 1.0, 1.5], budget=2000, stop_at=0.9, delta=0.0, seed=0)

# %% [markdown]
# ## Exercises
#
# 1. With two alternatives, stop when PCS first reaches 0.9, within 200 pairs. Draw the true
#    difference from the prior. Of the episodes that stop, how many are right? Does looking after
#    every pair cheat?
# 2. Do the same with a true difference of 0.05 in every episode. What does the stated PCS mean now?
# 3. After 99 pairs the two are tied, and one more pair is allowed. At what cost does it pay?
#
# The solutions are in `solutions/5_stopping`.
