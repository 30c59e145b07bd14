"""How a version 1 journal names its designs and its simulator. Stored files fix every detail."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence, Set
from functools import partial
from typing import Any

import numpy as np


def fingerprint(value: Any) -> str:
    """A digest that is the same for equal designs in another process."""
    return hashlib.sha256(json.dumps(_plain(value, 0)).encode()).hexdigest()


def _plain(value: Any, depth: int) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or isinstance(value, str | int | float):
        return value
    if depth < 6:
        if isinstance(value, Mapping):
            return sorted(json.dumps(_plain(item, depth + 1)) for item in value.items())
        if isinstance(value, Set):
            return sorted(json.dumps(_plain(item, depth + 1)) for item in value)
        if isinstance(value, Sequence):
            return [_plain(item, depth + 1) for item in value]
        if type(value).__repr__ is object.__repr__ and hasattr(value, "__dict__"):
            return [type(value).__qualname__, _plain(vars(value), depth + 1)]
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def simulator_name(simulate: Any) -> str:
    if isinstance(simulate, partial):
        arguments = fingerprint([simulate.args, simulate.keywords])[:12]
        return f"{simulator_name(simulate.func)} with arguments {arguments}"
    return getattr(simulate, "__qualname__", type(simulate).__qualname__)
