"""For `rs-gym select`: a function or a command to simulate designs with."""

import importlib
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


class Function:
    """`module:name` or `file.py:name`. It is loaded by name, so workers can load it too."""

    def __init__(self, spec: str):
        self.spec = spec
        _load(spec)

    def __call__(self, design: Any, seed: int) -> Any:
        return _load(self.spec)(design, seed)


@cache
def _load(spec: str) -> Any:
    place, _, name = spec.rpartition(":")
    if not place:
        raise ValueError(f"--function must be module:name or file.py:name, got {spec!r}")
    if place.endswith(".py"):  # as Python does for a script, so that it finds its neighbours
        sys.path.insert(0, str(Path(place).resolve().parent))
    try:
        namespace = (
            runpy.run_path(place) if place.endswith(".py") else vars(importlib.import_module(place))
        )
    except ModuleNotFoundError as error:
        raise ValueError(f"--function {spec}: {error}") from None
    if not callable(namespace.get(name)):
        raise ValueError(f"--function: {place} has no function named {name!r}")
    return namespace[name]


class Command:
    """An external program. Each field is one argument, whatever characters it holds."""

    def __init__(self, template: str, designs: list[Any]):
        self.words = shlex.split(template)
        if not self.words or shutil.which(self.words[0]) is None:
            raise ValueError(f"--command: there is no program {''.join(self.words[:1])!r}")
        known = self._fields(designs[0], 0)
        named = [name for word in self.words[1:] for name in _PLACEHOLDER.findall(word)]
        self.fills_in = any(name in known for name in named)
        if unknown := [name for name in named if name not in known and name.isidentifier()]:
            raise ValueError(f"--command: {{{unknown[0]}}} is not one of {', '.join(known)}")

    @staticmethod
    def _fields(design: Any, seed: int) -> dict[str, str]:
        if not isinstance(design, dict):
            design = dict(enumerate(design if isinstance(design, tuple) else [design]))
        if "seed" in design:
            raise ValueError("a column of designs may not be named seed: that is the replication's")
        return {**{str(name): str(value) for name, value in design.items()}, "seed": str(seed)}

    def __call__(self, design: Any, seed: int) -> Any:
        fields = self._fields(design, seed)
        program, *words = self.words
        if self.fills_in:
            words = [_PLACEHOLDER.sub(lambda m: fields.get(m[1], m[0]), word) for word in words]
        else:
            words += fields.values()
        done = subprocess.run(
            [program, *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            raise RuntimeError(f"exit status {done.returncode}: {done.stderr.strip()[-500:]}")
        last_line = done.stdout.strip().rpartition("\n")[2]
        try:
            return float(last_line)
        except ValueError:
            return last_line[:200]  # reported with the design and the seed
