"""A map of what policies do with three alternatives, over the two mean differences."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from rs_agents import Policy
from rs_agents.exact.solution import belief_with_means
from rs_agents.output import literal, save_figure
from rs_agents.pictures import Picture
from rs_agents.specs import as_policy
from rs_gym import Problem
from rs_gym._support import checks
from rs_gym.atomic import PathLike

_COLOURS = ("#1b6ca8", "#f0a04b", "#5aa469", "#bbbbbb")
_ACTIONS = ("sample 0", "sample 1", "sample 2", "stop")
_POINTS = 120
_REACH = 2.0  # standard deviations of a difference


def plot_action_map(
    agents: Sequence[str | Policy],
    problem: Problem,
    counts: Sequence[int],
    path: PathLike | None = None,
) -> Figure:
    """A panel for each agent, coloured by the alternative that it samples next.

    Args:
        counts: The samples that each of the three has had, the warm-up included.
    """
    if problem.n_alternatives != 3 or problem.noise_var is None or len(counts) != 3:
        raise ValueError("an action map needs three alternatives, known noise and three counts")
    taken = np.array([checks.whole_number("a count", count, problem.n0) for count in counts])
    if taken.sum() >= problem.budget:
        raise ValueError(f"the counts must sum to less than the budget, {problem.budget}")
    variances = belief_with_means(problem, np.zeros((1, 3)), taken).posterior_var[0]
    reach = _REACH * np.sqrt(variances[0] + variances[1:].max())
    x, y = np.meshgrid(*[np.linspace(-reach, reach, _POINTS)] * 2)
    belief = belief_with_means(problem, np.column_stack([0 * x.ravel(), x.flat, y.flat]), taken)

    figure = Picture(max(3 * len(agents), 5.5), 3.8)
    panels = figure.subplots(1, len(agents), sharey=True, squeeze=False)[0]
    for agent, axes in zip(agents, panels, strict=True):
        policy = as_policy(agent, problem)
        policy.reset(belief.n_episodes, np.random.default_rng(0))
        actions = policy.checked_act(belief).reshape(x.shape)
        axes.pcolormesh(x, y, actions, cmap=ListedColormap(_COLOURS), vmin=0, vmax=3)
        lines = np.array([[-1, 0, 1, 0, 0], [0, 0, 1, 0, -1]]) * (
            reach if problem.top == 1 else -reach
        )
        axes.plot(*lines, color="white", linewidth=1)
        axes.set(title=literal(policy.name), xlabel="m₁ − m₀", aspect="equal")
    panels[0].set_ylabel("m₂ − m₀")
    figure.suptitle(
        f"Counts {taken.tolist()}, {belief.remaining[0]:.0f} samples left. "
        "The selection changes at the white lines.",
        fontsize=10,
    )
    patches = [
        Patch(color=colour, label=_ACTIONS[i])
        for i, colour in enumerate(_COLOURS[: problem.n_actions])
    ]
    figure.legend(handles=patches, loc="outside lower center", ncols=4, frameon=False)
    if path is not None:
        save_figure(figure, path)
    return figure
