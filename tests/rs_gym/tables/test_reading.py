import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import STORED, damaged, python
from rs_gym import read_table
from rs_gym.tables.designs import read_designs
from rs_gym.tables.reading import as_table

VALUES = [[1.5, 1200.25], [2.5, np.nan], [-3.5, 4.75]]


CLEAN = "a,b\n1.5,1200.25\n2.5,\n-3.5,4.75\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        "a,b,Remarks\n-,-,\n1.5,1200.25,ok\n2.5,,ok\n-3.5,4.75,\n",
        "Author,Kim\nExported,2024-01-31\n\n" + CLEAN,
        CLEAN.replace("b\n", "b\n,,,,\n"),
        "# " + CLEAN + "# the end\n",
        CLEAN.replace("\n2.5", "\na,b\n2.5"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Results of March\n\n" + CLEAN.replace("\n", "\n,\n") + "\n\n",
        'a, b\n1.5,"1,200.25"\n2.5, NA\n−3.5, 4.75',
        "Replication,a,b\n1,1.5,1200.25\n2,2.5,\n3,-3.5,4.75\nMean,0.17,602\n",
        ",a,b\n0,1.5,1200.25\n1,2.5,\n2,-3.5,4.75\n",
        "DESIGN,Rep,cost\na,1,1.5\nb,1,1200.25\na,2,2.5\nb,3,4.75\na,3,-3.5\n".replace(
            "b,3,4.75\na,3,-3.5", "a,3,-3.5\nb,3,4.75"
        ),
        "design,rep,y\na,1,1.5\nb,1,1200.25\nA,2,2.5\na.,3,-3.5\nB,3,4.75\n",
        "design,rep,y\na,1,1.5\na,2,2.5\na,3,-3.5\na,Sum,.5\nb,1,1200.25\nb,3,4.75\nTotal,,1205.5",
    ],
)
def test_files_as_people_save_them(read, text):
    table = read(text)
    assert table.names == ("a", "b")
    np.testing.assert_equal(table.values, VALUES)


@pytest.mark.parametrize(
    ("file", "options", "best", "shape"),
    [
        ("numeric_designs_long.csv", {"design": "servers", "metric": "cost"}, "2", (8, 3)),
        (
            "batch_run.csv",
            {"design": ["density", "vision"], "metric": "happy"},
            "density=0.5, vision=1",
            (5, 4),
        ),
        (
            "behaviorspace.csv",
            {"design": "density,vision", "metric": "count happy"},
            "density=0.5, vision=1",
            (5, 4),
        ),
        (
            "model_dataset_accuracy.csv",
            {"design": "model", "replication": "dataset"},
            "boost",
            (8, 3),
        ),
        ("two_id_columns.csv", {}, "A", (8, 2)),
        ("total_column.csv", {}, "South", (8, 2)),
        ("design_named_no.csv", {}, "No", (8, 3)),
        ("baseline_alternative.csv", {}, "Alternative", (8, 2)),
        ("summary_rows.csv", {}, "Volatile", (5, 2)),
        ("designs_as_rows.csv", {"design": "layout"}, "Medium", (8, 3)),
        ("r_write_table.txt", {}, "fifo", (8, 3)),
        ("percent_and_currency.csv", {}, "Plan B", (8, 2)),
        ("true_false.csv", {}, "prompt 2", (30, 2)),
        ("windows_1252.csv", {}, "Café", (8, 2)),
        ("unicode_text.txt", {}, "Café", (8, 2)),
        ("numeric_header.csv", {"header": True}, "100", (8, 3)),
    ],
)
def test_files_as_tools_export_them(file, options, best, shape):
    table = read_table(STORED / "tables" / file, **options)
    assert (table.names[table.values.mean(axis=0).argmax()], table.values.shape) == (best, shape)


@given(
    seed=st.integers(0, 999),
    names=st.sampled_from([["fifo", "sjf", "None"], [10, 20, 30], [0, 1, 2], ["No", "a, b", "é"]]),
    index=st.sampled_from([None, pd.Index([7, 3, 5, 9], name="seed"), ["iris", "wine", "a", "b"]]),
    long=st.booleans(),
)
def test_a_data_frame_and_the_files_that_it_saves_give_the_same_table(
    tmp_path, seed, names, index, long
):
    values = np.random.default_rng(seed).normal(size=(4, 3))
    values[2, seed % 3] = np.nan
    frame = pd.DataFrame(values, index, names)
    if long:
        frame = frame.rename_axis(index="run", columns="design").stack().rename("cost")
        frame = frame.to_frame() if seed % 2 else frame.reset_index()
    frame.to_csv(tmp_path / "t.csv")
    frame.to_excel(tmp_path / "t.xlsx")
    for source in (frame, tmp_path / "t.csv", tmp_path / "t.xlsx"):
        table = as_table(source)
        assert (table.names, table.paired) == (tuple(map(str, names)), True)
        workbook = str(source).endswith("xlsx")  # which holds 16 digits
        np.testing.assert_allclose(table.values, values, rtol=1e-15 * workbook)


def test_pandas_is_imported_only_to_read():
    script = (
        "import sys, rs_gym, rs_agents, rs_cli; rs_gym.make_scenario(replications=[[1, 2], [3, 4]])"
        "; print({'pandas', 'torch', 'bs4', 'python_calamine'} & set(sys.modules))"
    )
    assert python("-c", script) == "set()\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "'a' is not a number"),
        ("a,b\n1,2\n3,4o\n", "line 3: '4o' is not a number"),
        ("a,b\n1,inf\n", "must be finite"),
        ("a,b\n1,\n2,\n", "design 'b' has no replications"),
        ("design,y\na,1\nA,2\na,3\n", "line 3: 'a' and 'A' may be one design or two"),
        ("design,y\na,1\na,2\nTotal,9\n", "line 4: 'Total' may be a design or a summary"),
        ("run,a\nmean,2\n", "only summaries"),
        ("a,b\n" + "1,2\n" * 700 + "3,1_0\n", "line 702: '1_0' is not a number"),
        ("a,a\n1,2\n", "two designs are named 'a'"),
        ("a;b\n1,200;3,400\n", "decimals or thousands"),
        ("1,2,3\n4,7,1\n", "--header or --no-header"),
        (CLEAN.encode("utf-16-le"), "NUL bytes"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@given(content=damaged(CLEAN.encode()) | damaged(b"design,y\na,1\nb,2\na,3\nb,4\n"))
def test_a_damaged_file_gives_a_table_or_names_the_cause(read, content):
    try:
        assert not np.isinf(read(content).values).any()
    except ValueError as error:
        assert "table.csv" in str(error) or "replications" in str(error)


CELLS = ["1", "2", "0", "3.5", "1,5", "", "a", "design", "rep", "Total", "note", '"', "inf", "-"]


@settings(max_examples=250)
@given(
    rows=st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=3), min_size=1, max_size=6),
    separator=st.sampled_from(",; "),
)
def test_any_arrangement_of_cells_is_read_or_named(tmp_path, rows, separator):
    (path := tmp_path / "mine.csv").write_text("\n".join(map(separator.join, rows)))
    for reader in (lambda: read_table(path).values.size, lambda: read_designs(path)):
        try:
            assert reader()
        except ValueError as error:
            assert "mine.csv" in str(error) or "replications" in str(error)


def test_a_level_that_all_columns_share_is_no_part_of_their_names(read):
    frame = pd.DataFrame({("cost", "fifo"): [1.5, 2.5], ("cost", "sjf"): [3.5, 2.25]})
    assert read_table(frame).names == read(frame.to_csv()).names == ("fifo", "sjf")
