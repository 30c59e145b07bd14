# %% [markdown]
# # Solutions to lesson 3

# %%
import numpy as np

from rs_agents import make_agent
from rs_agents.exact.solution import Solution, belief_with_means
from rs_agents.rollout import Rollout
from rs_gym import make_scenario
from rs_train import compare

problem = make_scenario(n_alternatives=3, n0=1, budget=12).problem
state = belief_with_means(problem, np.array([[0.4, 0.1, 0.0]]), np.array([3, 2, 1]))

# %% [markdown]
# **1.** EA tops up the least sampled, so whatever we sample first, the counts end at (4, 4, 4). It
# ignores the values too, so the order of the samples changes nothing. The theorem promises "at
# least as good", and no more.

# %%
q_values = Solution(problem, make_agent("ea", problem)).q_values(state)[0]
print(q_values.round(4))
assert np.ptp(q_values) < 1e-3

# %% [markdown]
# **2.** Four times as many, as for any mean of independent draws.


# %%
def error(runs):
    rollouts = (Rollout(problem, "aoap", runs=runs, horizon=None, seed=s) for s in range(200))
    return np.std([rollout.decide(state).q_values[0, 0] for rollout in rollouts])


ratio = error(32) / error(128)
print(f"Four times the runs divide the error by {ratio:.2f}")
assert 1.6 < ratio < 2.5

# %% [markdown]
# **3.** No policy can pass the optimum, and KG is all but there. What is left to gain is smaller
# than the rollout's own noise. A rollout costs a thousand times its base, which is worth it only
# where a real sample is dear.

# %%
results = compare(["ea", "rollout:ea", "kg", "rollout:kg"], "tight", episodes=200)
print(results)
assert (
    results.difference("rollout:ea", "ea").mean > results.difference("rollout:kg", "kg").mean + 0.05
)
