"""Agents for fixed-budget ranking and selection. Importing this does not import torch."""

from rs_agents.policy import Policy
from rs_agents.procedure import Procedure
from rs_agents.sb3_policy import SB3Policy
from rs_agents.specs import SPECS, make_agent

__all__ = ["SPECS", "Policy", "Procedure", "SB3Policy", "make_agent"]
