"""The words that people head a table's rows and columns with, and the names that they mean."""

import re
import unicodedata
from typing import Any

REPLICATION = re.compile(
    r"(rep(lication)?|run|seed|trial|iteration|sample|row|index)s?[ _.]*(id|no|nr|number|#)?\.?"
    r"|id|no\.?|#|unnamed: 0",
    re.IGNORECASE,
)
DESIGN = re.compile(
    r"(design|system|alternative|scenario|arm|config(uration)?|policy|option|variable)"
    r"[ _.]*(id|no|nr|number|name|#)?\.?|name",
    re.IGNORECASE,
)
SUMMARY = re.compile(r"(grand )?total|sum|mean|average|avg|std(ev)?|sd|variance", re.IGNORECASE)
REMARKS = re.compile(r"(remark|note|comment)s?", re.IGNORECASE)


def comparable(name: Any) -> str | float:
    """A design's name without its spelling: 4.0 is 4, and "Large." is "large"."""
    text = unicodedata.normalize("NFKC", str(name)).strip().casefold()
    is_number = re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", text)
    return float(text) if is_number else text.removesuffix(".")
