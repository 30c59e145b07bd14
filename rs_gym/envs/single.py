"""`RankSelection-v0` as a single Gymnasium environment."""

import operator
from typing import Any

import gymnasium
import numpy as np

from rs_gym._support import Floats, checks
from rs_gym.envs.adapter import BATCH_RENDER_MODES, Adapter, check_options
from rs_gym.envs.copies import split_info
from rs_gym.envs.recorders import blank_info, minari_is_recording
from rs_gym.scenario import Scenario


class RankSelectionEnv(Adapter, gymnasium.Env[Floats, Any]):
    """Spend a budget of noisy samples on N alternatives, so as to select the best.

    **Observation.** Of length 4N+1: sample means, sample variances, posterior means and posterior
    variances (N each), then the samples left. With unknown noise the second block is the variance
    estimate in use. Larger is better: with `minimize`, means appear negated.

    **Action.** `Discrete(N)`, the alternative to sample. `reset` takes the warm-up samples. After
    `budget - n0 * N` steps the episode terminates, and the largest posterior mean is selected. With
    `top=m` the m largest are. With `sample_cost`, action N stops and selects at once.

    **Reward.** `"correct"`: 1 at the end if the selection is a best alternative. `"posterior"`: the
    posterior probability of that. `"shaped"`: the same total, paid step by step.
    `"opportunity_cost"`: minus the gap to the best mean. Each loses `sample_cost` on a step that
    samples, and the cost of the warm-up on the last.

    **Info.** Empty until the last step, which gives `selected`, `designs` (the user's index of each
    alternative in this episode), `true_means`, `opportunity_cost` and `is_success`; and with a
    cost, `samples`. With `full_info`, which is the default only under a Minari collector that
    records infos, `reset` and the earlier steps have these keys too, with −1 for an index and zeros
    for the rest.

    **Arguments.** `reward`, `render_mode` (`"ansi"`, `"rgb_array"` or `"human"`), the observation's
    `dtype` (float64 or float32), `full_info`, and all of `make_scenario`'s. `scenario="family"`
    draws a new prior, noise and budget for each episode, and takes the fields of
    `rs_gym.family.Family`.
    """

    _render_modes = [*BATCH_RENDER_MODES, "human"]  # noqa: RUF012
    metadata: dict[str, Any] = {"render_modes": _render_modes, "render_fps": 8}  # noqa: RUF012

    def __init__(
        self,
        scenario: str | Scenario | None = None,
        *,
        reward: str = "correct",
        render_mode: str | None = None,
        dtype: Any = np.float64,
        full_info: bool | None = None,
        **arguments: Any,
    ):
        self._build(1, reward, render_mode, dtype, None, scenario, arguments)
        self._copies.seed([self.np_random_seed])  # so that it repeats a run that had no seed
        self._full_info = None if full_info is None else checks.flag("full_info", full_info)
        self._blanks = False
        self.observation_space = self._copies.observation_space()
        self.action_space = gymnasium.spaces.Discrete(self.n_actions)
        self._action = np.zeros((1, 1), np.int64)
        self._window: Any = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        check_options(options)
        self._blanks = minari_is_recording() if self._full_info is None else self._full_info
        self._copies.seed([seed])
        super().reset(seed=None if seed is None else int(seed))
        self._copies.reset()
        if self.render_mode == "human":
            self.render()
        return self._copies.flat_observations(), self._early_info()

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        try:
            index = operator.index(action)
        except TypeError:
            index = -1
        if not 0 <= index < self.n_actions:
            last = self.n_actions - 1
            raise ValueError(f"action must be an integer from 0 to {last}, got {action!r}")
        self._action[0, 0] = index
        outcome = self._copies.step(self._action)
        observation = self._copies.flat_observations()
        if self.render_mode == "human":
            self.render()
        if outcome is None:
            info = self._early_info() if self._blanks else {}
            return observation, self._copies.usual_reward, False, False, info
        ended = bool(outcome.terminated[0])
        info = split_info(outcome.info)[0] if ended else self._early_info()
        return observation, float(outcome.rewards[0]), ended, False, info

    def _early_info(self) -> dict[str, Any]:
        if not self._blanks:
            return {}
        return blank_info(self.problem, self.scenario.world.knows_truth)

    def render(self) -> Any:
        if self.render_mode != "human":
            return self._frame(0)
        from rs_gym.envs.rendering import Window

        self._window = self._window or Window(self.metadata["render_fps"])
        self._window.show(self.belief, self.scenario.sign)
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def action_masks(self) -> np.ndarray:
        """For MaskablePPO. Every action may always be taken."""
        return np.ones(self.n_actions, dtype=bool)
