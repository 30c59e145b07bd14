"""Agents by name: `kg`, `rollout[runs=100]:aoap`, `sb3:ppo:model.zip`, `module:Class`."""

import importlib
import inspect
import re
from typing import Any

from rs_agents.policy import Policy
from rs_agents.procedure import Procedure
from rs_gym import Problem

# name: (class, what follows the colon). Classes are imported on use, since some import torch.
_AGENTS = {
    "ea": ("rs_agents.rules.ea:EA", ""),
    "ocba": ("rs_agents.rules.ocba:OCBA", ""),
    "kg": ("rs_agents.rules.kg:KG", ""),
    "aoap": ("rs_agents.rules.aoap:AOAP", ""),
    "sop": ("rs_agents.rules.sop:SOP", ""),
    "ei": ("rs_agents.rules.ei:EI", ""),
    "ttts": ("rs_agents.rules.ttts:TTTS", ""),
    "daa": ("rs_agents.rules.daa:DAA", ""),
    "random": ("rs_agents.rules.random:Random", ""),
    "ucbe": ("rs_agents.rules.ucbe:UCBE", ""),
    "lucb": ("rs_agents.rules.lucb:LUCB", ""),
    "ttei": ("rs_agents.rules.ttei:TTEI", ""),
    "ocbam": ("rs_agents.rules.ocbam:OCBAm", ""),
    "aoam": ("rs_agents.rules.aoam:AOAm", ""),
    "rollout": ("rs_agents.rollout:Rollout", ":BASE"),
    "alpharank": ("rs_agents.alpharank.policy:AlphaRank", "[:paper|:FILE]"),
    "optimal": ("rs_agents.exact.optimal:Optimal", ""),
    "sb3": ("rs_agents.sb3.policy:load_sb3_policy", ":ALGO:FILE"),
    "dcr": ("rs_agents.procedures.dcr:DCR", ":BASE"),
    "halving": ("rs_agents.procedures.halving:Halving", ""),
    "sr": ("rs_agents.procedures.rejects:SuccessiveRejects", ""),
    "kn": ("rs_agents.procedures.kn:KN", ""),
    "fbkt": ("rs_agents.procedures.fbkt:FBKT", ""),
    "screen": ("rs_agents.procedures.screen:Screen", ""),
    "race": ("rs_agents.procedures.race:Race", ""),
    "auto": ("rs_agents.procedures.auto:Auto", ""),
}
SPECS = (*(name + rest for name, (_, rest) in _AGENTS.items()), "module:Class")
_SPEC = re.compile(r"([\w.]+)(?:\[([^\[\]]*)\])?(?::(.+))?", re.DOTALL)
_MAX_LENGTH = 2000
_MAX_NESTING = 8
_WORDS = {"true": True, "false": False, "none": None}


def make_agent(spec: str, problem: Problem, **options: Any) -> Any:
    """Build the `Policy` or `Procedure` that `spec` names.

    Options go to the outermost agent. They may also be written in the spec, in square brackets
    after a name.
    """
    match = isinstance(spec, str) and len(spec) <= _MAX_LENGTH and _SPEC.fullmatch(spec.strip())
    if not match or spec.count(":") > _MAX_NESTING:
        raise _unknown(spec)
    name, written, rest = match.groups()
    options = {**parse_options(written or ""), **options}
    if name.lower() not in _AGENTS:
        return _build(spec, _users_class(spec, name, rest), problem, (), options)

    target, expected = _AGENTS[name.lower()]
    arguments: tuple[Any, ...] = () if rest is None else (rest,)
    if expected == ":ALGO:FILE" and rest:
        arguments = tuple(rest.split(":", 1))
    if not expected.startswith("[") and len(arguments) != expected.count(":"):
        raise ValueError(f"agent {spec!r} must have the form {name}{expected}")
    module, attribute = target.split(":")
    factory = getattr(importlib.import_module(module), attribute)
    return _build(spec, factory, problem, arguments, options)


def as_policy(base: Policy | str, problem: Problem) -> Policy:
    """For where a whole procedure will not do, such as the base of a rollout or of DCR."""
    policy = make_agent(base, problem) if isinstance(base, str) else base
    if not isinstance(policy, Policy):
        name = getattr(policy, "name", type(policy).__name__)
        raise ValueError(f"this needs a Policy, such as kg or alpharank; {name} is not one")
    return policy


def split_specs(text: str) -> list[str]:
    """Split a list of specs at the commas outside square brackets."""
    return [spec.strip() for spec in re.split(r",(?![^\[]*\])", text) if spec.strip()]


def _unknown(spec: Any, reason: str = "") -> ValueError:
    return ValueError(f"agent must be one of {', '.join(SPECS)}; got {spec!r:.200}{reason}")


def parse_options(written: str) -> dict[str, Any]:
    """`name=value` pairs with commas between. Values are numbers, true, false, none or text."""
    options = {}
    for option in filter(None, map(str.strip, written.split(","))):
        key, equals, value = map(str.strip, option.partition("="))
        if not equals:
            raise ValueError(f"an option must be name=value, got {option!r}")
        is_number = re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", value)
        number = int if value.lstrip("+-").isdigit() else float
        options[key] = number(value) if is_number else _WORDS.get(value.lower(), value)
    return options


def _users_class(spec: str, module_name: str, class_name: str | None) -> Any:
    if class_name is None or module_name.startswith("."):
        raise _unknown(spec)
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise _unknown(spec, f" ({error})") from error
    found = getattr(module, class_name, None)
    if not (isinstance(found, type) and issubclass(found, Policy | Procedure)):
        raise ValueError(f"agent {spec!r}: {module_name} has no Policy subclass {class_name!r}")
    return found


def _build(
    spec: str, factory: Any, problem: Problem, arguments: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    signature = inspect.signature(factory)
    try:
        signature.bind(problem, *arguments, **options)
    except TypeError as error:
        known = ", ".join(list(signature.parameters)[1 + len(arguments) :]) or "none"
        raise ValueError(f"agent {spec!r}: {error}. Its options: {known}") from None
    return factory(problem, *arguments, **options)
