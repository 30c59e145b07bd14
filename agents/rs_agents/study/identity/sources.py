"""Which code is the user's own, and what their Python files hold."""

import sys
import sysconfig
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any

from rs_agents.study.identity.bytecode import summarise

_OUR_PACKAGES = ("rs_gym", "rs_agents", "rs_train", "rs_cli")


@cache
def _is_installed(file: str) -> bool:
    """Whether a file or folder belongs to Python or to an installed package."""
    path = Path(file)
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts) or path.is_relative_to(
        sysconfig.get_path("stdlib")
    )


def _is_library(module_name: str) -> bool:
    if module_name.partition(".")[0] in _OUR_PACKAGES:
        return True
    module = None if module_name.endswith("main__") else sys.modules.get(module_name)
    if file := getattr(module, "__file__", None):
        return _is_installed(file)
    folders = getattr(module, "__path__", ())
    return module_name in sys.builtin_module_names or any(map(_is_installed, folders))


class OwnCode:
    """All that is not installed; and the simulator's own package, even if it is."""

    def __init__(self, simulate: Any = None):
        while isinstance(simulate, partial):
            simulate = simulate.func
        package = str(getattr(simulate, "__module__", "")).partition(".")[0]
        is_wrapper = package in sys.stdlib_module_names or package in ("numpy", *_OUR_PACKAGES)
        self._package = None if is_wrapper else package
        self._known: dict[str, bool] = {}

    def has_module(self, name: str) -> bool:
        if name not in self._known:
            self._known[name] = name.partition(".")[0] == self._package or not _is_library(name)
        return self._known[name]

    def has_class(self, kind: type) -> bool:
        if kind.__module__ == "builtins":  # as `exec` leaves it in a namespace with no name
            return any(isinstance(member, FunctionType) for member in vars(kind).values())
        return self.has_module(str(kind.__module__))

    def has_function(self, value: Any) -> bool:
        """By its globals, since a decorator's wrapper takes the `__module__` of what it wraps."""
        is_function = isinstance(value, FunctionType)
        return is_function and self.has_module(str(value.__globals__.get("__name__")))


def imported_sources(names: Iterable[str], folders: Iterable[str | Path]) -> dict[Path, str]:
    """Digests of the modules in `folders` that these imports lead to. None of them is run."""
    own = [Path(folder) for folder in folders if not _is_installed(str(folder))]
    digests: dict[Path, str] = {}
    waiting = [(name, own) for name in names]
    for name, places in waiting:
        words = [word for word in name.split(".") if word]
        if not words or words[0] in _OUR_PACKAGES:
            continue
        stems = [place.joinpath(*words) for place in places]
        files = (f for stem in stems for f in (stem / "__init__.py", stem.with_suffix(".py")))
        file = next(filter(Path.is_file, files), None)
        if file and file not in digests:
            digests[file], imports = read_script(file)
            waiting += [(inner, [*own, file.parent]) for inner in imports]
    return digests


def read_script(file: Path) -> tuple[str, tuple[str, ...]]:
    """A Python file's digest, and its imports."""
    source = file.read_bytes()
    try:
        code = compile(source, file, "exec", dont_inherit=True)
    except SyntaxError:  # it may be for another Python
        code = compile(repr(source), file, "eval")
    summary = summarise(code)
    return summary.digest, summary.imports
