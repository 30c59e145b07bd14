import pytest


def test_padding_is_left_out_but_a_design_of_zeros_is_real(read):
    with pytest.warns(UserWarning, match="padding"):
        assert read("1.5,2.5,0\n3.5,4.5,0\n0,0,0\n").values.shape == (2, 2)
    assert read("1.5,2.5,0\n3.5,4.5,0\n5.5,6.5,0\n").values.shape == (3, 3)


def test_a_word_below_numbered_rows_is_no_replication(read):
    with pytest.raises(ValueError, match="'Ziel' may be a replication or a summary"):
        read("run,a,b\n1,1.5,2.5\n2,1.7,2.2\n3,1.1,2.1\nZiel,9,9\n")
