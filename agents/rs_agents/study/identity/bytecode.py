"""What a piece of compiled code does and reads, whatever its comments and its layout.

Bytecode is what really runs. A function's source may be missing, or edited since it was imported.
"""

import dis
import hashlib
import re
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

# These come and go with line breaks, or with the place of an import.
_PADDING = {"NOP", "EXTENDED_ARG", "RESUME", "PUSH_NULL", "NOT_TAKEN"}
_SYNONYMS = {
    "LOAD_NAME": "LOAD_GLOBAL",
    "LOAD_SMALL_INT": "LOAD_CONST",
    "LOAD_FROM_DICT_OR_DEREF": "LOAD_DEREF",
    "LOAD_FROM_DICT_OR_GLOBALS": "LOAD_GLOBAL",
}
_LOCAL_ACCESS = re.compile("(?:LOAD|STORE)_FAST")  # the compiler fuses two that share a line


class Step(NamedTuple):
    """`.key`, or `[key]`."""

    is_attribute: bool
    key: Any

    def __str__(self) -> str:
        return f".{self.key}" if self.is_attribute else f"[{self.key!r}]"


class Read(NamedTuple):
    """A use of a variable, such as `config.rates["day"]`, which needs no more of `config`."""

    variable: str
    is_global: bool
    steps: tuple[Step, ...]


class Summary(NamedTuple):
    """`imports` has dotted names, each of which may be a module."""

    digest: str
    reads: tuple[Read, ...]
    imports: tuple[str, ...]


class _Operation(NamedTuple):
    name: str
    argument: Any


@lru_cache(maxsize=4096)
def summarise(code: CodeType) -> Summary:
    """The functions, classes and comprehensions inside `code` count as part of it."""
    operations = _operations(code)
    reads = [read for k in range(len(operations)) if (read := _read_at(operations, k))]
    texts: list[str] = []
    imports: list[str] = []
    for name, argument in operations:
        if isinstance(argument, CodeType):
            inner = summarise(argument)
            reads += [r for r in inner.reads if r.is_global or r.variable in argument.co_freevars]
            imports += inner.imports
            argument = inner.digest
        elif isinstance(argument, frozenset):
            argument = sorted(map(repr, argument))
        elif name == "IMPORT_NAME":
            imports.append(module := argument)
        elif name == "IMPORT_FROM":
            imports.append(f"{module}.{argument}")
        elif "_FAST" in name and argument in code.co_varnames[code.co_argcount :]:
            argument = code.co_varnames.index(argument)
        texts.append(f"{name} {argument!r}")
    digest = hashlib.sha256("\n".join(texts).encode()).hexdigest()
    return Summary(digest, tuple(dict.fromkeys(reads)), tuple(dict.fromkeys(imports)))


def _operations(code: CodeType) -> list[_Operation]:
    operations: list[_Operation] = []
    places, jumps = {}, {}
    for instruction in dis.get_instructions(code):
        name, argument = _SYNONYMS.get(instruction.opname, instruction.opname), instruction.argval
        places[instruction.offset] = len(operations)
        if instruction.opcode in dis.hasjrel:
            jumps[len(operations)] = argument
        if accesses := _LOCAL_ACCESS.findall(name):
            operations += map(
                _Operation, accesses, argument if len(accesses) > 1 else [argument], strict=True
            )
        elif name == "BINARY_OP" and instruction.argrepr == "[]":
            operations.append(_Operation("BINARY_SUBSCR", None))
        elif name == "STORE_NAME" and argument in ("__doc__", "__firstlineno__"):
            operations.pop()
        elif name not in _PADDING:
            operations.append(_Operation(name, argument))
    for place, offset in jumps.items():
        # The compiler shortens a jump to a jump only if they are on one line.
        while operations[places[offset]].name == "JUMP_FORWARD":
            offset = jumps[places[offset]]
        operations[place] = operations[place]._replace(argument=places[offset])
    return operations


def _read_at(operations: list[_Operation], place: int) -> Read | None:
    load, variable = operations[place]
    if load not in ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_FAST"):
        return None
    steps = []
    while True:
        match operations[place + 1 : place + 3]:
            case [("LOAD_ATTR", key), *_]:
                steps.append(Step(True, key))
                place += 1
            case [("COPY", 1), ("LOAD_ATTR", key)]:  # x.key += ...
                steps.append(Step(True, key))
                place += 2
            case [("LOAD_CONST", str(key) | int(key)), ("BINARY_SUBSCR", _)]:
                steps.append(Step(False, key))
                place += 2
            case [("STORE_ATTR", _), *_] if not steps:
                return None
            case _:
                return Read(variable, load == "LOAD_GLOBAL", tuple(steps))
