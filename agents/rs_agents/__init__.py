"""Agents for fixed-budget ranking and selection. Importing this does not import torch."""

from rs_agents.function import FunctionPolicy
from rs_agents.policy import Policy
from rs_agents.procedure import Procedure
from rs_agents.rules.base import Rule
from rs_agents.sb3.policy import SB3Policy
from rs_agents.specs import SPECS, make_agent
from rs_agents.study.choice import Choice
from rs_agents.study.select_best import select_best
from rs_agents.study.selector import Request, Selector
from rs_gym import __version__ as __version__

__all__ = [
    "SPECS",
    "Choice",
    "FunctionPolicy",
    "Policy",
    "Procedure",
    "Request",
    "Rule",
    "SB3Policy",
    "Selector",
    "make_agent",
    "select_best",
]
