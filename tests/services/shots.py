"""The simulated photos that the services hold."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

#: Flickr's id, and the name and address that both services give. Commons has no address for PD.
LICENCES = {
    "reserved": (0, "All Rights Reserved", "https://www.flickrhelp.com/hc/articles/10710266545556"),
    "by-nc-sa": (1, "CC BY-NC-SA 2.0", "https://creativecommons.org/licenses/by-nc-sa/2.0/"),
    "by-nc": (2, "CC BY-NC 2.0", "https://creativecommons.org/licenses/by-nc/2.0/"),
    "by-2": (4, "CC BY 2.0", "https://creativecommons.org/licenses/by/2.0/"),
    "archive": (7, "No known copyright restrictions", "https://www.flickr.com/commons/usage/"),
    "cc0": (9, "CC0", "https://creativecommons.org/publicdomain/zero/1.0/"),
    "pd": (10, "Public domain", ""),
    "by": (11, "CC BY 4.0", "https://creativecommons.org/licenses/by/4.0/"),
    "by-sa": (12, "CC BY-SA 4.0", "https://creativecommons.org/licenses/by-sa/4.0/"),
}
#: Enough of a JPEG to be told from an error page.
JPEG = b"\xff\xd8\xff\xe0" + bytes(60) + b"\xff\xd9"


@dataclass
class Shot:
    id: int
    #: The camera's longitude and latitude, and the subject's (which only Commons stores).
    camera: tuple[float, float] | None = None
    subject: tuple[float, float] | None = None
    title: str = ""
    owner: str = "owner"
    tags: tuple[str, ...] = ()
    taken: str | None = "2019-08-21 10:57:23"
    uploaded: int = 1_600_000_000
    licence: str = "by-sa"
    #: EXIF tags by their standard names, as numbers or text.
    exif: dict = field(default_factory=dict)
    image: bytes = JPEG
    #: Commons: the heading in the page's template, and in its structured data (amount, unit).
    heading: object = None
    statement: tuple[float, str] | None = None
    #: Commons: the whole page, the author's and the date's HTML, if not the usual ones.
    wikitext: str | None = None
    artist: str | None = None
    date_html: str | None = None
    #: Commons: deleted, but still in the search index; or a file that cannot be scaled.
    deleted: bool = False
    corrupt: bool = False
    #: Flickr: how exactly it was placed, from 1 to 16, and whether its owner shows EXIF.
    accuracy: int = 16
    exif_hidden: bool = False
    #: Where the service claims that the image is, if not on the server itself.
    image_url: str | None = None

    def __post_init__(self):
        self.title = self.title or f"Photo {self.id}.jpg"


def scattered(count, west, south, east, north, first=1, **details):
    """Shots spread evenly over a box, uploaded a minute apart."""
    places = np.random.default_rng(first).uniform((west, south), (east, north), (count, 2)).round(6)
    return [
        Shot(number, tuple(place), **{"uploaded": 1_500_000_000 + 60 * number, **details})
        for number, place in enumerate(places.tolist(), first)
    ]
