# %% [markdown]
# # 2. The classic rules against the exact optimum
#
# The Bellman equation can be solved only for two or three alternatives. Practice uses rules:
#
# - **EA** samples all alternatives equally.
# - **OCBA** follows the shares that would be best if today's estimates were the truth.
# - **KG** takes the sample that most raises the largest posterior mean, on average.
# - **AOAP** takes the sample that best separates the leader from its nearest rival.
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
# ## Exercises
#
# 1. OCBA does no better than EA in the first table. Which alternative does it favour, and why is
#    that a mistake on a small budget? Look at `compare(...)["ocba"].shares`.
# 2. Draw the maps with one sample left. Which rule is now nearest to the optimum?
# 3. Give KG a wrong prior: `make_scenario("medium", prior_var=0.001, true_prior_var=0.1)`.
# 4. Write a rule of your own (`examples/own_agent.py` is a start) and add it to both tables.
