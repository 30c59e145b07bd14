"""Any Stable-Baselines3 model as a `Policy`."""

import copy
import importlib
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, Self

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from rs_agents.argmax import outside_padding
from rs_agents.encoders.ratios import Ratios
from rs_agents.encoders.raw import Raw
from rs_agents.policy import Policy
from rs_agents.sb3.normalizers import find_normalizer, is_unscaled
from rs_gym import Belief, Problem
from rs_gym._support import Bools, Floats, Ints, checks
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


def has_stop_action(observation_size: int, n_actions: int) -> bool:
    return any(encoder.size(n_actions - 1) == observation_size for encoder in (Ratios(), Raw()))


class SB3Policy(Policy):
    """Plays a model's action. A Box action is read as a score for each alternative.

    The size of the model's observation tells whether it was trained through a feature wrapper. A
    model with one of our shared policies serves any number of alternatives.

    Args:
        normalizer: The `VecNormalize` that the model was trained with, or the file that it saved.
            By default it is the model's own, if the model still has its environment.
        deterministic: False draws from the model's distribution; DQN and QR-DQN then explore at
            their last rate.
    """

    def __init__(
        self, model: Any, problem: Problem, normalizer: Any = None, *, deterministic: bool = True
    ):
        super().__init__(problem)
        self.deterministic = checks.flag("deterministic", deterministic)
        space = model.action_space
        n = space.n if isinstance(space, spaces.Discrete) else space.shape[0]
        self._stops = has_stop_action(int(np.prod(model.observation_space.shape)), n)
        n = self._trained_for = n - self._stops
        self.model = model
        encoders = {(encoder.size(n),): encoder for encoder in (Ratios(), Raw())}
        if model.observation_space.shape not in encoders:
            raise ValueError(
                f"the model takes observations of shape {model.observation_space.shape}, and "
                f"RankSelection-v0 gives ({4 * n + 1},): was it trained through another wrapper?"
            )
        self._encoder = encoders[model.observation_space.shape]
        self._normalizer = find_normalizer(model, self._encoder, normalizer)
        # A normaliser has statistics for each place of the observation, so it fixes the size.
        self._any_size = (
            getattr(model.policy, "serves_any_size", False) and self._normalizer is None
        )
        if n != problem.n_alternatives and not self._any_size:
            raise ValueError(
                f"the model was trained for {n} alternatives, and this problem has "
                f"{problem.n_alternatives}. Only a shared policy, with no memory and no "
                "VecNormalize, serves another number"
            )
        if self._stops and problem.sample_cost is None:
            raise ValueError(
                "the model was trained with a stop action: give this problem a sample_cost"
            )
        self._memory: tuple[np.ndarray, ...] | None = None
        self._rng = np.random.default_rng()
        self._last_remaining: Floats | None = None

    @property
    def name(self) -> str:
        return f"sb3:{type(self.model).__name__.lower()}"

    def reset(self, n_episodes: int, rng: np.random.Generator) -> None:
        self._memory, self._rng = None, rng

    def fork(self, episodes: Ints) -> Self:
        forked = copy.deepcopy(self)
        if self._memory is not None:  # an LSTM's, of shape (layers, episodes, units)
            forked._memory = tuple(part[:, episodes] for part in self._memory)
        return forked

    def act(self, belief: Belief) -> Ints:
        shown = belief.n_alternatives
        n = shown if self._any_size else self._trained_for
        if shown > n:
            raise ValueError(f"the model was trained for {n} alternatives, and was shown {shown}")
        inputs = self._encoder.observations(belief, n)
        return outside_padding(self._decide(inputs, n, self.deterministic), belief)

    def predict(
        self,
        observation: ArrayLike,
        state: Any = None,
        episode_start: Bools | None = None,
        deterministic: bool | None = None,
    ) -> tuple[Any, None]:
        """The action for one observation or for each of a batch: the environment's, or a feature
        wrapper's if the model was trained on those. `deterministic` is by default the policy's.

        A recurrent state is kept here. It is cleared where `episode_start` says, or else where the
        samples left have not fallen.
        """
        n, observations = self.problem.n_alternatives, np.asarray(observation, dtype=np.float64)
        batch = np.atleast_2d(observations)
        if batch.shape[1:] == (self._encoder.size(n),):
            # The model reads these as they are, whatever the episode's prior and noise.
            if not (np.isfinite(batch).all() and is_unscaled(batch, self._encoder)):
                raise ValueError("observations must be finite, and not normalised")
            inputs: Floats = batch
        else:
            inputs = self._encoder.observations(self._belief_behind(observations)[0])
        self._forget_ended(batch, episode_start)
        actions = self._decide(
            inputs, n, self.deterministic if deterministic is None else deterministic
        )
        return (actions[0] if observations.ndim == 1 else actions), None

    def _forget_ended(self, batch: Floats, episode_start: Bools | None) -> None:
        is_raw = batch.shape[1] == Raw().size(self.problem.n_alternatives)
        before, self._last_remaining = self._last_remaining, batch[:, -1].copy() if is_raw else None
        if self._memory is None or self._memory[0].shape[1] != len(batch):
            self._memory = None
            return
        if episode_start is None:
            if not is_raw:
                raise ValueError("on features, a recurrent model needs episode_start")
            episode_start = batch[:, -1] >= (0 if before is None else before)
        going_on = np.logical_not(episode_start).reshape(-1, 1)
        self._memory = tuple(part * going_on for part in self._memory)

    def _decide(self, inputs: Floats, n: int, deterministic: bool) -> Ints:
        if self._normalizer is not None:
            inputs = self._normalizer.normalize_obs(inputs)
        # SB3's DQN would toss one coin for the whole batch, and so tie its episodes together.
        explores = not deterministic and hasattr(self.model, "exploration_rate")
        samples = not (deterministic or explores)
        with _PREDICTING, _seeded_torch(self._rng, self.model.device) if samples else nullcontext():
            actions = self._forward(inputs, n, not samples)
        if explores:
            exploring = self._rng.random(len(actions)) < self.model.exploration_rate
            return np.where(
                exploring, self._rng.integers(n + self._stops, size=len(actions)), actions
            )
        return actions.argmax(axis=1) if actions.ndim == 2 else actions

    def _forward(self, inputs: Floats, n: int, deterministic: bool) -> Any:
        if n == self._trained_for:
            actions, self._memory = self.model.predict(
                inputs, self._memory, deterministic=deterministic
            )
            return actions
        import torch

        with torch.no_grad():
            tensor = torch.tensor(inputs, device=self.model.device)
            return self.model.policy.act_on_any_size(tensor, deterministic).cpu().numpy()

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


@contextmanager
def _seeded_torch(rng: np.random.Generator, device: Any) -> Iterator[None]:
    """Models draw from torch's own generator. It is put back, since training may be using it."""
    import torch

    on_cpu = device.type == "cpu"
    with torch.random.fork_rng([] if on_cpu else [device], device_type=device.type):
        seed = torch.default_generator.manual_seed if on_cpu else torch.manual_seed
        seed(int(rng.integers(2**63)))
        yield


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
    problem: Problem,
    algorithm: str,
    path: PathLike,
    *,
    normalizer: PathLike | None = None,
    deterministic: bool = True,
) -> SB3Policy:
    """`sb3:ALGO:FILE`."""
    statistics = None if normalizer is None else checks.path("normalizer", normalizer)
    model = load_sb3_model(algorithm, path, device="cpu")
    return SB3Policy(model, problem, statistics, deterministic=deterministic)
