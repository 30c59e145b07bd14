"""Checks on input where it enters. Each error names the argument and what it may be."""

import os
from collections.abc import Collection
from concurrent.futures import Executor
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from rs_gym._support.arrays import Floats, Ints
from rs_gym._support.compiling import kernel
from rs_gym.atomic import PathLike

# Squares and products of two such values, and their reciprocals, stay inside float64.
MAX_MAGNITUDE = 1e60


class UnexpectedKeyword(TypeError, ValueError):
    """TorchRL tries a keyword of its own, and goes on only after Python's own `TypeError`."""


def keywords(owner: str, given: Collection[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise UnexpectedKeyword(
                f"{owner} got an unexpected keyword argument {name!r}; "
                f"it must be one of {', '.join(known)}"
            )


def whole_number(name: str, value: Any, least: int, most: int | None = None) -> int:
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if (
        is_whole
        and not isinstance(value, bool)
        and least <= value <= (value if most is None else most)
    ):
        return int(value)
    span = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
    raise ValueError(f"{name} must be a whole number {span}, got {value!r}")


def seed(value: Any) -> int:
    """A seed as 64 bits."""
    return whole_number("seed", value, 0) % 2**64


def real_number(name: str, value: Any, least: float, most: float = MAX_MAGNITUDE) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and least <= float(value) <= most:
        return float(value)
    span = f"of at least {least:g}" if most == MAX_MAGNITUDE else f"from {least:g} to {most:g}"
    raise ValueError(f"{name} must be a number {span}, got {value!r}")


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}; got {value!r}")
    return value


def path(name: str, value: Any) -> Path:
    if not isinstance(value, str | os.PathLike) or value == "":
        raise ValueError(f"{name} must be the name of a file, got {value!r}")
    return Path(value)


def executor(value: Any) -> Executor:
    if hasattr(value, "get_executor"):  # a Dask client, whose own futures are of another kind
        return value.get_executor(pure=False)
    if not hasattr(value, "submit"):
        raise ValueError(
            "executor must be a concurrent.futures.Executor, such as ProcessPoolExecutor(4) or "
            f"a Dask Client; got {value!r}"
        )
    return value


def file_size(file: PathLike, most_mib: int) -> Path:
    if Path(file).stat().st_size > most_mib * 2**20:
        raise ValueError(f"{file} is larger than the limit of {most_mib:,} MiB")
    return Path(file)


def numbers(name: str, value: Any) -> Floats:
    try:
        return np.array(value, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers only: {error}") from None


def means(name: str, value: Any, n_alternatives: int) -> Floats:
    """One finite number, or one per alternative."""
    values = _per_alternative(name, value, n_alternatives)
    _require(name, values, np.abs(values) <= MAX_MAGNITUDE, f"finite (within ±{MAX_MAGNITUDE:g})")
    return values


def variances(name: str, value: Any, n_alternatives: int, *, flat: bool = False) -> Floats:
    """One positive number, or one per alternative. `flat` also admits infinity."""
    values = _per_alternative(name, value, n_alternatives)
    least, most = MAX_MAGNITUDE**-2, MAX_MAGNITUDE**2
    valid = ((values >= least) & (values <= most)) | (flat & (values == np.inf))
    _require(name, values, valid, f"positive ({least:g} to {most:g}{', or inf' if flat else ''})")
    return values


def actions(name: str, value: Any, n_episodes: int, n_alternatives: int) -> Ints:
    """One alternative for each episode, as the array type that kernels take."""
    values = np.asarray(value)
    if values.shape != (n_episodes,) or values.dtype.kind not in "iu":
        raise ValueError(
            f"{name} must be {n_episodes} integers, one for each episode; "
            f"got shape {values.shape} and type {values.dtype}"
        )
    values = np.ascontiguousarray(values, dtype=np.int64)
    if not all_below(values, n_alternatives):
        valid = (values >= 0) & (values < n_alternatives)
        _require(name, values, valid, f"integers from 0 to {n_alternatives - 1}")
    return values


@kernel
def all_below(values: Ints, limit: int) -> bool:
    valid = True
    for i in range(values.size):
        valid &= (values[i] >= 0) & (values[i] < limit)
    return valid


def _per_alternative(name: str, value: Any, n_alternatives: int) -> Floats:
    values = numbers(name, value)
    if values.shape not in ((), (n_alternatives,)):
        raise ValueError(
            f"{name} must be one number or {n_alternatives} numbers, one for each alternative; "
            f"got shape {values.shape}"
        )
    return values


def _require(name: str, values: Any, valid: Any, expected: str) -> None:
    if not valid.all():
        raise ValueError(f"{name} must be {expected}, got {values[~valid][0]}")
