"""The shipped network is right about how sure to be, under the default agent."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import ndtr

from rs_agents import select_best
from rs_agents.study.model.evidence import N_OWN, N_SHARED
from rs_agents.study.model.network import forward, judge, shipped_weights


def independent(rng, n):
    return rng.standard_normal((1000, n))


def skewed(rng, n):
    scores = rng.normal(0, 0.7, (1000, 1)) + rng.normal(rng.normal(0, 0.4, n), 0.5, (1000, n))
    return -np.exp(scores)


def right_or_wrong(rng, n):
    return ndtr((independent(rng, 1) + independent(rng, n)) / 2**0.5) < rng.uniform(0.3, 0.9, n)


def rare_losses(rng, n):
    return -10_000.0 * (rng.random((1000, n)) < rng.uniform(0.005, 0.15, n))


def families(rng, n):
    return independent(rng, 2)[:, np.arange(n) % 2] + rng.normal(
        rng.normal(0, 0.3, n), 0.1, (1000, n)
    )


def select_from(table, budget, seed, **options):
    rows = np.random.default_rng(seed).integers(len(table), size=2**16)

    def simulate(designs, seeds):
        return table[rows[seeds % 2**16], designs].astype(float)

    return select_best(simulate, range(table.shape[1]), budget, seed=seed, batched=True, **options)


@pytest.mark.parametrize("stop_at", [None, 0.9])
@pytest.mark.parametrize("kind", [skewed, right_or_wrong, rare_losses, families])
def test_the_confidence_and_the_errors_are_true(kind, stop_at):
    rng, outcomes = np.random.default_rng(0), []
    for seed in range(150):
        table = kind(rng, n := int(rng.integers(3, 9)))
        choice, means = (
            select_from(table, n * (20, 100)[seed % 2], seed, stop_at=stop_at),
            table.mean(0),
        )
        covered = abs(means[choice.index] - means - choice.gaps) <= 2 * choice.gap_stderrs
        right = means[choice.index] == means.max()
        outcomes.append((choice.confidence, right, np.delete(covered, choice.index).mean()))
    confidence, right, covered = np.transpose(outcomes)
    assert -0.15 < confidence.mean() - right.mean() < 0.08
    assert (confidence >= 0.9).sum() >= 5
    assert right[confidence >= 0.9].mean() >= 0.9
    assert covered.mean() >= 0.9


def test_a_few_runs_without_a_rare_loss_do_not_stop_the_study():
    rng = np.random.default_rng(0)
    table = -10_000.0 * (rng.random((20_000, 4)) < [0.01, 0.05, 0.08, 0.1])
    choices = [select_from(table, 2000, seed, delta=100, stop_at=0.95) for seed in range(60)]
    assert min(choice.counts.sum() for choice in choices) > 40
    assert np.mean([choice.index == 0 for choice in choices]) >= 0.95


@pytest.mark.parametrize("shape", [(1, 5), (7, 10), (3, 1500)])
def test_judging_in_parts_changes_nothing(shape):
    rng = np.random.default_rng(0)
    own, shared = (
        rng.random((*shape, N_OWN), np.float32),
        rng.random((shape[0], N_SHARED), np.float32),
    )
    parts = judge(SimpleNamespace(own=own, shared=shared), shipped_weights())
    assert parts == pytest.approx(forward(shipped_weights(), own, shared), abs=1e-3)
