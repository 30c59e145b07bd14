import os
import shutil
from concurrent.futures import ThreadPoolExecutor

from helpers import CHILD_ENV, ROOT, python

FIRST_STEP = (
    "import gymnasium, rs_gym; env = gymnasium.make('RankSelection-v0'); env.reset(seed=0);"
    "print(rs_gym.__file__, env.step(0)[0][-1])"
)


def test_an_install_with_nowhere_to_write(tmp_path):
    shutil.copytree(ROOT / "rs_gym", tmp_path / "rs_gym", ignore=lambda *_: ["__pycache__"])
    (tmp_path / "rs_gym" / "__pycache__").touch()  # a file, so that not even root can write in it
    env = {"HOME": os.devnull, "PYTHONPATH": str(tmp_path)}
    assert python("-c", FIRST_STEP, env=env, cwd=tmp_path).split() == [
        str(tmp_path / "rs_gym" / "__init__.py"),
        "149.0",
    ]


def test_four_cold_workers_at_once(tmp_path):
    env = {**CHILD_ENV, "NUMBA_CACHE_DIR": str(tmp_path)}
    with ThreadPoolExecutor(4) as threads:
        printed = list(threads.map(lambda _: python("-c", FIRST_STEP, env=env), range(4)))
    assert all(line.endswith("149.0\n") for line in printed)
