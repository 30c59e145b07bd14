"""The versions that a result came from."""

import platform
from importlib.metadata import PackageNotFoundError, version

from rs_gym import __version__

_LIBRARIES = "gymnasium", "numba", "numpy", "sb3-contrib", "stable-baselines3", "torch"


def versions() -> dict[str, str]:
    found = {"rs-gym": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        try:
            found[library] = version(library)
        except PackageNotFoundError:  # an extra
            continue
    return found
