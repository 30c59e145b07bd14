"""An experiment's figures, and their files."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rs_agents.output import csv_bytes, text_table
from rs_gym._support import Floats, checks
from rs_gym.atomic import PathLike, write_atomically
from rs_train.evaluation.compare import Comparison
from rs_train.evaluation.reports import SUFFIXES
from rs_train.experiment.curves import plot_curves
from rs_train.experiment.intervals import STATISTICS, across_seeds
from rs_train.experiment.recipe import OVERALL, ExperimentRecipe
from rs_train.resuming import as_stored
from rs_train.typesetting import TYPESETTERS
from rs_train.versions import versions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT_VERSION = 1
_OF_A_RUN = ["scenario", "agent", "seed"]
_OF_A_CHECK = ["done", "steps", "seconds", "pcs", "gain", "stderr"]
_NOTE = (
    "Gap closed is the share of the way from EA's PCS to KG's. Brackets are 95% bootstrap "
    "intervals across seeds, on the same test episodes."
)


@dataclass(frozen=True, eq=False, repr=False)
class ExperimentResults:
    """What `run_experiment` returns. Print it for a table.

    Attributes:
        runs: A record of each run, with its recipe, its learning curve and the versions.
        baselines: The comparison of the baselines on each scenario.
    """

    recipe: ExperimentRecipe
    runs: Sequence[dict[str, Any]]
    baselines: Mapping[str, Comparison]

    def to_frame(self, rows: str = "agents") -> pd.DataFrame:
        """A row for each of the `"agents"` on each scenario, of the `"runs"`, or of their held-out
        `"checks"`."""
        if checks.one_of("rows", rows, ("agents", "runs", "checks")) == "agents":
            return self._summary.copy()
        if rows == "runs":
            return pd.DataFrame(self.runs)[[*_OF_A_RUN, "pcs", "stderr", "opportunity_cost"]]
        checked = pd.DataFrame(run | check for run in self.runs for check in run["history"])
        return checked[_OF_A_RUN + _OF_A_CHECK]

    def _pcs(self, scenario: str, agent: str) -> Floats:
        if agent not in self.recipe.learners:
            return np.array([self.baselines[scenario][agent].mean_return])
        return np.array(
            [r["pcs"] for r in self.runs if (r["scenario"], r["agent"]) == (scenario, agent)]
        )

    def _gap_closed(self, scenario: str, agent: str) -> Floats:
        """NaN where KG is not clearly ahead of EA."""
        gap = self.baselines[scenario].difference("kg", "ea")
        ahead = self._pcs(scenario, agent) - self._pcs(scenario, "ea")
        return ahead / (gap.mean if gap.mean > 3 * gap.stderr else np.nan)

    @cached_property
    def _summary(self) -> pd.DataFrame:
        names, rows = list(self.recipe.scenarios), []
        groups = {name: [name] for name in names} | ({OVERALL: names} if len(names) > 1 else {})
        for group, scenarios in groups.items():
            for agent in [*self.recipe.learners, *self.recipe.all_baselines]:
                seeds = len(self.recipe.seeds) * (agent in self.recipe.learners)
                rows.append({"scenario": group, "agent": agent, "seeds": seeds})
                for measure, score in {"pcs": self._pcs, "gap_closed": self._gap_closed}.items():
                    if group != OVERALL or measure != "pcs":  # scenarios differ in their scale
                        figures = across_seeds([score(name, agent) for name in scenarios])
                        rows[-1] |= {f"{measure}_{k}": value for k, value in figures.items()}
        return pd.DataFrame(rows)

    def _cells(self) -> list[dict[str, str]]:
        def cell(row: Any, name: str, form: str) -> str:
            value, low, high = (row[name + end] for end in ("", "_low", "_high"))
            interval = "" if np.isnan(low) else f" [{low:{form}}, {high:{form}}]"
            return "" if np.isnan(value) else f"{value:{form}}{interval}"

        labels = dict(zip(STATISTICS, ("mean", "IQM"), strict=True))
        return [
            {"scenario": row["scenario"], "agent": row["agent"]}
            | {f"{label} PCS": cell(row, f"pcs_{k}", ".4f") for k, label in labels.items()}
            | {f"{v} gap closed": cell(row, f"gap_closed_{k}", ".1%") for k, v in labels.items()}
            for row in self._summary.to_dict("records")
        ]

    def table(self) -> str:
        heading = f"Seeds: {len(self.recipe.seeds)}. Test episodes: {self.recipe.episodes:,}."
        if any(each.scenario.problem.sample_cost for each in self.baselines.values()):
            heading += " PCS is less the cost of the samples."
        return f"{heading}\n{text_table(self._cells())}\n{_NOTE}"

    def save(self, path: PathLike) -> None:
        """Write a .csv, .md or .tex table; or a .json file, with the recipe and every run."""
        suffix = checks.one_of("the results file's ending", Path(path).suffix.lower(), SUFFIXES)
        rows = json.loads(self._summary.to_json(orient="records", double_precision=15))
        version = {"format_version": FORMAT_VERSION}
        if suffix in TYPESETTERS:
            content = TYPESETTERS[suffix](self._cells()).encode()
        elif suffix == ".csv":
            content = csv_bytes([row | version for row in rows])
        else:
            about = {"versions": versions(), "recipe": as_stored(self.recipe.model_dump())}
            whole = version | about | {"agents": rows, "runs": self.runs}
            content = json.dumps(whole, indent=2).encode()
        write_atomically(path, content)

    def plot(self, path: PathLike | None = None) -> Figure:
        """Draw the learning curves against the baselines; with `path`, save the picture."""
        by_steps = all(run["recipe"]["minutes"] is None for run in self.runs)
        return plot_curves(self.to_frame("checks"), self.baselines, by_steps, path)

    def __repr__(self) -> str:
        return self.table()
