"""A journal: a line of JSON that describes the study, then a line for each finished run."""

import json
import os
from array import array
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
from filelock import FileLock, Timeout

from rs_agents.study.runs import ResultList, Results, Runs, run_keys
from rs_gym._support import Ints, checks
from rs_gym.atomic import PathLike, write_atomically

MAX_FILE_MIB = 8192  # more than the lines of the largest budget
_LONGEST_LINE = 2**20
_FORMAT, _VERSION = "rs-gym journal", 1


def write_journal(path: PathLike, study: dict[str, Any], *columns: Iterable[Any]) -> None:
    header = json.dumps({"format": _FORMAT, "version": _VERSION, **study})
    write_atomically(path, f"{header}\n".encode() + _lines(*columns))


def _lines(*columns: Iterable[Any]) -> bytes:
    """The columns are the design's index, the replication, its seed and the output."""
    rows = zip(*columns, strict=True)
    return "".join(f"[{i}, {k}, {seed}, {output!r}]\n" for i, k, seed, output in rows).encode()


class Journal:
    """A journal's file, which only one process may hold."""

    def __init__(self, path: PathLike):
        self.path = checks.path("journal", path).resolve()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(f"{self.path}.lock", timeout=0, thread_local=False)
        self._size = 0  # up to the end of the last whole line
        self._unwritten, self._unsynced = b"", False
        self._acquire()

    def _acquire(self) -> None:
        try:
            self._lock.acquire()
        except Timeout:
            raise ValueError(f"the journal {self.path} is in use by another run") from None

    def open(self, study: dict[str, Any], seed_was_given: bool) -> tuple[int, Results, Ints]:
        """Begin the file, or read it: the study's seed, and the runs so far with their seeds."""
        if not self.path.exists() or not self.path.stat().st_size:
            write_journal(self.path, study)
        with checks.file_size(self.path, MAX_FILE_MIB).open("rb") as file:
            seed = self._read_header(file, study, seed_was_given)
            return seed, *self._read_runs(file, study["n_designs"])

    def _read_header(self, file: BinaryIO, study: dict[str, Any], seed_was_given: bool) -> int:
        line = file.readline(_LONGEST_LINE)
        header, self._size = _parse(line), len(line)
        if line[-1:] != b"\n" or not isinstance(header, dict) or header.get("format") != _FORMAT:
            raise ValueError(f"{self.path} is not an rs-gym journal; it was left as it is")
        if header.get("version") != _VERSION:
            raise ValueError(
                f"{self.path} has journal version {header.get('version')}, and this release reads "
                f"version {_VERSION}: upgrade rs-gym"
            )
        if not seed_was_given and type(header.get("seed")) is int and header["seed"] >= 0:
            study = {**study, "seed": header["seed"]}
        for name, value in study.items():
            if header.get(name) != value:
                is_digest = name in ("designs", "earlier")
                detail = "" if is_digest else f" ({header.get(name)!r} there, {value!r} here)"
                raise ValueError(
                    f"{self.path} is the journal of another study: it differs in {name}{detail}. "
                    "Use another file for this one"
                )
        return study["seed"]

    def _read_runs(self, file: BinaryIO, n_designs: int) -> tuple[Results, Ints]:
        read, seeds, number = ResultList(), array("q"), 1
        while line := file.readline(_LONGEST_LINE):
            number += 1
            if line[-1:] != b"\n" and len(line) < _LONGEST_LINE:
                break  # a write that a kill cut short, which `append` overwrites
            self._size += len(line)
            match _parse(line):
                case [int(i), int(k), int(seed), float(output) | int(output)] if (
                    0 <= i < n_designs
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

    def append(self, runs: Runs, outputs: list[float], sync: bool) -> None:
        """If the disk is full, this raises and keeps the lines for the next call."""
        self._unwritten += _lines(*runs, outputs)
        if not self._lock.is_locked:
            self._take_up_again()
        self._write(sync)

    def _take_up_again(self) -> None:
        self._acquire()
        with self.path.open("rb") as file:
            file.seek(self._size - 1)
            end = file.read(len(self._unwritten) + _LONGEST_LINE)
        # Whole lines past our last must be our own, from a write that failed.
        whole_lines = end[: end.rfind(b"\n") + 1]
        if not whole_lines or not (b"\n" + self._unwritten).startswith(whole_lines):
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

    def close(self) -> None:
        try:
            if self._lock.is_locked and (self._unwritten or self._unsynced):
                self._write(sync=True)
        finally:
            self._lock.release()


def _parse(line: bytes) -> Any:
    try:
        return json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
