"""A journal: a line of JSON that describes the study, then a line for each finished run."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from rs_gym.atomic import PathLike, write_atomically
from rs_gym.checks import MAX_MAGNITUDE

MAX_FILE_BYTES = 2**31
_FORMAT, _VERSION = "rs-gym journal", 1

Entry = tuple[int, int, int, float]  # the design's index, the replication, its seed, the output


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


def journal_bytes(study: dict[str, Any], entries: Iterable[Entry]) -> bytes:
    header = json.dumps({"format": _FORMAT, "version": _VERSION, **study})
    return f"{header}\n".encode() + _lines(entries)


def _lines(entries: Iterable[Entry]) -> bytes:
    return "".join(f"[{i}, {k}, {seed}, {value!r}]\n" for i, k, seed, value in entries).encode()


class Journal:
    """An open journal, which only one process may hold.

    Attributes:
        study: What it records. Its seed is the journal's own if the caller gave none.
        entries: The runs that it held when it was opened.
    """

    def __init__(self, path: PathLike, study: dict[str, Any], seed_was_given: bool):
        self.path, self.study = Path(path).resolve(), study
        self.entries: list[Entry] = []
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(f"{self.path}.lock", timeout=0, thread_local=False)
        self._acquire()
        try:
            if self.path.exists() and self.path.stat().st_size:
                self._read(seed_was_given)
            else:
                write_atomically(self.path, journal_bytes(study, []))
                self._size = self.path.stat().st_size
        except BaseException:
            self.close()
            raise

    def _acquire(self) -> None:
        try:
            self._lock.acquire()
        except Timeout:
            raise ValueError(f"the journal {self.path} is in use by another run") from None

    def _read(self, seed_was_given: bool) -> None:
        if self.path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"{self.path} is larger than the limit of 2 GiB for a journal")
        content = self.path.read_bytes()
        first, *lines = content.split(b"\n")
        header = _parse(first)
        if not lines or not isinstance(header, dict) or header.get("format") != _FORMAT:
            raise ValueError(f"{self.path} is not an rs-gym journal; it was left as it is")
        if header.get("version") != _VERSION:
            raise ValueError(
                f"{self.path} has journal version {header.get('version')}, and this release reads "
                f"version {_VERSION}: upgrade rs-gym"
            )
        if not seed_was_given and type(header.get("seed")) is int and header["seed"] >= 0:
            self.study = {**self.study, "seed": header["seed"]}
        if differing := [name for name, value in self.study.items() if header.get(name) != value]:
            name = differing[0]
            detail = (
                ""
                if name in ("designs", "earlier")
                else f" ({header.get(name)!r} there, {self.study[name]!r} here)"
            )
            raise ValueError(
                f"{self.path} is the journal of another study: it differs in {name}{detail}. "
                "Use another file for this one"
            )

        # Text after the last newline is a write that a kill cut short. `append` overwrites it.
        self._size = len(content) - len(lines.pop())
        seen = set()
        for number, line in enumerate(lines, 2):
            if not line.strip():
                continue
            match _parse(line):
                case [int(i), int(k), int(seed), float(value) | int(value)] if (
                    0 <= i < self.study["n_designs"]
                    and 0 <= k < 2**31
                    and abs(value) <= MAX_MAGNITUDE
                    and (i, k) not in seen
                ):
                    seen.add((i, k))
                    self.entries.append((i, k, seed, float(value)))
                case _:
                    raise ValueError(
                        f"{self.path}, line {number}: damaged or repeated. Delete it to go on"
                    )

    def append(self, entries: Iterable[Entry]) -> None:
        """Return once the entries are on disk."""
        if not self._lock.is_locked:
            self._acquire()
            if self.path.read_bytes().rfind(b"\n") + 1 != self._size:
                self.close()
                raise ValueError(f"another run has added to {self.path}: start again from it")
        lines = _lines(entries)
        with self.path.open("r+b") as file:
            file.truncate(self._size)
            file.seek(self._size)
            file.write(lines)
            file.flush()
            os.fsync(file.fileno())
        self._size += len(lines)

    def close(self) -> None:
        self._lock.release()


def _parse(line: bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None
