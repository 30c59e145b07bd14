"""Reading a million cells, against the libraries' own readers, in CPU time."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
from publishing import SEED, publish, run

from rs_gym import read_table


def write_replications(folder, n, rows, form="wide"):
    rng, path = np.random.default_rng(SEED), Path(folder, "table.csv")
    table = rng.normal(rng.standard_normal(n), 1, (rows, n)).round(4)
    names = [f"design {i}" for i in range(n)]
    if form == "xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in [names, *table.tolist()]:
            sheet.append(row)
        book.save(path := path.with_suffix(".xlsx"))
    elif form == "long":
        lines = (f"{names[i]},{k},{table[k, i]}\n" for k, i in np.ndindex(table.shape))
        path.write_text("design,replication,output\n" + "".join(lines))
    else:
        np.savetxt(path, table, "%g", ",", header=",".join(names), comments="")
    return path


def cpu_seconds(works, repeats):
    """The best time of each. They take turns, so that a busy spell slows them alike."""
    times = np.empty((repeats, len(works)))
    for repeat, which in np.ndindex(times.shape):
        started = time.process_time()
        works[which]()
        times[repeat, which] = time.process_time() - started
    return times.min(axis=0)


def readers():
    cases = [
        ("wide", 10, 100_000),
        ("wide", 1000, 1000),
        ("wide", 10_000, 100),
        ("long", 10, 33_333),
        ("long", 1000, 333),
        ("long", 10_000, 33),
        ("xlsx", 1000, 1000),
    ]
    rows = []
    for form, n, replications in cases:
        peer = partial(pd.read_excel, engine="openpyxl") if form == "xlsx" else pd.read_csv
        with tempfile.TemporaryDirectory() as folder:
            path = write_replications(folder, n, replications, form)
            works = [partial(read_table, path), partial(peer, path)]
            ours, theirs = cpu_seconds(works, 2 if form == "xlsx" else 9)
        rows.append(
            {
                "file": form if form == "xlsx" else f"{form} CSV",
                "designs × replications": f"{n:,} × {replications:,}",
                "read_table, ms": f"{1000 * ours:,.0f}",
                "pandas, ms": f"{1000 * theirs:,.0f}",
                "ratio": f"{ours / theirs:.2f}",
            }
        )
    publish("readers", rows)


if __name__ == "__main__":
    run(readers)
