"""Experiments: evaluation, training and their reports."""

from rs_train.evaluation.compare import compare, evaluate
from rs_train.evaluation.results import Comparison, Evaluation

__all__ = ["Comparison", "Evaluation", "compare", "evaluate"]
