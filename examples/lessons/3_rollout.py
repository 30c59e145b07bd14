# %% [markdown]
# # 3. Rollout as policy improvement
#
# Take any base policy $\pi$. Its value $Q^\pi(s, a)$ is the final PCS if we take action $a$ in
# state $s$, and the base plays the rest. Let $\pi'$ always take the largest $Q^\pi$. The **policy
# improvement theorem** says that $\pi'$ is at least as good. With no samples left the two are
# equal. If it holds with one sample fewer, then
#
# $$V^{\pi'}(s) = \mathbb{E}[V^{\pi'}(s')] \ge \mathbb{E}[V^{\pi}(s')] = \max_a Q^\pi(s, a)
# \ge Q^\pi(s, \pi(s)) = V^\pi(s).$$
#
# A **rollout** estimates each $Q^\pi(s, a)$ by the mean final PCS of $K$ simulated runs, with an
# error that falls as $1/\sqrt{K}$. The runs draw their samples from the posterior, since the true
# means are not ours to use.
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
# ## Change something
#
# `evidence` is the number of standard errors by which an action must beat the base's. Try 0, 0.5
# and 3, with 8 runs and with 64. When does the rollout turn into its base?

# %%
compare(["aoap", "rollout[runs=8,evidence=3]:aoap"], "tight", episodes=500)

# %% [markdown]
# ## Exercises
#
# 1. Find the exact Q values of the first state with `ea` as the base and a budget of 12. Why are
#    they all the same?
# 2. How many runs halve the error of an estimate? Measure it with `decide`, over many seeds.
# 3. Try `rollout:ea` and `rollout:kg` on `tight`. Why does the better base gain less? What do they
#    cost for each decision?
#
# The solutions are in `solutions/3_rollout`.
