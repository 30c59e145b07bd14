# %% [markdown]
# # Solutions to lesson 2

# %%
import numpy as np
from scipy.stats import norm

from rs_gym import make_scenario
from rs_train import compare, evaluate

# %% [markdown]
# **1.** OCBA's counts grow with the noise, so it favours the noisiest. That is right if the budget
# is large enough to pin every mean down. With 30 samples, the noisiest mean hardly moves from its
# prior.

# %%
scenario = make_scenario(n_alternatives=3, n0=1, budget=30, prior_var=0.25, noise_var=[1, 4, 9])
results = compare(["kg", "ocba"], scenario, episodes=5000)
print({result.agent: result.shares.round(2) for result in results})
assert results["ocba"].shares.argmax() == 2
assert results["kg"].shares.argmin() == 2

# %% [markdown]
# **2.** The noise variance is 1. Ours works with logarithms, since far from the leader the formula
# rounds to 0.


# %%
def knowledge_gradient(observations):
    means, variances = observations[:, 20:30], observations[:, 30:40]
    second, first = np.sort(means)[:, -2:].T
    gaps = np.maximum(first[:, None] - means, (first - second)[:, None])
    steps = variances / np.sqrt(variances + 1)
    z = -gaps / steps
    return steps * (z * norm.cdf(z) + norm.pdf(z))


results = compare(["kg", knowledge_gradient], "medium", episodes=500)
print(results)
assert abs(results.difference(1).mean) < 0.002

# %% [markdown]
# **3.** Too narrow is worse. Such a prior hardly lets a variance fall, so KG cannot tell what it
# knows from what it does not. It also shrinks each mean by its count, and so favours whatever it
# sampled most.

# %%
narrow, wide = (
    evaluate("kg", make_scenario("medium", prior_var=v, true_prior_var=0.1), episodes=10_000)
    for v in (0.001, 10)
)
print(f"too narrow: {narrow}\ntoo wide: {wide}")
assert narrow.pcs < wide.pcs
