import io
import re
import sys

import numpy as np
import pytest

from helpers import make
from rs_agents import make_agent


def test_play(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("7\nhm\n0 1\n2x99\n"))
    printed = run("play --seed 4 --agents ea")
    assert printed.count("Type a number from 0 to 4") == 2
    truth = printed.split("ea: samples")[1].splitlines()[2:7]
    assert [line.split()[2:] for line in truth] == [[n, "5"] for n in ("2", "2", "19", "1", "1")]
    assert "You left the game" in run("play")


def test_fixed_means_far_from_zero_are_judged_by_their_samples(run, monkeypatch):
    for most_sampled in range(3):
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"{most_sampled}x99\n"))
        assert "off by" not in run("play --true-means 100,110,120 --seed 0 --agents ea")


@pytest.mark.parametrize("minimize", [False, True])
def test_the_values_just_sampled_are_shown_in_the_users_sign(run, monkeypatch, minimize):
    monkeypatch.setattr(sys, "stdin", io.StringIO("1x2 0\n2x11\n"))
    printed = run(f"play --seed 4 --scenario high --prior-mean 50 {'--minimize' * minimize}")
    env, drawn = make(prior_mean=50, minimize=minimize), []
    env.reset(seed=4)
    env.unwrapped._copies.episodes.listener = lambda _, samples: drawn.append(abs(samples.item()))
    for action in (1, 1, 0, *[2] * 11):
        env.step(action)
    assert f"Alternative 1 gave {drawn[0]:.5g}, {drawn[1]:.5g}\n" in printed
    assert f"Alternative 0 gave {drawn[2]:.5g}\n" in printed
    assert f"{drawn[12]:.5g} … (11 samples, with mean {np.mean(drawn[3:]):.5g})" in printed


@pytest.mark.parametrize(
    ("n", "flag", "spec"),
    [(2, "", "optimal"), (5, "", "alpharank"), (2, "--adviser kg", "kg")],
)
def test_advice_is_the_agents_action_and_takes_no_sample(run, monkeypatch, n, flag, spec):
    monkeypatch.setattr(sys, "stdin", io.StringIO("?\n0x2\n?\n1x4\n?\n"))
    printed = run(f"play --seed 4 -n {n} {flag}")
    env = make(scenario="tight", n_alternatives=n, budget=5 * n).unwrapped
    agent, expected = make_agent(spec, env.problem), []
    env.reset(seed=4)
    for actions in ([], [0] * 2, [1] * 4):
        for action in actions:
            env.step(action)
        expected.append(str(agent.act(env.belief)[0]))
    assert re.findall(f"{spec} would sample (\\d)", printed) == expected
    if spec == "optimal":
        assert "0: {:.3f}, 1: {:.3f}".format(*agent.q_values(env.belief)[0]) in printed
    if spec == "alpharank":
        assert f"with probability {agent.value(env.belief)[0]:.2f}.\n" in printed


def test_an_adviser_that_cannot_serve_is_refused_before_the_game(run):
    assert "needs 2 or 3 alternatives" in run("play --adviser optimal", 2)


def test_a_student_can_stop_and_select_several(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("0x3\n?\ns\n"))
    printed = run("play --seed 4 --outcomes Bernoulli --top 2 --sample-cost 0.01 --agents kg")
    assert re.search(r"Alternative 0 gave [01], [01], [01]\n", printed)
    assert re.search(r"alpharank would (stop|sample)", printed)
    assert re.search(r"you +\d \d .* 8 +(0\.920|-0\.080)", printed)
