"""Writing a file so that a kill, a full disk or another run leaves the earlier one whole."""

import os
import uuid
from collections.abc import Iterable
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

PathLike = str | os.PathLike[str]

_JOURNAL_MARK = b'{"format": "rs-gym journal"'


def write_atomically(path: PathLike, content: bytes) -> None:
    """Write any output. It never takes the place of a journal."""
    check_not_journal(path)
    replace_with(path, [content])


def check_not_journal(path: PathLike) -> None:
    if Path(path).is_file():
        with Path(path).open("rb") as file:
            if _JOURNAL_MARK in file.read(64):
                raise ValueError(f"{path} is the journal of a study: choose another file")


def replace_with(path: PathLike, pieces: Iterable[bytes], sync: bool = True) -> None:
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("xb") as file:
            file.writelines(pieces)
            file.flush()
            if sync:
                os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def locked(path: PathLike) -> BaseFileLock:
    """A held lock beside `path`, which keeps other runs out until its release or this one's end."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(f"{target}.lock", timeout=0, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(f"{target} is in use by another run") from None
    return lock
