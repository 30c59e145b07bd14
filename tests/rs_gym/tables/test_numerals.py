import pytest
from hypothesis import given
from hypothesis import strategies as st

from rs_gym.tables.numerals import number


@given(
    value=st.floats(-1e9, 1e9).map(lambda value: round(value, 2)),
    form=st.sampled_from(["{:.2f}", "{:,.2f}", "${:,.2f}", "{:,.2f} €", "{:.12e}"]),
    comma=st.booleans(),
)
def test_a_number_is_read_as_it_was_written(value, form, comma):
    cell = form.format(value).translate(str.maketrans(",.", ".,") if comma else {})
    assert number(cell, comma) == value


def test_percentages_are_fractions(read):
    assert read("a,b\n85%,90 %\n80%,0\n").values.tolist() == [[0.85, 0.9], [0.8, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;b\n1.042;974\n1.050;985\n", "the point in '1.042' may mark decimals or thousands"),
        ("design;y\na;1.042\nb;974\na;1.050\nb;985\n", "decimals or thousands"),
        ("date;v1.5;b\n01.02.2024;1.042;974\n02.02.2024;1.050;985\n", "decimals or thousands"),
        ("a,b\n85%,0.9\n80%,0.7\n", "only some samples are percentages"),
        ("a,b\n$5,€6\n$7,€8\n", "different units"),
    ],
)
def test_numbers_with_two_meanings_are_refused(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("a;b\n1.050;985,5\n1.042;974\n", [1042, 974]),
        ("a;b\n1.050;985.5\n1.042;974\n", [1.042, 974]),
        ("a;b\n1.050;985.123\n1.042;974.000\n", [1.042, 974]),
        ("a;b\n" + "0;0\n" * 99 + "0,5;1\n", [0.5, 1]),
    ],
)
def test_other_numbers_settle_what_a_mark_means(read, text, last):
    assert read(text).values[-1].tolist() == last
