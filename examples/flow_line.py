"""The best of 3,249 flow lines, with a compiled simulator that answers a batch in one call.

Three stations in a row have exponential service and blocking after service. A design shares out 20
units of service rate and 20 places before the second and third stations. The model is from Li, Fan
and Hong (arXiv 2303.02951). The best are (6, 7, 7, 12, 8) and (7, 7, 6, 8, 12).
"""

import numba
import numpy as np

from rs_agents import select_best

JOBS, COUNTED = 1050, 50
DESIGNS = [
    (r1, r2, 20 - r1 - r2, b2, 20 - b2)
    for r1 in range(1, 19)
    for r2 in range(1, 20 - r1)
    for b2 in range(1, 20)
]


@numba.njit(nogil=True, error_model="numpy")
def throughputs(design, work):
    """One design's throughput in each replication. `work` is (jobs, stations, replications)."""
    r1, r2, r3, b2, b3 = design
    exits = np.zeros((3, 32, work.shape[2]))  # each station's latest exit times, in a ring
    start = np.zeros(work.shape[2])
    for job in range(JOBS):
        now, last = job & 31, (job - 1) & 31
        # A job leaves a station only once the job `capacity` ahead has left the next.
        room2, room3 = exits[1, (job - b2) & 31], exits[2, (job - b3) & 31]
        for k in range(work.shape[2]):
            first = max(exits[0, last, k] + work[job, 0, k] / r1, room2[k])
            second = max(max(exits[1, last, k], first) + work[job, 1, k] / r2, room3[k])
            third = max(exits[2, last, k], second) + work[job, 2, k] / r3
            exits[0, now, k], exits[1, now, k], exits[2, now, k] = first, second, third
        if job == JOBS - COUNTED - 1:
            start[:] = exits[2, now]
    return COUNTED / (exits[2, (JOBS - 1) & 31] - start)


def simulate(designs, seeds):
    outputs = np.empty(len(designs))
    for run, (design, seed) in enumerate(zip(designs, seeds, strict=True)):
        work = np.random.default_rng(seed).standard_exponential((JOBS, 3, 1))
        outputs[run] = throughputs(design, work)[0]
    return outputs


if __name__ == "__main__":
    print(select_best(simulate, DESIGNS, 50 * len(DESIGNS), batched=True, seed=0).table(8))
