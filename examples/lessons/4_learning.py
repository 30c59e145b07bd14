# %% [markdown]
# # 4. From rollout to AlphaRank and PPO
#
# A rollout repeats its work at every decision. **AlphaRank** does the work once: it plays with a
# rollout, fits a network to the Q values, and makes that network the next rollout's base. This is
# policy iteration, with a network $f$ in place of the table. Round $k$ fits and then improves:
#
# $$f_k(s, \cdot) \approx Q^{\pi_k}(s, \cdot), \qquad \pi_{k+1}(s) = \arg\max_a f_k(s, a).$$
#
# Only the order of a state's Q values matters. We run three small rounds from EA, and measure each
# on episodes that the training never plays.

# %%
# %matplotlib inline
import matplotlib.pyplot as plt

from rs_agents.output import save_figure
from rs_train import compare
from rs_train.alpharank.recipe import make_recipe
from rs_train.alpharank.training import train_alpharank
from rs_train.sb3.recipe import SB3Recipe
from rs_train.sb3.training import train_sb3

stages = [
    {"method": "rollout", "base": "ea", "states": 20_000},
    {"method": "rollout", "base": "network", "states": 20_000, "rounds": 2},
]
recipe = make_recipe({"scenarios": ["tight"], "held_out_episodes": 5000, "stages": stages})
model = train_alpharank(recipe, "out/lessons/4_network.safetensors", overwrite=True)

history = model.notes["history"]
figure, axes = plt.subplots(layout="constrained")
axes.plot([entry["pcs"] for entry in history], "o-", label="network")
axes.axhline(history[0]["pcs"] - history[0]["gain"], color="grey", linestyle=":", label="KG")
axes.set(xlabel="round", ylabel="held-out PCS", xticks=range(len(history)))
axes.legend()
save_figure(figure, "out/lessons/4_rounds.png")

# %% [markdown]
# ## Model-free learning
#
# AlphaRank uses a model: it knows how beliefs move. **PPO** only sees rewards. It estimates the
# advantage $A$ of each action that it took over its usual play, and moves that action's probability
# by a ratio $r$, though not far. It maximises
#
# $$\mathbb{E}\big[\min\big(r A,\ \mathrm{clip}(r, 1 - \epsilon, 1 + \epsilon)\,A\big)\big].$$
#
# One bit at the end of an episode says little about any of its 40 actions, so our recipe helps:
#
# - The reward is paid step by step, as $\mathrm{PCS}(s') - \mathrm{PCS}(s)$. The sum telescopes to
#   the final PCS, less a constant, so the best policy is the same.
# - The inputs are gaps and ratios, which no shift or scale of the problem changes.
# - One set of weights serves all the alternatives, so what is learned of one holds for each.
# - Batches are large, since a step's reward is mostly noise.

# %%
ppo = SB3Recipe(algorithm="ppo", scenario={"scenario": "tight"}, steps=1_000_000, minutes=None)
train_sb3(ppo, "out/lessons/4_ppo.zip", overwrite=True)

agents = {
    "kg": "kg",
    "ea": "ea",
    "our network": "alpharank:out/lessons/4_network.safetensors",
    "shipped network": "alpharank",
    "PPO": "sb3:ppo:out/lessons/4_ppo.zip",
}
results = compare(agents, "tight", episodes=5000)
print(results)
results.plot("out/lessons/4_learners.png")

# %% [markdown]
# ## Change something
#
# Both networks share their weights, so they can play with any number of alternatives. Try other
# scenarios: `low` has means that are nearly equal, and `unequal` has unequal noise. Which learner
# carries over better, and what would you train it on?

# %%
compare(agents, "wide", episodes=100)

# %% [markdown]
# ## Exercises
#
# 1. Train PPO with `shared=False`, for the same steps as with shared weights. How much does it
#    lose?
# 2. Check on one episode that the shaped rewards add up to the reward `"posterior"`.
# 3. Why is `gamma=1` right here? What would a discount make the shaped agent prefer?
#
# The solutions are in `solutions/4_learning`.
