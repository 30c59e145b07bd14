# %% [markdown]
# # 4. From rollout to AlphaRank and PPO
#
# A rollout repeats its work at every decision. **AlphaRank** does the work once: it plays with a
# rollout, fits a network to the Q values, and makes that network the next rollout's base. This is
# policy iteration, with a network in place of the table. We run three small rounds from EA.

# %%
# %matplotlib inline
import matplotlib.pyplot as plt
from stable_baselines3 import PPO

from rs_agents import SB3Policy
from rs_agents.output import save_figure
from rs_agents.sb3.shared import SharedPolicy
from rs_agents.sb3.wrappers import VecFeatureObservation
from rs_gym import make_scenario
from rs_gym.sb3 import make_vec_env
from rs_train import compare
from rs_train.alpharank.recipe import make_recipe
from rs_train.alpharank.training import train_alpharank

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
# AlphaRank uses a model: it knows how beliefs move. **PPO** only sees rewards. One bit at the end
# of an episode says little about any of its 40 actions, so we help in three ways: a reward paid
# step by step, inputs that are gaps and ratios, and one set of weights for all the alternatives.
# Both learners below get the same number of steps.

# %%
settings = {"gamma": 1.0, "n_steps": 16, "batch_size": 1024, "n_epochs": 1, "seed": 0}
settings |= {"gae_lambda": 0.5, "learning_rate": 3e-3}
plain = PPO("MlpPolicy", make_vec_env(512, scenario="tight"), **settings).learn(400_000)
shaped = VecFeatureObservation(make_vec_env(512, scenario="tight", reward="shaped"))
helped = PPO(SharedPolicy, shaped, **settings).learn(400_000)

problem = make_scenario("tight").problem
agents = {
    "kg": "kg",
    "ea": "ea",
    "our network": "alpharank:out/lessons/4_network.safetensors",
    "shipped network": "alpharank",
    "plain PPO": SB3Policy(plain, problem),
    "helped PPO": SB3Policy(helped, problem),
}
results = compare(agents, "tight", episodes=5000)
print(results)
results.plot("out/lessons/4_learners.png")

# %% [markdown]
# ## Exercises
#
# 1. Take away PPO's three aids one at a time. Which does it miss most?
# 2. Why is `gamma=1` right here? What would 0.99 make the shaped agent prefer?
# 3. Evaluate our network on `wide`, which has 50 alternatives. Why can it play there, when PPO's
#    model cannot?
# 4. Train on `low`, and add the stage `{"method": "pathwise"}`. Does the network pass KG?
