"""Samples from a user's function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rs_gym._support import Floats, Ints, Keys, randomness
from rs_gym._support.checks import MAX_MAGNITUDE
from rs_gym.worlds.base import Instances, World


class SimulatorError(ValueError):
    """A simulator raised, exited or died, or returned something that is not a finite number."""


def run_simulator(simulate: Callable[[Any, int], Any], design: Any, seed: int) -> float:
    """One checked replication."""
    try:
        result = simulate(design, seed)
    except (Exception, SystemExit) as error:
        raise SimulatorError(
            f"the simulator raised {error!r} for design {design!r} with seed {seed}"
        ) from error
    return checked_output(result, design, seed)


def checked_output(result: Any, design: Any, seed: int) -> float:
    if isinstance(result, float) and abs(result) <= MAX_MAGNITUDE:  # the usual case, quickly
        return float(result)
    is_number = hasattr(result, "__float__") and not isinstance(result, str | bytes | complex)
    if not (is_number and np.ndim(result) == 0 and abs(float(result)) <= MAX_MAGNITUDE):
        raise SimulatorError(
            f"the simulator returned {result!r} for design {design!r} with seed {seed}; "
            f"it must return one finite number (within ±{MAX_MAGNITUDE:g})"
        )
    return float(result)


class Simulator(World):
    """Calls of `simulate(design, seed)`. With `common_seeds`, every design's k-th has one seed."""

    def __init__(
        self,
        simulate: Callable[[int, int], float],
        sign: float,
        means: Floats | None,
        common_seeds: bool = True,
        binary: bool = False,
    ):
        self.common_seeds, self.binary = common_seeds, binary
        self.simulate, self.sign, self.means = simulate, sign, means
        self.knows_truth = means is not None
        # Results of a draw that failed part-way, by (design, seed), so a retry does not pay again.
        self._unused: dict[tuple[int, int], float] = {}

    def instances(self, keys: Keys, labels: Ints) -> Instances:
        return Instances.build(keys, labels, np.nan if self.means is None else self.means[labels])

    def draw(self, instances: Instances, alternatives: Ints) -> Floats:
        samples = np.zeros(alternatives.shape)
        taken = instances.taken.copy()
        finished = {}
        try:
            for k, e in np.argwhere(alternatives >= 0).tolist():
                i = alternatives[k, e]
                run = self._run(instances, e, i, int(taken[e, i]))
                saved = self._unused.pop(run, None)
                finished[run] = run_simulator(self.simulate, *run) if saved is None else saved
                if self.binary and finished[run] not in (0, 1):
                    raise SimulatorError(
                        f"the simulator returned {finished.pop(run)!r} for design {run[0]} with "
                        f"seed {run[1]}; with Bernoulli outcomes it must return 0 or 1"
                    )
                samples[k, e] = self.sign * finished[run]
                taken[e, i] += 1
        except BaseException:
            self._unused.update(finished)
            raise
        instances.taken[:] = taken
        return samples

    def _run(self, instances: Instances, e: int, i: int, number: int) -> tuple[int, int]:
        """The design and the seed of this sample of alternative i, in episode e."""
        design = int(instances.labels[e, i])
        if not self.common_seeds:
            number = number * instances.labels.shape[1] + design
        seed = int(randomness.simulator_seeds(instances.keys[e], np.array([number]))[0])
        return design, seed if self.common_seeds else randomness.scrambled(seed)
