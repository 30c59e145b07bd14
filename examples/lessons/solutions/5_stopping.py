# %% [markdown]
# # Solutions to lesson 5

# %%
import numpy as np
from scipy.stats import norm

NOISE_VAR, rng = 4, np.random.default_rng(0)
variances = 1 / (1 + np.arange(1, 201) / NOISE_VAR)


def stop_when_sure(truths):
    """The stated PCS and the share that is right, of the episodes that stop."""
    sums = rng.normal(truths[:, None], NOISE_VAR**0.5, (len(truths), 200)).cumsum(axis=1)
    pcs = norm.cdf(np.abs(sums) * np.sqrt(variances) / NOISE_VAR)
    stopped = np.flatnonzero((pcs >= 0.9).any(axis=1))
    at = stopped, (pcs[stopped] >= 0.9).argmax(axis=1)
    return pcs[at].mean(), (sums[at] * truths[stopped] > 0).mean()


# %% [markdown]
# **1.** As many as stated, which is a little over 0.9. A posterior depends on the samples and not
# on why we stopped taking them, so looking often does not cheat.

# %%
stated, right = stop_when_sure(rng.standard_normal(10_000))
print(f"stated {stated:.3f}, right {right:.3f}")
assert abs(stated - right) < 0.01

# %% [markdown]
# **2.** Far fewer are right. The stated PCS is an average over the prior, in which such near-ties
# are rare. It is no guarantee for one instance: given long enough, luck alone carries a tie across
# any line.

# %%
stated, right = stop_when_sure(np.full(10_000, 0.05))
print(f"stated {stated:.3f}, right {right:.3f}")
assert right < 0.7 < 0.9 < stated

# %% [markdown]
# **3.** At a tie, stopping is worth ½. One pair gives $m \sim N(0, v_n - v_{n+1})$, and then
# $\Phi(|m| / \sqrt{v_{n+1}})$. That is the chance that $m$ and the truth have one sign. They
# correlate by $\rho = \sqrt{1 - v_{n+1} / v_n}$, so the gain is $\arcsin(\rho) / \pi$, which falls
# only as $1/\sqrt{n}$. An exact tie is always worth breaking, and so the region ends in a thin
# spike.

# %%
before, after = variances[98:100]
moves = rng.normal(0, np.sqrt(before - after), 100_000)
simulated = norm.cdf(np.abs(moves) / np.sqrt(after)).mean() - 0.5
exact = np.arcsin(np.sqrt(1 - after / before)) / np.pi
print(f"The 100th pair is worth {exact:.4f}; simulated, {simulated:.4f}")
assert abs(simulated - exact) < 5e-4
