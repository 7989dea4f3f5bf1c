"""Raw columns as numbers or as names. Each distinct value is parsed once."""

from __future__ import annotations

import math
import numbers
import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, Callable

import numpy as np

from ..arrays import Booleans, Floats, Integers, Objects
from ..job import SERIAL_JOB, Job
from ..messages import count_of

#: What spreadsheets, R, pandas and people write in a cell that has no value, in lower case.
BLANKS = frozenset(
    ("", "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "nan", "nat", "null", "none")
) | {"unknown", "<null>", "<na>", "\\n"}

_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
#: Thousands are marked beyond doubt by a space, or by a different decimal mark after them.
_GROUPED = re.compile(r"[+-]?\d{1,3}(?:([ ,.'])\d{3})+(?!\1)(?:[.,]\d+|(?<=[ ']\d{3}))")
#: The minus sign, and the full-width digits and marks of East Asian keyboards.
_TO_ASCII = {ord("−"): ord("-")} | {code + 0xFEE0: code for code in range(0x21, 0x7F)}
#: No number is longer, and the limit keeps pattern matching quick on a field of prose.
LONGEST_VALUE = 80
#: Values parsed between looks at the cancel button.
BATCH = 20_000


def as_column(values: Any) -> Objects:
    """Any sequence as a one-dimensional array, without turning its numbers into text."""
    if hasattr(values, "__array__"):
        column = np.asarray(values)
        return (
            column.astype("datetime64[us]").astype(object) if column.dtype.kind == "M" else column
        )
    column = np.empty(len(values), object)
    for row, value in enumerate(values):
        column[row] = value
    return column


def is_numeric(column: Objects) -> bool:
    return column.dtype.kind in "fiu"


def factorize(column: Objects) -> tuple[Integers, list[Any]]:
    """Each row's index into the list of distinct values, and that list."""
    if is_numeric(column):
        return _factorize_numbers(column)
    values = column.tolist()
    try:
        index = dict.fromkeys(values, 0)
    except TypeError:  # a list or map field
        values = [value if isinstance(value, Hashable) else str(value) for value in values]
        index = dict.fromkeys(values, 0)
    index.update(zip(list(index), range(len(index))))
    return np.fromiter(map(index.__getitem__, values), np.intp, len(values)), list(index)


def _factorize_numbers(column: Objects) -> tuple[Integers, list[Any]]:
    if column.dtype.kind == "i" and len(column):
        low = int(column.min())
        if int(column.max()) - low < 4 * len(column):  # counting beats sorting tenfold
            offsets = column.astype(np.intp, copy=False) - low
            present = np.bincount(offsets) > 0
            return (np.cumsum(present) - 1)[offsets], (np.flatnonzero(present) + low).tolist()
    distinct, codes = np.unique(column, return_inverse=True)
    return codes, distinct.tolist()


def watched(values: list[Any], job: Job) -> Iterator[Any]:
    """The values one by one, with progress and a look at the cancel button now and then."""
    for first in job.steps(range(0, len(values), BATCH)):
        yield from values[first : first + BATCH]


def parse_each(
    column: Objects, parse: Callable[[Any], Any], dtype: Any, job: Job = SERIAL_JOB
) -> Objects:
    """`parse` of every cell, called once for each distinct one."""
    codes, distinct = factorize(column)
    return np.fromiter(map(parse, watched(distinct, job)), dtype, len(distinct))[codes]


def tidy(value: Any) -> str:
    """A value as short lower-case text with plain spaces and signs; empty where it is blank."""
    text = str(value)
    text = " ".join((text if text.isascii() else text.translate(_TO_ASCII)).lower().split())
    if len(text) > LONGEST_VALUE:
        return text[:LONGEST_VALUE] + "…"
    return "" if text in BLANKS else text


def parse_number(value: Any) -> float:
    """A cell as a number: NaN where it is blank, and infinity where it cannot be read.

    >>> [parse_number(cell) for cell in ("12,5", "1.234,5", "4500/100", "n/a", "tall")]
    [12.5, 1234.5, 45.0, nan, inf]
    """
    if isinstance(value, str):
        if len(value) <= LONGEST_VALUE and _PLAIN.fullmatch(value):
            return float(value.replace(",", "."))
    elif isinstance(value, numbers.Real) and not isinstance(value, bool):
        return float(value)
    text = tidy(value)
    if not text:
        return math.nan
    numerator, slash, denominator = text.partition("/")
    if not slash:
        return _decimal(text)
    above, below = _decimal(numerator.strip()), _decimal(denominator.strip())
    return above / below if 0 < below < math.inf else math.inf


def _decimal(text: str) -> float:
    if not _PLAIN.fullmatch(text):
        grouped = _GROUPED.fullmatch(text)
        text = text.replace(grouped[1], "") if grouped else ""
        if not _PLAIN.fullmatch(text):
            return math.inf
    return float(text.replace(",", "."))


def read_numbers(
    column: Objects, parse: Callable[[Any], float] = parse_number, job: Job = SERIAL_JOB
) -> Floats:
    """A column as floats. A numeric one is not copied, so do not write to the result."""
    if is_numeric(column):
        return column.astype(float, copy=False)
    return parse_each(column, parse, float, job)


def is_blank(column: Objects) -> Booleans:
    """Which cells hold nothing, or a word for nothing."""
    return np.isnan(read_numbers(column))


def holds_code(column: Objects, codes: Sequence[str]) -> Booleans:
    """Which cells are one of these codes, as a number or as text in any case.

    >>> holds_code(as_column(["000", "NS", 360, "N"]), ["0", "ns"]).tolist()
    [True, True, False, False]
    """
    numbers, words = set(map(parse_number, codes)) - {math.inf}, set(map(tidy, codes)) - {""}
    return parse_each(column, lambda c: parse_number(c) in numbers or tidy(c) in words, bool)


def name_of(value: Any) -> str | None:
    """A cell as a name, or None where it is NULL or empty.

    >>> [name_of(cell) for cell in (7.0, " Dom ", "", None)]
    ['7', 'Dom', None, None]
    """
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() or None


def _name_order(name: str | None) -> tuple[int, float, str]:
    if name is None:
        return 2, 0.0, ""
    is_number = len(name) <= LONGEST_VALUE and _PLAIN.fullmatch(name)
    return (0, float(name.replace(",", ".")), name) if is_number else (1, 0.0, name)


def read_names(column: Objects) -> tuple[Integers, tuple[str | None, ...]]:
    """Each row's index into the sorted names: numbers by value, then text, then None."""
    codes, distinct = factorize(column)
    names = [name_of(value) for value in distinct]
    if is_numeric(column):  # already distinct and in order
        return codes, tuple(names)
    ordered = sorted(set(names), key=_name_order)
    place = {name: index for index, name in enumerate(ordered)}
    return np.array([place[name] for name in names], np.intp)[codes], tuple(ordered)


def folded(name: str) -> str:
    """A name without what typists vary: case, spacing and encoding."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def warn_of_lookalikes(names: Iterable[str | None], field: str, job: Job) -> None:
    """Mention the first two of these names that are probably one, typed twice."""
    spellings: dict[str, str] = {}
    for name in filter(None, names):
        if (other := spellings.setdefault(folded(name), name)) != name:
            job.warn(
                f'In {field}, "{other}" and "{name}" differ only in case, spacing or encoding. '
                "They were kept apart; if they are one, spell them alike."
            )
            return


def read_people(column: Objects) -> Integers:
    """Equal codes for one person. Each row that names nobody gets a code of its own."""
    if is_numeric(column):
        codes, nobody = factorize(column)[0], np.isnan(column)
    else:
        codes, names = read_names(column)
        nobody = np.array([not tidy(name) for name in names], bool)[codes]
    codes[nobody] = codes.max(initial=0) + 1 + np.arange(np.count_nonzero(nobody))
    return codes


def example(column: Objects, rows: Booleans) -> str:
    """The first of these rows' values, quoted for a message."""
    return f'"{(name_of(column[np.argmax(rows)]) or "")[:LONGEST_VALUE]}"'


def remark(column: Objects, rows: Booleans, field: str, fault: str) -> str:
    """The start of a sentence about these rows' values.

    >>> remark(np.array([5, 400, 410]), np.array([False, True, True]), "x", "above 360°")
    'In x, 2 values above 360°, such as "400"'
    """
    count = count_of(np.count_nonzero(rows), "value")
    return f"In {field}, {count} {fault}, such as {example(column, rows)}"
