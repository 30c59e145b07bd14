"""A study's identity over time: it checks a journal's header, and keeps its own up to date."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from rs_agents.study.identity import version1
from rs_agents.study.identity.contents import SCALARS
from rs_agents.study.identity.header import VERSION, Header
from rs_agents.study.identity.portrait import Portrait, StandIn, digest_designs, portray
from rs_agents.study.identity.profile import Profile
from rs_agents.study.runs import Results

_MOST_KEPT = 4  # simulators, and states of the designs
_MOST_LISTED = 6


class Identity:
    """Its arguments are those of `Selector`. `by_row` gives `earlier` as version 1 numbered it.

    Attributes:
        shift: How far the numbers of new replications are ahead of a version 1 journal's.
        is_finished: Whether no run has been made since `finish`.
    """

    def __init__(
        self,
        designs: Sequence[Any],
        earlier: Results,
        by_row: Callable[[], Results],
        *,
        minimize: bool,
        common_seeds: bool,
        simulator: str,
        same_simulator: bool,
    ):
        self.version, self.is_finished, self.shift = VERSION, True, 0
        self._designs, self._earlier, self._by_row = designs, earlier, by_row
        self._minimize, self._common_seeds = minimize, common_seeds
        self._name, self._is_named, self._insists = simulator, bool(simulator), same_simulator
        self._stored: tuple[Path, Header] | None = None
        self._changed_designs: list[str] = []
        self._profiles: list[Profile] = []
        self._running: tuple[Any, Portrait] | None = None
        self._first_digest: str | None = None
        self._design_code: list[Any] = []
        self._designs_can_change = not _are_frozen(designs)
        if self._designs_can_change:  # otherwise their digest can wait for a journal
            self._first_digest, self._design_code = digest_designs(designs)

    @cached_property
    def _earlier_digest(self) -> str:
        return version1.fingerprint([self._earlier[:2], self._earlier.outputs])

    def header(self, seed: int) -> Header:
        if self._first_digest is None:
            self._first_digest, self._design_code = digest_designs(self._designs)
        return Header(
            version=self.version,
            n_designs=len(self._designs),
            designs=self._first_digest,
            simulator=self._name,
            minimize=self._minimize,
            seed=seed,
            common_seeds=self._common_seeds,
            earlier=self._earlier_digest,
            changed_designs=self._changed_designs,
            profiles=self._profiles,
        )

    def resume(self, path: Path, stored: Header, seed: int) -> None:
        """Take over a journal's header, if it is this study's. The simulator is checked later."""
        self.version = stored.version
        if self.version == 1:
            self._first_digest = version1.fingerprint(self._designs)
            ours, self._earlier = self._earlier, self._by_row()
            last, theirs = (each.replications.max(initial=0) for each in (ours, self._earlier))
            self.shift = int(last - theirs)
        self.check(path, stored, seed)
        if self._is_named and stored.simulator not in ("", self._name) and not self._insists:
            raise _another_simulator(path, [_both("name", stored.simulator, self._name)])
        self._stored, self._name = (path, stored), self._name or stored.simulator
        self._first_digest, self._changed_designs = stored.designs, list(stored.changed_designs)
        self._profiles = list(stored.profiles)

    def check(self, path: Path, stored: Header, seed: int) -> None:
        """Refuse a header that differs in anything but the simulator."""
        ours = self.header(seed)
        for name in ("n_designs", "minimize", "seed", "common_seeds", "version"):
            if getattr(stored, name) != getattr(ours, name):
                raise _another_study(path, _both(name, getattr(stored, name), getattr(ours, name)))
        known = {stored.designs, *stored.changed_designs}
        if known.isdisjoint([ours.designs, *ours.changed_designs]):
            self._check_used_designs(path, known)
        if stored.earlier != ours.earlier:
            raise _another_study(path, "earlier replications")

    def _check_used_designs(self, path: Path, known: set[str]) -> None:
        """Designs that runs change may have been used since, as a selected model is refitted."""
        if digest_designs(self._designs, fitted=False)[0] in known:
            return
        if len(known) == 1:
            raise _another_study(path, "designs")
        if not self._insists:
            raise _another_simulator(path, ["designs, which its runs change"])

    def adopt(self, simulate: Any, has_results: bool, quick: bool) -> None:
        """Before runs are made: refuse a simulator that did not make the journal's.

        Once a study has run, it takes any simulator, since that is how a faulty one is replaced.
        """
        portrait = self._portray(simulate, quick)
        differences = [profile.differences(portrait) for profile in self._profiles]
        if self._stored and has_results and not self._running and not self._insists:
            self._check_simulator(simulate, min(differences, key=len) if differences else None)
        if not has_results or [] not in differences:
            kept = self._profiles[1 - _MOST_KEPT :] if has_results else []
            self._profiles = [*kept, Profile.of(portrait)]
        else:
            self._profiles.append(self._profiles.pop(differences.index([])))
        if not self._is_named and (not self._name or not has_results):
            self._name = _short_name(simulate)
        self._running, self.is_finished = (simulate, portrait), False

    def _portray(self, simulate: Any, quick: bool) -> Portrait:
        if self.version == 1:
            return Portrait({}, {})
        return portray(simulate, self._design_code, quick)

    def _check_simulator(self, simulate: Any, differences: list[str] | None) -> None:
        assert self._stored is not None
        path, stored = self._stored
        if differences is None and not self._is_named:  # it has only a name to go by
            is_stand_in = isinstance(simulate, StandIn)
            name = simulate.spec if is_stand_in else version1.simulator_name(simulate)
            if stored.simulator not in ("", name):
                differences = [_both("name", stored.simulator, name)]
        if differences:
            raise _another_simulator(path, differences)

    def observe(self, grown: Sequence[str] = ()) -> None:
        """After runs are made: see what they changed in the simulator. `grown` is what they
        changed in a worker's copy."""
        assert self._running is not None
        simulate, before = self._running
        portrait = self._portray(simulate, quick=False)
        self._profiles[-1].mark_as_state([*grown, *portrait.grown_since(before)])
        self._profiles[-1].learn(portrait)

    def finish(self) -> None:
        """After the last run: see what has changed in the designs too. Later changes are edits."""
        if self.is_finished:
            return
        self.is_finished = True
        if self._running is not None:
            self.observe()
        if self._designs_can_change and self.version > 1:
            known = self._first_digest, *self._changed_designs
            if digest_designs(self._designs)[0] not in known and (
                (digest := digest_designs(self._designs, fitted=False)[0]) not in known
            ):
                self._changed_designs = [*self._changed_designs[1 - _MOST_KEPT :], digest]


def _are_frozen(designs: Sequence[Any]) -> bool:
    """Numbers, text, or frozen dataclasses of such."""
    kinds = set() if isinstance(designs, range) else set(map(type, designs)) - SCALARS
    if not kinds:
        return True
    if not all(getattr(getattr(kind, "__dataclass_params__", None), "frozen", 0) for kind in kinds):
        return False
    fields = (
        vars(design).values() if hasattr(design, "__dict__") else [design] for design in designs
    )
    return SCALARS.issuperset(map(type, chain.from_iterable(fields)))


def _short_name(simulate: Any) -> str:
    return getattr(simulate, "__qualname__", type(simulate).__qualname__)


def _both(name: str, there: Any, here: Any) -> str:
    return f"{name} ({there!r} there, {here!r} here)"


def _another_study(path: Path, difference: str) -> ValueError:
    return ValueError(
        f"{path} is the journal of another study: it differs in {difference}. "
        "Use another file for this one"
    )


def _another_simulator(path: Path, differences: list[str]) -> ValueError:
    names = dict.fromkeys(name.removesuffix("[…]") for name in differences)
    listed = ["the simulator's code" if name == "simulator" else name for name in names]
    more = f" and {len(listed) - _MOST_LISTED} more" * (len(listed) > _MOST_LISTED)
    return ValueError(
        f"{path} is the journal of another study: its simulator differs in "
        f"{', '.join(listed[:_MOST_LISTED])}{more}. Use another file for this one; or, if the "
        "earlier runs still hold, insist with same_simulator=True (--same-simulator)"
    )
