# %% [markdown]
# # 2. The classic rules against the exact optimum
#
# The Bellman equation can be solved only for two or three alternatives. Practice uses rules. Write
# $m_i$ and $v_i$ for the posterior's mean and variance, $\sigma_i^2$ for the noise, and $b$ for the
# leader.
#
# **Equal allocation (EA)** samples all alternatives in turn.
#
# **Optimal computing budget allocation (OCBA)** takes today's estimates for the truth, and follows
# the counts $n_i$ that would then be best for a large budget:
#
# $$n_i \propto \frac{\sigma_i^2}{(m_b - m_i)^2}, \qquad
# n_b = \sigma_b \sqrt{\sum_{i \ne b} n_i^2 / \sigma_i^2}.$$
#
# **The knowledge gradient (KG)** takes the sample that most raises the largest posterior mean, on
# average. A sample moves $m_i$ by a normal step of deviation $s_i = v_i / \sqrt{v_i + \sigma_i^2}$.
# With $z_i = -|m_i - \max_{j \ne i} m_j| / s_i$, the rise is
#
# $$\mathrm{KG}_i = s_i\,\big(z_i\,\Phi(z_i) + \varphi(z_i)\big).$$
#
# **The asymptotically optimal allocation policy (AOAP)** takes the sample whose smaller variance
# would most raise $\min_{j \ne b} (m_b - m_j)^2 / (v_b + v_j)$, the leader's distance from its
# nearest rival.
#
# With three alternatives we can see how much each gives away. All meet the same instances and the
# same noise, so their differences are known better than their levels.

# %%
# %matplotlib inline
from rs_gym import make_scenario
from rs_train import compare
from rs_train.action_map import plot_action_map

scenario = make_scenario(n_alternatives=3, n0=1, budget=30, prior_var=0.25, noise_var=[1, 4, 9])
print(compare(["optimal", "kg", "aoap", "ocba", "ea"], scenario, episodes=100_000))

# %% [markdown]
# ## What they do
#
# Once the counts are fixed, a state is just two differences of posterior means. So a policy is a
# map with three colours.

# %%
agents = ["optimal", "kg", "aoap", "ocba"]
plot_action_map(agents, scenario.problem, counts=[4, 5, 6], path="out/lessons/2_actions.png")

# %% [markdown]
# The maps differ far more than the results do. Where policies disagree, the Q values are mostly
# close, and a later sample can make up for an earlier one.
#
# ## Ten alternatives
#
# Here there is no optimum to compare with, and the rules are further apart. Read the middle panel
# sideways: how many more samples does EA need for the same PCS?

# %%
results = compare(["kg", "aoap", "ocba", "ea"], "medium", episodes=20_000, budgets=10)
print(results)
results.plot("out/lessons/2_ten.png")

# %% [markdown]
# ## Change something
#
# A rule is a function from observations to actions. This one samples the highest upper bound, as a
# bandit that earns from every sample would. Which `bonus` is best here? Does any reach KG?

# %%
bonus = 1.0


def upper_bound(observations):
    means, variances = observations[:, 20:30], observations[:, 30:40]
    return (means + bonus * variances**0.5).argmax(axis=1)


compare({"kg": "kg", "upper bound": upper_bound}, "medium", episodes=2000)

# %% [markdown]
# ## Exercises
#
# 1. In the first table OCBA does no better than EA. Which alternative does it favour? Look at
#    `compare(...)["ocba"].shares`. Why is that a mistake on a small budget?
# 2. Write KG as a function, from its formula, and check it against `kg` on `medium`.
# 3. Give KG a prior that is too narrow:
#    `make_scenario("medium", prior_var=0.001, true_prior_var=0.1)`. Then give it one that is as
#    much too wide. Which is the worse mistake?
#
# The solutions are in `solutions/2_rules`.
