"""Totals, means and the like, which would otherwise count as samples or win as designs."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from rs_gym._support.arrays import Floats
from rs_gym.tables import headings

_STATISTICS: list[Callable[..., Any]] = [
    np.nansum,
    np.nanmean,
    np.nanmedian,
    np.nanmin,
    np.nanmax,
    np.nanstd,
    partial(np.nanstd, ddof=1),
    partial(np.nanvar, ddof=1),
]


def summaries(
    labels: Sequence[str], values: Floats, *, numbered: bool = False, may_be_data: bool = False
) -> tuple[list[int], list[int]]:
    """The rows that summarise the others, and those of which that is in doubt.

    A label such as Total or Std Dev raises the question, as does an empty one, and the numbers
    answer it: a summary holds one statistic of the other rows, up to rounding.

    Args:
        numbered: The other rows have numbers, so a statistic's name settles it alone.
        may_be_data: A statistic's name with none of its numbers is an ordinary row.
    """
    named = [row for row, label in enumerate(labels) if headings.STATISTIC.fullmatch(label)]
    blank = [row for row, label in enumerate(labels) if not label][-3:]
    if not named + blank:
        return [], []
    others = np.delete(values, named + blank, axis=0)
    found, doubtful = [], []
    for row in named:
        share = 1.0 if numbered else agreement(values[row], others)
        if share == 1:
            found.append(row)
        elif share > 0 or not may_be_data:
            doubtful.append(row)
    found += [row for row in blank if agreement(values[row], others, n_statistics=2) == 1]
    return sorted(found), doubtful


def is_unlabelled_total(row: Floats, others: Floats) -> bool:
    """Small counts add up by chance, so it must also be larger than any of them."""
    if min(others.shape) < 2 or others.size < 6 or not (abs(row) > abs(others[-1])).all():
        return False
    larger = (np.abs(row) > np.fmax.reduce(np.abs(others), axis=0)).all()
    return bool(larger) and agreement(row, others, n_statistics=1) == 1


def agreement(row: Floats, others: Floats, n_statistics: int = len(_STATISTICS)) -> float:
    """The largest share of a row's numbers that one statistic of the others accounts for."""
    shown = np.flatnonzero(np.isfinite(row))[:200]
    row, others = row[shown], np.where(np.isinf(others[:, shown]), np.nan, others[:, shown])
    if len(others) < 2 or not shown.size:
        return 0.0
    with warnings.catch_warnings(action="ignore"):  # of columns with too few numbers
        last_digit = np.full(row.size, 1e-9)
        for decimals in range(8, -1, -1):
            last_digit[np.abs(row.round(decimals) - row) < 1e-12] = 10.0**-decimals
        rounding = np.minimum(last_digit * len(others) ** 0.5, 0.01 * np.abs(row))
        errors = [np.abs(row - f(others, axis=0)) for f in _STATISTICS[:n_statistics]]
    return max(float(np.mean(error <= rounding + 1e-6 * np.abs(row))) for error in errors)
