import json
import tempfile
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest

from helpers import DESIGNS, Model, Recorder, normal
from rs_agents import Selector, select_best
from rs_gym import SimulatorError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "j"


@pytest.fixture
def study(path):
    def study(simulate, budget, designs=DESIGNS, **options):
        return select_best(simulate, designs, budget, journal=path, **options).counts.sum()

    return study


def test_another_simulator_is_refused_with_the_difference_and_a_way_to_insist(study, path):
    study(Model(t=1), 20)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=r"differs in simulator\.t\. .*same_simulator=True"):
        study(Model(t=4), 30)
    with pytest.raises(ValueError, match=r"simulator\.t"):
        Selector(DESIGNS, 30, journal=path).run(Model(t=4))
    assert path.read_bytes() == before
    assert study(Model(t=4), 30, same_simulator=True) == 30
    assert study(Model(t=4), 40) == 40


def test_what_a_simulator_does_to_itself_is_no_difference(study):
    used = Model()
    used(9.0, 1)
    study(used, 20)
    used(8.0, 2)
    assert (study(used, 30), study(Model(), 40), study(used, 50)) == (30, 40, 50)


def test_nor_is_it_when_only_workers_ran_it(study):
    model = Model()
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        study(model, 20, executor=pool)
    model(9.0, 1)
    assert study(model, 30) == 30


def test_a_setting_beside_state_or_converted_once_still_counts(study):
    def make(rate, shifts):
        stations, given = [{"rate": rate, "served": 0}], {"shifts": shifts}

        def simulate(design, seed):
            given["shifts"] = np.asarray(given["shifts"])
            for station in stations:
                station["served"] += 1
            return normal(design, seed)

        return simulate

    study(make(1, [1, 2]), 20)
    with pytest.raises(ValueError, match=r"stations\[0\]\['rate'\]"):
        study(make(4, [1, 2]), 30)
    with pytest.raises(ValueError, match="shifts"):
        study(make(1, [1, 4]), 30)
    assert study(make(1, [1, 2]), 30) == 30


def test_a_mended_simulator_goes_on_from_the_error_and_is_then_known(study):
    with pytest.raises(SimulatorError) as caught:
        study(Recorder(lambda: None, at=12), 20)
    caught.value.selector.run(normal)
    assert study(normal, 30) == 30


def test_a_journal_with_no_runs_takes_any_simulator(study):
    with pytest.raises(SimulatorError):
        study(lambda design, seed: None, 20)
    assert study(normal, 20) == 20


def test_a_name_counts_as_well_as_the_code(study):
    study(normal, 20, simulator="spring")
    with pytest.raises(ValueError, match="'spring' there, 'autumn' here"):
        study(normal, 30, simulator="autumn")
    with pytest.raises(ValueError, match="another study"):
        study(Model(), 30, simulator="spring")
    assert study(normal, 30, simulator="spring") == 30


def spoil(design, seed):
    design["seeds"].append(seed)
    return normal(design["size"], seed)


def fresh_designs(sizes=(1, 2)):
    return [{"size": size, "seeds": [], "days": frozenset("abc")} for size in sizes]


@pytest.mark.parametrize("saved", [False, True])
def test_designs_that_the_simulator_changes_are_known_used_or_new(study, path, saved):
    designs = fresh_designs()
    selector = Selector(designs, 10, journal=None if saved else path)
    selector.run(spoil)
    selector.save(path)
    assert (study(spoil, 20, designs), study(spoil, 30, fresh_designs())) == (20, 30)
    with pytest.raises(ValueError, match="differs in designs"):
        study(spoil, 40, fresh_designs((1, 3)))


def test_designs_that_were_used_since_can_be_insisted_on_and_others_cannot(study, path):
    study(spoil, 10, designs := fresh_designs())
    spoil(designs[0], 1)
    with pytest.raises(ValueError, match=r"which its runs change.*same_simulator=True"):
        study(spoil, 20, designs)
    assert study(spoil, 20, designs, same_simulator=True) == 20
    path.unlink()
    study(normal, 10, [1, 2])
    with pytest.raises(ValueError, match="differs in designs"):
        study(normal, 20, [2, 1], same_simulator=True)


class Estimator:
    def __init__(self, lambda_):
        self.lambda_ = lambda_

    def get_params(self, deep):
        return {"lambda_": self.lambda_}

    def fit(self, seed):
        self.coef_, self._size = normal(self.lambda_, seed), 1
        return self


def fit(estimator, seed):
    return estimator.fit(seed).coef_


@pytest.mark.parametrize("tried_first", [False, True])
def test_estimators_that_the_runs_fit_are_known_fitted_or_not(study, tried_first):
    designs = [Estimator(1).fit(0) if tried_first else Estimator(1), Estimator(2)]
    study(fit, 10, designs)
    designs[0].fit(7)
    assert (study(fit, 20, designs), study(fit, 30, [Estimator(1), Estimator(2)])) == (20, 30)
    with pytest.raises(ValueError, match="designs"):
        study(fit, 40, [Estimator(1), Estimator(3)])


def test_so_is_one_in_the_simulator(study):
    def make(estimator):
        return lambda design, seed: design + fit(estimator, seed)

    study(make(Estimator(1).fit(0)), 10)
    assert study(make(Estimator(1)), 20) == 20
    with pytest.raises(ValueError, match="lambda_"):
        study(make(Estimator(4)), 30)


def test_a_fit_that_the_runs_only_read_counts(study):
    def predict(estimator, seed):
        return estimator.coef_ + normal(0, seed)

    study(predict, 10, [Estimator(1).fit(0), Estimator(1).fit(1)])
    with pytest.raises(ValueError, match="differs in designs"):
        study(predict, 20, [Estimator(1).fit(1), Estimator(1).fit(0)])


def test_the_clock_and_temporary_folders_are_no_difference(study, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def make(file="a", static=0.25):
        passing = [time.time(), datetime.now().replace(microsecond=1), uuid.uuid4()]
        start, work = time.perf_counter(), tempfile.mkdtemp()
        named = Path(work, file)
        return lambda *run: normal(*run) + bool([passing, start, work, named, static])

    study(make(), 10)
    assert study(make(), 20) == 20
    with pytest.raises(ValueError, match=r"simulator\.named"):
        study(make(file="b"), 30)
    with pytest.raises(ValueError, match=r"simulator\.static"):
        study(make(static=time.perf_counter()), 30)


@dataclass(frozen=True)
class Shop:
    size: int
    days: object


@pytest.mark.parametrize("days", [7, frozenset("abc")])
def test_a_saved_study_of_frozen_designs_goes_on(study, path, days):
    def simulate(shop, seed):
        return normal(shop.size, seed)

    selector = Selector([Shop(1, days), Shop(2, days)], 10)
    selector.run(simulate)
    selector.save(path)
    assert study(simulate, 20, [Shop(1, days), Shop(2, days)]) == 20
    with pytest.raises(ValueError, match="differs in designs"):
        study(simulate, 30, [Shop(2, days), Shop(1, days)])


def test_designs_that_are_functions_are_told_apart(study):
    def simulate(policy, seed):
        return normal(policy(), seed)

    policies = [lambda: 1, lambda: 2]
    study(simulate, 10, policies)
    with pytest.raises(ValueError, match="<lambda>"):
        study(simulate, 20, policies[::-1])


def test_a_saved_file_knows_the_simulator_as_it_ran(study, path):
    model, selector = Model(t=1), Selector(DESIGNS, 20)
    selector.run(model)
    model.t = 4
    selector.save(path)
    with pytest.raises(ValueError, match=r"simulator\.t"):
        study(model, 30)
    assert study(Model(t=1), 30) == 30


def test_a_file_saved_after_ask_and_tell_goes_on(study, path):
    selector = Selector(DESIGNS, 20)
    selector.tell(selector.ask(3), [1.0, 2.0, 3.0])
    selector.save(path)
    assert study(normal, 20) == 20


def test_no_value_or_key_of_a_simulator_is_stored(study, path):
    study(partial(lambda login, *run: len(login) + normal(*run), {"hunter2": "swordfish"}), 10)
    assert "hunter2" not in path.read_text()
    assert "swordfish" not in path.read_text()


def test_another_python_is_named_as_a_cause(study, path):
    study(normal, 10)
    header, rest = path.read_text().split("\n", 1)
    fields = json.loads(header)
    fields["profiles"][0] |= {"python": "3.9", "parts": {"simulator": ["other bytecode"]}}
    path.write_text(f"{json.dumps(fields)}\n{rest}")
    with pytest.raises(ValueError, match=r"version of Python, which was 3\.9"):
        study(normal, 20)
