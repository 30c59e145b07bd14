"""Taking a value apart, one level at a time, in the same way in every process."""

import copyreg
import json
from collections import deque
from collections.abc import Mapping, Set
from enum import Enum
from functools import cached_property, lru_cache
from types import MappingProxyType, MemberDescriptorType
from typing import Any

import numpy as np

from rs_agents.study.identity.passing import is_machinery

SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes, range})
FEW = 16  # items
SEQUENCES = (list, tuple, deque)
MAPPINGS = (dict, MappingProxyType)


def settings_and_fit(estimator: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """In scikit-learn's manner, what `fit` leaves has an underscore at one end of its name."""
    settings, fields = estimator.get_params(deep=False), fields_of(estimator)
    fit = {k: v for k, v in fields.items() if k != k.strip("_") and k not in settings}
    settings |= {name: value for name, value in fields.items() if name not in fit}
    return settings, fit if any(name.endswith("_") for name in fit) else {}


def as_json(value: Any) -> str | None:
    """The quick way through plain data, or None if it holds anything else."""
    try:
        return _ENCODER.encode(value)
    except TypeError, ValueError, RecursionError:
        return None


def is_light(container: Any) -> bool:
    """Whether it is scalars, or by its first item many small things. Large ones may be shared."""
    items = list(container.values() if isinstance(container, dict) else container)
    if SCALARS.issuperset(map(type, items)):
        return True
    return len(items) > FEW and len(as_json(items[0]) or "") in range(1, 1000)


def _python_value(value: Any) -> Any:
    if isinstance(value, np.integer | np.bool_ | np.float32):
        return value.item()
    raise TypeError


_ENCODER = json.JSONEncoder(sort_keys=True, default=_python_value)


def fields_of(value: Any) -> dict[str, Any]:
    """An object's attributes and slots, less those that it works out from the others."""
    slots, derived = _special_fields(type(value))  # type: ignore[arg-type]
    fields = dict(getattr(value, "__dict__", {}))
    for name in derived:
        fields.pop(name, None)
    return fields | {name: getattr(value, name) for name in slots if hasattr(value, name)}


@lru_cache(maxsize=256)
def _special_fields(kind: type) -> tuple[list[str], list[str]]:
    members = [item for base in kind.__mro__ for item in vars(base).items()]
    return (
        [k for k, m in members if isinstance(m, MemberDescriptorType) and not k.startswith("__")],
        [k for k, m in members if isinstance(m, cached_property)],
    )


def state_of(value: Any) -> dict[str, Any]:
    """What a library's object says that it is made of, when asked as `copy` would ask it."""
    if isinstance(value, Enum):
        return {"name": value.name}
    if hasattr(value, "to_numpy") and hasattr(value, "columns"):
        return {"columns": {c: value[c].to_numpy() for c in value.columns}, **_index_of(value)}
    if hasattr(value, "detach"):  # a tensor
        return {"values": value.detach().cpu().double().numpy()}
    if hasattr(value, "__array__"):
        return {"values": np.asarray(value), **_index_of(value)}
    reducer = copyreg.dispatch_table.get(type(value))
    try:
        reduced: Any = reducer(value) if reducer else value.__reduce_ex__(4)
    except TypeError:
        return fields_of(value)
    if isinstance(reduced, str):
        return {"name": reduced}
    arguments, state = reduced[1], reduced[2] if len(reduced) > 2 else None
    if isinstance(state, dict) and all(isinstance(key, str) for key in state):
        return {"arguments": arguments, **state}
    return {"arguments": arguments, "state": state}


def _index_of(table: Any) -> dict[str, Any]:
    index = getattr(table, "index", None)
    return {"index": np.asarray(index)} if hasattr(index, "__array__") else {}


def outline(value: Any, depth: int = 3) -> str:
    """Text to sort by, where the order of iteration would depend on the process."""
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) in SCALARS or isinstance(value, Enum):
        return repr(value)
    if callable(value) and hasattr(value, "__qualname__"):
        return value.__qualname__
    if not depth or is_machinery(value):
        return type(value).__qualname__
    if isinstance(value, SEQUENCES):
        return f"({', '.join(outline(item, depth - 1) for item in value)})"
    if isinstance(value, Set):
        return f"{{{', '.join(sorted(outline(item, depth - 1) for item in list(value)))}}}"
    fields = value if isinstance(value, Mapping) else state_of(value)
    items = (f"{outline(k, 1)}: {outline(v, depth - 1)}" for k, v in list(fields.items()))
    return f"{type(value).__qualname__}({', '.join(sorted(items))})"
