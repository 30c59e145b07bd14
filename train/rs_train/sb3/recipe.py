"""How each algorithm is set up: its environment, its policy class and its hyperparameters."""

import inspect
from pkgutil import resolve_name
from typing import Any, Literal, Self

from pydantic import Field, model_validator
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.vec_env import VecEnv

from rs_agents.sb3.policy import ALGORITHMS, algorithm_class
from rs_agents.sb3.wrappers import VecFeatureObservation, VecScoreAction
from rs_agents.wrappers import core_of
from rs_gym._support import checks
from rs_gym.envs.copies import REWARDS
from rs_gym.sb3 import make_vec_env
from rs_train.sb3.hyperparameters import ALWAYS_WIDER, HYPERPARAMETERS, WIDER, WIDER_IF_FEW, WIDTH
from rs_train.settings import UserSettings

# They are imported on use, since sb3-contrib is an extra.
_SHARED = {
    **dict.fromkeys(("ppo", "a2c", "trpo"), "shared:SharedPolicy"),
    **dict.fromkeys(("td3", "ddpg"), "shared:SharedTD3Policy"),
    "dqn": "shared:SharedQPolicy",
    "sac": "shared:SharedSACPolicy",
    "maskableppo": "shared_contrib:SharedMaskablePolicy",
    "recurrentppo": "shared_contrib:SharedRecurrentPolicy",
    "qrdqn": "shared_contrib:SharedQuantilePolicy",
    "ars": "shared_contrib:SharedARSPolicy",
    "tqc": "shared_contrib:SharedTQCPolicy",
    "crossq": "shared_contrib:SharedCrossQPolicy",
}
_USUAL_POLICY = {"recurrentppo": "MlpLstmPolicy", "ars": "LinearPolicy"}
_BOX_ACTION = ("sac", "td3", "ddpg", "tqc", "crossq")
_UNTUNED_ENVS = 8
_SIZES = ("n_envs", "n_eval_episodes", "batch_size", "buffer_size", "learning_starts")
_MOST_AT_FULL_SIZE = 16  # alternatives
_ACTION_NOISE = 0.3


class SB3Recipe(UserSettings):
    """One training run. Every algorithm that has a discount gets gamma = 1.

    Attributes:
        scenario: The arguments of `gym.make`, such as `{"scenario": "tight"}`.
        features: Observe through `VecFeatureObservation`.
        shared: Share weights across alternatives.
        tuned: Use our hyperparameters and a learning rate that falls to 0, and not the library's.
            The copies are then staggered.
        hyperparameters: Arguments of the algorithm, or `n_envs`, that replace those.
        minutes, steps: Training ends when either is reached. Only `steps` alone is reproducible.
    """

    algorithm: Literal[*ALGORITHMS]  # type: ignore[valid-type]
    scenario: dict[str, Any] = Field(default_factory=dict)
    features: bool = True
    shared: bool = True
    reward: Literal[*REWARDS] = "shaped"  # type: ignore[valid-type]
    tuned: bool = True
    hyperparameters: dict[str, Any] = Field(default_factory=dict)
    minutes: float | None = Field(3.0, ge=1e-3)
    steps: int | None = Field(None, ge=1)
    seed: int = Field(0, ge=0, le=2**31)

    @model_validator(mode="after")
    def _fits_the_algorithm(self) -> Self:
        if self.minutes is None and self.steps is None:
            raise ValueError("give minutes or steps")
        known = set(self._parameters()) - {"policy", "env", "seed", "device", "_init_setup_model"}
        for name, value in self.hyperparameters.items():
            checks.one_of("a hyperparameter", name, ["n_envs", *sorted(known)])
            self.hyperparameters[name] = self._checked(name, value)
        return self

    def _checked(self, name: str, value: Any) -> Any:
        """SB3 would fail on a wrong number only once it is training, and not say which."""
        kind = int if name == "n_envs" else self._parameters()[name].annotation
        if kind is int:
            return checks.whole_number(name, value, -1)
        if kind is float or (name == "learning_rate" and self.tuned):
            return checks.real_number(name, value, 0)
        return value

    def _parameters(self) -> Any:
        return inspect.signature(algorithm_class(self.algorithm)).parameters

    def _settings(self, n_alternatives: int) -> dict[str, Any]:
        settings = HYPERPARAMETERS[self.algorithm] if self.tuned else {"n_envs": _UNTUNED_ENVS}
        if self.tuned:
            # An observation grows with N, so fewer are held. A power of 2 keeps batches whole.
            divisor = 2 ** ((n_alternatives - 1) // _MOST_AT_FULL_SIZE).bit_length()
            sizes = {k: max(settings[k] // divisor, 2) for k in _SIZES if k in settings}
            settings = settings | sizes
        discount = {"gamma": 1.0} if "gamma" in self._parameters() else {}
        return discount | settings | self.hyperparameters

    def make_env(self) -> VecEnv:
        n_envs = self._settings(make_vec_env(reward=self.reward, **self.scenario).n_alternatives)[
            "n_envs"
        ]
        stagger = self.tuned and self.algorithm != "ars"  # it scores whole episodes
        env: VecEnv = make_vec_env(n_envs, reward=self.reward, stagger=stagger, **self.scenario)
        if self.features:
            env = VecFeatureObservation(env)
        return VecScoreAction(env) if self.algorithm in _BOX_ACTION else env

    def make_model(self, env: VecEnv, device: str) -> Any:
        settings = self._settings(core_of(env).n_alternatives)
        del settings["n_envs"]
        if not isinstance(given := settings.get("policy_kwargs") or {}, dict):
            raise ValueError(f"policy_kwargs must be a dict, which needs Python; got {given!r}")
        settings["policy_kwargs"] = dict(given)  # SB3 writes to it
        if self.tuned and self.algorithm in ("td3", "ddpg"):  # they explore only by this noise
            zeros = 0 * env.action_space.sample()
            settings["action_noise"] = NormalActionNoise(zeros, zeros + _ACTION_NOISE)
        policy: Any = _USUAL_POLICY.get(self.algorithm, "MlpPolicy")
        if self.shared:
            policy = resolve_name(f"rs_agents.sb3.{_SHARED[self.algorithm]}")
            if self.algorithm == "dqn":
                settings["policy_kwargs"].setdefault("dueling", True)
            few = core_of(env).n_alternatives <= _MOST_AT_FULL_SIZE
            wider = self.algorithm in ALWAYS_WIDER or (few and self.algorithm in WIDER_IF_FEW)
            settings["policy_kwargs"].setdefault("width", WIDER if wider else WIDTH)
        algorithm = algorithm_class(self.algorithm)
        try:
            return algorithm(policy, env, seed=self.seed, device=device, **settings)
        except (AssertionError, TypeError) as error:  # how SB3 checks its arguments
            if not self.hyperparameters:
                raise
            raise ValueError(f"{self.algorithm} refused {self.hyperparameters}: {error}") from error
