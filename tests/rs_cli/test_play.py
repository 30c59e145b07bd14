import io
import sys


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
