"""A comparison as a table, CSV or JSON."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rs_agents.output import csv_bytes, text_table
from rs_gym._support import checks
from rs_gym.atomic import PathLike, write_atomically
from rs_train.evaluation.results import Evaluation, Results
from rs_train.typesetting import TYPESETTERS
from rs_train.versions import versions

FORMAT_VERSION = 1
SUFFIXES = (".csv", ".json", *TYPESETTERS)


def heading(comparison: Results) -> str:
    scenario, problem = comparison.scenario, comparison.scenario.problem
    return (
        f"{scenario.name}: {scenario.problem.n_alternatives:,} alternatives, budget "
        f"{scenario.problem.budget:,}, {comparison[0].scores.size:,} episodes, "
        f"seed {comparison.seed}"
        + (", Bernoulli" if problem.outcomes == "bernoulli" else "")
        + (f", top {problem.top}" if problem.top > 1 else "")
        + ("" if problem.sample_cost is None else f", {problem.sample_cost:g} a sample")
        + (", minimising" if scenario.minimize else "")
        + (f", delta {comparison.goal.delta:g}" if comparison.goal.delta else "")
    )


def _cells(comparison: Results, baseline: str | int) -> list[dict[str, str]]:
    target = comparison.target_pcs
    costly = comparison.scenario.problem.sample_cost is not None
    stops = costly or any(result.mean_samples != result.budget for result in comparison)
    rows = []
    for result in comparison:
        gain = comparison.difference(result.agent, baseline)
        row = {
            "agent": result.agent,
            "PCS": f"{result.pcs:.4f} ± {result.stderr:.4f}",
            **({"mean samples": f"{result.mean_samples:,.1f}"} if stops else {}),
            **({"return": f"{result.mean_return:.4f}"} if costly else {}),
            f"gain over {comparison[baseline].agent}": (
                "" if result is comparison[baseline] else f"{gain.mean:+.4f} ± {gain.stderr:.4f}"
            ),
            "opp. cost": f"{result.opportunity_cost:.4g} ± {result.opportunity_cost_stderr:.2g}",
            "on best": f"{result.shares_by_rank[0]:.0%}",
            "µs/decision": f"{result.seconds_per_decision * 1e6:.3g}",
        }
        for name, bound in comparison.bounds.items():
            row[f"below {name}"] = f"{bound - result.pcs:.4f}"
        if target is not None and costly:
            needed, least = result.samples_to_reach(target), min(p[1] for p in result.cost_curve)
            row[f"samples for {target:g}"] = (
                "not reached"
                if needed is None
                else f"{'≤ ' if needed == least else ''}{needed:,.1f}"
            )
        elif target is not None:
            needed, first = result.budget_to_reach(target), result.curve[0].budget
            row[f"budget for {target:g}"] = (
                f"> {result.curve[-1].budget:,}"
                if needed is None
                else f"{'≤ ' if needed == first else ''}{needed:,.0f}"
            )
        rows.append(row)
    return rows


def as_text(comparison: Results, baseline: str | int) -> str:
    scored = "the posterior" if comparison.scored_by_posterior else "the true means"
    note = f"± is one standard error; gains are paired; PCS is scored by {scored}."
    if comparison.scenario.problem.sample_cost is not None:
        note += "\nThe return is PCS less the cost of the samples, and gains are in the return."
    if comparison.bounds:
        limits = " or the ".join(f"{name}, {pcs:.4f}" for name, pcs in comparison.bounds.items())
        note += f"\nNo agent's true PCS can exceed the {limits}."
    by_round = [_rounds_as_text(result) for result in comparison if result.rounds]
    if len(comparison[0].cost_curve) > 1:
        by_round.insert(0, _costs_as_text(comparison))
    return "\n".join(
        [heading(comparison), text_table(_cells(comparison, baseline)), note, *by_round]
    )


def _costs_as_text(comparison: Results) -> str:
    rows = [
        {"cost of a sample": f"{points[0].sample_cost:g}"}
        | {
            r.agent: f"{p.pcs:.3f} at {p.mean_samples:,.1f}"
            for r, p in zip(comparison, points, strict=True)
        }
        for points in zip(*(result.cost_curve for result in comparison), strict=True)
    ]
    return f"\nPCS at mean samples\n{text_table(rows)}"


def _rounds_as_text(result: Evaluation) -> str:
    rows = [
        {
            "round": str(r),
            "budget": f"{budget:,}",
            "survivors": f"{kept:,}",
            "best lost": f"{lost:.3f}",
        }
        for r, (budget, kept, lost) in enumerate(result.rounds, 1)
    ]
    bound = f"Bonferroni bound, from these sampled rates: PCS ≥ {result.bonferroni_bound:.3f}"
    return f"\n{result.agent}, by round. {bound}\n{text_table(rows)}"


def save(comparison: Results, path: PathLike, baseline: str | int) -> None:
    suffix = checks.one_of("the results file's ending", Path(path).suffix.lower(), SUFFIXES)
    if suffix in TYPESETTERS:
        content = TYPESETTERS[suffix](_cells(comparison, baseline)).encode()
    else:
        content = (_csv if suffix == ".csv" else _json)(comparison, baseline)
    write_atomically(path, content)


def summaries(comparison: Results, baseline: str | int) -> list[dict[str, Any]]:
    """Each agent's figures. One that it lacks is None."""
    rows = []
    for index, result in enumerate(comparison):
        gain = comparison.difference(index, baseline)
        paired = {
            "baseline": comparison[baseline].agent,
            "gain": gain.mean,
            "gain_stderr": gain.stderr,
        }
        # The files have the gain straight after the PCS.
        row = dict.fromkeys(("agent", "pcs", "stderr")) | paired | result.summary()
        row["budget_to_reach"] = result.budget_to_reach(comparison.target_pcs)
        if result.cost_curve:
            row["budget_to_reach"] = None
            row["samples_to_reach"] = result.samples_to_reach(comparison.target_pcs)
        rows.append({k: _finite(v) if isinstance(v, float) else v for k, v in row.items()})
    return rows


def _settings(comparison: Results) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "scenario": comparison.scenario.name,
        "budget": comparison.scenario.problem.budget,
        "minimize": comparison.scenario.minimize,
        "episodes": comparison[0].scores.size,
        "seed": comparison.seed,
        "scored_by": "posterior" if comparison.scored_by_posterior else "truth",
        "delta": comparison.goal.delta,
        "outcomes": comparison.scenario.problem.outcomes,
        "top": comparison.scenario.problem.top,
        "sample_cost": comparison.scenario.problem.sample_cost,
        "target_pcs": comparison.target_pcs,
        "optimum": comparison.bounds.get("optimum"),
        "ceiling": comparison.bounds.get("ceiling"),
    }


def _csv(comparison: Results, baseline: str | int) -> bytes:
    budgets = sorted({point.budget for result in comparison for point in result.curve})
    rows = []
    for result, summary in zip(comparison, summaries(comparison, baseline), strict=True):
        row = summary | _settings(comparison)
        curve = {point.budget: point.pcs for point in result.curve}
        row |= {f"pcs_at_{budget}": curve.get(budget) for budget in budgets}
        for cost, samples, pcs, _ in result.cost_curve:
            row |= {f"samples_at_cost_{cost:g}": samples, f"pcs_at_cost_{cost:g}": pcs}
        shares = zip(comparison.scenario.names, result.shares.tolist(), strict=True)
        rows.append(row | {f"share_{name}": share for name, share in shares})
    return csv_bytes(rows)


def _json(comparison: Results, baseline: str | int) -> bytes:
    problem = comparison.scenario.problem
    document = _settings(comparison) | {
        "versions": versions(),
        "problem": asdict(problem) | {"prior_var": _finite(problem.prior_var)},
        "designs": comparison.scenario.names,
        "agents": [
            summary
            | {
                "shares": result.shares.tolist(),
                "shares_by_rank": result.shares_by_rank.tolist(),
                "curve": [p._replace(stderr=_finite(p.stderr))._asdict() for p in result.curve],
                "cost_curve": [
                    p._replace(stderr=_finite(p.stderr))._asdict() for p in result.cost_curve
                ],
                "rounds": [round_._asdict() for round_ in result.rounds],
            }
            for result, summary in zip(comparison, summaries(comparison, baseline), strict=True)
        ],
    }
    return json.dumps(document, indent=2, allow_nan=False).encode()


def _finite(value: Any) -> Any:
    """JSON has no infinity (a flat prior) and no NaN (the error of one episode): both are null."""
    if isinstance(value, tuple):
        return list(map(_finite, value))
    return value if math.isfinite(value) else None
