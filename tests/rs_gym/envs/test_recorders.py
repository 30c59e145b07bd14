import numpy as np
import pytest

from helpers import THREE_STEPS, finish, make, normal


@pytest.mark.parametrize("world", [{}, {"simulator": normal, "n0": 2, "budget": 7}])
def test_full_infos_are_alike_and_hide_the_truth_until_the_end(world):
    arguments = THREE_STEPS | world | {"reward": "shaped"}
    env, plain = make(**arguments, full_info=True), make(**arguments)
    *early, last = [env.reset(seed=0)[1], *(env.step(step % 2)[4] for step in range(3))]
    plain.reset(seed=0)
    np.testing.assert_equal(last, finish(plain)[1])

    def form(info):
        return {k: (type(v), np.shape(v), np.asarray(v).dtype) for k, v in info.items()}

    for info in early:
        assert form(info) == form(last)
        assert set(np.hstack(list(info.values()))) <= {-1, 0}


@pytest.fixture
def minari(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    return pytest.importorskip("minari")


# Minari asks for an author and the like, and leaves its temporary folders to the collector.
@pytest.mark.filterwarnings("ignore:.*is set to None", "ignore:Implicitly cleaning up")
def test_minari_records_infos_and_recovers_the_environment(minari):
    env = minari.DataCollector(make(**THREE_STEPS, dtype="float32"), record_infos=True)
    lasts = []
    for options in (None, {"minari_autoseed": False}):
        env.reset(options=options)
        lasts.append([env.step(step % 2)[4] for step in range(3)][-1])
    dataset = env.create_dataset("selection/turns-v0")
    env.close()
    for episode, last in zip(dataset, lasts, strict=True):
        assert episode.infos["selected"].tolist() == [-1, -1, -1, last["selected"]]
        assert np.array_equal(episode.infos["true_means"][-1], last["true_means"])
    seed = next(iter(dataset.storage.get_episode_metadata([0])))["seed"]
    observation, info = dataset.recover_environment().reset(seed=seed)
    np.testing.assert_array_equal(observation, dataset[0].observations[0], strict=True)
    assert info == {}


@pytest.mark.filterwarnings("ignore:Implicitly cleaning up")
def test_infos_stay_empty_where_minari_does_not_record_them(minari):
    env = minari.DataCollector(make())
    assert env.reset()[1] == {}
    env.close()
