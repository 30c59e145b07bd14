"""Store replications of simoptlib's (s, S) inventory model, for own_simulator.py.

simoptlib pins numpy, so run this in a virtual environment of its own, with simoptlib 1.3.
"""

from pathlib import Path

import numpy as np
from mrg32k3a.mrg32k3a import MRG32k3a
from simopt.models.sscont import SSCont, SSContConfig

DESIGNS = [(s, s + q) for s in range(300, 701, 100) for q in (50, 150, 300, 500)]
ROWS = 1000


def cost(s, order_up_to, replication):
    factors, model = SSContConfig(s=s, S=order_up_to), SSCont()
    streams = [MRG32k3a(s_ss_sss_index=[0, j, replication]) for j in range(2)]
    responses = model.replicate(factors, streams)[0]
    return sum(responses[f"avg_{part}_costs"] for part in ("backorder", "order", "holding"))


if __name__ == "__main__":
    path = Path(__file__).parents[1] / "out" / "inventory.csv"
    path.parent.mkdir(exist_ok=True)
    np.savetxt(path, [[cost(*design, k) for design in DESIGNS] for k in range(ROWS)], delimiter=",")
