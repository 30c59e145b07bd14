import numpy as np
import pytest

BODY = "50.5,60.25\n51.5,61.5\n49.5,59.5\n50.25,60.5\n50.75,62.5\n"


def test_files_without_a_header(read):
    np.testing.assert_equal(read("1.5,2.5\n1.7,\n1.9,\n").values[:, 1], [2.5, np.nan, np.nan])
    long = read("a,1.5\nb,2\na,3\nb,4\n")
    assert (long.names, long.values.tolist()) == (("a", "b"), [[1.5, 2], [3, 4]])


@pytest.mark.parametrize("header", ["5%,10%", "True,False", "None,2x", "0,1", "Case 1,Case 2"])
def test_a_header_is_unlike_the_rows_below(read, header):
    assert read(f"{header}\n{BODY}").names == tuple(header.split(","))


def test_numbers_far_from_those_below_may_be_names(read):
    with pytest.raises(ValueError, match=r"line 1: .* --header or --no-header"):
        read(f"0.1,0.25\n{BODY}")
    assert read(f"0.1,0.25\n{BODY}", header=True).names == ("0.1", "0.25")
