"""The result of a selection."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rs_agents.output import csv_bytes, design_label, literal, save_figure, text_table
from rs_agents.study.model.posterior import Posterior
from rs_agents.study.planner import Planner
from rs_gym._support import Floats, Ints
from rs_gym.atomic import PathLike, write_atomically
from rs_gym.envs.rendering import LEADER_COLOUR, RIVAL_COLOUR

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT_VERSION = 1
_CONTENTION = 2.0  # standard errors behind the selection
_IDENTICAL = (
    "\nEach design's runs were identical. The simulator may ignore its seed, or have no noise; "
    "or an event may be too rare to have shown."
)


@dataclass(frozen=True, eq=False, repr=False)
class Choice:
    """The selected design, and the evidence. Arrays follow the order of `designs`, in your sign.

    Attributes:
        index: The selected design's place in `designs`.
        confidence: The probability that it is the best, or within `delta` of the best.
        means, stderrs, counts: Each design's plain sample mean, its standard error and its count.
            They are NaN where there are too few samples.
        gaps, gap_stderrs: How far each design is estimated to be behind the selected one, with
            common random numbers taken out. This is sharper than a difference of `means`, whose
            designs saw different numbers of seeds.
        in_contention: Its index, and those of designs that may still beat it by more than `delta`.
        tied: Indices of the other designs that matched its output on every seed that they shared,
            with three different values or more.
    """

    designs: Sequence[Any]
    index: int
    confidence: float
    means: Floats
    stderrs: Floats
    counts: Ints
    gaps: Floats
    gap_stderrs: Floats
    in_contention: Ints
    tied: Ints
    minimize: bool
    delta: float

    @property
    def best(self) -> Any:
        return self.designs[self.index]

    @property
    def contenders(self) -> list[Any]:
        """The designs still in contention, the selected one first."""
        return [self.designs[index] for index in self.in_contention]

    @property
    def runs_were_identical(self) -> bool:
        """Whether designs were run again, and each always gave the same output."""
        repeated = self.counts > 1
        return bool(repeated.any() and not self.stderrs[repeated].any())

    def _ranked(self) -> Ints:
        return np.lexsort((self.gaps, np.arange(len(self.gaps)) != self.index))

    def _statuses(self) -> np.ndarray:
        statuses = np.full(len(self.gaps), "", dtype=object)
        statuses[self.in_contention] = "in contention"
        statuses[self.tied] = "tied"
        statuses[self.index] = "selected"
        return statuses

    def _headline(self) -> str:
        claim = f"within {self.delta:g} of the best" if self.delta else "the best"
        tie = f", in a tie with {len(self.tied):,} more" if len(self.tied) else ""
        return (
            f"Design {self.index} is selected{tie}. It is {claim} with confidence "
            f"{min(self.confidence, 0.999):.3f}, after {self.counts.sum():,} samples."
        )

    def table(self, most: int = 20) -> str:
        """The leading designs as text."""
        statuses = self._statuses()
        rows = [
            {
                "design": design_label(self.designs[i], 50),
                "index": str(i),
                "samples": f"{self.counts[i]:,}",
                "mean": _with_error(self.means[i], self.stderrs[i]),
                "behind by": ""
                if i == self.index
                else _with_error(self.gaps[i], self.gap_stderrs[i]),
                "status": statuses[i],
            }
            for i in self._ranked()[:most].tolist()
        ]
        hidden = len(self.designs) - len(rows)
        more = f"\n{hidden:,} more; {len(self.in_contention):,} in all are in contention." * (
            hidden > 0
        )
        note = _IDENTICAL * self.runs_were_identical
        return f"{self._headline()}{note}\n{text_table(rows)}{more}"

    def save(self, path: PathLike) -> None:
        """Write a CSV file with a row for every design."""
        statuses = self._statuses()
        columns = {
            "mean": self.means,
            "stderr": self.stderrs,
            "gap": self.gaps,
            "gap_stderr": self.gap_stderrs,
        }
        rows = [
            {"index": i, "design": design_label(design), "count": int(self.counts[i])}
            | {name: None if np.isnan(x[i]) else float(x[i]) for name, x in columns.items()}
            | {"status": statuses[i], "confidence": self.confidence if i == self.index else None}
            | {"format_version": FORMAT_VERSION}
            for i, design in enumerate(self.designs)
        ]
        write_atomically(path, csv_bytes(rows))

    def plot(self, path: PathLike | None = None, most: int = 20) -> Figure:
        """Draw the leading designs' gaps and counts; with `path`, save the picture."""
        from rs_agents.pictures import Picture

        shown = self._ranked()[:most]
        places = np.arange(len(shown))
        palette = {"selected": LEADER_COLOUR, "": "#999999"}
        statuses = self._statuses()[shown]
        colours = [palette.get(status, RIVAL_COLOUR) for status in statuses]
        figure = Picture(9, 1.9 + 0.25 * len(shown))
        figure.suptitle(self._headline(), fontsize=10)
        gaps, counts = figure.subplots(1, 2, sharey=True, width_ratios=[2, 1])
        margins = _CONTENTION * self.gap_stderrs[shown]
        gaps.axvline(0, color="grey", linestyle=":")
        gaps.hlines(places, self.gaps[shown] - margins, self.gaps[shown] + margins, colors=colours)
        for status in dict.fromkeys(statuses):
            own, colour = statuses == status, palette.get(status, RIVAL_COLOUR)
            gaps.scatter(
                self.gaps[shown][own], places[own], c=colour, zorder=3, label=status or "behind"
            )
        figure.legend(loc="outside lower center", ncols=4, frameon=False)
        gaps.set_yticks(
            places, [literal(design_label(self.designs[i], 36)) for i in shown.tolist()]
        )
        gaps.set(
            xlabel="behind the selected design, ± 2 standard errors", ylim=(len(shown) - 0.5, -0.5)
        )
        counts.barh(places, self.counts[shown], color=colours)
        counts.set_xlabel("samples")
        if path is not None:
            save_figure(figure, path)
        return figure

    def __repr__(self) -> str:
        return self.table()


def _with_error(value: float, error: float) -> str:
    """As many digits as the error justifies."""
    if not error > 0:
        return f"{value:.6g}" if np.isfinite(value) else ""
    digits = int(
        np.clip(np.floor(np.log10(abs(value) + error)) - np.floor(np.log10(error)) + 2, 2, 15)
    )
    return f"{value:.{max(digits, 3)}g} ± {float(f'{error:.2g}'):g}"


def make_choice(planner: Planner, designs: Sequence[Any]) -> Choice:
    selected, fit, inside = planner.selected(), planner.model.fit, planner.alternatives
    sign, delta = planner.settings.sign, planner.settings.goal.delta
    posterior, index = Posterior(fit, delta, selected), int(planner.indices[selected[0]])
    counts = fit.counts[0, inside].astype(np.int64)
    variances = np.where(counts > 1, fit.variances[0, inside], np.nan)
    gaps = np.where(counts > 0, posterior.evidence.gaps[0, inside], np.nan)
    gap_stderrs = posterior.gap_errors()[0, inside]
    tied = _tied_with(planner, index)
    gaps[tied] = 0.0
    contending = ~(gaps + delta > _CONTENTION * gap_stderrs)
    contending[tied], contending[index] = True, False
    rivals = np.flatnonzero(contending)
    return Choice(
        designs=designs,
        index=index,
        confidence=float(posterior.confidence()[0]),
        means=np.where(counts > 0, sign * fit.means[0, inside] + 0.0, np.nan),
        stderrs=np.sqrt(variances / np.maximum(counts, 1)),
        counts=counts,
        gaps=gaps,
        gap_stderrs=gap_stderrs,
        in_contention=np.append(index, rivals[np.argsort(gaps[rivals], kind="stable")]),
        tied=tied,
        minimize=sign < 0,
        delta=delta,
    )


def _tied_with(planner: Planner, index: int) -> Ints:
    """Agreement on 0s and 1s, or on one steady value, is too easily chance."""
    indices, replications, outputs = planner.results()
    paired, n = planner.model.log.paired, planner.problem.n_alternatives
    own = (indices == index) & (paired.start <= replications) & (replications < paired.stop)
    reference = np.full(replications.max() + 1, np.nan)
    reference[replications[own]] = outputs[own]
    differs = ~np.isnan(reference[replications]) & (reference[replications] != outputs)
    is_clean = np.bincount(indices[differs], minlength=n) == 0
    is_clean[index] = False
    matched = is_clean[indices] & (reference[replications] == outputs)
    designs = np.unique(np.c_[indices[matched], outputs[matched]], axis=0)[:, 0].astype(np.int64)
    return np.flatnonzero(np.bincount(designs) > 2)
