"""Pictures of a comparison, and of a training run."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rs_agents.output import literal, save_figure
from rs_agents.pictures import Picture
from rs_gym.atomic import PathLike
from rs_train.evaluation.reports import heading
from rs_train.evaluation.results import Results

_MOST_RANKS = 20


def plot_comparison(comparison: Results, path: PathLike | None) -> Figure:
    panels = [_draw_pcs, _draw_shares]
    if len(comparison[0].curve) > 1:
        panels.insert(1, draw_curves)
    if comparison[0].cost_curve:
        panels.insert(1, _draw_cost_curves)
    figure = Picture(4.4 * len(panels), 4)
    figure.suptitle(heading(comparison), fontsize=11)
    for draw, axes in zip(panels, figure.subplots(1, len(panels)), strict=True):
        draw(axes, comparison)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    if path is not None:
        save_figure(figure, path)
    return figure


def _draw_pcs(axes: Axes, comparison: Results) -> None:
    for place, result in enumerate(comparison):
        axes.errorbar(result.pcs, place, xerr=2 * result.stderr, fmt="o", color=f"C{place}")
    axes.set_yticks(range(len(comparison)), [literal(result.agent) for result in comparison])
    axes.set(xlabel="PCS ± 2 standard errors", ylim=(len(comparison) - 0.5, -0.5))


def draw_curves(axes: Axes, comparison: Results) -> None:
    _draw_against(axes, comparison, "budget", [result.curve for result in comparison])


def _draw_cost_curves(axes: Axes, comparison: Results) -> None:
    curves = [[point[1:] for point in result.cost_curve] for result in comparison]
    _draw_against(axes, comparison, "mean samples", curves)


def _draw_against(axes: Axes, comparison: Results, label: str, curves: list[Any]) -> None:
    for place, (result, curve) in enumerate(zip(comparison, curves, strict=True)):
        budgets, pcs, stderr = np.array(curve).T
        axes.plot(budgets, pcs, ".-", color=f"C{place}", label=literal(result.agent))
        axes.fill_between(budgets, pcs - stderr, pcs + stderr, color=f"C{place}", alpha=0.15, lw=0)
    if comparison.target_pcs is not None:
        axes.axhline(comparison.target_pcs, color="grey", linestyle=":")
    axes.set(xlabel=label, ylabel="PCS")
    axes.legend(frameon=False, fontsize=9)


def _draw_shares(axes: Axes, comparison: Results) -> None:
    for place, result in enumerate(comparison):
        shares = result.shares_by_rank[:_MOST_RANKS]
        axes.plot(
            np.arange(1, len(shares) + 1),
            shares,
            ".-",
            color=f"C{place}",
            label=literal(result.agent),
        )
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="true rank of the alternative (1 is best)", ylabel="share of the samples")
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False, fontsize=9)


def plot_learning_curve(history: list[dict[str, Any]], path: PathLike) -> None:
    """Each round's held-out gain over KG. Untrained weights are off the scale, and left out."""
    figure = Picture(6.4, 3.6)
    axes = figure.subplots()
    for method in dict.fromkeys(entry["method"] for entry in history if entry["method"] != "start"):
        points = [
            (e["seconds"] / 60, e["gain"], e["stderr"]) for e in history if e["method"] == method
        ]
        minutes, gains, errors = np.array(points).T
        axes.errorbar(minutes, gains, 2 * errors, fmt="o-", markersize=3, label=method)
    axes.axhline(0, color="grey", linestyle=":")
    axes.set(xlabel="minutes of training", ylabel="held-out PCS less KG's")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    save_figure(figure, path)
