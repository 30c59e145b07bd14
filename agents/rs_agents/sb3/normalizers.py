"""The `VecNormalize` that a model was trained under, whose statistics its file does not hold."""

import pickle
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from rs_agents.encoders.base import Encoder
from rs_gym._support import Floats

_ADVICE = "pass normalizer=FILE, or write the agent as sb3[normalizer=FILE]:ALGO:MODEL"


def find_normalizer(model: Any, encoder: Encoder, given: Any) -> Any:
    """The given one or its file's, or else the model's own. None if the model needs none."""
    if isinstance(given, str | Path):
        try:
            found = pickle.loads(Path(given).read_bytes())
            found.normalize_obs(np.zeros(model.observation_space.shape))
        except Exception as error:  # unpickling can raise anything
            raise ValueError(f"{given} is not this model's saved VecNormalize: {error}") from error
        return found
    found = given or model.get_vec_normalize_env()
    if found is not None or model._last_original_obs is None:
        return found
    # SB3 saves the model's last observation, but drops it when the model gets a new environment.
    if model._last_obs is not None and not is_unscaled(model._last_obs, encoder):
        raise ValueError(
            f"the model was trained under VecNormalize, whose statistics are not in its file: "
            f"{_ADVICE}"
        )
    # Without a replay buffer, SB3 keeps the original observation only under VecNormalize.
    if model._last_obs is None and not hasattr(model, "replay_buffer"):
        warnings.warn(
            "the model was trained under VecNormalize, and its new environment has none. If that "
            f"normalised the observations, {_ADVICE}",
            stacklevel=3,
        )
    return None


def is_unscaled(observations: Floats, encoder: Encoder) -> bool:
    """Whether the encoder could have given these. Normalised ones are not possible ones."""
    if not encoder.sees_remaining:
        return bool((observations[:, 0] == 1).all())  # the constant feature
    n = (observations.shape[1] - 1) // 4
    return not ((observations[:, -1] % 1).any() or (observations[:, 3 * n : 4 * n] <= 0).any())
