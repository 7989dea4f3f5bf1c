"""The places of one town: clusters of photos, named and widened by their tags."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from ..arrays import Booleans, Floats, Integers, members
from ..job import Job
from ..stats import one_vote_each, systematic_sample
from ..tags.matrix import Tags
from ..tags.scores import name_groups, score_tags
from .kmeans import grow_centres
from .place_tags import PlaceTags, common_tags, find_place_tags
from .tag_homes import RADII, TAG_SAMPLE, densest_spot, extent, visits

#: Fitted: the metres of spread (distance × tag variance) below which a cluster is one place.
TAGGED_SPREAD = 10.0
#: Fitted: the same without tags, where it is distance alone: about the crowd round one building.
UNTAGGED_SPREAD = 120.0
#: Numerical: photos that the centres are fitted to. More would not move them.
KMEANS_SAMPLE = 60_000
#: The most tags listed for a place.
DOMINANT_TAGS = 5


@dataclass(frozen=True)
class Place:
    #: Its dominant tags, the name first. Empty if no tag sets it apart.
    tags: tuple[str, ...]
    region_tags: tuple[str, ...]
    #: Metres from the Earth's centre.
    centre: Floats
    #: Metres within which most of the votes for it lie.
    radius: float
    #: How many people tagged it, or else photographed it.
    votes: int
    #: Its photos, and which of them carry one of its tags.
    rows: Integers
    tagged: Booleans


def named_places(
    points: Floats, user: Integers, tags: Tags, min_users: int, job: Job
) -> list[Place]:
    """The places that at least `min_users` people agree on a tag for. `points` are in metres."""
    found = find_place_tags(points, user, tags, min_users, job.part(0, 0.6))
    count, homes = len(found.tags.keys), found.homes
    if not count:
        return []
    weighted = found.tags.matrix @ sparse.diags(found.strength)
    length = np.sqrt(np.ravel(weighted.power(2).sum(axis=1)))
    voters = np.flatnonzero(length)
    vectors = sparse.diags(1 / length[voters]) @ weighted[voters]
    centres = _centres(
        points[voters], user[voters], vectors, TAGGED_SPREAD, min_users, job.part(0.6, 0.9)
    )
    cluster = KDTree(centres).query(points)[1]

    scores = score_tags(found.tags, user, cluster)
    away = np.linalg.norm(centres[scores.group] - homes.centre[scores.tag], axis=1)
    home_cluster = KDTree(centres).query(homes.centre)[1]
    at_home = (away <= homes.reach[scores.tag]) | (scores.group == home_cluster[scores.tag])
    dominant = scores.best(at_home, len(centres))
    name = _names(found, set(dominant.tolist()))
    job.report(0.95)

    tagged_as, people = _widen(points, user, found, name)
    place = np.where(dominant >= 0, name[dominant], -1)[cluster]
    place[np.linalg.norm(points - homes.centre[place], axis=1) > homes.reach[place]] = -1
    place = np.where(tagged_as >= 0, tagged_as, place)

    final = score_tags(found.tags, user, place)
    own = (name[final.tag] == final.group) & (final.tag != final.group) & (final.score > 0)
    others = [final.tag[own][entries] for entries in members(final.group[own], count)]
    return [
        Place(
            found.labels([tag, *others[tag]])[:DOMINANT_TAGS],
            found.region,
            homes.centre[tag],
            float(homes.reach[tag]),
            int(people[tag]),
            rows,
            tagged_as[rows] >= 0,
        )
        for tag, rows in enumerate(members(place + 1, count + 1)[1:])
        if len(np.unique(user[rows])) >= min_users
    ]


def unnamed_places(
    points: Floats, user: Integers, tags: Tags, min_users: int, job: Job
) -> list[Place]:
    """Places from positions alone, named only where a tag happens to set one apart."""
    no_tags = sparse.csr_matrix((len(points), 1))
    centres = _centres(points, user, no_tags, UNTAGGED_SPREAD, 0, job)
    cluster = KDTree(centres).query(points)[1]
    names = name_groups(tags, user, cluster, len(centres))
    region = tuple(tag for tag in common_tags(tags, user) if tag not in names)
    places = []
    for name, rows in zip(names, members(cluster, len(centres))):
        job.check()
        people = len(np.unique(user[rows]))
        if people >= min_users:
            kept, weight = systematic_sample(one_vote_each(user[rows]), TAG_SAMPLE)
            sample = points[rows[kept]]
            centre = densest_spot(sample, weight)
            reach = extent(sample - centre, weight)[1]
            own, untagged = (name,) if name else (), np.zeros(len(rows), bool)
            places.append(Place(own, region, centre, reach, people, rows, untagged))
    return places


def _centres(
    points: Floats, user: Integers, vectors: sparse.spmatrix, spread: float, least: int, job: Job
) -> Floats:
    """The k-means centres, with one vote for all that a person photographed from one spot."""
    rows, weight = systematic_sample(one_vote_each(visits(points, user, RADII[0])), KMEANS_SAMPLE)
    return grow_centres(
        points[rows], weight, vectors.tocsr()[rows], spread=spread, least=2 * least, job=job
    )


def _names(found: PlaceTags, dominant: set[int]) -> Integers:
    """For each tag, the tag that names its place, or -1 if it leads no cluster and joins none."""
    name = np.full(len(found.tags.keys), -1)
    synonyms = found.synonyms()
    for tag in found.ranking.tolist():
        joined = [name[other] for other in synonyms[tag] if name[other] >= 0]
        name[tag] = joined[0] if joined else tag if tag in dominant else -1
    return name


def _widen(
    points: Floats, user: Integers, found: PlaceTags, name: Integers
) -> tuple[Integers, Integers]:
    """The nearest place that each photo is tagged as, or -1, and how many people tagged each.

    A name claims photos from anywhere in the town. A place's other tags may be words such as
    "church", so they do so only near their homes.
    """
    photo, tag = found.tags.matrix.nonzero()
    distance = np.linalg.norm(points[photo] - found.homes.centre[tag], axis=1)
    claims = (name[tag] == tag) | ((name[tag] >= 0) & (distance <= found.homes.reach[tag]))
    photo, place, distance = photo[claims], name[tag[claims]], distance[claims]
    voters = sparse.csr_matrix(
        (np.ones(len(photo)), (place, user[photo])), shape=(len(name), int(user.max()) + 1)
    )
    order = np.lexsort((distance, photo))
    photos, first = np.unique(photo[order], return_index=True)
    tagged_as = np.full(len(points), -1)
    tagged_as[photos] = place[order[first]]
    return tagged_as, voters.getnnz(axis=1)
