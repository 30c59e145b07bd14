"""Agents for fixed-budget ranking and selection. Importing this does not import torch."""

from rs_agents.policy import Policy
from rs_agents.procedure import Procedure
from rs_agents.sb3.policy import SB3Policy
from rs_agents.selection.choice import Choice
from rs_agents.selection.select_best import select_best
from rs_agents.selection.selector import Request, Selector
from rs_agents.specs import SPECS, make_agent

__all__ = [
    "SPECS",
    "Choice",
    "Policy",
    "Procedure",
    "Request",
    "SB3Policy",
    "Selector",
    "make_agent",
    "select_best",
]
