"""Each model has a setting `T`, which the portrait must see, and must see alike in any process."""

import json
import re
import sys
from textwrap import dedent

import pytest

from helpers import CHILD_ENV, python
from rs_agents.study.identity import contents
from rs_agents.study.identity.portrait import digest_designs, portray

IMPORTS = """
import argparse, collections, dataclasses, datetime, decimal, enum, functools, logging, pathlib
import random, re, threading, numba, numpy as np, pandas as pd, pydantic, scipy.stats
"""
MODELS = {
    "constant": "f = lambda d, s: d * T",
    "global": "rate = T\ndef f(d, s): return [rate for _ in d]",
    "closure": "f = (lambda t: lambda d, s: d * t)(T)",
    "default": "def f(d, s, t=T): return t",
    "keyword default": "def f(d, s, *, t=T): return t",
    "partial": "f = functools.partial(lambda t, d, s: t, T)",
    "partial's keyword": "f = functools.partial(lambda d, s, **more: more, t=T)",
    "helper": "def g(n): return g(n - 1) + T\ndef f(d, s): return g(d)",
    "cached helper": "g = functools.cache(lambda d: T)\ndef f(d, s): return g(d)",
    "compiled": "@numba.njit\ndef f(d, s): return T",
    "vectorized": "f = np.vectorize(lambda d, s: T)",
    "decorated": """
        def logged(g):
            @functools.wraps(g)
            def inner(*run): return g(*run)
            return inner
        f = logged(lambda d, s: T)""",
    "field": """
        class Model:
            def __init__(self, t):
                self.t, self.lock, self.rng = t, threading.Lock(), np.random.default_rng()
                self.more = [random.Random(), logging.getLogger("x"), object(), set("abc"), self]
            def __call__(self, d, s): return print(self)
        f = Model(T)""",
    "slot and property": """
        class Model:
            __slots__ = ("t",)
            rate = property(lambda self: self.t)
            def run(self, d, s): return self.rate
        model = Model(); model.t = T; f = model.run""",
    "cached property": """
        class Model:
            @functools.cached_property
            def rate(self): return self.t
            def __call__(self, d, s): return self.rate
        f = Model(); f.t = T""",
    "base class": """
        class Base:
            def __call__(self, d, s): return self.t
        class Model(Base):
            def __call__(self, d, s): return super().__call__(d, s)
        f = Model(); f.t = T""",
    "class in use": """
        class Shop:
            def step(self): return T
        def f(d, s): return Shop().step()""",
    "class constant": "class Shop: rate = T\ndef f(d, s): return Shop.rate",
    "static method": """
        class Model:
            g = staticmethod(lambda: T)
            def __call__(self, d, s): return self.g()
        f = Model()""",
    "long chain": """
        class Link:
            def __init__(self, next): self.next = next
            def end(self): return self.next.end()
        chain = functools.reduce(lambda link, _: Link(link), range(3000), T)
        def f(d, s): return chain.end()""",
}
VALUES = {
    "dataclass": "dataclasses.make_dataclass('C', ['t', 's'], frozen=True)(T, frozenset('abcd'))",
    "named tuple": "collections.namedtuple('C', 't')(T)",
    "pydantic": "pydantic.create_model('C', t=int, u=int, __module__='model')(t=T, u=0)",
    "enum": "enum.Enum('E', 'a b c d e')(T)",
    "set of sets": "{frozenset('abc'), frozenset(['x', 'y', T]), ('z', frozenset('pq'))}",
    "set as a key": "{frozenset('abc'): T, frozenset('xyz'): 0}",
    "array": "np.r_[np.zeros(10**5), T, np.zeros(10**5)]",
    "array of objects": "np.array([{'a', 'b'}, T], dtype=object)",
    "dates": "np.array([T], 'datetime64[D]')",
    "data frame": "pd.DataFrame({'day': ['a', 'b'], 'rate': [0.5, T]})",
    "series' index": "pd.Series([0.5], [T])",
    "long list": "[0.5] * 5000 + [T]",
    "range": "range(T * 10**6)",
    "default dict": "collections.defaultdict(lambda: 0, a=T)",
    "distribution": "scipy.stats.norm(T)",
    "path": "pathlib.Path(str(T))",
    "decimal": "decimal.Decimal(T)",
    "duration": "datetime.timedelta(T)",
    "pattern": "re.compile('a' * T)",
    "bound method": "{'a': T}.get",
}
MODELS |= {name: f"x = {value}\ndef f(d, s): return g(x)" for name, value in VALUES.items()}


def define(source, t):
    namespace = {"__name__": "model"}
    exec(IMPORTS + re.sub(r"\bT\b", str(t), dedent(source)), namespace)
    return namespace


def all_digests():
    simulators = {name: portray(define(source, 1)["f"]).digests for name, source in MODELS.items()}
    return [
        simulators,
        {name: digest_designs([define(MODELS[name], 1)["x"]])[0] for name in VALUES},
    ]


@pytest.mark.parametrize("model", MODELS)
def test_a_setting_shows_in_a_part_that_both_have(model):
    one, again, other = (portray(define(MODELS[model], t)["f"]).digests for t in (1, 1, 4))
    assert one == again
    assert any(one[name] != other[name] for name in one.keys() & other.keys())


@pytest.mark.parametrize("value", VALUES)
def test_a_setting_shows_in_the_designs(value):
    one, again, other = (digest_designs([define(MODELS[value], t)["x"]])[0] for t in (1, 1, 4))
    assert one == again != other


def test_another_process_sees_the_same():
    there = python(__file__, env=CHILD_ENV | {"PYTHONHASHSEED": "1"})
    assert json.loads(there) == all_digests()


@pytest.mark.parametrize(
    "source",
    [
        "given = argparse.Namespace(rate=2, budget=T)\ndef f(d, s): return given.rate",
        "given = {'rate': 2, 'budget': T}\nf = functools.partial(lambda c, d, s: c['rate'], given)",
        "def plot(): return T\ndef f(d, s): return d",
        """
        class Model:
            def __init__(self): self.rate, self.budget = 2, T
            def plot(self): return T
            def __call__(self, d, s): return self.rate
        f = Model()""",
    ],
)
def test_what_it_never_reads_does_not_show(source):
    assert portray(define(source, 1)["f"]) == portray(define(source, 4)["f"])


@pytest.mark.parametrize("source", ["import shop\nf = lambda: shop.g()", "def f(): import shop"])
def test_the_users_other_modules_show(source, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    found = []
    for text in ("def g(): return 1", "# new\ndef g():\n    return 1", "def g(): return 4"):
        (tmp_path / "shop.py").write_text(text)
        found.append(portray(define(source, 0)["f"]).digests)
        sys.modules.pop("shop", None)
    assert found[0] == found[1] != found[2]


def test_data_that_designs_share_is_read_once(monkeypatch):
    read, as_json, demand = [], contents.as_json, list(range(1000))
    monkeypatch.setattr(contents, "as_json", lambda value: read.append(value) or as_json(value))
    digest_designs([{"size": size, "demand": demand} for size in range(100)])
    assert 1000 < len(str(read)) < 3 * len(str(demand))


def test_a_quick_portrait_leaves_bulky_data_unread():
    simulate = define(MODELS["array"], 1)["f"]
    quick, full = portray(simulate, quick=True).digests, portray(simulate).digests
    assert [name for name in full if quick[name] != full[name]] == ["simulator.x[…]"]
    assert quick["simulator.x[…]"] is None


if __name__ == "__main__":
    print(json.dumps(all_digests()))
