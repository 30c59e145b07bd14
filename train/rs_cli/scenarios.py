"""`rs-gym scenarios`."""

from typing import Any


def scenarios() -> None:
    """List the named scenarios."""
    from rs_agents.output import text_table
    from rs_gym import SCENARIOS, make_scenario

    problems = {name: make_scenario(name).problem for name in SCENARIOS}
    rows = [
        {
            "scenario": name,
            "N": f"{problem.n_alternatives:,}",
            "budget": f"{problem.budget:,}",
            "n0": str(problem.n0),
            "means": "drawn" if SCENARIOS[name].means is None else "fixed",
            "outcomes": problem.outcomes,
            "prior variance": _span(problem.prior_var),
            "noise variance": "unknown" if problem.noise_var is None else _span(problem.noise_var),
        }
        for name, problem in problems.items()
    ]
    print(text_table(rows))


def _span(values: Any) -> str:
    values = values if isinstance(values, tuple) else (values,)
    return " to ".join(f"{value:g}" for value in sorted({min(values), max(values)}))
