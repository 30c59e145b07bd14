"""For `kills.py`: importing this loads all that a study needs, compiled kernels included."""

import distributed  # noqa: F401

from rs_agents import select_best

select_best(lambda design, seed: seed % 7, range(8), 100, progress=False)
