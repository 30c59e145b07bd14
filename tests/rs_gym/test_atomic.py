import os

import pytest

from helpers import full_disk, python
from rs_gym.atomic import write_atomically


def test_a_kill_during_a_write_leaves_the_earlier_file_whole(tmp_path):
    write_atomically(tmp_path / "f", b"earlier")
    script = (
        "import os; from rs_gym.atomic import write_atomically;"
        "os.fsync = lambda _: os._exit(0); write_atomically('f', b'later'); raise SystemExit(1)"
    )
    python("-c", script, cwd=tmp_path)
    assert (tmp_path / "f").read_bytes() == b"earlier"


def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    write_atomically(tmp_path / "f", b"earlier")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_atomically(tmp_path / "f", b"later")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]
