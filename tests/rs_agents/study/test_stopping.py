from functools import partial

from helpers import (
    DESIGNS,
    normal,
)
from rs_agents import select_best


def test_stop_at_and_delta():
    sure = select_best(normal, DESIGNS, 5000, stop_at=0.9, seed=0)
    assert sure.confidence >= 0.9
    assert sure.counts.sum() < 500
    twins = partial(select_best, normal, [0, 1, 1.0001], 600, stop_at=0.99, seed=0)
    assert twins(delta=0.5).counts.sum() < twins().counts.sum() / 3
