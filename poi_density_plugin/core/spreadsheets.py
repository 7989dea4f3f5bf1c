"""Keeping users' text from being run as a formula."""

from __future__ import annotations

import re

#: By format: how a text begins that would be run. A number with its sign is no formula. XLSX
#: marks each cell's type, and so does ODS unless GDAL takes the text for a formula.
FORMULAS = {
    "CSV": re.compile(r"\s*(=|@|[+-](?!\d*[.,]?\d*([eE][+-]?\d+)?\s*\Z))", re.ASCII),
    "ODS": re.compile("of:="),
}


def as_text(text: str, formula: re.Pattern[str]) -> str:
    """`text`, behind an apostrophe if it begins like a `formula`.

    >>> [as_text(text, FORMULAS["CSV"]) for text in ("=1+1", "-1+1", "-1.5", "a=b")]
    ["'=1+1", "'-1+1", '-1.5', 'a=b']
    """
    return f"'{text}" if formula.match(text) else text
