"""Infos for recorders, which store each key as an array and so need it at every step."""

import inspect
import sys
from typing import Any

import numpy as np

from rs_gym.problem import Problem


def blank_info(problem: Problem, knows_truth: bool) -> dict[str, Any]:
    """The last step's keys, shapes and types, with nothing of the episode in them."""
    n_alternatives, selected = (
        problem.n_alternatives,
        np.full(problem.top, -1) if problem.top > 1 else -1,
    )
    info: dict[str, Any] = {"selected": selected, "designs": np.full(n_alternatives, -1)}
    if knows_truth:
        info |= {
            "true_means": np.zeros(n_alternatives),
            "opportunity_cost": 0.0,
            "is_success": False,
        }
    return info if problem.sample_cost is None else info | {"samples": 0}


def minari_is_recording() -> bool:
    """Whether a Minari collector that records infos is among the callers.

    It gives the environment no sign, and fails at an episode's last step if new keys appear there.
    """
    collector = getattr(sys.modules.get("minari"), "DataCollector", None)
    frame = inspect.currentframe() if collector else None
    while frame is not None:
        if frame.f_code is collector.reset.__code__:  # type: ignore[union-attr]
            return getattr(frame.f_locals["self"], "_record_infos", True)
        frame = frame.f_back
    return False
