"""What a journal remembers of a simulator: enough to know it again, used or not.

A simulator may count its calls, cache or log. Its runs show which parts those are, and they are not
compared. A part that changes only once, such as a list that it turns into an array, still is.
"""

import hashlib
import re
import sys
from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel

from rs_agents.study.identity.portrait import Portrait

_MOST_STATES = 2  # of a part that is a setting
_PYTHON = "{}.{}".format(*sys.version_info)
# The items of a log or a cache are state too. Entries with text for keys may still be settings.
_ITEM = re.compile(r"\[(?!['\"])")


class Profile(BaseModel):
    """`parts` has the digests that each part has had. Those in `state` change as it runs."""

    python: str
    parts: dict[str, list[str]]
    state: list[str] = []

    @classmethod
    def of(cls, portrait: Portrait) -> Self:
        digests = portrait.digests.items()
        return cls(python=_PYTHON, parts={_stored(k): [d] if d else [] for k, d in digests})

    def learn(self, portrait: Portrait) -> None:
        """Take in a later portrait, between which and the last only runs were made."""
        for name, digest in self._compared(portrait):
            if digest not in (known := self.parts[_stored(name)]):
                known.append(digest)
                if len(known) > _MOST_STATES:
                    self.mark_as_state([name])

    def mark_as_state(self, names: Iterable[str]) -> None:
        self.state = sorted({*self.state, *self.parts.keys() & map(_stored, names)})

    def differences(self, portrait: Portrait) -> list[str]:
        """A part that only one side has shows as a difference in the part that holds it."""
        names = [
            name
            for name, digest in self._compared(portrait)
            if digest not in (self.parts[_stored(name)] or [digest])
        ]
        if names and self.python != _PYTHON:
            names.insert(0, f"the version of Python, which was {self.python}")
        return names

    def _compared(self, portrait: Portrait) -> list[tuple[str, str]]:
        state = set(self.state)
        return [
            (name, digest)
            for name, digest in portrait.digests.items()
            if digest and (stored := _stored(name)) in self.parts and stored not in state
            if state.isdisjoint(_stored(name[: item.start()]) for item in _ITEM.finditer(name))
        ]


def _stored(name: str) -> str:
    """A dictionary's keys are data, and may be secret."""
    way, bracket, keys = name.partition("[")
    if not bracket or keys == "…]":
        return name
    return f"{way}[#{hashlib.sha256(keys.encode(errors='backslashreplace')).hexdigest()[:12]}]"
