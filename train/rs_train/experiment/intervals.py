"""Means and interquartile means across seeds, with intervals (Agarwal and others, 2021)."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import trim_mean

from rs_gym._support import Floats

_RESAMPLES = 5000
STATISTICS: dict[str, Any] = {"mean": np.mean, "iqm": partial(trim_mean, proportiontocut=0.25)}


def across_seeds(scores: Sequence[Floats]) -> dict[str, float]:
    """Each statistic of the pooled scores, and its 95% percentile bootstrap interval.

    `scores` has an array for each scenario, and seeds are drawn again within each.
    """
    rng = np.random.default_rng(0)
    figures: dict[str, float] = {}
    resamples = np.hstack([rng.choice(part, (_RESAMPLES, len(part))) for part in scores])
    for name, statistic in STATISTICS.items():
        ends = np.quantile(statistic(resamples, axis=1), [0.025, 0.975])
        low, high = ends.tolist() if len(scores[0]) > 1 else (np.nan, np.nan)
        value = float(statistic(np.concatenate(scores)))
        figures |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return figures
