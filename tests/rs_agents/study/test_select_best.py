import numpy as np
import pytest

from helpers import (
    AGENTS,
    DESIGNS,
    Recorder,
    normal,
)
from rs_agents import select_best


@pytest.mark.parametrize("agent", AGENTS)
def test_any_agent_spends_the_budget_on_common_seeds_and_finds_the_best(agent):
    simulate = Recorder()
    choice = select_best(simulate, DESIGNS, 203, agent=agent, seed=1)
    assert (choice.best, choice.index) == (1.5, 3)
    assert len(set(simulate.calls)) == len(simulate.calls) == choice.counts.sum() == 203
    seeds = [[seed for d, seed in simulate.calls if d == design] for design in DESIGNS]
    assert all(own == max(seeds, key=len)[: len(own)] for own in seeds)
    outputs = [normal(1.5, seed) for seed in seeds[3]]
    assert choice.means[3] == pytest.approx(np.mean(outputs))
    assert choice.stderrs[3] == pytest.approx(np.std(outputs, ddof=1) / len(outputs) ** 0.5)


@pytest.mark.parametrize("agent", ["auto", "ocba"])
@pytest.mark.parametrize(("shift", "scale"), [(1e9, 1), (-1e9, 1), (0, 1e-9), (0, 1e9), (5, -1)])
def test_shifts_scales_and_minimize_change_nothing(agent, shift, scale):
    plain = select_best(normal, DESIGNS, 60, agent=agent, seed=2)
    changed = select_best(
        lambda *run: shift + scale * normal(*run),
        DESIGNS,
        60,
        agent=agent,
        seed=2,
        minimize=scale < 0,
    )
    assert changed.index == plain.index
    assert np.array_equal(changed.counts, plain.counts)
    assert (changed.means - shift) / scale == pytest.approx(plain.means, abs=1e-5)
    assert changed.confidence == pytest.approx(plain.confidence, abs=1e-4)


@pytest.mark.parametrize("agent", AGENTS)
def test_one_design_and_two(agent):
    only = select_best(normal, [7], 5, agent=agent)
    assert (only.best, only.counts.sum(), only.confidence) == (7, 5, pytest.approx(1, abs=1e-4))
    assert select_best(normal, [0, 50], 21, agent=agent, seed=0).best == 50


@pytest.mark.parametrize("simulate", [lambda design, seed: 1.0, lambda design, seed: seed % 97])
def test_identical_designs_are_selected_equally_often(simulate):
    wins = np.bincount([select_best(simulate, range(5), 11, seed=s).index for s in range(500)])
    assert np.abs(wins - 100).max() < 4 * (500 * 0.2 * 0.8) ** 0.5


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ({"budget": 9}, "budget must be at least 10"),
        ({"budget": 10**9}, "budget must be a whole number from 0 to 100,000,000"),
        ({"journal": True}, "journal must be the name of a file"),
        ({"executor": 4}, "executor must be a concurrent.futures.Executor"),
        ({"workers": 4}, "workers needs an executor"),
    ],
)
def test_bad_arguments_are_named(argument, message):
    with pytest.raises(ValueError, match=message):
        select_best(normal, DESIGNS, **{"budget": 20} | argument)
