"""A landmark's name as it is printed."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from ..observations import Observations
from ..tags.parsing import tag_key
from .landmarks import Landmark
from .spelling import loose_key

#: Characters of a name that a label has room for.
LONGEST_LABEL = 32
#: A name is taken apart into this many words at most, if several people wrote them singly, and
#: they are more than this share of those who wrote it whole.
MOST_WORDS = 4
SINGLY = 0.15


def label_for(landmark: Landmark, observations: Observations) -> str:
    """The name with capitals, and with the spaces that sites such as Flickr take out of a tag."""
    name = as_title(_spaced(landmark, observations))
    return name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…"


def edited_label(label: str | None, name: str | None, group: str | None) -> str:
    """What to print for a row in which the user may have changed `label` or `name`.

    `group` still holds the tag, so it tells which of the two was changed.

    >>> edited_label("Old Hall", "Town Hall", "oldhall"), edited_label(None, "zoo", "zoo #2")
    ('Town Hall', 'Zoo')
    """
    tag = re.sub(r" #\d+$", "", group or "")
    if label and not tag:
        return label
    if not name or name == tag:
        return label or as_title(name or tag)
    return label if label and loose_key(label) != loose_key(tag) else name


def as_title(tag: str) -> str:
    """A tag with capitals, unless its writers gave it some.

    >>> as_title("st paul's"), as_title("MoMA")
    ("St Paul's", 'MoMA')
    """
    return " ".join(word.capitalize() for word in tag.split()) if tag.islower() else tag


def _spaced(landmark: Landmark, observations: Observations) -> str:
    """Some people type a name without quotes, which leaves its words together on their photos."""
    name = landmark.name
    is_run_together = name.isalnum() and name.islower() and len(name) <= LONGEST_LABEL
    if observations.tags is None or not is_run_together:
        return name
    tags, user = observations.tags[landmark.photos], observations.user[landmark.photos]
    column = {tags.keys[tag]: tag for tag in np.unique(tags.matrix.indices).tolist()}

    def people(words: list[int]) -> int:
        return len(np.unique(user[tags.matrix[:, words].getnnz(axis=1) == len(words)]))

    ways = sorted(_splits(tag_key(name), column, MOST_WORDS), key=len)
    best = max(ways[1:], key=people, default=None)
    if best is None or people(best) <= max(1, SINGLY * people(ways[0])):
        return name
    return " ".join(tags.labels[word] for word in best)


def _splits(key: str, column: dict[str, int], most: int) -> Iterator[list[int]]:
    """Every way of writing `key` as up to `most` tags in a row."""
    if not key:
        yield []
    for end in range(1, len(key) + 1) if most else ():
        if key[:end] in column:
            yield from ([column[key[:end]], *rest] for rest in _splits(key[end:], column, most - 1))
