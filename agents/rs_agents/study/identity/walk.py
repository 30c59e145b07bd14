"""Digesting values, and all that they lead to. A library's code counts by its name alone."""

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Set
from functools import cached_property, partial
from pathlib import PurePath
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from rs_agents.study.identity import contents, passing
from rs_agents.study.identity.contents import FEW, MAPPINGS, SCALARS, SEQUENCES
from rs_agents.study.identity.reach import Call, Part, closure_of, reached_by
from rs_agents.study.identity.sources import OwnCode

_MOST_PARTS = 10_000  # beyond these, what a value holds is one part
_MOST_NAMED_ITEMS = 1000  # in one container
_BULKY = 2**16  # an array's elements
_DEFINITIONS = FunctionType | type | ModuleType


class Walk:
    """Breadth first, so that a long chain of objects cannot exhaust the stack.

    Args:
        quick: List large arrays and containers in `skipped`, and do not read them.
        into_code: If False, list functions and classes in `definitions`, and do not read them.
        fitted: If False, read estimators as if they had not been fitted.

    Attributes:
        skipped: The parts that have no digest.
        sizes: The type, and the value or length, of each whole number and container.
    """

    def __init__(
        self, own: OwnCode, *, quick: bool = False, into_code: bool = True, fitted: bool = True
    ):
        self.sizes: dict[str, tuple[type, int]] = {}
        self.skipped: list[str] = []
        self.definitions: dict[int, Any] = {}
        self._own, self._quick, self._into_code = own, quick, into_code
        self._fitted = fitted
        self._hashes: dict[str, Any] = defaultdict(hashlib.sha256)
        self._waiting: deque[Part] = deque()
        self._met: dict[Any, Any] = {}  # holds each value, so that no other takes its id
        self._titles: dict[int, str] = {}
        self._counts: Counter[str] = Counter()

    def digests(self, parts: Iterable[Part]) -> dict[str, str]:
        self._waiting.extend(parts)
        while self._waiting:
            part = self._waiting.popleft()
            try:
                self._waiting.extend(self._visit(part))
            except Exception:  # an object that will not be inspected must stop no study
                self._note(part, type(part.value).__qualname__)
        return {name: hashed.hexdigest()[:16] for name, hashed in self._hashes.items()}

    def _note(self, part: Part, text: str) -> None:
        self._hashes[part.name].update(f"{text}\n".encode(errors="backslashreplace"))

    def _is_new(self, key: Any, value: Any) -> bool:
        if key in self._met:
            return False
        self._met[key] = value
        return True

    def _visit(self, part: Part) -> Iterator[Part]:
        """Note what the value is, and give the values in it."""
        value = part.value.item() if isinstance(part.value, np.generic) else part.value
        kind = type(value)
        if not part.is_rest and passing.is_stamp(part.name, value):
            self.skipped.append(part.name)
        elif kind in SCALARS or isinstance(part.value, np.generic | PurePath):
            text = repr(value) if part.is_rest else passing.spelling(value)
            if part.is_rest or self._is_new((part.name, text), None):
                self._note(part, text)
            if kind is int:
                self.sizes[part.name] = kind, value
        elif not part.is_rest and not self._is_new((part.name, id(value)), value):
            return
        elif isinstance(value, _DEFINITIONS):
            yield from self._definition(part)
        elif isinstance(value, Call | MethodType | partial):
            yield from self._call(part)
        elif passing.is_machinery(value) or id(value) in part.holders:
            self._note(part, kind.__qualname__)
        elif part.is_rest and self._ends_here(part):
            return
        elif isinstance(value, np.ndarray):
            yield from self._array(part)
        elif isinstance(value, (*SEQUENCES, *MAPPINGS, Set)):
            yield from self._container(part)
        else:
            yield from self._object(part)

    def _ends_here(self, part: Part) -> bool:
        """An object that was met before needs only a number, and plain data ends in one step."""
        value = part.value
        is_plain = isinstance(value, list | tuple | dict)
        is_small = is_plain and len(value) <= FEW and contents.is_light(value)
        if not is_small and (number := self._number_if_met(part)):
            self._note(part, f"as number {number}")
        elif is_plain and contents.is_light(value) and (text := contents.as_json(value)):
            self._note(part, text)
        else:
            return False
        return True

    def _number_if_met(self, part: Part) -> int | None:
        value = part.value
        can_change = isinstance(value, list | dict | set | deque | np.ndarray)
        if not (can_change or hasattr(value, "__dict__") or self._own.has_class(type(value))):
            return None
        group = part.name if len(self._hashes) < _MOST_PARTS else ""
        self._counts[group] += 1
        key = group, "number", id(value)
        return None if self._is_new(key, (self._counts[group], value)) else self._met[key][0]

    def _array(self, part: Part) -> Iterator[Part]:
        array, rest = part.value, part.rest(None)
        self._note(part, f"{array.dtype} {array.shape}")
        self.sizes[part.name] = np.ndarray, array.size
        if self._quick and array.size > _BULKY and not part.is_rest:
            self.skipped.append(rest.name)
        elif array.dtype.hasobject or np.ma.isMaskedArray(array):
            yield part.rest(array.tolist())
        else:
            self._hashes[rest.name].update(np.ravel(array).view(np.uint8).data)

    def _container(self, part: Part) -> Iterator[Part]:
        value = part.value
        self._note(part, f"{len(value)} items")
        self.sizes[part.name] = type(value), len(value)
        if isinstance(value, defaultdict):
            yield part.inner(".default_factory", value.default_factory)
        if self._own.has_class(type(value)):
            yield from self._object(part)
        if part.is_rest or self._names_items(value):
            if isinstance(value, MAPPINGS):
                items = {f"[{contents.outline(k)}]": item for k, item in list(value.items())}
                yield from self._in_order(part, items)
            else:
                listed = sorted(value, key=contents.outline) if isinstance(value, Set) else value
                yield from [part.inner(f"[{k}]", item) for k, item in enumerate(list(listed))]
        elif self._quick and len(value) > _MOST_NAMED_ITEMS:
            self.skipped.append(part.rest(None).name)
        else:
            yield part.rest(value)

    def _names_items(self, container: Any) -> bool:
        if len(container) > _MOST_NAMED_ITEMS or isinstance(container, Set) or self._is_full():
            return False
        return (
            len(container) <= FEW
            or isinstance(container, MAPPINGS)
            or not SCALARS.issuperset(map(type, list(container)))
        )

    def _is_full(self) -> bool:
        return len(self._hashes) + len(self._waiting) > _MOST_PARTS

    def _in_order(self, part: Part, by_suffix: dict[str, Any]) -> list[Part]:
        suffixes = sorted(by_suffix)
        self._note(part, repr(suffixes))
        holder = part.rest(None) if self._is_full() else part
        return [holder.inner(suffix, by_suffix[suffix]) for suffix in suffixes]

    def _fields(self, part: Part, fields: dict[str, Any]) -> list[Part]:
        return self._in_order(part, {f".{name}": value for name, value in fields.items()})

    def _object(self, part: Part) -> list[Part]:
        value, kind = part.value, type(part.value)
        self._note(part, kind.__qualname__)
        if hasattr(kind, "get_params") and hasattr(kind, "fit"):
            settings, fit = contents.settings_and_fit(value)
            learnt = [part.inner(f".{name}", fit[name]) for name in sorted(fit) if self._fitted]
            return self._fields(part, settings | {"__class__": kind}) + learnt
        if isinstance(value, BuiltinMethodType):
            fields = {"name": value.__qualname__, "self": value.__self__}
        elif isinstance(value, property | cached_property):
            fields = {name: getattr(value, name, None) for name in ("fget", "fset", "func")}
        elif self._own.has_class(kind):
            fields = contents.fields_of(value) | {"__class__": kind}
            if isinstance(value, str | int | float):
                fields["__value__"] = contents.as_json(value)
        elif hasattr(value, "__wrapped__"):  # by numba, a cache or `staticmethod`
            fields = {"__wrapped__": value.__wrapped__}
        elif not hasattr(value, "__array__") or part.is_rest:
            fields = contents.state_of(value)
        elif self._quick:
            self.skipped.append(part.rest(None).name)
            return []
        else:
            return [part.rest(value)]
        return self._fields(part, fields)

    def _call(self, part: Part) -> Iterator[Part]:
        call = part.value
        if isinstance(call, MethodType):
            call = Call(call.__func__, [part.inner(".self", call.__self__)])
        elif isinstance(call, partial):
            arguments = [part.inner(f".args[{k}]", value) for k, value in enumerate(call.args)]
            keywords = {k: part.inner(f".{k}", value) for k, value in sorted(call.keywords.items())}
            self._note(part, f"partial {len(arguments)} {list(keywords)}")
            call = Call(call.func, arguments, keywords)
        if self._into_code and self._own.has_function(call.function) and not part.is_rest:
            if self._is_new((part.name, id(call.function)), call.function):
                yield from reached_by(part.name, call, self._own)
        else:
            yield from (
                part.inner(".func", call.function),
                *call.arguments,
                *call.keywords.values(),
            )

    def _definition(self, part: Part) -> Iterator[Part]:
        """Each is read once, under its own name, however many ways lead to it."""
        value = part.value
        title = getattr(value, "__qualname__", value.__name__)
        is_new = id(value) not in self.definitions
        self.definitions[id(value)] = value
        if not self._into_code:
            self._note(part, title)
            return
        if is_new:
            title = title.rpartition("<locals>.")[2]
            self._counts[title] += 1
            number = self._counts[title]
            self._titles[id(value)] = f"{title} #{number}" if number > 1 else title
            yield from self._members(Part(self._titles[id(value)], value))
        self._note(part, self._titles[id(value)])

    def _members(self, part: Part) -> Iterator[Part]:
        value, own = part.value, self._own
        if isinstance(value, FunctionType):
            if own.has_function(value):
                yield from reached_by(part.name, Call(value), own)
                yield from (part.inner(f".{k}", field) for k, field in list(vars(value).items()))
            else:  # it may wrap one of the user's
                wrapped = getattr(value, "__wrapped__", None)
                held = closure_of(value) if wrapped is None else {"__wrapped__": wrapped}
                yield from (part.inner(f".{name}", inner) for name, inner in held.items())
        elif own.has_class(value) if isinstance(value, type) else own.has_module(value.__name__):
            members = {
                name: member
                for name, member in list(vars(value).items())
                if not name.startswith(("__", "_abc_"))
                or (isinstance(member, FunctionType) and not name.startswith("__annotate"))
            }
            yield from self._fields(part, members | {"__bases__": getattr(value, "__bases__", ())})
