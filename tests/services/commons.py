"""MediaWiki's Action API as Commons runs it, with the GeoData and CirrusSearch extensions.

The limits and the shapes of replies follow the source of those three and of CommonsMetadata.
"""

import html
import json
import math
import re
from urllib.parse import quote

from tests.services.shots import LICENCES

MAX_RADIUS = 10_000
THUMBNAIL_STEPS = (20, 40, 60, 120, 250, 330, 500, 960, 1280, 1920, 3840)
HIDDEN_CATEGORIES = ("Self-published work", "Uploaded with UploadWizard")


class ApiError(Exception):
    """Sent with status 200, as its code and its text."""


def answer(shots, query, origin):
    try:
        if (query.get("action"), query.get("format")) != ("query", "json"):
            raise ApiError("badvalue", 'Unrecognized value for parameter "action" or "format".')
        if query.get("formatversion") != "2":
            raise ApiError("badvalue", "Only format version 2 is simulated.")
        if query.get("list") == "geosearch":
            return _geosearch(shots, query)
        if query.get("list") == "search":
            return _search(shots, query)
        return _pages(shots, query, origin)
    except ApiError as error:
        return {"error": dict(zip(("code", "info"), error.args)), "servedby": "simulation"}


def _distance(lon1, lat1, lon2, lat2):
    lon1, lat1, lon2, lat2 = map(math.radians, (lon1, lat1, lon2, lat2))
    haversine = math.sin((lat2 - lat1) / 2) ** 2
    haversine += math.cos(lat1) * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2
    return 2 * 6_371_010 * math.asin(math.sqrt(haversine))


def _limit(query, name):
    value = query.get(name, "10")
    return 500 if value == "max" else min(int(value), 500)


def _coordinates(shot, which, props):
    """The camera's position is the primary one. Without it, the subject's may be."""
    places = [(shot.camera, "camera", True), (shot.subject, "object", not shot.camera)]
    return [
        {"lat": at[1], "lon": at[0], "primary": primary}
        | ({"type": kind} if "type" in props else {})
        for at, kind, primary in places
        if at and which in ("all", "primary" if primary else "secondary")
    ]


def _page(shot):
    return {"pageid": shot.id, "ns": 6, "title": f"File:{shot.title}"}


def _geosearch(shots, query):
    top, left, bottom, right = map(float, query["gsbbox"].split("|"))
    if top <= bottom or max(top, -bottom) > 90 or max(abs(left), abs(right)) > 360:
        raise ApiError("invalid-bbox", "Invalid bounding box.")
    centre = ((left + right) / 2, (top + bottom) / 2)
    area = _distance(0, top, 0, bottom) * _distance(left, centre[1], right, centre[1])
    if not 100 <= area <= 4 * MAX_RADIUS**2:
        raise ApiError("toobig", "Bounding box is too big.")
    files = shots if "6" in query.get("gsnamespace", "0").split("|") else []
    hits = [
        (_distance(*centre, place["lon"], place["lat"]), shot.id, shot, place)
        for shot in files
        for place in _coordinates(shot, query.get("gsprimary", "primary"), query.get("gsprop", ""))
        if left <= place["lon"] <= right and bottom <= place["lat"] <= top
    ]
    # Nearest to the centre first, cut off without a word, and with no way to continue.
    nearest = sorted(hits, key=lambda hit: hit[:2])[: _limit(query, "gslimit")]
    found = [
        _page(shot) | place | {"dist": round(distance, 1)}
        for distance, _, shot, place in nearest
        if not shot.deleted
    ]
    return {"batchcomplete": True, "query": {"geosearch": found}}


def _words(text):
    return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "


def _search(shots, query):
    text, offset = query["srsearch"], int(query.get("sroffset", 0))
    keywords = re.sub(r'"[^"]*"', " ", text).split()
    if len(text) > 300:
        raise ApiError("cirrussearch-query-too-long", "Search request is too long.")
    if offset >= 10_000:
        raise ApiError("cirrussearch-offset-too-large", "Up to 10000 results are supported.")
    hits = list(shots) if query.get("srnamespace") == "6" else []
    for phrase in re.findall(r'"([^"]*)"', text):
        hits = [s for s in hits if any(_words(phrase) in _words(t) for t in (s.title, *s.tags))]
    for keyword in keywords:
        if near := re.fullmatch(r"nearcoord:(\d+)m,([-\d.]+),([-\d.]+)", keyword):
            radius, lat, lon = map(float, near.groups())
            places = [(shot, shot.camera or shot.subject) for shot in hits]
            hits = [shot for shot, at in places if at and _distance(lon, lat, *at) <= radius]
        elif keyword != "filetype:bitmap":
            raise ApiError("badvalue", f"The search term {keyword} is not simulated.")
    end = offset + _limit(query, "srlimit")
    reply = {
        "batchcomplete": True,
        "query": {
            "searchinfo": {"totalhits": len(hits)},
            "search": [_page(shot) for shot in hits[offset:end]],
        },
    }
    return reply | ({"continue": {"sroffset": end, "continue": "-||"}} if end < len(hits) else {})


def _pages(shots, query, origin):
    ids = sorted(map(int, query["pageids"].split("|")))
    if len(ids) > 50:
        raise ApiError("toomanyvalues", 'Too many values supplied for parameter "pageids".')
    wanted = set(ids)
    known = {shot.id: shot for shot in shots if shot.id in wanted and not shot.deleted}
    pages = {n: _page(known[n]) if n in known else {"pageid": n, "missing": True} for n in ids}
    # Modules that have finished are named in `continue` and do not run again.
    finished = query.get("continue", "").rpartition("||")[2].split("|")
    props = [prop for prop in query["prop"].split("|") if prop not in finished]
    for shot in known.values():
        if "imageinfo" in props:
            pages[shot.id]["imageinfo"] = [_imageinfo(shot, query, origin)]
        if "revisions" in props and "content" in query.get("rvprop", ""):
            pages[shot.id]["revisions"] = [{"slots": _slots(shot, query.get("rvslots", "main"))}]
    onward = {}
    for prop, prefix in (("categories", "cl"), ("coordinates", "co")):
        items = [(n, item) for n in sorted(known) for item in _items(prop, known[n], query)]
        start = int(query.get(f"{prefix}continue", "0|0").partition("|")[2])
        end = start + _limit(query, f"{prefix}limit")
        for number, item in items[start:end] if prop in props else ():
            pages[number].setdefault(prop, []).append(item)
        if prop in props and end < len(items):
            onward[f"{prefix}continue"] = f"{items[end][0]}|{end}"
            props.remove(prop)
    done = "|".join(filter(None, finished + props))
    state = {"continue": onward | {"continue": f"||{done}"}} if onward else {"batchcomplete": True}
    return state | {"query": {"pages": list(pages.values())}}


def _items(prop, shot, query):
    if prop == "coordinates":
        return _coordinates(shot, query.get("coprimary", "primary"), query.get("coprop", ""))
    hidden = () if query.get("clshow") == "!hidden" else HIDDEN_CATEGORIES
    return [{"ns": 14, "title": f"Category:{name}"} for name in sorted((*shot.tags, *hidden))]


def _imageinfo(shot, query, origin):
    props, name = query.get("iiprop", "timestamp|user").split("|"), quote(shot.title, safe="")
    _, licence, licence_url = LICENCES[shot.licence]
    link = f'<a href="//commons.wikimedia.org/wiki/User:X">{html.escape(shot.owner)}</a>'
    extended = {
        "Artist": link if shot.artist is None else shot.artist,
        "DateTimeOriginal": shot.date_html or shot.taken,
        "LicenseShortName": licence,
        "LicenseUrl": licence_url,
    }
    asked = query.get("iiextmetadatafilter", "|".join(extended)).split("|")
    rational = {"GPSImgDirection", "FocalLength"}
    parts = {
        "user": {"user": "Uploader"},
        "size": {"size": len(shot.image), "width": 4000, "height": 3000},
        "mediatype": {"mediatype": "BITMAP"},
        "url": {
            "url": f"{origin}/originals/{name}",
            "descriptionurl": f"https://commons.wikimedia.org/wiki/File:{name}",
        },
        "extmetadata": {
            # PHP writes an empty map as a list.
            "extmetadata": {
                key: {"value": value, "source": "commons-desc-page"}
                for key, value in extended.items()
                if value and key in asked
            }
            or []
        },
        "commonmetadata": {
            "commonmetadata": [
                {"name": key, "value": f"{round(value * 100)}/100" if key in rational else value}
                for key, value in shot.exif.items()
            ]
        },
    }
    info = {key: value for prop in props for key, value in parts[prop].items()}
    if "iiurlwidth" in query and shot.corrupt:
        raise ApiError("urlparamnormal", f"Could not normalize image parameters for {shot.title}.")
    if "iiurlwidth" in query and "url" in props:
        step = next(step for step in THUMBNAIL_STEPS if step >= int(query["iiurlwidth"]))
        info["thumburl"] = shot.image_url or f"{origin}/images/{shot.id}/{step}px-{name}"
    return info


def _slots(shot, asked):
    text = "=={{int:filedesc}}==\n{{Information|description={{en|1=A view}}|source={{own}}}}\n"
    if shot.subject:
        text += "{{Object location|%s|%s|heading:77}}\n" % shot.subject[::-1]  # noqa: UP031
    if shot.camera:
        attributes = "" if shot.heading is None else f"|region:DE-SN_heading:{shot.heading}"
        text += f"{{{{Location|{shot.camera[1]}|{shot.camera[0]}{attributes}}}}}\n"
    slots = {"main": {"contentmodel": "wikitext", "content": shot.wikitext or text}}
    statements = []
    if shot.statement:
        amount, unit = shot.statement
        value = {"amount": f"{amount:+}", "unit": f"http://www.wikidata.org/entity/{unit}"}
        heading = {"snaktype": "value", "datavalue": {"value": value, "type": "quantity"}}
        viewpoint = {"mainsnak": {"property": "P1259"}, "qualifiers": {"P7787": [heading]}}
        statements = {"P1259": [viewpoint | {"type": "statement", "rank": "normal"}]}
    if shot.statement or shot.id % 2:  # older files have no structured data at all
        entity = {"type": "mediainfo", "id": f"M{shot.id}", "statements": statements}
        slots["mediainfo"] = {"contentmodel": "wikibase-mediainfo", "content": json.dumps(entity)}
    return {role: slot for role, slot in slots.items() if asked == "*" or role in asked.split("|")}
