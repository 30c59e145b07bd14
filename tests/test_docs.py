import re
import runpy
import shlex
import sys

import jupytext
import nbclient
import nbformat
import pytest
from matplotlib import pyplot
from typer.main import get_command

from helpers import ROOT
from rs_cli import app
from rs_train import compare
from rs_train.torch_setup import one_torch_thread

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
LESSONS = sorted((ROOT / "examples" / "lessons").glob("*.py"))


def blocks(language):
    return [
        pytest.param(code, id=f"{page.stem}-{index}")
        for page in PAGES
        for index, code in enumerate(re.findall(f"```{language}\n(.*?)```", page.read_text(), re.S))
    ]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", blocks("python"))
def test_an_example_runs(code):
    exec(code, {"__name__": "example"})


def test_the_commands_in_the_docs_parse():
    text = "\n".join(block.values[0] for block in blocks("bash")).replace("\\\n", "")
    lines = re.findall(r"^rs-gym (.*)", text, re.M)
    assert len(lines) > 10
    for line in lines:
        command, words = get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        assert not command.make_context("rs-gym", words).args


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            plain = (re.sub(r"[^\w -]", "", heading.lower()) for heading in headings)
            assert anchor in [heading.replace(" ", "-") for heading in plain]


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)
def test_a_lesson_draws_its_pictures_and_opens_as_a_notebook(lesson, tmp_path):
    runpy.run_path(lesson)
    pyplot.close("all")
    assert len(list(tmp_path.glob("out/lessons/*.png"))) == 2
    cells = jupytext.read(lesson).cells
    assert {cell.cell_type for cell in cells} == {"markdown", "code"}
    assert "## Exercises" in cells[-1].source


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)
def test_every_exercise_has_a_solution_whose_claims_hold(lesson):
    solutions = lesson.parent / "solutions" / lesson.name
    asked = re.findall(r"^(\d)\. ", jupytext.read(lesson).cells[-1].source, re.M)
    assert re.findall(r"^# \*\*(\d)\.", solutions.read_text(), re.M) == asked
    runpy.run_path(solutions)


def test_results_and_plots_show_by_themselves_in_a_notebook():
    script = "from rs_train import compare\nr = compare(['ea'], 'tight', 9)\nr\n\nr.plot()\n"
    notebook = nbformat.v4.new_notebook(
        cells=[*map(nbformat.v4.new_code_cell, script.split("\n\n"))]
    )
    table, picture = (cell.outputs[-1].data for cell in nbclient.execute(notebook).cells)
    assert "PCS" in table["text/plain"]
    assert "image/png" in picture


def test_the_ppo_in_plain_torch_passes_ocba():
    with one_torch_thread():
        network = runpy.run_path(ROOT / "examples" / "ppo.py")["train"](60)
    gain = compare(["ocba", network], "tight", 20_000).difference(1)
    assert gain.mean > 2 * gain.stderr


def test_the_simpy_example():
    choice = runpy.run_path(ROOT / "examples" / "call_centre.py", run_name="__main__")["choice"]
    assert choice.best == {"agents": 7, "lines": 4}  # the best on 600 days of each


def test_the_flow_line_has_its_published_throughput():
    simulate = runpy.run_path(ROOT / "examples" / "flow_line.py")["simulate"]
    outputs = simulate([(6, 7, 7, 12, 8)] * 3000, range(3000))
    assert (1 / outputs).mean() == pytest.approx(
        1 / 5.776122, abs=3.5 * (1 / outputs).std() / 3000**0.5
    )


def test_the_example_agent(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(ROOT), *sys.path])
    assert compare(["ea", "examples.own_agent:Challenger"], "tight", 1000).difference(1).mean > 0.05
