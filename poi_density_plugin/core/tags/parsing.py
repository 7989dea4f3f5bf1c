"""Tags as people write them, turned into a table of photos and tags."""

from __future__ import annotations

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any, Union

import numpy as np
from scipy import sparse

from .matrix import Tags

Cell = Union[str, tuple[str, ...]]

#: Semicolons and commas, with their East Asian and Arabic forms.
_SEPARATORS = ";,；，、،؛"
_SEPARATOR = re.compile(f"[{_SEPARATORS}]")
#: A tag where spaces separate them: a word, or several in double quotes.
_WORD = re.compile(rf'"[^"]*"|[^\s"#{_SEPARATORS}]+')
#: A column uses spaces unless one row in this many with several words has a separator.
STRAY_SEPARATOR_ROWS = 20
#: Accents on Latin and Greek letters. In other scripts a mark makes another letter or syllable.
_ACCENTS = re.compile("(?<=[a-z\u00df-\u024f\u0370-\u03ff])[\u0300-\u036f]+")
#: Letters that Unicode does not decompose, as people type them without the key.
_LIGATURES = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
#: Left round a tag when a list is saved as text.
_WRAPPING = " #\"'[]{}"


def tag_key(text: str) -> str:
    """The form in which spellings of one tag are equal: no case, accents, spaces or punctuation.

    >>> tag_key("#Sacré-Cœur"), tag_key("sacre coeur"), tag_key("ドレスデン")
    ('sacrecoeur', 'sacrecoeur', 'ドレスデン')
    """
    if text.isascii() and text.isalnum():
        return text.lower()
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    plain = _ACCENTS.sub("", folded).translate(_LIGATURES)
    kept = "".join(char for char in plain if not _is_filler(char))
    return unicodedata.normalize("NFC", _ACCENTS.sub("", kept))


def _is_filler(char: str) -> bool:
    category = unicodedata.category(char)
    # Unassigned code points stay: they are letters or emoji newer than this Python.
    return category[0] in "PZ" or category in ("Cc", "Cf", "Cs")


def parse_tags(values: Iterable[Any]) -> Tags:
    """One row of tags for each value, which is None, a list of tags, or text.

    Text is split at semicolons, commas and `#`, and at spaces if the column does not use the first
    two. Tags come in the order of their keys.
    """
    cell_codes: dict[Cell, int] = defaultdict(count().__next__)
    rows = np.fromiter((cell_codes[_cell(value)] for value in values), np.intp)
    cells = list(cell_codes)
    spellings: dict[str, int] = defaultdict(count().__next__)
    codes, ends = array("i"), array("q", [0])
    for parts in _split(cells):
        codes.extend(map(spellings.__getitem__, parts))
        ends.append(len(codes))
    written = sparse.csr_matrix(
        (np.ones(len(codes), np.float32), np.asarray(codes), np.asarray(ends)),
        shape=(len(cells), len(spellings)),
    )
    uses = written.T @ np.bincount(rows, minlength=len(cells)).astype(float)
    merge, keys, labels = _merge_spellings(list(spellings), uses.tolist())
    matrix = written @ merge
    matrix.data[:] = 1
    matrix.sort_indices()
    return Tags(matrix[rows], keys, labels)


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return value
    if isinstance(value, (list, tuple, np.ndarray)):
        return tuple(_text(item) for item in value)
    return _text(value)


def _text(value: Any) -> str:
    return "" if value is None or value != value else str(value)


def _split(cells: Sequence[Cell]) -> Iterable[Sequence[str]]:
    """The tags of each cell as they are written."""
    separated = {cell for cell in cells if isinstance(cell, str) and _SEPARATOR.search(cell)}
    spaced = {
        cell
        for cell in cells
        if isinstance(cell, str) and cell not in separated and len(cell.split(None, 1)) > 1
    }
    uses_separators = len(separated) * STRAY_SEPARATOR_ROWS >= len(spaced)
    lists_of_words = _lists_of_known_words(spaced, separated) if uses_separators else set()
    for cell in cells:
        if isinstance(cell, tuple):
            yield [tag for item in cell for tag in item.split(";")]
        elif uses_separators and cell not in lists_of_words:
            yield _phrases(cell)
        else:
            yield _WORD.findall(cell)


def _phrases(cell: str) -> list[str]:
    """The text between separators and `#`, which may be empty."""
    for mark in _SEPARATORS[1:] + "#":
        cell = cell.replace(mark, _SEPARATORS[0])
    return cell.split(_SEPARATORS[0])


def _lists_of_known_words(spaced: set[str], separated: set[str]) -> set[str]:
    """In a column that uses separators: the cells without one that are several tags even so.

    Their words are all tags elsewhere in the column, and the whole cell is not.
    """
    if not spaced:
        return set()
    known = set(map(tag_key, {tag for cell in separated for tag in _phrases(cell)} - {""}))
    return {
        cell
        for cell in spaced
        if known.issuperset(map(tag_key, _WORD.findall(cell))) and tag_key(cell) not in known
    }


def _merge_spellings(
    spellings: list[str], uses: list[float]
) -> tuple[Any, tuple[str, ...], tuple[str, ...]]:
    """The (spellings, tags) matrix that merges equal keys, the keys, and their usual spellings."""
    spelled = [tag_key(spelling) for spelling in spellings]
    votes: dict[tuple[str, str], float] = defaultdict(float)
    for key, spelling, times in zip(spelled, spellings, uses):
        if key:
            votes[key, " ".join(spelling.split()).strip(_WRAPPING)] += times
    # Later pairs overwrite earlier ones: most votes wins, then the first in alphabetical order.
    usual = dict(sorted(sorted(votes, reverse=True), key=votes.__getitem__))
    keys = tuple(sorted(usual))
    column = {key: index for index, key in enumerate(keys)}
    kept = [index for index, key in enumerate(spelled) if key]
    merge = sparse.csr_matrix(
        (np.ones(len(kept), np.float32), (kept, [column[spelled[index]] for index in kept])),
        shape=(len(spellings), len(keys)),
    )
    return merge, keys, tuple(usual[key] for key in keys)
