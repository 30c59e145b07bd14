"""`RankSelection-v0` as a native Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from rs_gym._support import Bools, Floats, checks
from rs_gym.envs.adapter import BATCH_RENDER_MODES, Adapter, check_options
from rs_gym.envs.copies import Copies
from rs_gym.envs.single import RankSelectionEnv
from rs_gym.scenario import Scenario


class RankSelectionVectorEnv(Adapter, VectorEnv[Floats, Any, Any]):
    """Many copies of `RankSelectionEnv` in one batch, with the same arguments.

    `reset(seed=s)` gives copy i the episodes of a single environment seeded with s + i.
    Observations are in Fortran order. `autoreset_mode` is any of Gymnasium's three.
    `max_episode_steps` truncates as Gymnasium's `TimeLimit` does. With `stagger`, a `reset` without
    a mask leaves copy i of n at i/n of its episode.
    """

    metadata = {  # noqa: RUF012
        **RankSelectionEnv.metadata,
        "render_modes": BATCH_RENDER_MODES,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        scenario: str | Scenario | None = None,
        *,
        reward: str = "correct",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        dtype: Any = np.float64,
        max_episode_steps: int | None = None,
        stagger: bool = False,
        **arguments: Any,
    ):
        self.num_envs = checks.whole_number("num_envs", num_envs, 1)
        self._stagger = checks.flag("stagger", stagger)
        self._build(
            self.num_envs, reward, render_mode, dtype, max_episode_steps, scenario, arguments
        )
        modes = [mode.value for mode in AutoresetMode]
        mode = checks.one_of(
            "autoreset_mode", getattr(autoreset_mode, "value", autoreset_mode), modes
        )
        self.autoreset_mode = AutoresetMode(mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = self._copies.observation_space()
        self.single_action_space = Discrete(self.n_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._due: Bools | None = None  # copies that the next step resets

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, dict[str, Any]]:
        check_options(options, "reset_mask")
        mask = (options or {}).get("reset_mask")
        which = np.ones(self.num_envs, dtype=bool) if mask is None else np.asarray(mask)
        if which.shape != (self.num_envs,) or which.dtype != bool or not which.any():
            raise ValueError(f"reset_mask must be {self.num_envs} booleans, at least one true")
        if seed is not None:
            if not isinstance(seed, Sequence):
                super().reset(seed=checks.seed(seed))
                seed = range(seed, seed + self.num_envs)
            if len(seed) != self.num_envs:
                raise ValueError(f"seed must be one integer or {self.num_envs}, got {len(seed)}")
            self._copies.seed([s if reset else None for s, reset in zip(seed, which, strict=True)])
        self._copies.reset(which)
        if self._stagger and mask is None:
            self._copies.stagger()
        if self._due is not None:
            self._due = self._due & ~which if (self._due & ~which).any() else None
        return self._copies.observations(), {}

    def step(self, actions: Any) -> tuple[Floats, Floats, Bools, Bools, dict[str, Any]]:
        copies, n_envs, due = self._copies, self.num_envs, self._due
        actions = checks.actions("actions", actions, n_envs, self.n_actions)
        outcome = (
            None if due is not None and due.all() else copies.step(actions[None], due is not None)
        )
        if due is not None:
            copies.reset(due)
            self._due = None

        if outcome is None:
            none = np.zeros(n_envs, dtype=bool)
            rewards = np.full(n_envs, copies.usual_reward if due is None else 0.0)
            return copies.observations(), rewards, none.copy(), none, {}
        rewards, terminated, truncated, ended_info, ended = outcome
        info = _vector_info(ended_info, terminated)
        if ended is not None and self.autoreset_mode is AutoresetMode.NEXT_STEP:
            self._due = ended
        elif ended is not None and self.autoreset_mode is AutoresetMode.SAME_STEP:
            info = _final_info(info, copies, ended)
            copies.reset(ended)
        return copies.observations(), rewards, terminated, truncated, info

    def render(self) -> tuple[Any, ...] | None:
        return tuple(map(self._frame, range(self.num_envs))) if self.render_mode else None


def _vector_info(info: dict[str, Any], ended: Bools) -> dict[str, Any]:
    """Gymnasium's form: a row for every copy, and under `_key` the copies that it holds for."""
    full, rows = {}, ended.nonzero()[0]
    for key, values in info.items():
        full[key] = np.zeros((len(ended), *values.shape[1:]), values.dtype)
        full[key][rows], full[f"_{key}"] = values, ended.copy()
    return full


def _final_info(info: dict[str, Any], copies: Copies, ended: Bools) -> dict[str, Any]:
    final = np.fromiter(np.ascontiguousarray(copies.observations()), object, len(ended))
    final[~ended] = None
    masks = {"_final_obs": ended.copy(), "_final_info": ended.copy()}
    return {"final_obs": final, "final_info": info, **masks}
