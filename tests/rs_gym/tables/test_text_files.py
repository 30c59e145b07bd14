import pytest

from rs_gym import read_table
from rs_gym.tables import limits, text_files


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["é", "Café", "Größe", "señal", "5 €", "Øst", "µ"])
def test_a_short_file_with_one_accent(read, encoding, name):
    assert read(f"a,{name}\r\n1.5,2\r\n".encode(encoding)).names == ("a", name)


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_MIB * 2**20 + 1)
    with pytest.raises(ValueError, match="larger than the limit"):
        read_table(tmp_path / "big.csv")


@pytest.mark.parametrize(
    "text", ["1\n" * 102, "1\r" * 102, "1 " * 102, "1,2\n" * 52, "1," * 20 + "\n1" * 20]
)
def test_too_many_cells_are_refused_before_they_are_parsed(read, monkeypatch, text):
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    assert read("1.5      2.5\n" * 45).values.size == 90
    monkeypatch.delattr(text_files.pd, "read_csv")
    with pytest.raises(ValueError, match="limit of 100 cells"):
        read(text, header=False)
