import signal
from functools import partial

import pytest

from helpers import DESIGNS, Recorder
from rs_agents import Selector, select_best
from rs_agents.study.interrupts import Interrupts

ENDINGS = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP")]


@pytest.fixture(params=ENDINGS)
def ending(request):
    before = signal.signal(request.param, signal.SIG_DFL)
    yield request.param
    assert signal.signal(request.param, before) is signal.SIG_DFL


def test_a_signal_waits_for_the_books_and_is_not_forgotten(ending):
    kept = []

    def keep_books():
        with Interrupts().installed():
            signal.raise_signal(ending)
            kept.append("books")

    with pytest.raises(KeyboardInterrupt, match=ending.name):
        keep_books()
    assert kept == ["books"]


def test_a_study_that_is_told_to_end_leaves_a_journal(ending, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(KeyboardInterrupt, match=ending.name) as caught:
        select_best(Recorder(partial(signal.raise_signal, ending)), DESIGNS, 50)
    (journal,) = tmp_path.glob("*.journal")
    assert str(journal) in caught.value.__notes__[-1]
    assert Selector(DESIGNS, 50, journal=journal).spent == 20


def test_an_ignored_signal_stays_ignored(ending):
    signal.signal(ending, signal.SIG_IGN)
    choice = select_best(lambda *run: signal.raise_signal(ending) or 1.0, DESIGNS, 10)
    assert signal.signal(ending, signal.SIG_DFL) is signal.SIG_IGN
    assert choice.counts.sum() == 10
