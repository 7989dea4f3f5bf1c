"""Flickr, through its REST API."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any
from urllib.parse import quote, urlencode

from ...errors import InputError, LimitError
from ...job import Job
from ...messages import count_of
from ...reading.dates import parse_datetime
from ..json_values import dig, identifier, number, objects, text, web_address
from .boxes import Box, boxes_around
from .client import PassingError, RefusedError, Reply, Transport, quoted
from .exif import apply_exif
from .licences import family
from .source import OnlinePhoto, Search, Source, position

KEY_VARIABLE = "FLICKR_API_KEY"
#: A search by place gives 250 photos a page, and no search gives more than its first 4,000.
PAGE_SIZE, MAX_PAGES = 250, 16
MAX_TAGS = 20
#: Pages read of each search for a landmark. Later ones are less and less to the point.
LANDMARK_PAGES = 2
#: A search by place alone covers the last 12 hours. Any date lifts that: here 2000, before Flickr.
EARLIEST_UPLOAD = 946_684_800
#: On Flickr's scale of 1 to 16, 11 is a city: such photos pile up on its centre. 0 is unknown.
CITY_ACCURACY = 11
#: Sizes from 1024 pixels down. A small original has only the small ones.
SIZES = ("l", "c", "z", "m")
EXTRAS = "geo,tags,license,owner_name,date_taken,date_upload,url_" + ",url_".join(SIZES)
#: Error codes: the search or the whole service is down for now; the key is bad; the photo is
#: gone or its owner hides its EXIF.
UNAVAILABLE, INVALID_KEY, NO_EXIF = (0, 10, 105, 201), 100, (1, 2)


class Flickr(Source):
    name, label = "flickr", "Flickr"
    public_address = "https://api.flickr.com/services/rest/"
    public_images = r"https://[a-z0-9]+\.staticflickr\.com"
    quota = (3600, 3600.0)
    selection = "the most recently uploaded"
    takes_key = directions_on_request = True

    def __init__(self, transport: Transport, job: Job, key: str | None = None) -> None:
        super().__init__(transport, job, (key or os.environ.get(KEY_VARIABLE, "")).strip())
        if not self._key:
            raise InputError(
                "Flickr needs an API key. Store it as the password of a Basic authentication "
                f"configuration in QGIS and choose that, or set {KEY_VARIABLE} in the environment."
            )

    def in_area(self, boxes: Sequence[Box], search: Search, job: Job) -> Iterator[OnlinePhoto]:
        if len(search.tags) > MAX_TAGS:
            raise LimitError(f"Flickr takes at most {MAX_TAGS} tags, not {len(search.tags)}.")
        for box, part in zip(boxes, job.parts([1] * len(boxes))):
            query = self._filters(search) | _within(box) | _tagged(search.tags, "any")
            yield from self._newest_first(query, search.maximum, part)

    def in_region(self, tag: str, region: str, search: Search) -> Iterator[OnlinePhoto]:
        return self._best(self._filters(search) | _tagged((tag, region), "all"))

    def near(
        self, tag: str, longitude: float, latitude: float, radius: float, search: Search
    ) -> Iterator[OnlinePhoto]:
        for box in boxes_around(longitude, latitude, radius):
            yield from self._best(self._filters(search) | _within(box) | _tagged((tag,), "all"))

    def read_direction(self, photo: OnlinePhoto) -> None:
        query = {"photo_id": photo.photo_id.partition("-")[2]}
        try:
            found = self._call("photos.getExif", query, "photo")
        except RefusedError as refusal:
            if refusal.code not in NO_EXIF:
                raise
            photo.add_note("Flickr does not show its EXIF")
            return
        tags = reversed(objects(found, "exif"))  # EXIF's own come before copies in XMP
        apply_exif(photo, {text(tag, "tag"): dig(tag, "raw", "_content") for tag in tags})

    def _newest_first(self, query: dict[str, Any], maximum: int, job: Job) -> Iterator[OnlinePhoto]:
        """Every result, past the cap: each page ends the range of upload dates for the next.

        Unlike page numbers, that also holds still while people upload and delete.
        """
        query = query | {"sort": "date-posted-desc", "min_upload_date": EARLIEST_UPLOAD}
        seen: set[str] = set()
        page, promised = 1, 0
        while True:
            entries, pages, total = self._search(query, page)
            promised = promised or total
            for photo in self._photos(entries):
                seen.add(photo.photo_id)
                yield photo
            job.report(min(1.0, len(seen) / max(1, min(promised, maximum))))
            if page >= pages:
                break
            oldest = min(identifier(entry, "dateupload") or 0 for entry in entries)
            if 0 < oldest < query.get("max_upload_date", math.inf):
                query["max_upload_date"], page = oldest, 1
            elif page < MAX_PAGES:
                page += 1
            else:
                self.gaps.append(
                    f"Flickr lists only {PAGE_SIZE * MAX_PAGES:,} of {total:,} photos that it "
                    "cannot tell apart by upload time. Download smaller areas to get the others."
                )
                if oldest != query.get("max_upload_date"):
                    break
                query["max_upload_date"], page = oldest - 1, 1
        if len(seen) < promised:
            job.warn(f"Flickr counted {count_of(promised, 'photo')} but listed {len(seen):,}.")

    def _best(self, query: dict[str, Any]) -> Iterator[OnlinePhoto]:
        for page in range(1, LANDMARK_PAGES + 1):
            entries, pages, _ = self._search(query | {"sort": "relevance"}, page)
            yield from self._photos(entries)
            if page >= pages:
                return

    def _search(self, query: dict[str, Any], page: int) -> tuple[list[dict[str, Any]], int, int]:
        """One page of photos, the number of pages and the number of photos."""
        paging = {"media": "photos", "extras": EXTRAS, "per_page": PAGE_SIZE, "page": page}
        found = self._call("photos.search", query | paging, "photos")
        pages, total = (identifier(found, name) or 0 for name in ("pages", "total"))
        return objects(found, "photo"), pages, total

    def _filters(self, search: Search) -> dict[str, Any]:
        filters = {}
        if search.first_day:
            filters["min_taken_date"] = f"{search.first_day} 00:00:00"
        if search.last_day:
            filters["max_taken_date"] = f"{search.last_day} 23:59:59"
        codes = [
            code for code, terms in self._licences.items() if family(*terms) in search.licences
        ]
        return filters | ({"license": ",".join(map(str, codes))} if codes else {})

    @cached_property
    def _licences(self) -> dict[int | None, tuple[str | None, str | None]]:
        """Name and address by Flickr's code. It adds new ones now and then."""
        listed = objects(self._call("photos.licenses.getInfo", {}, "licenses"), "license")
        return {
            identifier(one, "id"): (text(one, "name"), web_address(one, "url")) for one in listed
        }

    def _photos(self, entries: list[dict[str, Any]]) -> Iterator[OnlinePhoto]:
        for entry in entries:
            photo_id, owner = identifier(entry, "id"), text(entry, "owner")
            if photo_id is None or owner is None:
                self.left_out["with an unreadable record"] += 1
                continue
            is_vague = (number(entry, "accuracy") or 0) <= CITY_ACCURACY
            longitude = None if is_vague else number(entry, "longitude")
            # An unknown date is the upload's, and a coarse one is the first of its month or year.
            is_dated = not any(
                number(entry, f"datetaken{end}") for end in ("unknown", "granularity")
            )
            licence, licence_url = self._licences.get(identifier(entry, "license"), (None, None))
            size = next((size for size in SIZES if f"url_{size}" in entry), None)
            width, height = (identifier(entry, f"{side}_{size}") for side in ("width", "height"))
            yield OnlinePhoto(
                *position(longitude, number(entry, "latitude")),
                taken=parse_datetime(text(entry, "datetaken")) if is_dated else None,
                user=owner,
                tags=";".join((text(entry, "tags", limit=None) or "").split()) or None,
                photo_id=f"{self.name}-{photo_id}",
                title=text(entry, "title"),
                page=f"https://www.flickr.com/photos/{quote(owner, safe='@')}/{photo_id}",
                author=text(entry, "ownername") or owner,
                licence=licence,
                licence_url=licence_url,
                image_url=web_address(entry, f"url_{size}"),
                size=(width or 0, height or 0),
            )

    def _call(self, method: str, arguments: dict[str, Any], part: str) -> dict[str, Any]:
        """That `part` of the reply. By POST: QGIS writes addresses to its log and its cache."""
        common = {"method": f"flickr.{method}", "format": "json", "nojsoncallback": 1}
        form = urlencode(common | arguments | {"api_key": self._key}).encode()
        return self.client.call(self.address, partial(self._read, part), form)

    def _read(self, part: str, reply: Reply) -> dict[str, Any]:
        document = reply.json()
        if document.get("stat") == "ok" and isinstance(found := document.get(part), dict):
            page, pages = (identifier(found, name) or 0 for name in ("page", "pages"))
            if page < pages and not objects(found, "photo"):
                raise PassingError("a page of results is empty")
            return found
        code = identifier(document, "code")
        message = quoted(str(text(document, "message", limit=None)).replace(self._key, "[key]"))
        if code is None or code in UNAVAILABLE:
            raise PassingError(message if code is not None else "the reply holds no result")
        advice = " Check the API key." if code == INVALID_KEY else ""
        raise RefusedError(f"Flickr refused: {message} (error {code}).{advice}", code)


def _within(box: Box) -> dict[str, Any]:
    box = box.at_least(1.0)  # so that it is still a box at Flickr's six decimals
    return {"bbox": f"{box.west:.6f},{box.south:.6f},{box.east:.6f},{box.north:.6f}"}


def _tagged(tags: Sequence[str], mode: str) -> dict[str, Any]:
    """A comma would part two tags, and a leading minus would exclude one."""
    words = [re.sub(r'[\s,"-]', "", tag).lower() for tag in tags]
    return {"tags": ",".join(words), "tag_mode": mode} if words else {}
