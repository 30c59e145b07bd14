"""Our `ocbam` and `kn` beside sim-tools', on the same samples."""

import warnings

import numpy as np
from peer import Model, episode_outputs
from publishing import SEED, pcs, publish
from sim_tools.ovs.fixed_budget import OCBAM
from sim_tools.ovs.indifference_zone import KN

from rs_gym import make_scenario
from rs_gym.goals import goal_of
from rs_train import evaluate
from rs_train.evaluation.results import standard_error

EPISODES = 500
SPACED = {"true_means": 100 + np.arange(10), "true_noise_var": 36, "noise_var": None, "n0": 20}


def row(spec, scenario, solver):
    right, samples, goal = [], [], goal_of(scenario.problem.top)
    for instances, outputs in episode_outputs(
        scenario, EPISODES, SEED, scenario.problem.steps + 20
    ):
        with warnings.catch_warnings(action="ignore"):
            selected = np.squeeze(solver(model := Model(outputs)).solve())
        right.append(goal.is_met(instances.true_means, selected[None])[0])
        samples.append(model.samples)
    ours = evaluate(spec, scenario, EPISODES, SEED)
    return {
        "agent": spec,
        "PCS": pcs(ours),
        "mean samples": f"{ours.mean_samples:,.0f}",
        "sim-tools' PCS": f"{np.mean(right):.3f} ± {standard_error(np.array(right)):.3f}",
        "its mean samples": f"{np.mean(samples):,.0f}",
    }


if __name__ == "__main__":
    top, whole = make_scenario(**SPACED, top=3, budget=1000), make_scenario(**SPACED, budget=10_000)
    rows = [
        row("ocbam", top, lambda model: OCBAM(model, 10, 1000, 10, n_0=20, m=3, obj="max")),
        row("kn[delta=1.5]", whole, lambda model: KN(model, 10, 1.5, n_0=20)),
    ]
    publish("baselines", rows)
