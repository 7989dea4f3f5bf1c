"""Flickr's REST API, after its pages for photos.search, photos.getExif and licenses.getInfo."""

import json
import time

from tests.services.shots import LICENCES

KEY = "simulated-flickr-key"
MAX_RESULTS = 4000
#: Any one of these lets a search by place look further back than 12 hours.
LIMITING_AGENTS = ("tags", "text", "min_upload_date", "min_taken_date")


def answer(shots, query, origin):
    methods = {
        "flickr.photos.search": _search,
        "flickr.photos.getExif": _exif,
        "flickr.photos.licenses.getInfo": _licences,
    }
    if query.get("api_key") != KEY:
        reply = failure(100, "Invalid API Key (Key has invalid format)")
    elif query.get("method") not in methods:
        reply = failure(112, f'Method "{query.get("method")}" not found')
    else:
        reply = {"stat": "ok"} | methods[query["method"]](shots, query, origin)
    if query.get("format") != "json":
        return b'<?xml version="1.0" encoding="utf-8" ?><rsp stat="ok"></rsp>'
    bare = query.get("nojsoncallback") == "1"
    return reply if bare else f"jsonFlickrApi({json.dumps(reply)})".encode()


def failure(code, message):
    return {"stat": "fail", "code": code, "message": message}


def _licences(shots, query, origin):
    listed = [dict(zip(("id", "name", "url"), licence)) for licence in LICENCES.values()]
    return {"licenses": {"license": listed}}


def _clean(tag):
    return "".join(filter(str.isalnum, tag.lower()))


def _taken(shot):
    """Where the date is unknown, Flickr puts the upload's in its place."""
    return shot.taken or time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(shot.uploaded))


def _search(shots, query, origin):
    hits = shots
    if not {"bbox", "lat", *LIMITING_AGENTS} & set(query):
        return failure(3, "Parameterless searches have been disabled.")
    if "bbox" in query:
        west, south, east, north = map(float, query["bbox"].split(","))
        if not (-180 <= west < east <= 180 and -90 <= south < north <= 90):
            return failure(4, "Not a valid bounding box")
        hits = [s for s in hits if s.camera and west <= s.camera[0] <= east]
        hits = [s for s in hits if south <= s.camera[1] <= north]
        if not any(query.get(agent, "0") != "0" for agent in LIMITING_AGENTS):
            hits = [s for s in hits if s.uploaded > time.time() - 12 * 3600]
    if "tags" in query:
        tags, mode = query["tags"].split(","), all if query.get("tag_mode") == "all" else any
        if mode is all and len(tags) > 20:
            return failure(1, "Too many tags in ALL query")
        wanted = [_clean(tag) for tag in tags if not tag.startswith("-")]
        barred = {_clean(tag) for tag in tags if tag.startswith("-")}
        hits = [s for s in hits if mode(tag in map(_clean, s.tags) for tag in wanted)]
        hits = [s for s in hits if barred.isdisjoint(map(_clean, s.tags))]
    if "license" in query:
        hits = [s for s in hits if str(LICENCES[s.licence][0]) in query["license"].split(",")]
    first, last = int(query.get("min_upload_date", 0)), int(query.get("max_upload_date", 2**40))
    hits = [s for s in hits if first <= s.uploaded <= last]
    first, last = query.get("min_taken_date", "0"), query.get("max_taken_date", "A")
    hits = [s for s in hits if first <= _taken(s) <= last]
    if query.get("sort", "date-posted-desc") == "date-posted-desc":
        hits = sorted(hits, key=lambda shot: -shot.uploaded)
    size = min(int(query.get("per_page", 100)), 250 if "bbox" in query else 500)
    page = int(query.get("page", 1))
    # The counts promise more than the cap; pages past it repeat the last one within it.
    start = (min(page, MAX_RESULTS // size) - 1) * size
    extras = query.get("extras", "").split(",")
    return {
        "photos": {
            "page": page,
            "pages": -(-len(hits) // size),
            "perpage": size,
            "total": str(len(hits)),
            "photo": [_photo(shot, extras, origin) for shot in hits[start : start + size]],
        }
    }


def _photo(shot, extras, origin):
    longitude, latitude = (f"{value:.6f}" for value in shot.camera) if shot.camera else (0, 0)
    accuracy = str(shot.accuracy) if shot.camera else 0
    image = shot.image_url or f"{origin}/images/{shot.id}/{shot.id}_0a1b2c.jpg"
    parts = {
        "geo": {"longitude": longitude, "latitude": latitude, "accuracy": accuracy},
        "tags": {"tags": " ".join(map(_clean, shot.tags))},
        "license": {"license": str(LICENCES[shot.licence][0])},
        "owner_name": {"ownername": shot.owner},
        "date_upload": {"dateupload": str(shot.uploaded)},
        "date_taken": {
            "datetaken": _taken(shot),
            "datetakengranularity": 0,
            "datetakenunknown": "0" if shot.taken else "1",
        },
        # A size is listed only if the original is at least that large.
        "url_l": {"url_l": image, "width_l": 1024, "height_l": 768} if shot.id % 2 else {},
        "url_z": {"url_z": image, "width_z": 640, "height_z": 480},
    }
    photo = {"id": str(shot.id), "owner": f"{_clean(shot.owner)}@N00", "title": shot.title}
    photo |= {"secret": "0a1b2c", "server": "65535", "ispublic": 1}
    return photo | {key: value for extra in extras for key, value in parts.get(extra, {}).items()}


def _exif(shots, query, origin):
    shot = next((shot for shot in shots if str(shot.id) == query.get("photo_id")), None)
    if shot is None:
        return failure(1, "Photo not found")
    if shot.exif_hidden:
        return failure(2, "Permission denied")
    # Flickr gives ExifTool's names and its readable values.
    readable = {
        "GPSImgDirectionRef": lambda ref: {"T": "True North", "M": "Magnetic North"}[ref],
        "FocalLengthIn35mmFilm": "{} mm".format,
        "GPSHPositioningError": "{} m".format,
    }
    tags = [
        {
            "tagspace": "GPS" if name.startswith("GPS") else "ExifIFD",
            "tagspaceid": 0,
            "tag": name.replace("35mmFilm", "35mmFormat"),
            "label": name,
            "raw": {"_content": readable.get(name, str)(value)},
        }
        for name, value in shot.exif.items()
    ]
    return {"photo": {"id": str(shot.id), "camera": "", "exif": tags}}
