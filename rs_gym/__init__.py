"""Fixed-budget ranking and selection as an MDP. Importing this registers `RankSelection-v0`."""

import gymnasium

from rs_gym.beliefs import Belief
from rs_gym.goals import posterior_pcs
from rs_gym.problem import Problem
from rs_gym.scenario import SCENARIOS, Scenario, make_scenario
from rs_gym.tables.reading import Table, read_table
from rs_gym.worlds.simulator import SimulatorError

__version__ = "0.1.0"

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
    entry_point="rs_gym.envs.single:RankSelectionEnv",
    vector_entry_point="rs_gym.envs.vector:RankSelectionVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
