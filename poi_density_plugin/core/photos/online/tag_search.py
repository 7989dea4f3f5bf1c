"""The second retrieval of Chen et al. (2009, section 3): more photos of each landmark, by tags."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ...geodesy import GEOD
from ...tags.parsing import tag_key
from .source import OnlinePhoto, Search, Source

#: Tags further down a landmark's list describe more than the landmark.
DOMINANT_TAGS, REGION_TAGS = 3, 2
#: A photo placed further off than twice the cluster's radius, and than this many metres, shows a
#: namesake.
MIN_REACH = 500.0
#: An icon needs the same view from different people, so one person's album must not fill the quota.
PER_PHOTOGRAPHER = 8


@dataclass(frozen=True)
class TagCluster:
    """One cluster of tags: its centre in degrees, its radius in metres, and its tags best first."""

    group: str | None
    longitude: float
    latitude: float
    radius: float
    tags: tuple[str, ...]
    region_tags: tuple[str, ...]

    @property
    def reach(self) -> float:
        return max(MIN_REACH, 2 * self.radius)


def photos_of(landmark: TagCluster, source: Source, search: Search) -> Iterator[OnlinePhoto]:
    """The landmark's photos, the likeliest first, each once."""
    seen: set[str] = set()
    taken_by: Counter[str | None] = Counter()
    for tag, photo in _candidates(landmark, source, search):
        if photo.photo_id in seen or not photo.carries(tag):
            continue
        seen.add(photo.photo_id)
        objection = search.objection(photo)
        if photo.is_placed and _distance(landmark, photo) > landmark.reach:
            objection = "taken far from the landmark"
        elif photo.user and taken_by[photo.user] >= PER_PHOTOGRAPHER:
            objection = f"beyond {PER_PHOTOGRAPHER} of one landmark by one photographer"
        if objection:
            source.left_out[objection] += 1
        else:
            taken_by[photo.user] += 1
            yield photo


def _candidates(
    landmark: TagCluster, source: Source, search: Search
) -> Iterator[tuple[str, OnlinePhoto]]:
    """A tag is never searched alone: "cathedral" would bring every cathedral in the world."""
    place = (landmark.longitude, landmark.latitude, landmark.reach)
    for tag in list(filter(tag_key, landmark.tags))[:DOMINANT_TAGS]:
        regions = [
            other for other in landmark.region_tags if tag_key(other) not in ("", tag_key(tag))
        ]
        for region in regions[:REGION_TAGS]:
            yield from ((tag, photo) for photo in source.in_region(tag, region, search))
        yield from ((tag, photo) for photo in source.near(tag, *place, search))


def _distance(landmark: TagCluster, photo: OnlinePhoto) -> float:
    return GEOD.inv(landmark.longitude, landmark.latitude, photo.longitude, photo.latitude)[2]
