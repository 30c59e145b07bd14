"""A simulator's code and data at one moment, as a digest for each named part."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from types import FunctionType
from typing import Any, NamedTuple

from rs_agents.study.identity.bytecode import Step
from rs_agents.study.identity.reach import REST, Call, Part, follow
from rs_agents.study.identity.sources import OwnCode
from rs_agents.study.identity.walk import Walk

ROOT = "simulator"


class StandIn(ABC):
    """A simulator that runs something else, and says what.

    Attributes:
        spec: What the user typed. A version 1 journal knows it by this.
    """

    spec: str

    @abstractmethod
    def parts(self) -> dict[str, Any]:
        """The values that decide its outputs, by name."""


class Portrait(NamedTuple):
    """`digests` has None for a passing value, and for a part too bulky for a quick portrait."""

    digests: dict[str, str | None]
    sizes: dict[str, tuple[type, int]]

    def grown_since(self, before: Portrait) -> list[str]:
        """The counters, logs and caches that have been added to."""
        return [
            name
            for name, (kind, size) in self.sizes.items()
            if (was := before.sizes.get(name)) and was[0] is kind and was[1] < size
            if not name.endswith(REST)
        ]


def portray(simulate: Any, design_code: Sequence[Any] = (), quick: bool = False) -> Portrait:
    values = dict(simulate.parts()) if isinstance(simulate, StandIn) else {ROOT: simulate}
    root = values.pop(ROOT, None)
    own = OwnCode(root)
    if isinstance(root, FunctionType):  # as a call, it has no name that could differ
        parts = [Part(ROOT, Call(root))]
    else:
        parts = list(follow(Part(ROOT, root), (Step(True, "__call__"),), own))
    parts += [Part(*item) for item in values.items()]
    parts += [Part("the designs' code", None).rest(code) for code in design_code]
    walk = Walk(own, quick=quick)
    digests = walk.digests(parts)
    return Portrait({**digests, **dict.fromkeys(walk.skipped)}, walk.sizes)


def digest_designs(designs: Any, fitted: bool = True) -> tuple[str, list[Any]]:
    """A digest of their data; and their functions and classes, which it holds by name alone."""
    designs = list(designs)
    walk = Walk(OwnCode(), into_code=False, fitted=fitted)
    return walk.digests([Part(REST, designs)])[REST], list(walk.definitions.values())
