"""Train a PPO on the spot, and compare it with the other kinds of agent on the same episodes."""

from rs_agents import SB3Policy
from rs_gym import make_scenario
from rs_train import compare
from rs_train.sb3.recipe import SB3Recipe
from rs_train.sb3.training import train_sb3

scenario = make_scenario("tight")
print("Training PPO. The first run also compiles the kernels.", flush=True)
recipe = SB3Recipe(algorithm="ppo", scenario={"scenario": "tight"}, minutes=None, steps=2_500_000)
ppo = train_sb3(recipe, "out/demo-ppo.zip", overwrite=True, progress=True)

agents = ["ea", "ocba", "kg", "aoap", "rollout:aoap", "alpharank", SB3Policy(ppo, scenario.problem)]
results = compare(agents, scenario, episodes=2000, budgets=5, progress=True)
print(results)
results.plot("out/demo.png")
print("The plot is in out/demo.png")
