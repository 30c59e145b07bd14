"""What the single, vector and Stable-Baselines3 environments have in common."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from rs_gym._support import checks
from rs_gym.beliefs import Belief
from rs_gym.envs.copies import Copies
from rs_gym.family import Family, family_for_environment
from rs_gym.problem import Problem
from rs_gym.scenario import Scenario, make_scenario

BATCH_RENDER_MODES = ["ansi", "rgb_array"]


class _SharedSimulator:
    """Gymnasium deep-copies a spec's arguments, which a simulator that holds a lock refuses."""

    def __init__(self, simulator: Any):
        self._simulator = simulator

    def __call__(self, design: int, seed: int) -> Any:
        return self._simulator(design, seed)

    def __deepcopy__(self, memo: Any) -> _SharedSimulator:
        return self


def check_options(options: Any, *known: str) -> None:
    """Refuse options of a reset that would have no effect."""
    if options is None:
        return
    if not isinstance(options, Mapping):
        raise ValueError(f"options must be a dict, got {options!r}")
    for name in options:
        if name not in (*known, "minari_autoseed"):  # Minari's collector passes its own on
            raise ValueError(
                f"reset has no option {name!r}; it takes {', '.join(known) or 'none'}. Give the "
                "scenario, the budget and the like when you make the environment"
            )


class Adapter:
    """An environment as a view of its `Copies`."""

    _spec: EnvSpec | None = None
    _render_modes = BATCH_RENDER_MODES
    _np_random: np.random.Generator | None = None
    _np_random_seed: int | None = None

    def _build(
        self,
        n_envs: int,
        reward: str,
        render_mode: str | None,
        dtype: Any,
        step_limit: int | None,
        scenario: Any,
        arguments: dict[str, Any],
    ) -> None:
        if render_mode is not None:
            checks.one_of("render_mode", render_mode, self._render_modes)
        self.render_mode = render_mode
        world: Scenario | Family = (
            family_for_environment(**arguments)
            if scenario == "family"
            else make_scenario(scenario, **arguments)
        )
        self._copies = Copies(world, n_envs, reward, dtype, step_limit)
        self.family, self.n_alternatives = self._copies.family, self.problem.n_alternatives
        self.n_actions = self.problem.n_actions

    @property
    def scenario(self) -> Scenario:
        """With `scenario="family"` it changes at each reset, and is the first copy's."""
        return self._copies.scenario

    @property
    def problem(self) -> Problem:
        return self.scenario.problem

    @property
    def ended_belief(self) -> Belief:
        """The final beliefs of the episodes that ended last, which a reset does not replace."""
        return self._copies.ended_belief

    @property
    def belief(self) -> Belief:
        """The current beliefs, which `Policy.act` takes. They change in place with each step."""
        self._copies.require_reset()
        return self._copies.episodes.belief

    @property
    def np_random(self) -> np.random.Generator:
        """Once one is set, episodes draw their seeds from it, until a reset is given a seed."""
        return gymnasium.Env.np_random.fget(self)  # type: ignore[attr-defined]

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        if not isinstance(generator, np.random.Generator):
            raise ValueError(
                f"np_random must be a Generator, as from np.random.default_rng; got {generator!r}"
            )
        gymnasium.Env.np_random.fset(self, generator)  # type: ignore[attr-defined]
        self._copies.generator = generator

    @property
    def spec(self) -> EnvSpec | None:
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        simulator = spec and spec.kwargs.get("simulator")
        if spec and simulator is not None and not isinstance(simulator, _SharedSimulator):
            spec = replace(spec, kwargs={**spec.kwargs, "simulator": _SharedSimulator(simulator)})
        self._spec = spec

    def _frame(self, index: int) -> Any:
        if self.render_mode is None:
            return None
        from rs_gym.envs import rendering

        draw = rendering.as_text if self.render_mode == "ansi" else rendering.as_image
        return draw(self.belief, index, self.scenario.sign)
