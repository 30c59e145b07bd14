"""What a column seems to hold, by its heading and by its values."""

import re

import numpy as np

from rs_gym._support.arrays import Floats
from rs_gym._support.checks import MAX_MAGNITUDE
from rs_gym.tables import headings
from rs_gym.tables.sheets import Sheet
from rs_gym.tables.summaries import is_unlabelled_total

_MOST_ROWS = 1000  # enough to see a pattern
_MOST_ADDENDS = 2000


def present(sheet: Sheet, column: int) -> Floats:
    """A column's first numbers."""
    values = sheet.numbers[:_MOST_ROWS, column]
    return values[np.abs(values) <= MAX_MAGNITUDE]


def is_whole(values: Floats) -> bool:
    return bool((values == np.rint(values)).all())


def varies(sheet: Sheet, column: int) -> bool:
    return bool(np.ptp(sheet.codes(column)))


def repeats(sheet: Sheet, column: int) -> bool:
    """Whether most cells are those of an earlier row, as a design's or a seed's are."""
    return 3 * int(np.count_nonzero(np.bincount(sheet.codes(column)))) <= 2 * len(sheet.numbers) + 1


def identifies_rows(sheet: Sheet, column: int) -> bool:
    """Whether a column numbers or names replications, both by its heading and by its cells."""
    name = sheet.names[column]
    is_run = bool(headings.RUN.fullmatch(name))
    if name and not is_run and not headings.ITEM.fullmatch(name):
        return False
    if sheet.is_text(column):
        return is_run
    values = present(sheet, column)
    if not values.size:  # it may still label rows of totals
        return is_run or not name
    # "Iterations" is as likely to be an output as "customers" is.
    if (is_run and name[-1] not in "sS") or not any(sheet.names[: column + 1]):
        return is_whole(values)
    if not name or not is_whole(values):
        return False
    steps, (levels, counts) = np.diff(values), np.unique(values, return_counts=True)
    if (steps.size > 1 and (steps == 1).all()) or (steps.size > 5 and (steps > 0).all()):
        return True
    even = np.ptp(counts) == 0 or values.size == _MOST_ROWS
    return bool(even and levels.size > 2 and levels[0] in (0, 1) and (np.diff(levels) == 1).all())


def may_be_a_design(sheet: Sheet, column: int, designs: list[int]) -> bool:
    """Whether a column headed Trial or Run has counts in no order, much like the designs'."""
    values, theirs = present(sheet, column), _pooled(sheet, designs)
    if (
        re.match("rep|.*seed|\\[|$", sheet.names[column], re.I)
        or values.size < 3
        or not theirs.size
    ):
        return False
    return is_whole(theirs) and _alike(values, theirs) and bool(np.mean(np.diff(values) > 0) < 0.75)


def is_parameter(sheet: Sheet, column: int, others: list[int]) -> bool:
    """A few values, in a fixed pattern or beside a column that has many."""
    values = present(sheet, column)
    levels, counts = np.unique(values, return_counts=True)
    fewest = 12 if levels.tolist() == [0, 1] else 6  # outcomes of 0 and 1 fall in line by chance
    if levels.size > 1 and values.size >= fewest and counts.min() > 1:
        changes = np.flatnonzero(np.diff(values)) + 1
        period = changes[0] * levels.size
        cycles = (values[period:] == values[:-period]).all() and not (changes % changes[0]).any()
        in_blocks = changes.size == levels.size - 1 and counts.min() >= fewest * 2 / 3
        if in_blocks or (cycles and (np.ptp(counts) == 0 or values.size == _MOST_ROWS)):
            return True
    spread = sheet.numbers[:: len(sheet.numbers) // _MOST_ROWS * 2 + 1]
    levels, counts = np.unique(spread[np.isfinite(spread[:, column]), column], return_counts=True)
    if levels.size < 2 or np.mean(counts > 1) < 0.6:
        return False
    rare_event = levels[0] == 0 and counts[0] > 0.75 * counts.sum()
    if rare_event or (counts.max() > 4 * counts.min() and not is_whole(levels)):  # or rounded
        return False
    balanced = not np.ptp(counts) and counts[0] > 3 and counts.sum() > 11
    for other in others[:10]:
        theirs = np.unique(spread[np.isfinite(spread[:, other]), other])
        counts_too = is_whole(theirs) and (theirs >= levels[0]).any()
        if theirs.size >= (5 if counts_too and not balanced else 2) * levels.size:
            return True
    return False


def oddity(sheet: Sheet, column: int, others: list[int]) -> str | None:
    """What a column of numbers looks like, if not like samples of the others' output."""
    values, theirs = present(sheet, column), _pooled(sheet, others)
    if values.size < 3 or not theirs.size:
        return None
    steps, whole, name = np.diff(values), is_whole(values), sheet.names[column]
    stands_out = whole and not is_whole(theirs)
    distinct = np.unique(values).size == values.size
    fewest_steps = 2 if stands_out and values[0] in (0, 1) else 4
    if whole and steps.size >= fewest_steps and steps[0] > 0 and not np.ptp(steps):
        return "a counter"
    if steps.size > 5 and (steps > 0).all() and (np.diff(present(sheet, others[0])) < 0).any():
        return "a counter"
    if values[0] and not steps.any() and not _alike(values, theirs) and varies(sheet, others[-1]):
        return "a setting"
    if is_parameter(sheet, column, others):
        return "a parameter"
    huge = np.median(values) > (30 if stands_out else 100) * np.abs(theirs).max()
    if whole and distinct and huge and values.max() < 2**64:  # beyond that, a model diverged
        return "seeds"
    if headings.ITEM.fullmatch(name) and whole and distinct:
        return "a counter" if stands_out or not _alike(values, theirs) else None
    # A few samples may be whole, sorted or evenly spaced by chance, but seldom far off as well.
    if distinct and values.size >= (8 if _alike(values, theirs) else 5):
        alone_whole = whole and np.mean(theirs != np.rint(theirs)) > 0.8
        if alone_whole or (_is_swept(values) and not _is_swept(present(sheet, others[0]))):
            return "a parameter"
    return "a sum or a summary of others" if _is_derived(sheet, column, others) else None


def on_another_scale(sheet: Sheet, column: int, others: list[int]) -> bool:
    """As a parameter drawn at random is; but so is a design that is far behind, or far ahead."""
    sizes, theirs = np.abs(present(sheet, column)), np.abs(_pooled(sheet, others))
    if np.unique(sizes).size < 5 or not theirs.any():
        return False
    low, high = np.quantile(sizes, [0.1, 0.9])
    return bool(low > 3 * theirs.max() or 3 * high < theirs.min())


def _is_swept(values: Floats) -> bool:
    """Whether they only rise, only fall, or are an even grid in any order."""
    steps, gaps = np.diff(values), np.diff(np.sort(values))
    return bool((steps > 0).all() or (steps < 0).all() or np.ptp(gaps) < 1e-6 * gaps[0])


def _is_derived(sheet: Sheet, column: int, others: list[int]) -> bool:
    filled = np.flatnonzero(np.isfinite(sheet.numbers[:20, column]))
    if not 2 <= len(others) <= _MOST_ADDENDS or filled.size < 3:
        return False
    rows = sheet.numbers[filled]
    if headings.TOTAL.fullmatch(sheet.names[column]):  # perhaps of only some, or of more
        two_smallest = np.sort(np.abs(rows[:, others]))[:, :2].sum(axis=1)
        return bool((np.abs(rows[:, column]) > 0.9 * two_smallest).all())
    own, theirs = rows[:, column], rows[:, others].T
    if len(own) > 5 and not is_whole(own) and not (theirs == own).all(axis=1).any():
        # The best of the others would win; so would the sum of two neighbours.
        derived = [theirs.max(axis=0), theirs.min(axis=0), *(theirs[1:] + theirs[:-1])]
        if np.isclose(derived, own, 1e-9, 0).all(axis=1).any():
            return True
    return is_unlabelled_total(own, theirs)


def _pooled(sheet: Sheet, columns: list[int]) -> Floats:
    values = sheet.numbers[:100, columns[:10]]
    return values[np.isfinite(values)]


def _alike(values: Floats, theirs: Floats) -> bool:
    return bool(np.abs(theirs).min() / 2 <= np.median(np.abs(values)) <= 2 * np.abs(theirs).max())
