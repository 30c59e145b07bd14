"""`RankSelection-v0` as a native Stable-Baselines3 `VecEnv`. Importing this imports torch."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from rs_gym._support import Floats, checks, randomness
from rs_gym.envs.adapter import Adapter, check_options
from rs_gym.envs.copies import split_info
from rs_gym.scenario import Scenario


class RankSelectionVecEnv(Adapter, VecEnv):
    """Copies of the environment in one batch. A step that ends an episode also begins the next.

    The last step's info adds `terminal_observation` and, as SB3's `Monitor` would, `episode`.
    With `stagger`, `reset` leaves the copies spread over their first episodes, so that a learner's
    short rollouts each see every stage of one.
    """

    def __init__(
        self,
        n_envs: int,
        scenario: str | Scenario | None = None,
        *,
        reward: str = "correct",
        render_mode: str | None = None,
        dtype: Any = np.float64,
        max_episode_steps: int | None = None,
        stagger: bool = False,
        **arguments: Any,
    ):
        self._stagger = checks.flag("stagger", stagger)
        self.num_envs = checks.whole_number("n_envs", n_envs, 1)
        self._build(
            self.num_envs, reward, render_mode, dtype, max_episode_steps, scenario, arguments
        )
        action_space = gymnasium.spaces.Discrete(self.n_actions)
        VecEnv.__init__(self, self.num_envs, self._copies.observation_space(), action_space)
        self._returns = np.zeros(self.num_envs)
        self._created = time.time()

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the copies from the next reset, as an algorithm does with its own `seed`.

        SB3 would give copy i `seed + i`, so that runs with neighbouring seeds shared all but one.
        """
        first = checks.seed(super().seed()[0] if seed is None else seed)
        self._seeds = [first + i * randomness.SEED_STRIDE for i in range(self.num_envs)]
        return self._seeds

    def reset(self) -> Floats:
        given = self._options
        self._reset_options()
        for options in given:
            check_options(options)
        self._copies.seed(self._seeds)
        self._reset_seeds()
        self._copies.reset()
        if self._stagger:
            self._copies.stagger()
        self._returns[:] = 0
        return self._copies.observations()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = checks.actions("actions", actions, self.num_envs, self.n_actions)[None]

    def step_wait(self) -> VecEnvStepReturn:
        copies, n_envs = self._copies, self.num_envs
        outcome = copies.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(n_envs)]
        if outcome is None:
            self._returns += copies.usual_reward
            rewards = np.full(n_envs, copies.usual_reward, np.float32)
            return copies.observations(), rewards, np.zeros(n_envs, dtype=bool), infos
        rewards, terminated, _, ended_info, ended = outcome
        self._returns += rewards
        if ended is None:
            return copies.observations(), rewards.astype(np.float32), terminated, infos
        rows = np.flatnonzero(terminated).tolist()
        for index, info in zip(rows, split_info(ended_info), strict=True):
            infos[index] = info
        elapsed = round(time.time() - self._created, 6)
        for index, total, length, cut_short, last in zip(
            np.flatnonzero(ended).tolist(),
            self._returns[ended].tolist(),
            (copies.steps_taken + copies.stopped)[ended].astype(int).tolist(),
            (~terminated[ended]).tolist(),
            np.ascontiguousarray(self.ended_belief.observations(), copies.dtype),
            strict=True,
        ):
            info = infos[index]
            info["terminal_observation"] = last
            info["episode"] = {"r": total, "l": length, "t": elapsed}
            info["TimeLimit.truncated"] = cut_short
        copies.reset(ended)
        self._returns[ended] = 0
        return copies.observations(), rewards.astype(np.float32), ended, infos

    def action_masks(self) -> np.ndarray:
        """One copy's mask for MaskablePPO. Every action may always be taken."""
        return np.ones(self.n_actions, dtype=bool)

    def get_images(self) -> list[np.ndarray | None]:
        return [self._frame(index) for index in range(self.num_envs)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise ValueError("the copies are one batch, so set_attr takes all indices or None")
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "render":
            return [self._frame(index) for index in self._get_indices(indices)]
        if method_name != "action_masks":
            raise AttributeError(
                f"the copies are one batch, so env_method takes render or action_masks; "
                f"got {method_name!r}"
            )
        return [self.action_masks()] * len(list(self._get_indices(indices)))

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None
    ) -> list[bool]:
        # evaluate_policy asks this to learn whether infos hold `episode`.
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""


def make_vec_env(n_envs: int = 1, seed: int | None = None, **arguments: Any) -> RankSelectionVecEnv:
    """`n_envs` copies, with the arguments of `gym.make`. Copy i has seed `seed + i`, as in
    `gym.make_vec`. For independent runs, give the seed to the algorithm: it replaces this one."""
    env = RankSelectionVecEnv(n_envs, **arguments)
    if seed is not None:
        VecEnv.seed(env, checks.seed(seed))
    return env
