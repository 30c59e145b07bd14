"""Results as data frames. Importing this imports pandas."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rs_gym._support import checks


def as_frame(
    results: Iterable[Any], summaries: Sequence[dict[str, Any]], rows: str
) -> pd.DataFrame:
    """`results` are `Evaluation`s, and `summaries` their rows for `"agents"`."""
    if checks.one_of("rows", rows, ("agents", "episodes", "budgets", "costs")) == "agents":
        frame = pd.DataFrame(summaries)
        # A figure that no agent has would otherwise make a column of None.
        return frame.astype({name: float for name in frame if frame[name].isna().all()})
    part = {"episodes": _episodes, "budgets": _budgets, "costs": _costs}[rows]
    return pd.concat(map(part, results), ignore_index=True)


def _episodes(result: Any) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "agent": result.agent,
            "episode": np.arange(result.scores.size),
            "score": result.scores,
            "opportunity_cost": result.costs,
            "samples": result.samples.astype(int),
        }
    )


def _budgets(result: Any) -> pd.DataFrame:
    return pd.DataFrame({"agent": result.agent, **point._asdict()} for point in result.curve)


def _costs(result: Any) -> pd.DataFrame:
    if not result.cost_curve:
        raise ValueError("rows='costs' needs a scenario with a sample_cost")
    return pd.DataFrame({"agent": result.agent, **point._asdict()} for point in result.cost_curve)
