import pytest
from hypothesis import given
from hypothesis import strategies as st

from rs_agents import make_agent
from rs_gym import make_scenario

PROBLEM = make_scenario().problem


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("best", "agent must be one of ea, ocba"),
        ("rollout", "must have the form rollout:BASE"),
        ("rollout:halving", "needs a Policy"),
        ("rollout[runs=3]:kg", "runs must be even"),
        ("alpharank[weights=3]", "weights must be the name of a file"),
        ("kg[depth=1]", "Its options: none"),
        ("helpers:normal", "no Policy subclass"),
    ],
)
def test_a_bad_spec_is_named(spec, message):
    with pytest.raises(ValueError, match=message):
        make_agent(spec, PROBLEM)


@given(st.lists(st.sampled_from([*"[]:=,. 1", "kg", "dcr", "rollout", "runs", "seed", "sb3"])))
def test_any_spec_gives_an_agent_or_a_clear_error(parts):
    try:
        assert make_agent("".join(parts), PROBLEM).name
    except ValueError as error:
        assert "must" in str(error) or "agent" in str(error)
