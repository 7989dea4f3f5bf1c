"""The proper spelling of a landmark's name, from a gazetteer."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import shapely

from ..arrays import Objects
from ..geodesy import Frame
from ..job import Job
from ..tags.parsing import tag_key
from .landmarks import Landmark

#: A place lends its spelling within this many metres, or within twice the landmark's radius.
REACH = 500.0
#: The most words in a row that are tried as a name.
MOST_WORDS = 8


def loose_key(text: str) -> str:
    """`tag_key` without the differences that typing on another keyboard makes.

    >>> {loose_key(name) for name in ("Prager Straße", "pragerstrase", "Prager Strasse")}
    {'pragerstrase'}
    >>> loose_key("Brühl") == loose_key("bruehl")
    True
    """
    return re.sub(r"([a-z])\1+", r"\1", re.sub("(?<=[aou])e", "", tag_key(text)))


def proper_names(
    landmarks: Sequence[Landmark], names: Sequence[str | None], shapes: Objects, job: Job
) -> list[str | None]:
    """Each landmark's name as a place nearby spells it, or None. `shapes` are in degrees.

    A whole name beats a part of one, and then the nearest wins. Nothing is renamed: the café beside
    a church, or "Café at the Old Church", can only lend the words that people used as the tag.
    """
    keys = [loose_key(landmark.name) for landmark in landmarks]
    wanted, spellings = set(keys), {}
    for name in job.steps(list(dict.fromkeys(filter(None, names)))):
        whole = loose_key(name)
        if any(key in whole for key in wanted):
            spellings[name] = [(loose_key(part), part) for part in _runs_of_words(name)]
    offers: dict[str, list[tuple[bool, str, shapely.Geometry]]] = {key: [] for key in keys}
    for place, shape in zip(names, shapes):
        for key, part in spellings.get(place or "", ()):
            if key in offers and shape is not None:
                offers[key].append((key != loose_key(place or ""), part, shape))
    return [_best(landmark, offers[key]) for landmark, key in zip(landmarks, keys)]


def _best(landmark: Landmark, offers: Sequence[tuple[bool, str, shapely.Geometry]]) -> str | None:
    frame, reach = Frame(landmark.longitude, landmark.latitude), max(REACH, 2 * landmark.radius)
    near = [
        (is_part, distance, -len(spelling), spelling)
        for is_part, spelling, shape in offers
        if (distance := frame.project_geometry(shape).distance(shapely.Point(0, 0))) <= reach
    ]
    return min(near)[-1] if near else None


def _runs_of_words(name: str) -> Iterator[str]:
    words = name.split()
    yield " ".join(words)
    for start in range(len(words)):
        for end in range(start + 1, min(start + MOST_WORDS, len(words)) + 1):
            if tag_key(words[start]) and tag_key(words[end - 1]):
                yield " ".join(words[start:end]).strip(',;:()"“”„«»')
