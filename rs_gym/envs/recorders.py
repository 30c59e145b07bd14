"""Infos for recorders, which store each key as an array and so need it at every step."""

import inspect
import sys
from typing import Any

import numpy as np


def blank_info(n_alternatives: int, knows_truth: bool) -> dict[str, Any]:
    """The last step's keys, shapes and types, with nothing of the episode in them."""
    info: dict[str, Any] = {"selected": -1, "designs": np.full(n_alternatives, -1)}
    if knows_truth:
        info |= {
            "true_means": np.zeros(n_alternatives),
            "opportunity_cost": 0.0,
            "is_success": False,
        }
    return info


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
