"""A belief's storage: one table, whose rows each hold alternatives x episodes cells.

The last four rows are the observation's blocks. The sample variance and the noise variance trade
places, so that the one in the observation is the estimate in use when noise is unknown.
"""

from collections import namedtuple

import numpy as np

from rs_gym._support import Bools, Floats, Ints, kernel

_Rows = namedtuple(
    "_Rows", "prior_mean prior_precision counts unseen_var sample_mean seen_var mean var"
)
ROW = _Rows(*range(8))


def table_shape(n_cells: int) -> tuple[int, int]:
    """Long rows start 448 bytes apart within a 4 KiB page. Otherwise, in a batch of 1,024, all the
    fields of an episode fall in one set of the cache and an update is six times slower."""
    return len(ROW), n_cells + (56 - n_cells) % 512 * (n_cells >= 512)


@kernel
def observe(table: Floats, remaining: Floats, flat: Floats) -> None:
    n_cells = (flat.size - remaining.size) // 4
    for block in range(5):
        source = table[ROW.sample_mean + block, :n_cells] if block < 4 else remaining
        target = flat[block * n_cells :]
        for c in range(source.size):
            target[c] = source[c]


@kernel
def unobserve(flat: Floats, table: Floats, remaining: Floats) -> bool:
    """The reverse. False unless the observation is finite."""
    n_cells, finite = (flat.size - remaining.size) // 4, True
    for block in range(5):
        target = table[ROW.sample_mean + block, :n_cells] if block < 4 else remaining
        source = flat[block * n_cells :]
        for c in range(target.size):
            target[c] = source[c]
            finite &= abs(source[c]) < np.inf
    return finite


@kernel
def take(table: Floats, mask: Bools, episodes: Ints, taken: Floats) -> Bools:
    n_alternatives, n_episodes = mask.shape
    taken_mask = np.empty((n_alternatives, episodes.size), np.bool_)
    for i in range(n_alternatives):
        for e in range(episodes.size):
            taken_mask[i, e] = mask[i, episodes[e]]
        for field in range(len(ROW)):
            source, target = table[field, i * n_episodes :], taken[field, i * episodes.size :]
            for e in range(episodes.size):
                target[e] = source[np.uint64(episodes[e])]
    return taken_mask


@kernel
def put(
    table: Floats, mask: Bools, episodes: Ints, other: Floats, other_mask: Bools, sources: Ints
) -> None:
    for i in range(len(mask)):
        for k in range(episodes.size):
            mask[i, episodes[k]] = other_mask[i, sources[k]]
        for field in range(len(ROW)):
            target, source = (
                table[field, i * mask.shape[1] :],
                other[field, i * other_mask.shape[1] :],
            )
            for k in range(episodes.size):
                target[np.uint64(episodes[k])] = source[np.uint64(sources[k])]
