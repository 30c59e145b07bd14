"""The options that change a scenario, which `compare`, `train` and `play` share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Option

from rs_cli import options

Command = Callable[..., None]


def _numbers_option(text: str) -> Any:
    return Annotated[str | None, Option(metavar="NUMBERS", help=text)]


_SIZES = {
    "n_alternatives": Annotated[int | None, Option("--n-alternatives", "-n", help="N.")],
    "budget": Annotated[int | None, Option(help="Samples in all, the warm-up included.")],
    "n0": Annotated[int | None, Option("--n0", help="Warm-up samples of each alternative.")],
}
_NUMBERS = {
    "prior_mean": _numbers_option("One number, or N with commas."),
    "prior_var": _numbers_option("One number, N with commas, or inf (flat)."),
    "noise_var": _numbers_option("One number, N with commas, or unknown."),
    "true_prior_var": _numbers_option("The variance that means are drawn with."),
    "true_noise_var": _numbers_option("The variance that samples really have."),
    "true_means": _numbers_option("Fixed means, with commas."),
}
_OPTIONS = {
    **_SIZES,
    **_NUMBERS,
    "outcomes": Annotated[str | None, Option(help="normal, or bernoulli for samples of 0 or 1.")],
    "top": Annotated[int | None, Option(help="How many alternatives are selected.")],
    "sample_cost": Annotated[
        float | None, Option(help="What a sample costs. It adds an action that stops.")
    ],
    "minimize": options.Minimize,
}


def with_scenario(*left_out: str) -> Callable[[Command], Command]:
    """Give a command these options. Its first parameter gets them, with its own `scenario` option,
    as the arguments of `make_scenario`."""

    def decorate(command: Command) -> Command:
        _, scenario, *own = inspect.signature(command).parameters.values()
        added = [
            scenario.replace(name=name, annotation=kind, default=None)
            for name, kind in _OPTIONS.items()
            if name not in left_out
        ]

        @wraps(command)
        def run(**values: Any) -> None:
            given = {p.name: values.pop(p.name) for p in added} | {"scenario": values["scenario"]}
            command(_scenario_arguments(given), **values)

        parameters = [scenario, *added, *own]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorate


def _scenario_arguments(given: dict[str, Any]) -> dict[str, Any]:
    arguments = {name: value for name, value in given.items() if value is not None}
    if "outcomes" in arguments:
        arguments["outcomes"] = arguments["outcomes"].lower()
    for name in arguments.keys() & _NUMBERS:
        if name == "noise_var" and arguments[name].lower() in ("unknown", "none"):
            arguments[name] = None
        else:
            values = options.numbers(name, arguments[name])
            arguments[name] = values if len(values) > 1 or name == "true_means" else values[0]
    return arguments
