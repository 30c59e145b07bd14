import pytest
from hypothesis import given
from hypothesis import strategies as st

from rs_agents.study.identity.bytecode import summarise

SOURCE = """
def cost(design, seed):
    total = 0
    for day in range(design):
        if day in {"a", "b", "c"}:
            total += round(RATES["day"].mean * day, ndigits=2)
        elif day > 3:
            try:
                total -= sum(k * seed for k in range(day))
            except ValueError:
                pass
    return total
"""


def digest(source):
    return summarise(compile(source, "model.py", "exec")).digest


@given(st.lists(st.tuples(st.integers(0, 12), st.sampled_from(["", "# why", "    # because"]))))
def test_comments_and_empty_lines_change_nothing(insertions):
    lines = SOURCE.splitlines()
    for place, line in insertions:
        lines.insert(place, line)
    assert digest("\n".join(lines)) == digest(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("total", "sum_so_far"),
        ("    total = 0", '    """What it costs."""\n    total = 0'),
        ("\ndef", '"""A model."""\ndef'),
        (", ndigits=2)", ",\n ndigits=2,\n)"),
        ("3:\n", "3:\n            pass\n"),
    ],
)
def test_layout_docstrings_and_local_names_change_nothing(old, new):
    assert old in SOURCE
    assert digest(SOURCE.replace(old, new)) == digest(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("> 3", ">= 3"),
        ("= 0", "= 0.0"),
        ("-=", "+="),
        ("k * seed", "k * day"),
        ('"c"', '"d"'),
        ("ndigits", "places"),
        (".mean", ".median"),
        ("    return", "        return"),
    ],
)
def test_an_edit_changes_the_digest(old, new):
    assert digest(SOURCE.replace(old, new)) != digest(SOURCE)


def test_a_read_goes_as_far_as_its_constant_steps():
    reads = summarise(compile(SOURCE, "model.py", "exec")).reads
    assert "RATES['day'].mean" in [r.variable + "".join(map(str, r.steps)) for r in reads]
