"""What every source is asked for, and what it gives back."""

from __future__ import annotations

import math
import os
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import accumulate
from typing import ClassVar

from ...errors import InputError
from ...job import Job
from ...tags.parsing import tag_key
from .. import record
from . import licences
from .boxes import Box
from .client import Client, Quota, Transport

#: Plain HTTP would show a key to the network, so it is for this computer only.
_ADDRESS = re.compile(
    r"(https://[\w.-]+(?::\d+)?|http://(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?)/[\w./~-]*"
)
#: The layer's fields: those of imported photos, then the attributes that `OnlinePhoto` adds.
FIELDS: dict[str, type] = record.FIELDS | dict.fromkeys(
    ("photo_id", "title", "page", "licence", "licence_url"), str
)


@dataclass
class OnlinePhoto(record.Photo):
    """Longitude and latitude are NaN if the camera's position is not known."""

    #: The source's name and its number for the photo, as ``commons-123``. It names the image file.
    photo_id: str = ""
    title: str | None = None
    page: str | None = None
    licence: str | None = None
    licence_url: str | None = None
    #: The landmark that it was searched for, if any.
    group: str | None = None
    #: Where the service says that the image is. `Source.serves` decides whether to believe it.
    image_url: str | None = None
    #: Width and height of the upright picture, at any scale; 0 where unknown.
    size: tuple[int, int] = (0, 0)

    @property
    def is_placed(self) -> bool:
        return not math.isnan(self.longitude)

    def carries(self, tag: str) -> bool:
        """Whether `tag` is one of the photo's tags, or a run of whole words in one."""
        wanted = tag_key(tag)
        for written in (self.tags or "").split(";"):
            words = [tag_key(word) for word in re.split(r"[\s,()/-]+", written)]
            for first in range(len(words)):
                if wanted in accumulate(words[first:]):
                    return True
        return False


def position(longitude: float | None, latitude: float | None) -> tuple[float, float]:
    """A service's coordinates, or NaN for those that are missing, impossible or exactly 0, 0."""
    if longitude is None or latitude is None or not (longitude or latitude):
        return math.nan, math.nan
    possible = abs(longitude) <= 180 and abs(latitude) <= 90
    return (longitude, latitude) if possible else (math.nan, math.nan)


@dataclass(frozen=True)
class Search:
    """Which photos are wanted. What is left empty does not narrow the search."""

    #: A photo needs one of these.
    tags: tuple[str, ...] = ()
    #: The first and last day by the camera's clock, both included.
    first_day: date | None = None
    last_day: date | None = None
    #: Out of `licences.FAMILIES`.
    licences: tuple[str, ...] = ()
    maximum: int = 5000
    #: Whether to learn where the images are, and to spend a request a photo on its direction
    #: where the source needs one.
    images: bool = False
    directions: bool = False
    #: Degrees east, to replace IGRF-14's for magnetic directions.
    declination: float | None = None

    def __post_init__(self) -> None:
        if self.first_day and self.last_day and self.first_day > self.last_day:
            raise InputError(
                f"The first day, {self.first_day}, is after the last, {self.last_day}."
            )
        for tag in self.tags:
            if not tag_key(tag):
                raise InputError(f'The tag "{tag}" has no letters or digits to search for.')

    @property
    def is_narrow(self) -> bool:
        return bool(self.tags or self.first_day or self.last_day or self.licences)

    def objection(self, photo: OnlinePhoto) -> str | None:
        """Why the photo is not wanted, if it is not."""
        if self.tags and not any(map(photo.carries, self.tags)):
            return "without the tags"
        if self.licences and licences.family(photo.licence, photo.licence_url) not in self.licences:
            return "under another licence"
        return self._date_objection(photo.taken) if self.first_day or self.last_day else None

    def _date_objection(self, taken: datetime | None) -> str | None:
        if taken is None:
            return "without an exact date"
        within = (self.first_day or date.min) <= taken.date() <= (self.last_day or date.max)
        return None if within else "taken on other dates"


class Source(ABC):
    """An online collection, for the length of one download.

    Its searches may yield a photo twice, or one that was not asked for: the caller sifts them.
    """

    #: Its name in `registry.SOURCES` and in file names, and its name for people.
    name: ClassVar[str]
    label: ClassVar[str]
    public_address: ClassVar[str]
    #: A regular expression for how the addresses of the public service's images begin.
    public_images: ClassVar[str]
    #: The requests that its API allows, and in how many seconds.
    quota: ClassVar[tuple[int, float]]
    #: Whether it needs an API key, and whether it asks who is calling.
    takes_key: ClassVar[bool] = False
    wants_contact: ClassVar[bool] = False
    #: Whether each photo's direction takes a request of its own, made by `read_direction`.
    directions_on_request: ClassVar[bool] = False
    #: Which photos are kept when there are more than the maximum.
    selection: str

    def __init__(self, transport: Transport, job: Job, key: str | None = None) -> None:
        # Only the environment can change the address. Were it a parameter, a shared model could
        # send the user's key elsewhere.
        variable = f"POI_DENSITY_{self.name.upper()}_URL"
        self.address = os.environ.get(variable, self.public_address)
        valid = _ADDRESS.fullmatch(self.address)
        if not valid:
            raise InputError(
                f"{variable} must be an address like {self.public_address} (http:// only for this "
                "computer). Correct it, or remove it to use the public service."
            )
        is_public = self.address == self.public_address
        self._images = self.public_images if is_public else re.escape(valid[1])
        if not is_public:
            job.log(f"Using {self.address} for {self.label}, as {variable} asks.")
        self.client = Client(self.label, transport, Quota(*self.quota), job)
        self._key = key or ""
        #: How many photos were passed over, by reason.
        self.left_out: Counter[str] = Counter()
        #: What is missing from the result although it was asked for, in sentences.
        self.gaps: list[str] = []

    def serves(self, url: str | None) -> bool:
        """Whether `url` is on one of the service's own image hosts."""
        return re.match(f"(?:{self._images})/", url or "") is not None

    @abstractmethod
    def in_area(self, boxes: Sequence[Box], search: Search, job: Job) -> Iterator[OnlinePhoto]:
        """The photos taken in these boxes, reporting progress towards the search's maximum."""

    @abstractmethod
    def in_region(self, tag: str, region: str, search: Search) -> Iterator[OnlinePhoto]:
        """The best photos with this tag that also name the region, placed or not."""

    @abstractmethod
    def near(
        self, tag: str, longitude: float, latitude: float, radius: float, search: Search
    ) -> Iterator[OnlinePhoto]:
        """The best photos with this tag within `radius` metres of a point."""

    def read_direction(self, photo: OnlinePhoto) -> None:
        """Fill in the photo's direction, where `directions_on_request`."""
        raise NotImplementedError
