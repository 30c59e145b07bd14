"""Experiments: evaluation, training and their reports."""

from rs_gym import __version__ as __version__
from rs_train.evaluation.compare import Comparison, compare, evaluate
from rs_train.evaluation.results import Evaluation

__all__ = ["Comparison", "Evaluation", "compare", "evaluate"]
