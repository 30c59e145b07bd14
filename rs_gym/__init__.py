"""Fixed-budget ranking and selection as an MDP. Importing this registers `RankSelection-v0`."""

import gymnasium

from rs_gym.belief import Belief
from rs_gym.pcs import posterior_pcs
from rs_gym.problem import Problem
from rs_gym.scenario import SCENARIOS, Scenario, make_scenario
from rs_gym.sources import SimulatorError
from rs_gym.tables import Table, read_table

__all__ = [
    "SCENARIOS",
    "Belief",
    "Problem",
    "Scenario",
    "SimulatorError",
    "Table",
    "make_scenario",
    "posterior_pcs",
    "read_table",
]

# The environment checks its own input and call order, so Gymnasium's wrappers would only cost time.
gymnasium.register(
    "RankSelection-v0",
    entry_point="rs_gym.env:RankSelectionEnv",
    vector_entry_point="rs_gym.vector:RankSelectionVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)

# Once glibc has freed a block this large, it keeps smaller ones for reuse (see mallopt(3), on the
# dynamic mmap threshold). Otherwise each step may fault its temporary arrays in, at half the speed.
bytes(2**24)
