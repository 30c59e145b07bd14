"""The observation's space and its number type."""

from typing import Any

import numpy as np
from gymnasium import spaces

from rs_gym._support import Floats, checks, kernel

# Gymnasium's checker warns on infinite bounds, and its wrappers refuse ones that float32 cannot
# hold. With this one, float32 also holds the width of the range, which samplers compute.
_BOUND = 2.0**126
_RELEASED_BOUND = 1e150  # in the spaces of models that version 0.1.0 saved


class ObservationSpace(spaces.Box):
    """A `Box` that also equals that of version 0.1.0, since SB3 trains a saved model only on an
    equal space. Saved models name this class, so its module and name are part of the file format.
    """

    def __eq__(self, other: object) -> bool:
        if isinstance(other, spaces.Box) and float(other.high.max()) == _RELEASED_BOUND:
            low, high = (np.clip(ends, -_BOUND, _BOUND) for ends in (other.low, other.high))
            other = spaces.Box(low, high, dtype=np.float64)
        return super().__eq__(other)


def observation_space(n_alternatives: int, most_steps: int, dtype: Any) -> ObservationSpace:
    low = np.append(np.repeat([-_BOUND, 0.0, -_BOUND, 0.0], n_alternatives), 0.0)
    high = np.append(np.full(4 * n_alternatives, _BOUND), most_steps)
    return ObservationSpace(low.astype(dtype), high.astype(dtype), dtype=dtype)


def checked_dtype(dtype: Any) -> type[np.floating[Any]]:
    try:
        name = np.dtype(dtype).name
    except TypeError, ValueError:
        name = dtype
    return np.dtype(checks.one_of("dtype", name, ("float64", "float32"))).type


def as_float32(flat: Floats) -> Floats:
    narrow = np.empty(flat.size, np.float32)
    if not _copy_within_bounds(flat, narrow):
        raise ValueError(
            f"an observation holds {np.abs(flat).max():.3g}, which is too large for float32: "
            "use dtype='float64', or rescale the samples"
        )
    return narrow


@kernel
def _copy_within_bounds(source: Floats, target: Floats) -> bool:
    fits = True
    for c in range(source.size):
        target[c] = source[c]
        fits &= abs(source[c]) <= _BOUND
    return fits
