"""A figure that needs no pyplot. Importing this imports matplotlib, which is slow."""

import io

from matplotlib.figure import Figure


class Picture(Figure):
    """A notebook shows it by itself. It shows a plain `Figure` only once pyplot has run."""

    def __init__(self, width: float, height: float):
        super().__init__(figsize=(width, height), dpi=120, layout="constrained")

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.savefig(png, format="png")
        return png.getvalue()
