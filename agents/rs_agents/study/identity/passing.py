"""Values that belong to one process, and are no setting of a model."""

import re
import tempfile
import time
from datetime import datetime
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID

_MACHINERY = (
    *("_io", "_queue", "_thread", "asyncio", "concurrent", "distributed", "filelock", "itertools"),
    *("logging", "multiprocessing", "numpy.random", "os", "queue", "random", "rich", "socket"),
    *("sqlite3", "ssl", "subprocess", "tempfile", "threading", "torch._C", "tqdm", "weakref"),
    *("_pytest", "ipykernel", "matplotlib", "unittest", "rs_agents.study"),
)
_MACHINERY_PREFIXES = tuple(f"{module}." for module in _MACHINERY)
# A script may read the clock a little before it imports this.
_BEGAN, _COUNTER_BEGAN = time.time() - 600, time.perf_counter() - 600
_STOPWATCH = re.compile(r"[._](start(ed)?|t0|tic)(_?time|_at)?$", re.IGNORECASE)


def is_machinery(value: Any) -> bool:
    """Locks, random generators, files, pools, loggers and the like."""
    return f"{type(value).__module__}.".startswith(_MACHINERY_PREFIXES)


def is_stamp(name: str, value: Any) -> bool:
    """A reading of the clock or a random id, which no two processes share."""
    if isinstance(value, datetime):  # a day either way, for the time zone
        return bool(value.microsecond) and _BEGAN - 86400 < value.timestamp() < time.time() + 86400
    if type(value) is float:
        timed = _STOPWATCH.search(name) and value != round(value, 5)  # the counter may be small
        counted = timed and _COUNTER_BEGAN < value <= time.perf_counter()
        return bool(counted) or _BEGAN < value <= time.time()
    return isinstance(value, UUID) and value.version in (1, 4)


def spelling(value: Any) -> str:
    """Of a scalar or a path, less the random name that `tempfile` gives a file or a folder."""
    if isinstance(value, str | PurePath):
        drawn = str(Path(tempfile.gettempdir(), "tmp"))
        if (text := str(value)).startswith(drawn):
            return drawn + re.sub(r"^\w{8}\b", "", text.removeprefix(drawn))
    return repr(value)
