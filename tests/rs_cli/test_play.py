import io
import sys


def test_play(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("7\nhm\n0 1\n2x99\n"))
    printed = run("play --seed 4 --agents ea")
    assert printed.count("Type a number from 0 to 4") == 2
    truth = printed.split("ea: samples")[1].splitlines()[2:7]
    assert [line.split()[2:] for line in truth] == [[n, "5"] for n in ("2", "2", "19", "1", "1")]
    assert "You left the game" in run("play")
