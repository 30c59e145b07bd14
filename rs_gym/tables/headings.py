"""The words that people head a table's rows and columns with, and the names that they mean."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

Names = str | int | Iterable[str | int]


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_NUMERAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?")
_NUMBER = r"s?[ _.-]*(id|no|nr|num|number|index|name|#)?\.?"
_RUN = r"rep(l|licate|lication|etition|eat)?|run|(random|rng)?[ _.-]?seed|trial|iter(ation)?"
_ITEM = (
    r"data[ _]?set|set|question|item|instance|problem|task|case|fold|split|resample|episode|image"
    r"|sample|obs(ervation)?|row|step|subject|patient|customer|date|(week)?day|week|month|year"
    r"|benchmark|query|example|document|file|game|period|batch|block|round|sim(ulation)?"
)
_DESIGN = r"design|system|alternative|scenario|arm|config(uration)?|policy|option|variable"

RUN = _words(rf"\[?({_RUN}){_NUMBER}\]?|\[step\]|id|#|random[ _]state|unnamed: 0(\.\d)?")
# These may also name a design, so the column's values decide.
ITEM = _words(rf"({_ITEM}){_NUMBER}|no\.?|nr\.?|number|index")
DESIGN = _words(rf"({_DESIGN}){_NUMBER}|name")

A_REPLICATION = _words(
    rf"({_RUN}|{_ITEM}|[rq])[ _.#-]*\d.*|\d+[-/.]\d+[-/.]\d+.*|\d{{4}}-\d\d\b.*"
    r"|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|jan(uary)?|feb(ruary)?|mar(ch)?"
    r"|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?"
)
A_DESIGN = _words(
    rf"({_DESIGN}|plan|model|prompt|layout|method|variant)[ _.#-]*(\d+|[a-z])|[a-z]|baseline"
)
OUTPUT = _words(
    r"(mean|avg|total|test|val)?[ _]?(cost|profit|revenue|output|result|value|score|accuracy|acc"
    r"|loss|error|reward|objective|throughput|latency|time|wait|f1|auc|rmse|mse|diff(erence)?|ratio"
    r"|duration|runtime|seconds|utili[sz]ation|precision|recall)s?|values_\d+|\[.+\]\..+"
)
PARAMETER = _words(r"params?([ _.].*)?|lr|learning[ _]rate|(n|num)_[a-z]+")
TOTAL = _words(r"((grand|sub)[ _-]?)?totals?|sum")
STATISTIC = _words(
    r"((grand|sub|overall|sample)[ _-]?)?(totals?|sum|mean|average|avg|median|overall|count"
    r"|min(imum)?|max(imum)?|var(iance)?|sd|sem?|std?(andard)?[ _.]*(dev(iation)?|err(or)?)?"
    r"|(\d+ ?% )?(ci|half[ -]?width))[.:]?"
)
STEP = _words(r"\[?(step|tick)s?\]?")
REMARKS = _words(r"(remark|note|comment)s?")


def comparable(name: Any) -> str | float:
    """A design's name without its spelling: 4.0 is 4, and "Large." is "large"."""
    text = unicodedata.normalize("NFKC", str(name)).strip().strip('"').casefold()  # NetLogo quotes
    is_number = not text[:1].isalpha() and _NUMERAL.fullmatch(text)
    return float(text) if is_number else text.removesuffix(".")


def split(given: Names | None, known: Sequence[str]) -> list[str]:
    """Names from a list, or from text with commas, in which quotes protect a name's own."""
    if given is None:
        return []
    if isinstance(given, str) and given not in known:
        return [name.strip() for name in next(csv.reader([given], skipinitialspace=True))]
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return list(map(str, given if several else [given]))  # type: ignore[arg-type]


def places(name: str, known: Sequence[str]) -> list[int]:
    """Where a name stands as it is spelt, or else in any spelling."""
    exact = [place for place, other in enumerate(known) if other == name]
    return exact or [p for p, other in enumerate(known) if comparable(other) == comparable(name)]


def listed(names: Iterable[Any], most: int = 12) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
