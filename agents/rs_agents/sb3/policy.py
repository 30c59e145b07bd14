"""Any Stable-Baselines3 model as a `Policy`."""

import copy
import importlib
import io
import pickle
import threading
from pathlib import Path
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from rs_agents.argmax import largest
from rs_agents.encoders.ratios import Ratios
from rs_agents.encoders.raw import Raw
from rs_agents.policy import Policy
from rs_gym import Belief, Problem
from rs_gym._support import Ints, checks
from rs_gym.atomic import PathLike

_CORE = ("PPO", "A2C", "DQN", "SAC", "TD3", "DDPG")
_CONTRIB = ("QRDQN", "TRPO", "ARS", "TQC", "CrossQ", "MaskablePPO", "RecurrentPPO")
ALGORITHMS = {name.lower(): name for name in _CORE + _CONTRIB}

# SB3's policies keep the last action distribution on themselves, so two threads would mix actions.
_PREDICTING = threading.Lock()


def algorithm_class(name: str) -> Any:
    exact = ALGORITHMS[checks.one_of("the SB3 algorithm", name.lower(), ALGORITHMS)]
    try:
        module = importlib.import_module("stable_baselines3" if exact in _CORE else "sb3_contrib")
    except ModuleNotFoundError as error:
        raise ValueError(f"{exact} needs sb3-contrib: pip install sb3-contrib") from error
    return getattr(module, exact)


class SB3Policy(Policy):
    """Plays a model's deterministic action. A Box action is read as a score for each alternative.

    The size of the model's observation tells whether it was trained through a feature wrapper.

    Args:
        normalizer: The `VecNormalize` that the model was trained with, or the file that it saved.
            By default it is the model's own, if the model still has its environment.
    """

    def __init__(self, model: Any, problem: Problem, normalizer: Any = None):
        super().__init__(problem)
        n = problem.n_alternatives
        space = model.action_space
        trained_for = space.n if isinstance(space, spaces.Discrete) else space.shape[0]
        if trained_for != n:
            raise ValueError(
                f"the model was trained for {trained_for} alternatives, and this problem has {n}"
            )
        encoders = {(encoder.size(n),): encoder for encoder in (Ratios(), Raw())}
        if model.observation_space.shape not in encoders:
            raise ValueError(
                f"the model takes observations of shape {model.observation_space.shape}, and "
                f"RankSelection-v0 gives ({4 * n + 1},): was it trained through another wrapper?"
            )
        self.model, self._encoder = model, encoders[model.observation_space.shape]
        self._normalizer = _normalizer(model, normalizer)
        self._memory: tuple[np.ndarray, ...] | None = None

    @property
    def name(self) -> str:
        return f"sb3:{type(self.model).__name__.lower()}"

    def reset(self, n_episodes: int, rng: np.random.Generator) -> None:
        self._memory = None

    def fork(self, episodes: Ints) -> Self:
        forked = copy.deepcopy(self)
        if self._memory is not None:  # an LSTM's, of shape (layers, episodes, units)
            forked._memory = tuple(part[:, episodes] for part in self._memory)
        return forked

    def act(self, belief: Belief) -> Ints:
        n, shown = self.problem.n_alternatives, belief.n_alternatives
        if shown > n:
            raise ValueError(f"the model was trained for {n} alternatives, and was shown {shown}")
        observations = self._encoder.observations(belief, n)
        if self._normalizer is not None:
            observations = self._normalizer.normalize_obs(observations)
        with _PREDICTING:
            actions, self._memory = self.model.predict(
                observations, self._memory, deterministic=True
            )
        actions = actions.argmax(axis=1) if actions.ndim == 2 else actions
        # A model that picks the padding has said nothing, so the least sampled goes next.
        episodes, last = np.arange(belief.n_episodes), belief.n_alternatives - 1
        real = (actions <= last) & belief.mask[episodes, np.minimum(actions, last)]
        return np.where(real, actions, largest(-belief.counts.T, belief.mask.T))

    def __deepcopy__(self, memo: Any) -> Self:
        """Copies share the model, which they only read."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """For workers in other processes. A model pickles only through its own `save`."""
        saved = io.BytesIO()
        self.model.save(saved)
        return {**self.__dict__, "model": (type(self.model), saved.getvalue())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        algorithm, saved = state["model"]
        self.__dict__.update(state, model=algorithm.load(io.BytesIO(saved), device="cpu"))


def _normalizer(model: Any, given: Any) -> Any:
    if isinstance(given, str | Path):
        try:
            found = pickle.loads(Path(given).read_bytes())
            found.normalize_obs(np.zeros(model.observation_space.shape))
        except Exception as error:  # unpickling can raise anything
            raise ValueError(f"{given} is not this model's saved VecNormalize: {error}") from error
        return found
    found = given or model.get_vec_normalize_env()
    if found is None and model._last_original_obs is not None and _was_normalised(model):
        raise ValueError(
            "the model was trained under VecNormalize, whose statistics are not in its file: pass "
            "normalizer=FILE, or write the agent as sb3[normalizer=FILE]:ALGO:MODEL"
        )
    return found


def _was_normalised(model: Any) -> bool:
    """SB3 saves the model's last observation. Under `VecNormalize` it is not a possible one."""
    seen = model._last_obs
    if seen.shape[1] % len(Ratios.names) == 0 and (seen[:, 0] == 1).all():  # the constant feature
        return False
    n = seen.shape[1] // 4
    return bool((seen[:, -1] % 1).any() or (seen[:, 3 * n : 4 * n] <= 0).any())


def load_sb3_model(algorithm: str, path: PathLike, **options: Any) -> Any:
    """SB3 files hold pickles, which can run code: load only files that you trust."""
    loader = algorithm_class(algorithm)
    if not (Path(path).is_file() or Path(f"{path}.zip").is_file()):
        raise FileNotFoundError(f"there is no SB3 model at {path}")
    try:
        return loader.load(path, **options)
    except Exception as error:  # SB3 fails in many ways on a damaged file or another algorithm's
        raise ValueError(f"{path} is not a readable {loader.__name__} model: {error}") from error


def load_sb3_policy(
    problem: Problem, algorithm: str, path: PathLike, *, normalizer: PathLike | None = None
) -> SB3Policy:
    """`sb3:ALGO:FILE`."""
    statistics = None if normalizer is None else checks.path("normalizer", normalizer)
    return SB3Policy(load_sb3_model(algorithm, path, device="cpu"), problem, statistics)
