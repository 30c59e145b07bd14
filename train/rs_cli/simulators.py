"""For `rs-gym select`: a function or a command to simulate designs with."""

import hashlib
import importlib
import importlib.util
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import Any

from rs_agents.study.identity.portrait import ROOT, StandIn
from rs_agents.study.identity.sources import imported_sources, read_script

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_SCRIPT = re.compile(r"\.(py|r|jl|m|sh|bat|ps1|js|rb|pl|lua|awk|jar)", re.IGNORECASE)

_modules: dict[Path, ModuleType] = {}  # those loaded from files, in this process


class Function(StandIn):
    """`module:name` or `file.py:name`. It is loaded by name, so workers can load it too."""

    def __init__(self, spec: str):
        self.spec = spec
        self._place, _, self._name = spec.rpartition(":")
        if not self._place:
            raise ValueError(f"--function must be module:name or file.py:name, got {spec!r}")
        self.files = [Path(self._place).resolve()] if self._place.endswith(".py") else []
        try:
            module = _run_file(*self.files) if self.files else self._module()
        except (ModuleNotFoundError, SystemExit) as error:
            cause = error if isinstance(error, ImportError) else "it exits when it is imported"
            raise ValueError(f"--function {spec}: {cause}") from None
        if not callable(getattr(module, self._name, None)):
            raise ValueError(f"--function: {self._place} has no function named {self._name!r}")

    def _module(self) -> ModuleType:
        if not self.files:
            return importlib.import_module(self._place)
        if (file := self.files[0]) not in _modules:
            # A worker on another machine may have it only in its own folder.
            _modules[file] = _run_file(file if file.exists() else Path(self._place).resolve())
        return _modules[file]

    def parts(self) -> dict[str, Any]:
        return {ROOT: getattr(self._module(), self._name)}

    def __call__(self, design: Any, seed: int) -> Any:
        return getattr(self._module(), self._name)(design, seed)


def _run_file(file: Path) -> ModuleType:
    """As a module that can be imported by its name, which pickle and numba's cache rely on."""
    sys.path.insert(0, str(file.parent))  # as Python does for a script
    name, taken = file.stem.replace(".", "_"), sys.modules.get(file.stem)
    if name in sys.stdlib_module_names or (taken and taken not in _modules.values()):
        name = f"_simulator_{name}"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    module = sys.modules[name] = _modules[file] = importlib.util.module_from_spec(spec)
    try:  # from its source, since a .pyc misses an edit within the same second
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name], _modules[file]
        raise
    return module


class Command(StandIn):
    """An external program. Each field is one argument, whatever characters it holds."""

    def __init__(self, template: str, designs: list[Any]):
        self.spec, self.words = template, shlex.split(template)
        if not self.words or (program := shutil.which(self.words[0])) is None:
            raise ValueError(f"--command: there is no program {''.join(self.words[:1])!r}")
        known = self._fields(designs[0], 0)
        named = [name for word in self.words[1:] for name in _PLACEHOLDER.findall(word)]
        self.fills_in = any(name in known for name in named)
        if unknown := [name for name in named if name not in known and name.isidentifier()]:
            raise ValueError(f"--command: {{{unknown[0]}}} is not one of {', '.join(known)}")
        if self.fills_in and "seed" not in named:
            warnings.warn(
                "--command has no {seed}, so the program gets no seed. If it does not draw its "
                "own, every run of a design will be the same",
                stacklevel=2,
            )
        pieces = [p for word in self.words[1:] for p in (word, *re.split(r"[\s=;'\"]", word))]
        self.files = list(dict.fromkeys(Path(p) for p in pieces if os.path.isfile(p)))
        # Read once, so that an edit during a study is not taken for the program's own doing.
        self._code = self._read_code(Path(program))
        self._groups: set[int] | None = None  # of the programs running, while it is `sheltered`

    def _read_code(self, program: Path) -> dict[str, Any]:
        scripts = [file for file in self.files if _SCRIPT.fullmatch(file.suffix)]
        modules = [word for flag, word in pairwise(self.words) if flag == "-m"]
        found = imported_sources([*modules, *(f"{name}.__main__" for name in modules)], [Path()])
        code: dict[Path, Any] = {}
        # An interpreter does not count, and is found on the PATH or in a virtual environment.
        is_local = not program.is_absolute() and not program.name.startswith("python")
        for script in scripts + [program] * (is_local or not (scripts or found)):
            if script.suffix == ".py":
                code[script], imports = read_script(script)
                found |= imported_sources(imports, [script.parent])
            else:
                code[script] = _digest(script)
        self._data = [file for file in self.files if file not in scripts]
        parts = {
            "the program" if script == program else f"the file {script}": digest
            for script, digest in code.items()
        }
        return parts | {"the modules that it imports": " ".join(found.values())}

    def parts(self) -> dict[str, Any]:
        """Other files that it names may be inputs, or logs, which its runs will show."""
        data = {f"the file {file}": _digest(file) for file in self._data if file.is_file()}
        return {"the command": shlex.join(self.words), **self._code, **data}

    @contextmanager
    def sheltered(self) -> Iterator[None]:
        """Keep the terminal's Ctrl-C from the programs, and end those that outlast the study."""
        self._groups = set()
        try:
            yield
        finally:
            for group in list(self._groups):
                with suppress(ProcessLookupError):
                    os.killpg(group, signal.SIGTERM)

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
        last_line = self._output([program, *words]).strip().rpartition("\n")[2]
        try:
            return float(last_line)
        except ValueError:
            return last_line[:200]  # reported with the design and the seed

    def _output(self, arguments: list[str]) -> str:
        groups = set() if self._groups is None else self._groups
        with subprocess.Popen(
            arguments,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=self._groups is not None,
        ) as process:
            groups.add(process.pid)
            try:
                output, errors = process.communicate()
            finally:
                groups.remove(process.pid)
                process.kill()  # if a signal cut the wait short
        if process.returncode:
            raise RuntimeError(f"exit status {process.returncode}: {errors.strip()[-500:]}")
        return output


def _digest(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
