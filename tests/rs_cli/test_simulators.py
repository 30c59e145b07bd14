import sys
from pathlib import Path

import pytest

from helpers import python

SELECT = "select --designs designs.csv --journal j"
FUNCTION, COMMAND = "--function model.py:cost", f"--command '{sys.executable} model.py'"


def replace(file, old, new):
    Path(file).write_text(Path(file).read_text().replace(old, new))


@pytest.mark.parametrize(
    ("simulator", "named"), [(FUNCTION, "the simulator's code"), (COMMAND, "the file model.py")]
)
def test_an_edit_is_refused_and_a_comment_is_not(run, simulator, named):
    run(f"{SELECT} {simulator} --budget 6")
    replace("model.py", "def cost", "# by size\n\ndef cost")
    run(f"{SELECT} {simulator} --budget 7")
    replace("model.py", '["size"] +', '["size"] -')
    refusal = run(f"{SELECT} {simulator} --budget 8", 2)
    assert f"differs in {named}" in refusal
    assert "repeat the command" not in refusal
    assert "after 8 samples" in run(f"{SELECT} {simulator} --budget 8 --same-simulator")


@pytest.mark.parametrize("file", ["rates.txt", "shop.py"])
def test_a_commands_inputs_and_imports_count_and_its_log_does_not(run, file):
    Path("sim.py").write_text("import shop, sys; print(1, file=open(sys.argv[2], 'a')); print(1)")
    for name in ("rates.txt", "shop.py", "log.txt"):
        Path(name).write_text("1")
    line = f"{SELECT} --command '{sys.executable} -S sim.py --rates=rates.txt log.txt'"
    run(f"{line} --budget 6")
    Path("log.txt").write_text("")
    run(f"{line} --budget 7")
    Path(file).write_text("rate = 4")
    assert "another study" in run(f"{line} --budget 8", 2)


def test_a_command_with_placeholders_but_no_seed_says_so(run):
    line = f"{SELECT} --command '{sys.executable} -S model.py {{name}} {{size}} 0' --budget 6"
    assert "has no {seed}" in run(line)


def test_a_function_may_use_numbas_cache_and_a_process_pool(run):
    Path("compiled.py").write_text(
        "import concurrent.futures, multiprocessing, numba\n"
        "@numba.njit(cache=True)\n"
        "def twice(x): return 2 * x\n"
        "def day(size): return twice(size)\n"
        "pool = concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context('spawn'))\n"
        "def cost(design, seed): return twice(1) + pool.submit(day, design['size']).result()\n"
    )
    line = f"{SELECT} --function compiled.py:cost --budget 6".split()
    assert "Design 0 is selected" in python("-c", f"import rs_cli; rs_cli.main({line})")


def test_a_file_that_exits_as_it_loads_is_named(run):
    Path("script.py").write_text("raise SystemExit(0)")
    assert "exits when" in run(f"{SELECT} --function script.py:cost --budget 6", 2)


@pytest.mark.skipif(sys.platform == "win32", reason="it runs a shell script")
def test_a_program_of_your_own_counts_beside_the_script_that_it_is_given(run):
    Path("sim").write_text("#!/bin/sh\necho 1")
    Path("sim").chmod(0o755)
    run(f"{SELECT} --command './sim model.py' --budget 6")
    replace("sim", "echo 1", "echo 4")
    assert "differs in the program" in run(f"{SELECT} --command './sim model.py' --budget 7", 2)
