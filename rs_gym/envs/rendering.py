"""Pictures of one episode's belief, in the user's sign. They never show the truth."""

import numpy as np

from rs_gym._support import Floats, Ints
from rs_gym.beliefs import Belief
from rs_gym.goals import posterior_pcs

MOST_SHOWN = 50
_BAR_WIDTH = 40
LEADER_COLOUR, RIVAL_COLOUR = "#d95f02", "#1b6ca8"


def _shown(
    belief: Belief, index: int, sign: float
) -> tuple[Ints, Floats, Floats, Floats, Ints, str]:
    """The top alternatives, their means, standard deviations and counts; the leaders; a title."""
    one = belief.take(np.array([index]))
    shown = np.sort(np.argsort(-one.posterior_mean[0], kind="stable")[:MOST_SHOWN])
    leading = one.leading()[0]
    claim = (
        f"{leading[0]} leads, and is best" if one.top == 1 else f"the {one.top} leaders are right"
    )
    title = (
        f"{one.remaining[0]:.0f} samples left; {claim} with probability {posterior_pcs(one)[0]:.2f}"
    )
    if one.sample_cost is not None:
        title += f"\nEach sample costs {one.sample_cost:g}; action {one.n_alternatives} stops"
    if len(shown) < one.n_alternatives:
        title += f" (top {len(shown)} of {one.n_alternatives:,})"
    mean, sd = sign * one.posterior_mean[0, shown], np.sqrt(one.posterior_var[0, shown])
    return shown, mean, sd, one.counts[0, shown], leading, title


def as_text(belief: Belief, index: int, sign: float) -> str:
    shown, means, sds, counts, leading, title = _shown(belief, index, sign)
    low, high = (means - 2 * sds).min(), (means + 2 * sds).max()
    ends = np.stack([means - 2 * sds, means, means + 2 * sds], axis=1)
    columns = np.rint((ends - low) / ((high - low) or 1) * (_BAR_WIDTH - 1)).astype(int)
    lines = [title, f"{'':>7} {'count':>6} {'mean':>11} {'sd':>9}  mean ± 2 sd"]
    for i, mean, sd, count, (left, at, right) in zip(
        shown, means, sds, counts, columns, strict=True
    ):
        bar = " " * left + "-" * (at - left) + "o" + "-" * (right - at)
        label = f"{'*' if i in leading else ''}{i}"
        lines.append(f"{label:>7} {count:6.0f} {mean:11.5g} {sd:9.3g}  {bar}")
    return "\n".join(lines) + "\n"


def as_image(belief: Belief, index: int, sign: float) -> np.ndarray:
    """An RGB frame of 480 x 640."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    shown, means, sds, counts, leading, title = _shown(belief, index, sign)
    colours = np.where(np.isin(shown, leading), LEADER_COLOUR, RIVAL_COLOUR).tolist()
    places = np.arange(len(shown))
    figure = Figure(figsize=(6.4, 4.8), dpi=100)
    # Fixed margins keep the axes still from frame to frame.
    top, bottom = figure.subplots(
        2,
        1,
        sharex=True,
        height_ratios=[2, 1],
        gridspec_kw={"left": 0.14, "right": 0.97, "top": 0.9},
    )
    top.vlines(places, means - 2 * sds, means + 2 * sds, colors=colours, linewidth=2)
    top.scatter(places, means, c=colours, zorder=3)
    top.set_title(title, fontsize=10)
    top.set_ylabel("posterior mean ± 2 sd")
    bars = bottom.bar(places, counts, color=colours)
    few = len(shown) <= 20
    if few:
        bottom.bar_label(bars, fmt="%.0f", fontsize=8)
    bottom.set(xlabel="alternative", ylabel="samples", ylim=(0, 1.25 * counts.max(initial=4)))
    bottom.set_xticks(places, shown, fontsize=9 if few else 6, rotation=0 if few else 90)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()


class Window:
    """Shows frames in a matplotlib window or, where there can be none, as text in the terminal."""

    def __init__(self, frames_per_second: float):
        from matplotlib import pyplot

        self._pyplot, self._pause = pyplot, 1 / frames_per_second
        self._figure = pyplot.figure(figsize=(6.4, 4.8), dpi=100)
        self._image = self._figure.figimage(np.zeros((480, 640, 3), np.uint8))

    def show(self, belief: Belief, sign: float) -> None:
        if self._figure.canvas.required_interactive_framework is None:
            print(as_text(belief, 0, sign))
        else:
            self._image.set_data(as_image(belief, 0, sign))
            self._figure.canvas.draw_idle()
            self._pyplot.pause(self._pause)

    def close(self) -> None:
        self._pyplot.close(self._figure)
