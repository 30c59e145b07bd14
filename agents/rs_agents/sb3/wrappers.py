"""The wrappers of `rs_agents.wrappers`, for `rs_gym.sb3.make_vec_env`."""

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn

from rs_agents import wrappers


class VecFeatureObservation(VecEnvWrapper):
    """Observe gaps, ranks and ratios, which no shift or scale of the problem changes."""

    def __init__(self, venv: VecEnv):
        self._core = wrappers.core_of(venv)
        super().__init__(venv, observation_space=wrappers.feature_space(self._core.n_alternatives))

    def reset(self) -> VecEnvObs:
        self.venv.reset()
        return wrappers.feature_observations(self._core.belief)

    def step_wait(self) -> VecEnvStepReturn:
        _, rewards, dones, infos = self.venv.step_wait()
        if dones.any():
            finals = wrappers.feature_observations(self._core.ended_belief)
            for index, final in zip(np.flatnonzero(dones), finals, strict=True):
                infos[index]["terminal_observation"] = final
        return wrappers.feature_observations(self._core.belief), rewards, dones, infos


class VecScoreAction(VecEnvWrapper):
    """Act with a Box of scores, as SAC and TD3 need. The highest scored alternative is sampled."""

    def __init__(self, venv: VecEnv):
        super().__init__(venv, action_space=wrappers.score_space(wrappers.core_of(venv).n_actions))

    def reset(self) -> VecEnvObs:
        return self.venv.reset()

    def step_async(self, actions: np.ndarray) -> None:
        self.venv.step_async(wrappers.highest_scored(actions, self.action_space))

    def step_wait(self) -> VecEnvStepReturn:
        return self.venv.step_wait()
