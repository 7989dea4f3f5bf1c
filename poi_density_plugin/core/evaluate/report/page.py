"""The parts of a self-contained HTML page. Every text that passes through here is escaped."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

import numpy as np

from ...arrays import Floats, Integers
from ...files import replacing

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 72em; margin: 2em auto; padding: 0 1em; }
h2 { margin-top: 1.8em; }
p { max-width: 48em; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; margin: 0.8em 0; font-variant-numeric: tabular-nums; }
th, td { padding: 0.25em 0.6em; text-align: right; border-bottom: 1px solid #ddd; }
td { white-space: nowrap; }
th { vertical-align: bottom; border-bottom: 2px solid #555; }
th:first-child, td:first-child { text-align: left; }
svg { max-width: 100%; height: auto; font-size: 13px; }
.maps { display: flex; flex-wrap: wrap; gap: 0.4em 1.2em; margin: 0.8em 0; }
figure { margin: 0; max-width: 250px; overflow-wrap: anywhere; }
summary { cursor: pointer; color: #0072b2; }
"""
MISSING = "–"


class Strong(str):
    """A table cell in bold."""


def number(value: float, form: str) -> str:
    return MISSING if math.isnan(value) else format(value, form)


def heading(text: str) -> str:
    return f"<h2>{escape(text)}</h2>"


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def folded(title: str, part: str) -> str:
    return f"<details><summary>{escape(title)}</summary>{part}</details>"


def table(columns: Mapping[str, Sequence[str]]) -> str:
    """Columns by their titles. One that has no value in any row is left out."""
    shown = {title: cells for title, cells in columns.items() if set(cells) != {MISSING}}
    head = "".join(f"<th>{escape(title)}</th>" for title in shown)
    rows = "\n".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in zip(*shown.values()))
    return f'<div class="wide"><table><tr>{head}</tr>\n{rows}</table></div>'


def _cell(text: str) -> str:
    return (
        f"<td><b>{escape(text)}</b></td>"
        if isinstance(text, Strong)
        else f"<td>{escape(text)}</td>"
    )


def write_page(path: Path, title: str, parts: Iterable[str]) -> None:
    head = (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{STYLE}</style></head>"
        f"<body><h1>{escape(title)}</h1>"
    )
    with replacing(path) as draft:
        draft.write_text("\n".join([head, *parts, "</body></html>\n"]), "utf-8", "replace")


def cells(values: Floats | Integers, form: str) -> list[str]:
    return [number(value, form) for value in values.tolist()]


def marked(values: Floats, form: str, better: int) -> list[str]:
    """Cells with the best in bold: the highest if `better` is 1, the lowest if it is -1."""
    best = np.fmax.reduce(better * values)
    pairs = zip(cells(values, form), better * values)
    return [Strong(cell) if value == best else cell for cell, value in pairs]
