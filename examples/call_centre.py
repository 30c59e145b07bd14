"""Staff a SimPy call centre: how many agents, and how many lines for callers to wait on?"""

import random

import simpy

from rs_agents import select_best

DESIGNS = [{"agents": a, "lines": lines} for a in (4, 5, 6, 7) for lines in (2, 4, 6, 8, 12)]
MINUTES = 480


def daily_cost(design, seed):
    """Wages and line rental, plus a charge for each minute waited and each caller turned away."""
    rng, env = random.Random(seed), simpy.Environment()
    staff = simpy.Resource(env, design["agents"])
    cost = 60.0 * design["agents"] + 3.0 * design["lines"]

    def call(duration):
        nonlocal cost
        arrived = env.now
        with staff.request() as turn:
            yield turn
            cost += 0.25 * (env.now - arrived)
            yield env.timeout(duration)

    def arrivals():
        nonlocal cost
        while env.now < MINUTES:
            yield env.timeout(rng.expovariate(1.0))
            # Drawn for every caller, served or not, so that all designs see the same day.
            duration = rng.expovariate(1 / 4.5)
            if len(staff.queue) < design["lines"]:
                env.process(call(duration))
            else:
                cost += 3.0

    env.process(arrivals())
    env.run()
    return cost


if __name__ == "__main__":
    choice = select_best(daily_cost, DESIGNS, budget=300, minimize=True, seed=0)
    print(choice.table(8))
    choice.plot("out/call_centre.png")
