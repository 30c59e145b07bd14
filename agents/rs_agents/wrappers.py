"""Gymnasium wrappers that make `RankSelection-v0` easier to learn.

`rs_agents.sb3.wrappers` has the same for Stable-Baselines3's `VecEnv`.
"""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces, vector
from gymnasium.vector.utils import batch_space

from rs_agents.encoders.ratios import Ratios
from rs_gym._support import Floats, Ints
from rs_gym.envs.adapter import Adapter

feature_observations = Ratios().observations


def feature_space(n_alternatives: int) -> spaces.Box:
    return spaces.Box(-Ratios.bound, Ratios.bound, (Ratios().size(n_alternatives),))


def score_space(n_actions: int) -> spaces.Box:
    return spaces.Box(-1.0, 1.0, (n_actions,))


def highest_scored(scores: Any, space: Any) -> Ints:
    scores = np.asarray(scores, dtype=np.float64)
    if scores.shape[-1:] != space.shape[-1:] or np.isnan(scores).any():
        raise ValueError(
            f"an action must be {space.shape[-1]} scores, one for each alternative and none NaN; "
            f"got {scores!r:.200}"
        )
    return scores.argmax(axis=-1)


def core_of(env: Any) -> Adapter:
    if not isinstance(env.unwrapped, Adapter):
        raise TypeError(
            "this wraps RankSelection-v0 from gym.make, gym.make_vec or rs_gym.sb3.make_vec_env; "
            f"for a {type(env.unwrapped).__name__}, wrap each single environment inside it"
        )
    return env.unwrapped


class FeatureObservation(gymnasium.ObservationWrapper, gymnasium.utils.RecordConstructorArgs):
    """Observe gaps, ranks and ratios, which no shift or scale of the problem changes."""

    def __init__(self, env: gymnasium.Env):
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        self._core = core_of(env)
        self.observation_space = feature_space(self._core.n_alternatives)

    def observation(self, observation: Any) -> Floats:
        return feature_observations(self._core.belief)[0]


class ScoreAction(gymnasium.ActionWrapper, gymnasium.utils.RecordConstructorArgs):
    """Act with a Box of scores, as SAC and TD3 need. The highest scored alternative is sampled."""

    def __init__(self, env: gymnasium.Env):
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        self.action_space = score_space(core_of(env).n_actions)

    def action(self, action: Any) -> Any:
        return highest_scored(action, self.action_space)


class VectorFeatureObservation(vector.VectorWrapper):
    """`FeatureObservation` for `gym.make_vec`, in any autoreset mode."""

    def __init__(self, env: vector.VectorEnv):
        super().__init__(env)
        self._core = core_of(env)
        self.single_observation_space = feature_space(self._core.n_alternatives)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(self, **arguments: Any) -> tuple[Floats, dict[str, Any]]:
        _, info = self.env.reset(**arguments)
        return feature_observations(self._core.belief), info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        _, rewards, ended, truncated, info = self.env.step(actions)
        if "final_obs" in info:
            finals = feature_observations(self._core.ended_belief)
            for index, final in zip(np.flatnonzero(info["_final_obs"]), finals, strict=True):
                info["final_obs"][index] = final
        return feature_observations(self._core.belief), rewards, ended, truncated, info


class VectorScoreAction(vector.VectorActionWrapper):
    """`ScoreAction` for `gym.make_vec`."""

    def __init__(self, env: vector.VectorEnv):
        super().__init__(env)
        self.single_action_space = score_space(core_of(env).n_actions)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def actions(self, actions: Any) -> Any:
        return highest_scored(actions, self.action_space)
