"""Printing a benchmark's tables, and writing them into the docs."""

import re
import sys
from pathlib import Path

from filelock import FileLock

from rs_agents.output import save_figure, text_table
from rs_gym.atomic import write_atomically
from rs_train.typesetting import markdown

ROOT = Path(__file__).parents[1]
OUT = ROOT / "out"
SEED = 2718  # for published figures only; tune on other seeds
LARGE_SEED = 31415  # the same, for our procedures on large problems


def publish(name, rows):
    """Print a table, and put it between `<!-- name -->` and `<!-- /name -->` in the docs."""
    print(f"\n{name}\n{text_table([{k: str(v) for k, v in r.items()} for r in rows])}", flush=True)
    block = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", re.DOTALL)
    for page in (ROOT / "docs").glob("*.md"):
        with FileLock(OUT / "docs.lock"):  # benchmarks may run side by side
            text, found = block.subn(lambda _: markdown(rows), page.read_text("utf-8"))
            if found:
                write_atomically(page, text.encode())


def publish_picture(name, figure):
    save_figure(figure, ROOT / "docs" / "img" / f"{name}.png")


def pcs(result, digits=3):
    return f"{result.pcs:.{digits}f} ± {result.stderr:.{digits}f}"


def gain(difference):
    return f"{difference.mean:+.4f} ± {difference.stderr:.4f}"


def run(*parts):
    """Run the parts that the command line names, or else all of them."""
    by_name = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - set(by_name):
        sys.exit(f"{unknown.pop()} is not one of {', '.join(by_name)}")
    for name in sys.argv[1:] or by_name:
        by_name[name]()
