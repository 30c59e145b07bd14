from html import unescape

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rs_train import compare
from rs_train.typesetting import latex, markdown


@given(st.lists(st.sampled_from([*"|`*_~<>&[]()!#a1", "__", "&amp;", "\\a", "](", "<b>"])))
def test_text_stays_text_in_markdown(pieces):
    text = "".join(pieces)
    page = MarkdownIt().enable(["table", "strikethrough"]).render(markdown([{"a": text, "b": 1}]))
    cell = page.split("<td>")[1].removesuffix("</td>\n")
    assert "<" not in cell
    assert unescape(cell) == text


def test_text_stays_text_in_latex():
    row = latex([{"a": r"[\input{x}_&", "b": "5% ± 1"}]).splitlines()[4]
    assert row == r"{[}\textbackslash{}input\{x\}\_\& & 5\% $\pm$ 1 \\"


def test_a_comparison_is_saved_as_its_table(tmp_path):
    results = compare(["ea", "kg"], "tight", 100)
    for name in ("t.md", "t.tex"):
        results.save(tmp_path / name)
        assert f"{results['kg'].pcs:.4f}" in (tmp_path / name).read_text()
