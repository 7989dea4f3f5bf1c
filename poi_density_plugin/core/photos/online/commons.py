"""Wikimedia Commons, through MediaWiki's Action API."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any
from urllib.parse import urlencode

from ...geodesy import wrap_degrees
from ...job import Job
from ...reading.azimuths import parse_azimuth
from ..aim import COURSE
from ..json_values import dig, html_text, identifier, number, objects, parse_json, text, web_address
from .boxes import Box
from .client import PassingError, RefusedError, Reply, ServiceError, quoted
from .commons_text import date_taken, photographer
from .exif import apply_exif
from .source import OnlinePhoto, Search, Source, position
from .survey import Survey

#: Metres. A search by place takes a box of 100 m² to 400 km².
SIDES = (12.0, 19_000.0)
#: It gives the 500 files nearest to the centre, less those just deleted, and no sign of more.
FULL = 450
#: A search by words gives its first 10,000 results, and takes 300 characters.
MAX_RESULTS, MAX_PHRASE = 10_000, 110
#: Files that one request may describe, and the continuations that it could ever need.
BATCH, MAX_CONTINUATIONS = 50, 50
#: Results read of each search for a landmark. Later ones are less and less to the point.
LANDMARK_RESULTS = 500
DETAILS = {
    "prop": "coordinates|categories|imageinfo|revisions",
    **{"coprop": "type", "coprimary": "all", "colimit": "max"},
    **{"clshow": "!hidden", "cllimit": "max", "rvprop": "content", "rvslots": "*"},
    "iiextmetadatalanguage": "en",
    "iiprop": "user|size|url|extmetadata|commonmetadata",
    "iiextmetadatafilter": "Artist|DateTimeOriginal|LicenseShortName|LicenseUrl",
}
#: Pixels. Wikimedia serves thumbnails only in standard widths, of which this is one.
IMAGE_WIDTH = 1280
PASSING_CODES = re.compile("maxlag|ratelimited|internal_api_error|cirrussearch-(too-busy|backend)")
#: Degrees in each unit that structured data allows for a heading: degree, radian, gradian.
UNITS = {"Q28390": 1.0, "Q33680": 180 / math.pi, "Q208528": 0.9}

_PICTURE = re.compile(r"\.(jpe?g|png|tiff?|webp)$", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|$)", re.DOTALL)
_LOCATION = re.compile(r"\{\{\s*(?:camera[ _])?location(?:[ _]dec)?\s*\|([^{}]*)", re.IGNORECASE)
_HEADING = re.compile(r"heading\s*[:=]\s*([^\s_|]+)", re.IGNORECASE)


class Commons(Source):
    name, label = "commons", "Wikimedia Commons"
    public_address = "https://commons.wikimedia.org/w/api.php"
    public_images = r"https://(?:upload|thumb)\.wikimedia\.org"
    quota = (200, 60.0)
    wants_contact = True
    selection = "a random sample"

    def in_area(self, boxes: Sequence[Box], search: Search, job: Job) -> Iterator[OnlinePhoto]:
        list_box, describe = partial(self._list, search.tags), partial(self._describe, search)
        return Survey(self, search, job, list_box, describe, BATCH, SIDES).photos(boxes)

    def in_region(self, tag: str, region: str, search: Search) -> Iterator[OnlinePhoto]:
        listed, _ = self._search(f"{_phrase(tag)} {_phrase(region)}", LANDMARK_RESULTS)
        return filter(None, self._describe(search, listed))

    def near(
        self, tag: str, longitude: float, latitude: float, radius: float, search: Search
    ) -> Iterator[OnlinePhoto]:
        words = f"{_phrase(tag)} {_circle(longitude, latitude, radius)}"
        return filter(None, self._describe(search, self._search(words, LANDMARK_RESULTS)[0]))

    def _list(self, tags: Sequence[str], box: Box) -> tuple[list[int], bool]:
        """The pictures in a box, and whether there may be more."""
        if tags:
            radius = 1.05 * math.hypot(box.width, box.height) / 2  # a box is not quite flat
            circle = _circle((box.west + box.east) / 2, (box.south + box.north) / 2, radius)
            found = [self._search(f"{_phrase(tag)} {circle}", MAX_RESULTS) for tag in tags]
            return [page for listed, _ in found for page in listed], any(more for _, more in found)
        corners = f"{box.north:.7f}|{box.west:.7f}|{box.south:.7f}|{box.east:.7f}"
        query = {"list": "geosearch", "gsbbox": corners, "gsnamespace": 6, "gslimit": 500}
        entries = objects(self._call(query), "query", "geosearch")
        return _pictures(entries), len(entries) >= FULL

    def _search(self, words: str, limit: int) -> tuple[list[int], bool]:
        """The pictures that match, best first, and whether there are more than `limit`."""
        query = {"list": "search", "srsearch": f"{words} filetype:bitmap", "srnamespace": 6}
        listed: list[int] = []
        for offset in range(0, limit, 500):
            reply = self._call(query | {"srprop": "", "srlimit": 500, "sroffset": offset})
            listed += _pictures(objects(reply, "query", "search"))
            is_full = (identifier(reply, "query", "searchinfo", "totalhits") or 0) > limit
            if is_full or "continue" not in reply:
                break
        return listed, is_full

    def _describe(self, search: Search, pages: Sequence[int]) -> Iterator[OnlinePhoto | None]:
        for first in range(0, len(pages), BATCH):
            for page_id, page in self._details(pages[first : first + BATCH], search.images):
                if objects(page, "imageinfo"):
                    yield _photo(page_id, page)
                else:
                    self.left_out["since deleted"] += 1
                    yield None

    def _details(self, pages: Sequence[int], images: bool) -> list[tuple[int, dict[str, Any]]]:
        """Each page's record, put together from as many replies as it takes."""
        query = DETAILS | {"pageids": "|".join(map(str, pages))}
        query |= {"iiurlwidth": str(IMAGE_WIDTH)} if images else {}
        merged: dict[int | None, dict[str, Any]] = {}
        onward: dict[str, Any] = {}
        for _ in range(MAX_CONTINUATIONS):
            try:
                reply = self._call(onward | query)
            except RefusedError as refusal:
                if refusal.code != "urlparamnormal" or not images:
                    raise
                # One file that cannot be scaled fails its whole batch.
                half = len(pages) // 2
                if not half:
                    return self._details(pages, False)
                return self._details(pages[:half], True) + self._details(pages[half:], True)
            for part in objects(reply, "query", "pages"):
                page = merged.setdefault(identifier(part, "pageid"), {"title": part.get("title")})
                for name in query["prop"].split("|"):
                    page[name] = objects(page, name) + objects(part, name)
            onward = reply.get("continue", {})
            # With one file, `iistart` offers its older versions, which we do not want.
            if not isinstance(onward, dict) or not set(onward) - {"continue", "iistart"}:
                return [(page, merged.get(page, {})) for page in pages]
        raise ServiceError(f"{self.label} keeps continuing one reply without end.")

    def _call(self, query: dict[str, Any]) -> dict[str, Any]:
        common = {"action": "query", "format": "json", "formatversion": 2, "maxlag": 5}
        return self.client.call(f"{self.address}?{urlencode(query | common)}", self._read)

    def _read(self, reply: Reply) -> dict[str, Any]:
        document = reply.json()
        if "error" in document:
            code, info = (quoted(text(document, "error", name)) for name in ("code", "info"))
            if PASSING_CODES.match(code):
                raise PassingError(f"{info} ({code})")
            raise RefusedError(f"{self.label} refused: {info} ({code})", code)
        if not {"query", "batchcomplete"} & set(document):
            raise PassingError("the reply holds no result")
        for module in ("geosearch", "search"):  # such as a time-out with partial results
            if warning := text(document, "warnings", module, "warnings"):
                self.gaps.append(f"{self.label} warns: {quoted(warning)}")
        return document


def _pictures(entries: list[dict[str, Any]]) -> list[int]:
    pictures = [entry for entry in entries if _PICTURE.search(text(entry, "title") or "")]
    return [page for entry in pictures if (page := identifier(entry, "pageid"))]


def _phrase(tag: str) -> str:
    """Words to be found together, without what the search syntax reads inside quotes."""
    plain = re.sub(r'["“”\\*?~]', " ", tag)
    whole_words = plain if len(plain) <= MAX_PHRASE else plain[:MAX_PHRASE].rsplit(" ", 1)[0]
    return f'"{whole_words}"'


def _circle(longitude: float, latitude: float, radius: float) -> str:
    return f"nearcoord:{math.ceil(radius)}m,{latitude:.6f},{longitude:.6f}"


def _photo(page_id: int, page: dict[str, Any]) -> OnlinePhoto:
    info = objects(page, "imageinfo")[0]
    stated = dig(info, "extmetadata")
    exif = {text(tag, "name"): tag.get("value") for tag in objects(info, "commonmetadata")}
    camera = next((one for one in page["coordinates"] if one.get("type") == "camera"), None)
    categories = [(text(one, "title") or "").partition(":")[2] for one in page["categories"]]
    author = html_text(stated, "Artist", "value")
    described = text(stated, "DateTimeOriginal", "value", limit=None)
    photo = OnlinePhoto(
        *position(number(camera, "lon"), number(camera, "lat")),
        taken=date_taken(described, text(exif, "DateTimeOriginal")),
        user=photographer(author, text(info, "user")),
        tags=";".join(name.replace(";", ",") for name in categories if name) or None,
        photo_id=f"{Commons.name}-{page_id}",
        title=(text(page, "title") or "").partition(":")[2] or None,
        page=f"https://commons.wikimedia.org/w/index.php?curid={page_id}",
        author=author,
        licence=html_text(stated, "LicenseShortName", "value"),
        licence_url=web_address(stated, "LicenseUrl", "value"),
        image_url=web_address(info, "thumburl"),
        size=(identifier(info, "width") or 0, identifier(info, "height") or 0),
    )
    apply_exif(photo, exif)
    slots = dig(page, "revisions", 0, "slots")
    for origin, heading in (("template", _written(slots)), ("structured data", _stated(slots))):
        if heading is not None:
            _prefer(photo, heading, f"heading in {origin}")
            break
    return photo


def _written(slots: Any) -> float | None:
    """The heading in the camera's {{Location}}: degrees or a compass point. GeoData drops it."""
    wikitext = _COMMENT.sub("", text(slots, "main", "content", limit=None) or "")
    template = _LOCATION.search(wikitext)
    heading = template and _HEADING.search(template[1])
    angle = parse_azimuth(heading[1])[0] if heading else math.nan
    return angle if math.isfinite(angle) else None


def _stated(slots: Any) -> float | None:
    """The heading (P7787) that qualifies the point of view (P1259) in the structured data."""
    entity = parse_json(text(slots, "mediainfo", "content", limit=None) or "")
    for viewpoint in objects(entity, "statements", "P1259"):
        quantity = dig(viewpoint, "qualifiers", "P7787", 0, "datavalue", "value")
        amount, unit = number(quantity, "amount"), (text(quantity, "unit") or "").split("/")[-1]
        if amount is not None and unit in UNITS and viewpoint.get("rank") != "deprecated":
            return amount * UNITS[unit]
    return None


def _prefer(photo: OnlinePhoto, heading: float, origin: str) -> None:
    """A page's heading overrules the camera's, unless it is only a copy, which may be magnetic."""
    if photo.azimuth_raw is None or abs(wrap_degrees(heading - photo.azimuth_raw)) >= 1:
        photo.azimuth_raw, photo.azimuth_source, photo.north_ref_raw = heading, origin, "T"
        if photo.aimless == COURSE:
            photo.aimless = None
