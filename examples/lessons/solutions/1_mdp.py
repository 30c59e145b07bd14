# %% [markdown]
# # Solutions to lesson 1

# %%
import numpy as np

from rs_agents import make_agent
from rs_agents.exact.solution import belief_with_means
from rs_gym import Belief, make_scenario, posterior_pcs

problem = make_scenario(n_alternatives=3, n0=1, budget=15).problem
optimal, counts, draws = make_agent("optimal", problem), np.array([2, 2, 2]), 50_000
rng = np.random.default_rng(0)


def after_a_sample(state, alternative):
    """Many copies of the state, each after one sample drawn from the belief."""
    mean, var = state.posterior_mean[0, alternative], state.posterior_var[0, alternative]
    samples = rng.normal(mean, np.sqrt(var + state.noise_var[0, alternative]), (1, draws))
    following = state.take(np.zeros(draws, int))
    following.update(np.full((1, draws), alternative), samples)
    return following


# %% [markdown]
# **1.** Precisions add: $1/v = 1 + 3$. The mean is the samples' sum times $v$, which is $1.5 / 4$.
# Only the count and the sum enter, so the order does not matter. That is why the state can forget
# the history.

# %%
for samples in ([0.5, 2, -1], [-1, 2, 0.5]):
    belief = Belief.from_problem(problem)
    belief.update(np.zeros((3, 1), int), np.array(samples, float)[:, None])
    assert np.allclose([belief.posterior_mean[0, 0], belief.posterior_var[0, 0]], [0.375, 0.25])

# %% [markdown]
# **2.** Alternative 2 is far behind, so a sample of it is the least likely to change the selection.
# It costs little all the same, since the other eight samples can still go where they are needed.

# %%
state = belief_with_means(problem, np.array([[0.5, 0.3, -0.4]]), counts)
q_values, values = optimal.q_values(state)[0], optimal.value(after_a_sample(state, 2))
print(q_values.round(4), f"simulated: {values.mean():.4f}")
assert abs(values.mean() - q_values[2]) < 0.002
assert q_values.argmin() == 2

# %% [markdown]
# **3.** At 0 the leader changes, so PCS is the larger of two curves that cross. V averages such a
# function over where the means will end, and a normal average rounds a corner off. Compare the
# jumps in slope.

# %%
states = belief_with_means(problem, np.array([[x, 0, -0.7] for x in (-0.05, 0, 0.05)]), counts)
now, later = (np.diff(v, 2)[0] / 0.05 for v in (posterior_pcs(states), optimal.value(states)))
print(f"The slope jumps by {now:.2f} now, and by {later:.2f} with samples left")
assert now > 5 * later

# %% [markdown]
# **4.** The first is the likeliest to be best, since it is so uncertain. A very noisy sample
# teaches almost nothing, but nearly half of the time it lifts the second mean past 0.01, and we
# then select a worse bet.
#
# Each alternative's chance $p_i$ of being best is a martingale, and a maximum is convex. So
# $\mathbb{E}[\max_i p_i'] \ge \max_i p_i$: with that selection, a sample could never hurt on
# average.

# %%
prior = {"prior_mean": [0.01, 0, 0, 0, 0, 0], "prior_var": [4, 1, 1, 1, 1, 1]}
state = Belief.from_problem(make_scenario(n_alternatives=6, n0=0, noise_var=100, **prior).problem)
before, after = posterior_pcs(state)[0], posterior_pcs(after_a_sample(state, 1)).mean()
print(f"PCS falls from {before:.3f} to {after:.3f}")
assert after < before - 0.05
