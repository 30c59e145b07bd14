"""A journal: a line of JSON that describes the study, then a line for each finished run."""

import json
import os
import threading
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO
from weakref import WeakValueDictionary

import numpy as np
from pydantic import ValidationError

from rs_agents.study.identity.header import VERSION, Header
from rs_agents.study.runs import ResultList, Results, Runs, run_keys
from rs_gym._support import Ints, checks
from rs_gym.atomic import PathLike, locked, replace_with

MAX_FILE_MIB = 8192  # more than the lines of the largest budget
_LONGEST_LINE = 2**24

_held: WeakValueDictionary[tuple[Any, int], Journal] = WeakValueDictionary()  # by path and thread


def run_lines(*columns: Iterable[Any]) -> bytes:
    """The columns are the design's index, the replication, its seed and the output."""
    rows = zip(*columns, strict=True)
    return "".join(f"[{i}, {k}, {seed}, {output!r}]\n" for i, k, seed, output in rows).encode()


def is_version_1(path: PathLike) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        fields = _parse(file.readline(_LONGEST_LINE))
        return isinstance(fields, dict) and fields.get("version") == 1
    return False


class Journal:
    """A journal's file, which has one writer at a time.

    Attributes:
        in_use: Whether a run or a `with` block is under way. If not, it yields to a later journal
            of its thread, so that a notebook's cell can be run again.
        shift: How far the replication numbers given to `append` are ahead of the file's.
    """

    def __init__(self, path: PathLike):
        self.path = checks.path("journal", path).resolve()
        self.in_use, self.shift = False, 0
        self._header = b""
        self._size = 0  # up to the end of the last whole line
        self._unwritten, self._unsynced = b"", False
        self._acquire()

    def _acquire(self) -> None:
        key = self.path, threading.get_ident()
        if (earlier := _held.get(key)) and not earlier.in_use:
            earlier.close()
        self._lock, _held[key] = locked(self.path), self

    @property
    def is_held(self) -> bool:
        return self._lock.is_locked

    def read(self) -> tuple[Header, Results, Ints] | None:
        """The header, and the runs so far with their seeds; or None if the file is yet to begin."""
        if not self.path.exists() or not self.path.stat().st_size:
            return None
        with checks.file_size(self.path, MAX_FILE_MIB).open("rb") as file:
            header = self._read_header(file)
            return header, *self._read_runs(file, header.n_designs)

    def _read_header(self, file: BinaryIO) -> Header:
        line = self._header = file.readline(_LONGEST_LINE)
        fields, self._size = _parse(line), len(line)
        if line[-1:] != b"\n" or not isinstance(fields, dict) or "format" not in fields:
            fields = {"format": None}
        try:
            return Header.model_validate(fields)
        except ValidationError as error:
            wrong = error.errors()[0]["loc"][0]
        if wrong == "format":
            raise ValueError(f"{self.path} is not an rs-gym journal; it was left as it is")
        if wrong == "version":
            raise ValueError(
                f"{self.path} has journal version {fields.get('version')}, and this release reads "
                f"up to version {VERSION}: upgrade rs-gym"
            )
        raise ValueError(f"{self.path}, line 1: its {wrong} is damaged")

    def _read_runs(self, file: BinaryIO, n_designs: int) -> tuple[Results, Ints]:
        read, seeds, number = ResultList(), array("q"), 1
        while line := file.readline(_LONGEST_LINE):
            number += 1
            if line[-1:] != b"\n" and len(line) < _LONGEST_LINE:
                break  # a write that a kill cut short, which `append` overwrites
            self._size += len(line)
            match _parse(line):
                case [int(i), int(k), int(seed), float(output) | int(output)] if (
                    0 <= i < min(n_designs, 2**31)
                    and 0 <= k < 2**31 - 1
                    and 0 <= seed < 2**31
                    and abs(output) <= checks.MAX_MAGNITUDE
                ):
                    read.extend((i,), (k,), (output,))
                    seeds.append(seed)
                case _ if line.strip():
                    raise ValueError(f"{self.path}, line {number}: damaged. Delete it to go on")
        results = read.since()
        keys = np.sort(run_keys(results.indices, results.replications))
        if (repeated := keys[1:][keys[1:] == keys[:-1]]).size:
            start = "[{}, {},".format(*divmod(repeated[0], 2**31))
            raise ValueError(f"{self.path} has two lines that start {start} delete one to go on")
        return results, np.array(seeds)

    def write(self, header: Header, lines: bytes = b"") -> None:
        """Begin the file anew."""
        line = header.line()
        replace_with(self.path, [line, lines])
        self._header, self._size = line, len(line) + len(lines)

    def update_header(self, header: Header) -> None:
        """A version 1 header stays as it is, so that its own release can still read it."""
        if header.version == 1 or (line := header.line()) == self._header:
            return
        self.hold()
        replace_with(self.path, self._led_by(line), sync=self._size > len(self._header))
        self._header, self._size = line, self._size + len(line) - len(self._header)

    def _led_by(self, line: bytes) -> Iterator[bytes]:
        yield line
        with self.path.open("rb") as file:
            file.seek(len(self._header))
            while piece := file.read(2**20):
                yield piece

    def append(self, runs: Runs, outputs: list[float], sync: bool) -> None:
        """If the disk is full, this raises and keeps the lines for the next call."""
        numbers = (number - self.shift for number in runs.replications)
        self._unwritten += run_lines(runs.indices, numbers, runs.seeds, outputs)
        self.hold()
        self._write(sync)

    def hold(self) -> None:
        """Take the file up again after `close`, unless another run has written to it."""
        if self.is_held:
            return
        self._acquire()
        with self.path.open("rb") as file:
            header = file.readline(_LONGEST_LINE)
            file.seek(self._size - 1)
            end = file.read(len(self._unwritten) + _LONGEST_LINE)
        # Whole lines past our last must be our own, from a write that failed.
        lines = end[: end.rfind(b"\n") + 1]
        if header != self._header or not lines or not (b"\n" + self._unwritten).startswith(lines):
            self._lock.release()
            raise ValueError(f"another run has changed {self.path}: start again from it")

    def _write(self, sync: bool) -> None:
        with self.path.open("r+b") as file:
            if file.seek(0, os.SEEK_END) != self._size:
                file.truncate(file.seek(self._size))
            file.write(self._unwritten)
            file.flush()
            if sync:
                os.fsync(file.fileno())
        self._size += len(self._unwritten)
        self._unwritten, self._unsynced = b"", not sync

    def flush(self) -> None:
        if self._unwritten or self._unsynced:
            self.hold()
            self._write(sync=True)

    def close(self) -> None:
        self.in_use = False
        try:
            if self.is_held:
                self.flush()
        finally:
            self._lock.release()


def _parse(line: bytes) -> Any:
    try:
        return json.loads(line.decode("utf-8-sig"))
    except ValueError, RecursionError:
        return None
