"""An experiment's learning curves."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes

from rs_agents.output import literal, save_figure
from rs_agents.pictures import Picture
from rs_gym.atomic import PathLike
from rs_train.evaluation.compare import Comparison
from rs_train.experiment.intervals import across_seeds

_PANELS_IN_A_ROW = 3
_COLOURS = colormaps["tab20"]([*range(0, 20, 2), *range(1, 20, 2)])
_DASHES = ":", "-", "--", "-.", (0, (6, 2, 1, 2, 1, 2)), (0, (1, 4))


def plot_curves(
    checks: pd.DataFrame, baselines: Mapping[str, Comparison], by_steps: bool, path: PathLike | None
) -> Picture:
    """Gains over KG, since each seed has held-out episodes of its own."""
    columns = min(len(baselines), _PANELS_IN_A_ROW)
    rows = -(-len(baselines) // columns)
    figure = Picture(4.4 * columns + 1.6, 3.6 * rows)
    checks = checks.assign(spent=checks["steps"] if by_steps else checks["seconds"] / 60)
    for place, (scenario, comparison) in enumerate(baselines.items(), 1):
        axes = figure.add_subplot(rows, columns, place)
        learners = checks[checks["scenario"] == scenario].groupby("agent", sort=False)
        for (_, learner), colour in zip(learners, cycle(_COLOURS)):
            _draw_learner(axes, learner, colour)
        for result, dashes in zip(comparison, cycle(_DASHES)):
            gain = comparison.difference(result.agent, "kg").mean
            axes.axhline(gain, color="#444444", lw=1, ls=dashes, label=literal(result.agent))
        axes.set(title=scenario, ylabel="held-out PCS less KG's")
        axes.set_xlabel("steps" if by_steps else "minutes of training")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    if path is not None:
        save_figure(figure, path)
    return figure


def _draw_learner(axes: Axes, checks: pd.DataFrame, colour: np.ndarray) -> None:
    """The mean across seeds and its interval. Seeds are checked at slightly different times."""
    seeds = [run for _, run in checks.groupby("seed")]
    spent = max(seeds, key=len)["spent"].to_numpy()
    gains = np.array([np.interp(spent, run["spent"], run["gain"]) for run in seeds])
    curve = pd.DataFrame(across_seeds([at_a_check]) for at_a_check in gains.T)
    axes.plot(spent, curve["mean"], ".-", color=colour, label=checks["agent"].iloc[0])
    axes.fill_between(spent, curve["mean_low"], curve["mean_high"], color=colour, alpha=0.2, lw=0)
