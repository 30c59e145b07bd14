"""Experiments: evaluation, training, reports and the `rs-gym` command."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rs_train.evaluation import compare, evaluate
    from rs_train.results import Comparison, Evaluation

__all__ = ["Comparison", "Evaluation", "compare", "evaluate"]


def __getattr__(name: str) -> Any:
    # Imported on use, so that `rs-gym --help` does not wait for numba.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "evaluation" if name.islower() else "results"
    return getattr(importlib.import_module(f"rs_train.{module}"), name)
