# %% [markdown]
# # 3. Rollout as policy improvement
#
# Take any base policy. Its Q value for an action is the final PCS if we take that action and the
# base plays the rest. Always taking the largest Q is at least as good as the base: that is the
# policy improvement theorem. A **rollout** estimates each Q from K simulated runs. The runs draw
# their samples from the posterior, since the true means are not ours to use.
#
# For three alternatives we know the base's Q values exactly, and can watch the estimates converge.

# %%
# %matplotlib inline
import matplotlib.pyplot as plt
import numpy as np

from rs_agents import make_agent
from rs_agents.exact.solution import Solution, belief_with_means
from rs_agents.output import save_figure
from rs_gym import make_scenario
from rs_train import compare

problem = make_scenario(n_alternatives=3, n0=1, budget=10).problem
state = belief_with_means(problem, np.array([[0.4, 0.2, -0.6]]), np.array([2, 2, 2]))
exact = Solution(problem, make_agent("aoap", problem)).q_values(state)[0]

runs = 4 ** np.arange(1, 9)
estimates = [
    make_agent("rollout:aoap", problem, runs=k, horizon=None, adaptive=False)
    .decide(state)
    .q_values[0]
    for k in runs
]
figure, axes = plt.subplots(layout="constrained")
for action, estimated in enumerate(np.transpose(estimates)):
    axes.semilogx(runs, estimated, f"C{action}o-", label=f"sample {action}")
    axes.axhline(exact[action], color=f"C{action}", linestyle=":")
axes.set(xlabel="runs K", ylabel="Q under AOAP; the exact value is dotted")
axes.legend()
save_figure(figure, "out/lessons/3_convergence.png")

# %% [markdown]
# ## Noise can undo the theorem
#
# The Q values are close, so with few runs the largest estimate is mostly luck. The default rollout
# defends itself: every action meets the same draws, it looks ahead in a few long strides, and it
# leaves the base's action only on evidence. Compare it with one that plays many single steps on
# few runs and believes what it sees.

# %%
agents = {
    "aoap": "aoap",
    "naive rollout": "rollout[runs=8,horizon=20,adaptive=false,evidence=0]:aoap",
    "default rollout": "rollout:aoap",
}
results = compare(agents, "tight", episodes=1500)
print(results)
results.plot("out/lessons/3_estimators.png")

# %% [markdown]
# ## Exercises
#
# 1. Draw the first picture with `ea` as the base. Why do all three actions get the same Q?
# 2. Change the naive rollout's options one at a time. Which matters most?
# 3. Try `rollout:ea` and `rollout:kg`. Why does the better base gain less?
# 4. Compare the time per decision. When would you pay it?
