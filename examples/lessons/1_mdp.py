# %% [markdown]
# # 1. Ranking and selection as an MDP
#
# Several alternatives have unknown means. You may take a fixed number of noisy samples, and must
# then select one. Where should each sample go?
#
# - The **state** is what you believe: a normal posterior on each mean, and the samples left.
# - An **action** samples one alternative.
# - The **reward** comes at the end: 1 if the largest posterior mean belongs to the best.
#
# The true means are not in the state. The belief sums up all that the samples say about them, and
# that is what makes the process Markov.

# %%
# %matplotlib inline
import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

from rs_agents import make_agent
from rs_agents.exact.solution import belief_with_means
from rs_agents.output import save_figure
from rs_gym import make_scenario, posterior_pcs

env = gym.make("RankSelection-v0", n_alternatives=3, n0=1, budget=15, render_mode="ansi")
problem = env.unwrapped.problem
env.reset(seed=1)
print(env.render())

# %% [markdown]
# ## Transitions
#
# Say that we believe a mean to be normal, with mean $m$ and variance $v$, and that a sample $x$ of
# it has noise variance $\sigma^2$. By Bayes' rule the new belief is normal too:
#
# $$v' = \frac{v\,\sigma^2}{v + \sigma^2}, \qquad m' = m + \frac{v}{v + \sigma^2}\,(x - m).$$
#
# Before we see it, $x$ is normal with mean $m$ and variance $v + \sigma^2$. So $m'$ is normal, with
# mean $m$ and variance $v - v'$. That is the whole transition: a sample shrinks one variance by a
# known amount, and moves one mean by a random one. Here we sample the three in turn.

# %%
belief, means, sds = env.unwrapped.belief, [], []
for step in range(problem.steps):
    _, reward, _, _, info = env.step(step % 3)
    means.append(belief.posterior_mean[0].copy())
    sds.append(np.sqrt(belief.posterior_var[0]))

figure, axes = plt.subplots(layout="constrained")
steps = np.arange(1, problem.steps + 1)
for i, (mean, sd) in enumerate(zip(np.transpose(means), np.transpose(sds), strict=True)):
    axes.plot(steps, mean, f"C{i}.-", label=f"alternative {i}")
    axes.fill_between(steps, mean - sd, mean + sd, color=f"C{i}", alpha=0.15)
    axes.axhline(info["true_means"][i], color=f"C{i}", linestyle=":")
axes.set(xlabel="step", ylabel="posterior mean ± 1 sd; the truth is dotted")
axes.legend()
save_figure(figure, "out/lessons/1_beliefs.png")
print(f"Selected {info['selected']}, for a reward of {reward}")

# %% [markdown]
# ## The Bellman equation
#
# With no samples left, the value of a belief $s$ is the posterior probability that its leader is
# the best: the probability of correct selection, or PCS. With $k$ samples left, we take the action
# $a$ after which we expect the most:
#
# $$V_0(s) = \mathrm{PCS}(s), \qquad Q_k(s, a) = \mathbb{E}[V_{k-1}(s') \mid s, a], \qquad
# V_k(s) = \max_a Q_k(s, a).$$
#
# For three alternatives the `optimal` agent solves this backward from the end. We check one of its
# Q values by simulation: draw the next sample from what we believe, and average the value that
# results.

# %%
optimal, counts, draws = make_agent("optimal", problem), np.array([2, 2, 2]), 100_000
state = belief_with_means(problem, np.array([[0.5, 0.3, -0.4]]), counts)
following = state.take(np.zeros(draws, int))
spread = np.sqrt(state.posterior_var[0, 1] + state.noise_var[0, 1])
samples = np.random.default_rng(0).normal(state.posterior_mean[0, 1], spread, (1, draws))
following.update(np.ones((1, draws), int), samples)
print("Q values:", optimal.q_values(state)[0].round(4))
print(f"Mean value after sampling alternative 1: {optimal.value(following).mean():.4f}")

# %% [markdown]
# The gap between V and today's probability is what the samples left are worth.

# %%
leads = np.linspace(-2, 2, 200)
states = belief_with_means(problem, np.column_stack([leads, 0 * leads, 0 * leads - 0.7]), counts)
figure, axes = plt.subplots(layout="constrained")
axes.plot(leads, optimal.value(states), label="V, with 9 samples left")
axes.plot(leads, posterior_pcs(states), label="selecting now")
axes.set(xlabel="m₀ − m₁", ylabel="probability of a correct selection")
axes.legend()
save_figure(figure, "out/lessons/1_value.png")

# %% [markdown]
# ## Change something
#
# Below is the best PCS that any agent can reach. Guess what twice the budget adds, and then try it.
# Does half the noise variance do the same?

# %%
changed = make_scenario(n_alternatives=3, n0=1, budget=12, noise_var=1.0)
print(f"The optimum's PCS: {make_agent('optimal', changed.problem).pcs:.3f}")

# %% [markdown]
# ## Exercises
#
# 1. From the prior N(0, 1) with noise variance 1, take the samples 0.5, 2 and −1 of one
#    alternative. Work out the posterior. Does their order matter? Check it with
#    `Belief.from_problem(problem)`.
# 2. Check the Bellman equation for alternative 2. Why is its Q value the smallest?
# 3. Why does "selecting now" have a kink at 0, while V is smooth there?
# 4. A sample can lower PCS, even on average. Take posterior means (0.01, 0, 0, 0, 0, 0), variances
#    (4, 1, 1, 1, 1, 1), and one sample of the second with noise variance 100. Why does it fall?
#    Could it fall if we selected the alternative most likely to be best, in place of the largest
#    mean?
#
# The solutions are in `solutions/1_mdp`.
