"""What a function can reach: the globals, closure, defaults and fields that its code reads.

Of `arguments.rate` it takes the rate alone, so that a change to `arguments.budget` is no change.
"""

import inspect
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import FunctionType, MemberDescriptorType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from rs_agents.study.identity.bytecode import Step, summarise
from rs_agents.study.identity.sources import OwnCode, imported_sources

REST = "[…]"  # ends the name of the one part for all that a value holds
_LONGEST_NAME = 200
_MISSING, _UNTOLD = "<missing>", object()
_SEEING_ALL_VARIABLES = {"locals", "vars", "eval", "exec", "super"}


class Part(NamedTuple):
    """A value, the way to it from the simulator, and the ids of the values on that way."""

    name: str
    value: Any
    holders: tuple[int, ...] = ()

    @property
    def is_rest(self) -> bool:
        return self.name.endswith(REST)

    def rest(self, value: Any) -> Part:
        return Part(self.name if self.is_rest else self.name + REST, value)

    def inner(self, suffix: str, value: Any) -> Part:
        if self.is_rest or len(self.name) > _LONGEST_NAME:
            return self.rest(value)
        return Part(self.name + suffix, value, (*self.holders, id(self.value)))


@dataclass
class Call:
    """A function, with the arguments that it is known to get."""

    function: Any
    arguments: list[Part] = field(default_factory=list)
    keywords: dict[str, Part] = field(default_factory=dict)


def reached_by(name: str, call: Call, own: OwnCode) -> Iterator[Part]:
    function, arguments, keywords = call.function, call.arguments, call.keywords
    code, part = function.__code__, Part(name, function)
    summary, positional = summarise(code), code.co_varnames[: code.co_argcount]
    declared = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    yield Part(name, f"{summary.digest} {declared}")
    if summary.imports:
        found = imported_sources(summary.imports, [Path(code.co_filename).parent, *sys.path])
        yield part.inner("'s imports", " ".join(found.values()))
    yield from arguments[len(positional) :]
    yield from (value for key, value in keywords.items() if key not in declared)

    defaults = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
    values = defaults | (function.__kwdefaults__ or {}) | closure_of(function)
    variables = {key: part.inner(f".{key}", value) for key, value in values.items()}
    variables |= dict(zip(positional, arguments, strict=False)) | keywords
    for variable, is_global, steps in summary.reads:
        if not is_global and variable in variables:
            yield from follow(variables[variable], steps, own)
        elif is_global and variable in function.__globals__:
            yield from follow(
                part.inner(f".{variable}", function.__globals__[variable]), steps, own
            )
        elif is_global and variable in _SEEING_ALL_VARIABLES:
            yield from variables.values()


def follow(part: Part, steps: tuple[Step, ...], own: OwnCode) -> Iterator[Part]:
    """What the steps lead to; or all of a value, where only running its code could tell."""
    for step in steps:
        if part.is_rest or (found := _look_up(part, step, own)) is _UNTOLD:
            break
        yield Part(part.name, type(part.value).__qualname__)
        part = part.inner(str(step), found)
    yield part


def _look_up(part: Part, step: Step, own: OwnCode) -> Any:
    value, kind = part.value, type(part.value)
    if id(value) in part.holders:
        return _UNTOLD
    if not step.is_attribute:
        return value.get(step.key, _MISSING) if kind is dict else _UNTOLD
    if isinstance(value, ModuleType):
        return vars(value).get(step.key, _UNTOLD) if own.has_module(value.__name__) else _UNTOLD
    if isinstance(value, type):
        found = inspect.getattr_static(value, step.key, _UNTOLD)
        return found if own.has_class(value) and not hasattr(found, "__get__") else _UNTOLD
    if kind not in (Namespace, SimpleNamespace) and not own.has_class(kind):
        return _UNTOLD
    member = inspect.getattr_static(kind, step.key, _UNTOLD)
    if isinstance(member, MemberDescriptorType):
        return getattr(value, step.key, _MISSING)
    if isinstance(member, property | cached_property):
        member = member.fget if isinstance(member, property) else member.func
    elif step.key in getattr(value, "__dict__", ()):
        return vars(value)[step.key]
    if own.has_function(member):
        return Call(member, [part])
    if member is _UNTOLD and not hasattr(kind, "__getattr__"):
        return _MISSING
    return _UNTOLD if hasattr(member, "__get__") else member


def closure_of(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet assigned
            values[name] = cell.cell_contents
    return values
