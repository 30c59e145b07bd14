import re

import numpy as np
import pandas as pd
import pytest

from helpers import STORED
from rs_gym import read_table

SCORES = np.random.default_rng(0).random((12, 4))
OPTUNA = {
    "number": range(12),
    "value": SCORES[:, 0],
    "duration": pd.to_timedelta(SCORES[:, 1], "s"),
    "params_rate": [0.1, 0.01, 0.001] * 4,
    "params_solver": ["adam", "sgd"] * 6,
    "state": ["COMPLETE"] * 11 + ["PRUNED"],
}
SCIKIT_LEARN = {
    "mean_fit_time": SCORES[:3, 0],
    "param_C": [1, 10, 100],
    "params": [{"C": c} for c in (1, 10, 100)],
    **{f"split{k}_test_score": SCORES[k, :3] for k in range(3)},
    "mean_test_score": SCORES[:3, :3].mean(axis=0),
    "rank_test_score": [2, 1, 3],
}


@pytest.mark.parametrize(
    ("source", "flags", "n_designs"),
    [
        ("numeric_designs_long.csv", "--design-column servers --metric cost", 3),
        ("batch_run.csv", "density,vision --metric happy --replication-column iteration", 4),
        ("behaviorspace.csv", "--design-column density,vision --metric 'count happy'", 4),
        ("model_dataset_accuracy.csv", "model --metric accuracy --replication-column dataset", 3),
        ("designs_as_rows.csv", "--design-column layout --columns 'run 1,run 2,", 3),
        (OPTUNA, "--design-column params_rate,params_solver --metric value", 6),
        (SCIKIT_LEARN, "--columns split0_test_score,split1_test_score,split2_test_score\n", 3),
    ],
)
def test_a_refusal_lists_the_columns_and_arguments_that_work(source, flags, n_designs):
    source = STORED / "tables" / source if isinstance(source, str) else pd.DataFrame(source)
    with pytest.raises(ValueError, match="Its columns are '") as refusal:
        read_table(source)
    assert flags in str(refusal.value)
    arguments = re.search(r"read_table\(\.\.\., (.*)\)\)", str(refusal.value))[1]
    assert len(read_table(source, **eval(f"dict({arguments})")).names) == n_designs


def test_the_columns_offered_are_all_the_splits_even_if_their_scores_repeat():
    splits = {f"split{k}_test_score": SCORES[:, k] for k in range(3)}
    splits["split1_test_score"] = [0.9, 1.0] * 6
    with pytest.raises(ValueError, match=f"--columns {','.join(splits)}\n"):
        read_table(pd.DataFrame({"params": [{"C": c} for c in range(12)], **splits}))
