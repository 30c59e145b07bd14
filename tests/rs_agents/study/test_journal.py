import json
import os
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import (
    CHILD_ENV,
    DESIGNS,
    PROCEDURES,
    STORED,
    Recorder,
    damaged,
    full_disk,
    logged,
    normal,
    wait_until,
)
from rs_agents import Selector, select_best
from rs_gym import SimulatorError
from rs_gym.tables.designs import read_designs


def test_after_kill_9_the_same_call_repeats_no_finished_run(tmp_path):
    journal, calls = tmp_path / "j", tmp_path / "calls"
    script = (
        "from functools import partial; from helpers import logged; from rs_agents import *;"
        f"select_best(partial(logged, {str(calls)!r}), {DESIGNS}, 150, journal={str(journal)!r})"
    )
    with subprocess.Popen([sys.executable, "-c", script], env=CHILD_ENV) as child:
        wait_until(lambda: journal.exists() and journal.read_text().count("\n") > 30)
        child.kill()
    finished, before = journal.read_text().count("\n") - 1, calls.read_text().splitlines()
    assert len(before) - 1 <= finished < 150
    calls.unlink()
    choice = select_best(partial(logged, str(calls)), DESIGNS, 150, journal=journal)
    after = calls.read_text().splitlines()
    assert (choice.counts.sum(), len(after)) == (150, 150 - finished)
    assert not set(after) & set(before[:finished])


@pytest.mark.parametrize("agent", ["auto", "ttts", *PROCEDURES])
def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, agent):
    run = partial(select_best, designs=DESIGNS, budget=70, agent=agent, seed=0)
    simulate = Recorder(lambda: None, at=33)
    with pytest.raises(SimulatorError):
        run(simulate, journal=tmp_path / "j")
    with (tmp_path / "j").open("a") as file:
        file.write("[1, 40, 12")  # cut short by a kill
    assert np.array_equal(run(simulate, journal=tmp_path / "j").means, run(normal).means)
    assert len(simulate.calls) == 70


@pytest.mark.parametrize(
    "change",
    [{"designs": DESIGNS[::-1]}, {"seed": 1}, {"minimize": True}, {"simulate": Recorder()}],
)
def test_another_studys_journal_is_refused(tmp_path, change):
    study = {"simulate": normal, "designs": DESIGNS, "budget": 12, "seed": 0}
    select_best(**study, journal=tmp_path / "j")
    before = (tmp_path / "j").read_bytes()
    with pytest.raises(ValueError, match="another study"):
        select_best(**study | change, journal=tmp_path / "j")
    assert (tmp_path / "j").read_bytes() == before


def test_a_journal_has_one_writer_and_survives_a_full_disk(tmp_path, monkeypatch):
    with Selector(DESIGNS, 20, journal=tmp_path / "j") as selector:
        with pytest.raises(ValueError, match="in use"):
            Selector(DESIGNS, 20, journal=tmp_path / "j")
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full_disk)
            with pytest.raises(OSError, match="No space"):
                selector.tell(selector.ask(), 1.0)
        selector.tell(selector.ask(), 2.0)
    with Selector(DESIGNS, 20, journal=tmp_path / "j") as again:
        assert again.spent == 2


def test_a_run_goes_on_after_the_disk_was_full(tmp_path, monkeypatch):
    simulate = Recorder()
    with monkeypatch.context() as patch:
        selector = Selector(DESIGNS, 20, journal=tmp_path / "j")
        patch.setattr(os, "fsync", full_disk)
        with pytest.raises(OSError, match="No space"):
            selector.run(lambda *run: time.sleep(0.06) or simulate(*run))
    selector.run(simulate)
    assert len(simulate.calls) == Selector(DESIGNS, 20, journal=tmp_path / "j").spent == 20


def test_each_slow_run_is_synced_and_quick_ones_by_the_end(tmp_path, monkeypatch):
    path, synced = tmp_path / "j", []
    selector = Selector(DESIGNS, 12, journal=path)
    monkeypatch.setattr(os, "fsync", lambda _: synced.append(path.read_text().count("\n") - 1))
    selector.run(lambda *run: time.sleep(0.06 * (selector.spent < 3)) or 1.0)
    assert (synced[:3], synced[-1]) == ([1, 2, 3], 12)
    assert len(synced) < 12


def test_a_run_does_not_go_on_over_another_runs_lines(tmp_path):
    first = Selector(DESIGNS, 20, journal=tmp_path / "j", simulator="normal")
    first.close()
    select_best(normal, DESIGNS, 20, journal=tmp_path / "j")
    with pytest.raises(ValueError, match="another run has changed"):
        first.tell(first.ask(), 1.0)
    assert (tmp_path / "j").read_text().count("\n") == 21


@pytest.mark.parametrize(
    ("line", "message"),
    [("[0, 50, 123, 1.0]", "another run's seed"), (None, "two lines"), ("[0, 1", "line 22")],
)
def test_a_wrong_line_in_a_journal_is_named(tmp_path, line, message):
    lines = (STORED / "v1.journal").read_text().splitlines()
    (tmp_path / "j").write_text("\n".join([*lines, line or lines[5], ""]))
    with pytest.raises(ValueError, match=message):
        select_best(normal, DESIGNS, 30, journal=tmp_path / "j")


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_stored_journal_goes_on_with_its_seeds(tmp_path, version):
    stored, path = (STORED / f"{version}.journal").read_bytes(), tmp_path / "j"
    path.write_bytes(b"".join(stored.splitlines(keepends=True)[:6]))
    other_bytecode = version == "v2" and sys.version_info[:2] != (3, 11)
    select_best(normal, DESIGNS, 10, journal=path, same_simulator=other_bytecode)
    seeds = {run[1]: run[2] for run in map(json.loads, stored.splitlines()[1:])}
    runs = list(map(json.loads, path.read_bytes().splitlines()[1:]))
    assert len(runs) == 10
    assert all(seed == seeds[replication] for _, replication, seed, _ in runs)
    with pytest.raises(ValueError, match="another study"):
        select_best(Recorder(), DESIGNS, 30, journal=path)


def test_a_version_1_journal_stays_as_it_was_written(tmp_path):
    (tmp_path / "j").write_bytes(stored := (STORED / "v1.journal").read_bytes())
    with Selector(DESIGNS, 25, journal=tmp_path / "j") as selector:
        assert selector.run(normal).counts.sum() == 25
        selector.save(tmp_path / "copy")
    assert (tmp_path / "j").read_bytes().startswith(stored)
    copy, journal = ((tmp_path / name).read_bytes().splitlines() for name in ("copy", "j"))
    assert (copy[0], sorted(copy)) == (journal[0], sorted(journal))


def test_a_cell_that_left_its_journal_open_can_be_run_again(tmp_path):
    first = Selector(DESIGNS, 20, journal=tmp_path / "j")
    first.tell(first.ask(), 1.0)
    with Selector(DESIGNS, 20, journal=tmp_path / "j") as second:
        assert second.spent == 1
        with pytest.raises(ValueError, match="in use"):
            first.tell(first.ask(), 2.0)


def test_save_replaces_only_an_earlier_journal_of_its_study(tmp_path):
    ours, twin, other = (Selector(DESIGNS, 20, seed=seed) for seed in (0, 0, 1))
    for _ in range(2):
        ours.tell(ours.ask(), 1.0)
        ours.save(tmp_path / "j")
    twin.tell(twin.ask(2), [1.0, 5.0])
    (tmp_path / "table").write_text("1,2\n")
    before = {path: path.read_bytes() for path in (tmp_path / "j", tmp_path / "table")}
    with pytest.raises(ValueError, match="another study"):
        other.save(tmp_path / "j")
    with pytest.raises(ValueError, match="runs that this study lacks"):
        twin.save(tmp_path / "j")
    with pytest.raises(ValueError, match="not an rs-gym journal"):
        ours.save(tmp_path / "table")
    with pytest.raises(ValueError, match="is the journal of a study"):
        ours.result().save(tmp_path / "j")
    assert {path: path.read_bytes() for path in before} == before
    assert Selector(DESIGNS, 20, journal=tmp_path / "j").spent == 2


@given(content=st.one_of([damaged(path.read_bytes()) for path in sorted(STORED.glob("*.journal"))]))
def test_a_damaged_journal_opens_or_is_named(tmp_path, content):
    (tmp_path / "mine").write_bytes(content)
    try:
        with Selector(DESIGNS, 30, journal=tmp_path / "mine", simulator="normal") as selector:
            assert selector.spent == max(content.count(b"\n") - 1, 0)
    except ValueError as error:
        assert "mine" in str(error)
        assert (tmp_path / "mine").read_bytes() == content


def test_a_version_1_journal_of_an_unpaired_table_keeps_its_numbers_and_pairs_nothing(tmp_path):
    folder, path = STORED / "v1-studies", tmp_path / "j"
    path.write_bytes(stored := (folder / "unpaired.journal").read_bytes())
    designs = read_designs(folder / "designs.csv", booleans=False, grouped_ints=False)
    with Selector(designs, 24, journal=path, replications=folder / "unpaired.csv") as selector:
        selector.tell(selector.ask(3), [1.0, 2.0, 3.0])
        for _ in range(2):
            selector.save(tmp_path / "copy")
        numbers = selector._study.planner.results().replications
    assert len(set(numbers[:6])) == 6
    assert numbers[:6].max() < numbers[6:].min()
    assert path.read_bytes().startswith(stored)
    assert sorted((tmp_path / "copy").read_text().split("\n")) == sorted(
        path.read_text().split("\n")
    )
