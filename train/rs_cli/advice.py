"""What an agent would do in a student's place, and why."""

from typing import Any


def make_adviser(spec: str | None, problem: Any) -> Any:
    """By default the optimum where it can be solved, and else AlphaRank."""
    from rs_agents.specs import as_policy

    if spec is not None:
        return as_policy(spec, problem)
    try:
        return as_policy("optimal", problem)
    except ValueError:
        return as_policy("alpharank", problem)


def advice(adviser: Any, belief: Any) -> str:
    action = adviser.checked_act(belief)[0]
    text = (
        f"{adviser.name} would {'stop' if action == belief.n_alternatives else f'sample {action}'}."
    )
    if hasattr(adviser, "q_values"):
        names = [*range(belief.n_alternatives), "stop"]
        pairs = zip(names, adviser.q_values(belief)[0], strict=False)
        chances = ", ".join(f"{name}: {q:.3f}" for name, q in pairs)
        what = (
            "after each sample" if belief.sample_cost is None else "less costs, after each action"
        )
        return f"{text} The chance of ending right, {what} and then best play: {chances}"
    if adviser.name == "alpharank":  # the paper's network has no value output
        return f"{text} It expects to end right with probability {adviser.value(belief)[0]:.2f}."
    return text
