"""`rs-gym play`."""

import re
import secrets
from typing import Annotated, Any

from typer import Option

from rs_cli.advice import advice, make_adviser
from rs_cli.scenario_options import with_scenario

_MOST_LISTED = 10  # samples of one move


@with_scenario()
def play(
    arguments: dict[str, Any],
    scenario: Annotated[
        str | None, Option(help="A name from `rs-gym scenarios`. [default: a short game]")
    ] = None,
    agents: Annotated[str, Option(help="Policies to play against.")] = "ea,ocba,kg,alpharank",
    adviser: Annotated[
        str | None,
        Option(help="The policy that answers ?. [default: optimal if it can, else alpharank]"),
    ] = None,
    seed: Annotated[int | None, Option(help="The instance to play. [default: random]")] = None,
) -> None:
    """Allocate the samples yourself; then see the truth, and how the agents did."""
    import numpy as np

    from rs_agents.specs import as_policy, split_specs
    from rs_gym.envs.single import RankSelectionEnv

    if scenario is None:
        n = arguments.get("n_alternatives") or len(arguments.get("true_means", ())) or 5
        # Fixed means do not come from tight's prior, so they keep make_scenario's flat one.
        game = {"n0": 1} if "true_means" in arguments else {"scenario": "tight"}
        arguments = {**game, "n_alternatives": n, "budget": 5 * n} | arguments
    env = RankSelectionEnv(render_mode="ansi", **arguments)
    policies = {spec: as_policy(spec, env.problem) for spec in split_specs(agents)}
    seed = secrets.randbelow(100_000) if seed is None else seed
    advising = make_adviser(adviser, env.problem)
    advising.reset(1, np.random.default_rng(seed))

    env.reset(seed=seed)
    goal = "smallest" if env.scenario.minimize else "largest"
    if env.problem.top == 1:
        print(f"Find the {goal} mean. The leader (*) is selected.")
    else:
        print(f"Find the {env.problem.top} {goal} means. The leaders (*) are selected.")
    print("Type an alternative to sample it, or 2x5 to sample 2 five times.")
    if env.problem.sample_cost is not None:
        print("Type s to stop and select. A right selection earns 1.")
    print("Type ? for advice, or q to give up.")
    info = _students_turn(env, advising)
    if info is None:
        print(f"You left the game. Play this instance again with --seed {seed}")
        return
    games = {"you": (info, env.belief)}
    for name, policy in policies.items():
        env.reset(seed=seed)
        policy.reset(1, np.random.default_rng(seed))
        info = {}
        while not info:
            info = env.step(policy.checked_act(env.belief)[0])[4]
        games[name] = (info, env.belief)
    print(f"\n{_summary(games, env.scenario.sign)}")
    print(f"\nAll met the same samples. Play it again with --seed {seed}")


def _students_turn(env: Any, adviser: Any) -> dict[str, Any] | None:
    """The last step's info, or None if the student gave up."""
    info: dict[str, Any] = {}
    last = env.problem.n_alternatives - 1
    print(f"\n{env.render()}")
    while env.belief.remaining[0]:
        try:
            line = input("sample> ").strip().lower()
        except EOFError:
            return None
        if line in ("q", "quit", "exit"):
            return None
        if line in ("s", "stop", str(last + 1)) and env.problem.sample_cost is not None:
            return env.step(last + 1)[4]
        if line in ("?", "advice", "hint"):
            print(advice(adviser, env.belief))
            continue
        words = re.sub(r"\s*[x*]\s*", "x", line).replace(",", " ").split()
        moves = [re.fullmatch(r"([0-9]{1,9})(?:x([0-9]{1,9}))?", word) for word in words]
        if not moves or not all(move and int(move[1]) <= last for move in moves):
            print(f"Type a number from 0 to {last}, such as 0 or 0x3; or ?, or q.")
            continue
        print()
        for move in filter(None, moves):
            if count := min(int(move[2] or 1), int(env.belief.remaining[0])):
                info = _sample(env, int(move[1]), count)
        print(env.render())
    return info


def _sample(env: Any, alternative: int, count: int) -> dict[str, Any]:
    """Print the values as they were sampled, and return the last step's info."""
    means, counts = env.belief.sample_mean[0], env.belief.counts[0]  # they change in place
    values = []
    for _ in range(count):
        before = means[alternative]
        info = env.step(alternative)[4]
        # The environment shows only statistics, so the sample is read from the mean's move.
        value = before + counts[alternative] * (means[alternative] - before)
        values.append(env.scenario.sign * value)
    if env.problem.outcomes == "bernoulli":
        values = list(map(round, values))
    listed = ", ".join(f"{value:.5g}" for value in values[:_MOST_LISTED])
    if count > _MOST_LISTED:
        listed += f" … ({count:,} samples, with mean {sum(values) / count:.5g})"
    print(f"Alternative {alternative} gave {listed}")
    return info


def _summary(games: dict[str, tuple[dict[str, Any], Any]], sign: float) -> str:
    from rs_agents.output import text_table
    from rs_gym import posterior_pcs
    from rs_gym.envs.rendering import MOST_SHOWN

    means = games["you"][0]["true_means"]
    truth = [
        {"alternative": str(i), "true mean": f"{means[i]:.3f}"}
        | {f"{name}: samples": f"{belief.counts[0, i]:.0f}" for name, (_, belief) in games.items()}
        for i in sorted((-sign * means).argsort()[:MOST_SHOWN])
    ]
    results = [
        {
            "player": name,
            "selected": str(info["selected"]).strip("[]"),
            "result": "right" if info["is_success"] else f"off by {info['opportunity_cost']:.3f}",
            "probability of being right": f"{posterior_pcs(belief)[0]:.2f}",
        }
        | _earnings(info, belief.sample_cost)
        for name, (info, belief) in games.items()
    ]
    return f"{text_table(truth)}\n\n{text_table(results)}"


def _earnings(info: dict[str, Any], cost: float | None) -> dict[str, str]:
    if cost is None:
        return {}
    earned = info["is_success"] - cost * info["samples"]
    return {"samples": str(info["samples"]), "return": f"{earned:.3f}"}
