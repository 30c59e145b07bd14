# %% [markdown]
# # 3. Rollout as policy improvement
#
# Take any base policy. Its Q value for an action is the final PCS if we take that action and the
# base plays the rest. Always taking the largest Q is at least as good as the base: that is the
# policy improvement theorem. A **rollout** estimates each Q from K simulated runs. The runs draw
# their samples from the posterior, since the true means are not ours to use.
#
# For three alternatives we know the base's Q values exactly, and can watch the estimates converge.
# In this state two samples are left, and the base overlooks the alternative that it knows least.

# %%
# %matplotlib inline
import matplotlib.pyplot as plt
import numpy as np

from rs_agents import make_agent
from rs_agents.exact.solution import Solution, belief_with_means
from rs_agents.output import save_figure
from rs_agents.rollout import Rollout
from rs_gym import make_scenario
from rs_train import compare

problem = make_scenario(n_alternatives=3, n0=1, budget=8).problem
state = belief_with_means(problem, np.array([[0.4, 0.1, 0.0]]), np.array([3, 2, 1]))
base = make_agent("aoap", problem)
exact = Solution(problem, base).q_values(state)[0]
print(f"The base samples {base.act(state)[0]}. Its Q values are {exact.round(3)}")


def estimate(k, seed):
    rollout = Rollout(problem, base, runs=k, horizon=None, adaptive=False, seed=seed)
    return rollout.decide(state).q_values[0]


runs = 4 ** np.arange(2, 8)
estimates = np.array([[estimate(k, seed) for k in runs] for seed in range(100)])
low, high = np.quantile(estimates, [0.1, 0.9], axis=0)
figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for action in range(3):
    left.semilogx(runs, estimates[0, :, action], f"C{action}o-", label=f"sample {action}")
    left.fill_between(runs, low[:, action], high[:, action], color=f"C{action}", alpha=0.15)
    left.axhline(exact[action], color=f"C{action}", linestyle=":")
left.set(xlabel="runs K", ylabel="Q under the base")
left.legend(title="one rollout, and 80% of all;\nthe exact value is dotted")
right.semilogx(runs, (estimates.argmax(axis=2) == exact.argmax()).mean(axis=0), "ko-")
right.set(
    xlabel="runs K", ylabel="share of rollouts that rank the best action first", ylim=(0, 1.05)
)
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
# 1. Draw the first picture with `ea` as the base and a budget of 10. Why do all three actions get
#    the same Q?
# 2. Change the naive rollout's options one at a time. Which matters most?
# 3. Try `rollout:ea` and `rollout:kg`. Why does the better base gain less?
# 4. Compare the time per decision. When would you pay it?
