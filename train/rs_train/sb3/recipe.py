"""How each algorithm is set up: its environment, its policy class and its hyperparameters."""

import inspect
from typing import Any, Literal, Self

from pydantic import Field, model_validator
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.vec_env import VecEnv

from rs_agents.sb3.policy import ALGORITHMS, algorithm_class
from rs_agents.sb3.shared import SharedPolicy, SharedQPolicy
from rs_agents.sb3.wrappers import VecFeatureObservation, VecScoreAction
from rs_agents.wrappers import core_of
from rs_gym._support import checks
from rs_gym.envs.copies import REWARDS
from rs_gym.sb3 import make_vec_env
from rs_train.settings import UserSettings

# A step's shaped reward is mostly noise, so batches are large and credit reaches only a little way.
_PPO = {
    "n_envs": 1024,
    "n_steps": 16,
    "batch_size": 2048,
    "n_epochs": 1,
    "gae_lambda": 0.75,
    "learning_rate": 2e-3,
    "ent_coef": 0.006,
}
_SHARED_WIDTH = 16  # a narrow network takes more steps in the time, and they count for more
_OFF_POLICY = {
    "n_envs": 64,
    "buffer_size": 200_000,
    "batch_size": 256,
    "learning_starts": 2000,
    "train_freq": 1,
    "learning_rate": 1e-3,
}
_Q_LEARNING = {**_OFF_POLICY, "target_update_interval": 5000, "exploration_final_eps": 0.1}
_SMALL = {**_OFF_POLICY, "policy_kwargs": {"net_arch": [64, 64]}}
_SOFT = {**_SMALL, "ent_coef": 1e-4}  # on the scale of one step's reward
HYPERPARAMETERS: dict[str, dict[str, Any]] = {
    "ppo": {**_PPO, "gae_lambda": 0.9},
    "maskableppo": {**_PPO, "learning_rate": 1e-3},
    "recurrentppo": {
        **_PPO,
        "n_envs": 128,
        "learning_rate": 1e-3,
        "policy_kwargs": {"lstm_hidden_size": 64},
    },
    "a2c": {
        "n_envs": 256,
        "n_steps": 4,
        "gae_lambda": 0.5,
        "learning_rate": 2e-3,
        "ent_coef": 0.003,
        "normalize_advantage": True,
    },
    "trpo": {
        "n_envs": 512,
        "n_steps": 32,
        "batch_size": 2048,
        "gae_lambda": 0.5,
        "n_critic_updates": 1,
        "sub_sampling_factor": 8,
    },
    "dqn": _Q_LEARNING,
    "qrdqn": {**_Q_LEARNING, "policy_kwargs": {"n_quantiles": 16}},
    "ars": {"n_envs": 128, "n_eval_episodes": 128, "zero_policy": False},
    "sac": _SOFT,
    "tqc": _SOFT,
    "crossq": _SOFT,
    "td3": _SMALL,
    "ddpg": _SMALL,
}
_SHARED = {"ppo": SharedPolicy, "a2c": SharedPolicy, "trpo": SharedPolicy, "dqn": SharedQPolicy}
_USUAL_POLICY = {"recurrentppo": "MlpLstmPolicy", "ars": "LinearPolicy"}
_BOX_ACTION = ("sac", "td3", "ddpg", "tqc", "crossq")
_UNTUNED_ENVS = 8
_SIZES = ("n_envs", "n_eval_episodes", "batch_size", "buffer_size", "learning_starts")
_MOST_AT_FULL_SIZE = 50  # alternatives
_ACTION_NOISE = 0.3


class SB3Recipe(UserSettings):
    """One training run. Every algorithm that has a discount gets gamma = 1.

    Attributes:
        scenario: The arguments of `gym.make`, such as `{"scenario": "tight"}`.
        features: Observe through `VecFeatureObservation`.
        shared: Share weights across alternatives, for PPO, A2C, TRPO and DQN.
        tuned: Use our hyperparameters and a learning rate that falls to 0, and not the library's.
            PPO's copies are then staggered.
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
        stagger = self.tuned and self.algorithm == "ppo"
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
        if self.shared and self.algorithm in _SHARED:
            policy = _SHARED[self.algorithm]
            settings["policy_kwargs"].setdefault("width", _SHARED_WIDTH)
        algorithm = algorithm_class(self.algorithm)
        try:
            return algorithm(policy, env, seed=self.seed, device=device, **settings)
        except (AssertionError, TypeError) as error:  # how SB3 checks its arguments
            if not self.hyperparameters:
                raise
            raise ValueError(f"{self.algorithm} refused {self.hyperparameters}: {error}") from error
