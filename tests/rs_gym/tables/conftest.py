import pandas as pd
import pytest

from rs_gym import read_table


@pytest.fixture
def read(tmp_path):
    """Reads a file of these bytes, this text, or these columns."""

    def read(content, **options):
        if isinstance(content, dict):
            content = pd.DataFrame(content).to_csv(index=False)
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read
