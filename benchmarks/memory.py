"""Memory against episodes, and input at and past each limit under a cap on memory."""

import tempfile
import zipfile
from pathlib import Path

from publishing import publish, run
from timing import command, in_new_process

CAP_GIB = 3  # of address space, which is more than the memory in use


def episodes():
    cases = {
        "kg on tight": ("--scenario tight --agents kg", 30_000),
        "alpharank on tight": ("--scenario tight --agents alpharank", 4000),
        "halving, N = 1,000": ("-n 1000 --n0 0 --budget 3000 --agents halving", 400),
    }
    rows = []
    for name, (options, fewest) in cases.items():
        counts = [fewest, fewest, 10 * fewest, 100 * fewest]  # the first compiles
        peaks = [
            in_new_process(command(f"compare {options} --episodes {n}")).peak_mib for n in counts
        ]
        cells = [f"{n:,}: {peak:.0f} MiB" for n, peak in zip(counts, peaks, strict=True)]
        rows.append(
            {"compare": name} | dict(zip(("episodes", "× 10", "× 100"), cells[1:], strict=True))
        )
    publish("memory", rows)


def limits():
    with tempfile.TemporaryDirectory() as folder:

        def file(name, content=b"", size=None):
            with (path := Path(folder, name)).open("wb") as opened:
                opened.write(content)
                opened.truncate(size)
            return path

        with zipfile.ZipFile(
            workbook := Path(folder, "big.xlsx"), "w", zipfile.ZIP_DEFLATED
        ) as book:
            book.writestr("xl/sharedStrings.xml", b" " * 2**29)
        designs = file("designs.csv", b"size\n1\n2\n")
        study = f"select --designs {designs} --function operator:is_"
        tables = {
            "a table of 1 GiB": file("huge.csv", size=2**30),
            "120 million cells in one column": file("column.csv", b"1\n" * 120_000_000),
            "80 million cells on one line": file("line.txt", b"12 " * 80_000_000),
            "a workbook that unpacks to 512 MiB": workbook,
        }
        lines = {
            "a billion alternatives": "compare -n 1000000000",
            "a budget of a trillion": "compare --budget 1000000000000",
            "a billion episodes": "compare --episodes 1000000000",
            "a selection of a billion runs": f"{study} --budget 1000000000",
            "a batch of a billion cells": "train ppo --set n_envs=100000000",
            "training on 10,000 alternatives": "train alpharank --scenario large",
            **{name: f"select --replications {path}" for name, path in tables.items()},
            "weights of 1 GiB": f"compare --agents alpharank:{file('weights', size=2**30)}",
            "a recipe of 1 GiB": f"train alpharank --recipe {file('recipe', size=2**30)}",
            "a journal of 16 GiB": f"{study} --budget 9 --journal {file('journal', size=2**34)}",
        }
        rows = []
        for name, line in lines.items():
            process = in_new_process(command(line), status=2, cap_gib=CAP_GIB)
            if "out of memory" in process.printed:
                raise RuntimeError(f"{name} was not refused")
            rows.append(row(name, "refused", process))

        line = b",".join(b"%.4f" % (i / 999) for i in range(1000)) + b"\n"
        largest = file("largest.csv", line * 20_000)
        accepted = {
            "a table of 20 million cells": f"rs_gym.read_table({str(largest)!r})",
            "a batch of 10 million cells": "gym.make_vec('RankSelection-v0', 10**6, n0=1).reset()",
        }
        for name, code in accepted.items():
            process = in_new_process(f"import gymnasium as gym, rs_gym; {code}", cap_gib=CAP_GIB)
            rows.append(row(name, "works", process))
    publish("limits", rows)


def row(name, outcome, process):
    return {
        "input": name,
        "outcome": outcome,
        "seconds": f"{process.seconds:.1f}",
        "peak MiB": f"{process.peak_mib:,.0f}",
    }


if __name__ == "__main__":
    run(episodes, limits)
