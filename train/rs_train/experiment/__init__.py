"""Several learners, trained with several seeds on several scenarios, beside the classic rules."""

from rs_train.experiment.recipe import ExperimentRecipe, read_experiment
from rs_train.experiment.results import ExperimentResults
from rs_train.experiment.running import run_experiment

__all__ = ["ExperimentRecipe", "ExperimentResults", "read_experiment", "run_experiment"]
