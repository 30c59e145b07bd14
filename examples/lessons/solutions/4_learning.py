# %% [markdown]
# # Solutions to lesson 4

# %%
import gymnasium as gym
import numpy as np

from rs_train import compare
from rs_train.sb3.recipe import SB3Recipe
from rs_train.sb3.training import train_sb3


def rewards(kind, actions):
    env = gym.make("RankSelection-v0", scenario="tight", reward=kind)
    env.reset(seed=0)
    return np.array([env.step(action)[1] for action in actions])


# %% [markdown]
# **1.** All of the gain. Without sharing, it must learn for each of the ten places what to do with
# a leader there.

# %%
agents = {"ea": "ea", "kg": "kg"}
for name, shared in (("shared", True), ("unshared", False)):
    recipe = SB3Recipe(
        algorithm="ppo", scenario={"scenario": "tight"}, shared=shared, steps=300_000, minutes=None
    )
    train_sb3(recipe, f"out/lessons/4_{name}.zip", overwrite=True)
    agents[name] = f"sb3:ppo:out/lessons/4_{name}.zip"
results = compare(agents, "tight", episodes=2000)
print(results)
assert results.difference("shared", "unshared").mean > 0.03

# %% [markdown]
# **2.** The first step also pays the PCS that the warm-up had reached, which no action can change.

# %%
in_turn = np.arange(40) % 10
shaped = rewards("shaped", in_turn)
assert np.isclose(shaped.sum(), rewards("posterior", in_turn).sum())

# %% [markdown]
# **3.** Only the final selection counts. With a discount, the sum no longer telescopes: it is a
# weighted mean of the PCS $p_t$ after every step,
#
# $$\sum_{t=1}^{T} \gamma^{t-1} (p_t - p_{t-1}) = (1 - \gamma) \sum_{t=1}^{T-1} \gamma^{t-1} p_t +
# \gamma^{T-1} p_T,$$
#
# with $p_0 = 0$. So the agent would be paid for being sure early, and would explore too little.

# %%
gamma, pcs = 0.9, shaped.cumsum()
discounts = gamma ** np.arange(40)
weights = np.append((1 - gamma) * discounts[:-1], discounts[-1])
assert np.isclose(discounts @ shaped, weights @ pcs)
print(f"At a discount of {gamma}, the final PCS has a weight of {weights[-1]:.3f}")
