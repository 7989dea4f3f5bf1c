"""Which of a town's tags stand for places, and which of those stand for the same one."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from ..arrays import Booleans, Floats, Integers
from ..job import Job
from ..stats import one_vote_each
from ..tags.matrix import Tags
from ..tags.scores import can_name, summing
from .tag_homes import Homes, find_homes

#: Fitted: the focus that a tag needs at these spreads in metres. Any word is somewhat focused on a
#: wide old town, so the wider a tag's home, the more of its use must lie there.
SPREADS, LEAST_FOCUS = (0.0, 400.0), (0.3, 0.6)
#: Fitted: the log-likelihood ratio that is needed beyond the logarithm of the number of tags tried
#: (Bonferroni's correction).
LLR_MARGIN = 2.0
#: Fitted: metres of spread beyond which a place is more of a district than a sight.
SIGHT_SPREAD = 250.0
#: Fitted: a tag that is no place's is region-wide if it is on this share of the average person's
#: photos.
REGION_VOTES = 0.25
#: Fitted: one tag implies another if this share of its votes come with it.
IMPLIED = 0.5
#: Fitted: a tag covers a region if this share of its votes is for places that lie apart and imply
#: it.
UMBRELLA = 0.3
#: Fitted: homes are one spot within this many metres, or this share of the smaller spread plus the
#: standard error of their distance.
SAME_SPOT = 35.0
SAME_SPREAD = 0.5
#: Fitted: "Hauptbahnhof" replaces "Bahnhof" as a name if it has this share of the people.
FULL_NAME_PEOPLE = 0.6
_DOUBLED = re.compile(r"([^\W\d])\1+")


@dataclass(frozen=True)
class PlaceTags:
    """A town's place tags. Everything but `region` is in their order."""

    #: The town's photos, with these tags alone.
    tags: Tags
    homes: Homes
    #: Sparse: the share of the row's votes that are on photos with the column's tag too.
    together: Any
    #: The labels of the region-wide tags, most used first.
    region: tuple[str, ...]

    @property
    def strength(self) -> Floats:
        """Each tag's claim to name its place. A proper name beats a commoner word or a district."""
        compactness = SIGHT_SPREAD / np.maximum(self.homes.spread, SIGHT_SPREAD)
        return self.homes.people * self.homes.focus**2 * compactness

    @property
    def ranking(self) -> Integers:
        """The tags from the strongest down. Of two equals, the longer is likelier a full name."""
        return np.lexsort((np.array([-len(key) for key in self.tags.keys]), -self.strength))

    def labels(self, tags: list[int]) -> tuple[str, ...]:
        """One place's tags as text, with the fuller form of the first, if it has one, ahead."""
        keys, people, first = self.tags.keys, self.homes.people, tags[0]
        fuller = [
            tag
            for tag in tags[1:]
            if keys[first] in keys[tag] and people[tag] >= FULL_NAME_PEOPLE * people[first]
        ]
        return tuple(self.tags.labels[tag] for tag in dict.fromkeys([*fuller[:1], *tags]))

    def synonyms(self) -> list[list[int]]:
        """For each tag, the stronger tags that stand for the same place, strongest first."""
        homes = self.homes
        rank = np.argsort(self.ranking)
        spelling = [_DOUBLED.sub(r"\1", key) for key in self.tags.keys]
        implied = set(zip(*(self.together >= IMPLIED).nonzero()))
        found: list[list[int]] = [[] for _ in rank]
        error = homes.spread / np.sqrt(homes.people)
        tree = KDTree(homes.centre)
        for strong in self.ranking.tolist():
            for weak in tree.query_ball_point(homes.centre[strong], 2 * homes.reach[strong]):
                if rank[weak] <= rank[strong]:
                    continue
                distance = math.dist(homes.centre[strong], homes.centre[weak])
                smaller = min(homes.spread[strong], homes.spread[weak])
                doubt = min(smaller, math.hypot(error[strong], error[weak]))
                # A sight stays itself in a district, however often the two are tagged together.
                absorbs = homes.spread[strong] <= max(SIGHT_SPREAD, 2 * homes.spread[weak])
                within = absorbs and distance <= homes.reach[strong]
                if (
                    distance <= max(SAME_SPOT, SAME_SPREAD * smaller + doubt)
                    or (within and (weak, strong) in implied)
                    or _is_variant(spelling[strong], spelling[weak], within)
                ):
                    found[weak].append(strong)
        return found


def _is_variant(strong: str, weak: str, within: bool) -> bool:
    """Whether two nearby tags are one name: "bahnhof" and "hauptbahnhof", but not 1 and 12."""
    short, long = sorted((strong, weak), key=len)
    return short == long or (within and short in long and not long[-1].isdigit())


def find_place_tags(
    points: Floats, user: Integers, tags: Tags, min_users: int, job: Job
) -> PlaceTags:
    """The tags that at least `min_users` people use in one spot, more than chance explains."""
    common = common_tags(tags, user)
    person = np.unique(user, return_inverse=True)[1]
    by_person = summing(person, np.ones(len(person))) @ tags.matrix
    people = by_person.getnnz(axis=0)
    tried = np.flatnonzero(people >= min_users)
    tried = tried[can_name(_columns(tags, tried))]
    tags, people = _columns(tags, tried), people[tried]
    homes = find_homes(points, person, tags.matrix, math.log(max(len(tried), 1)) + LLR_MARGIN, job)
    least_focus = np.interp(homes.spread, SPREADS, LEAST_FOCUS)
    local = (homes.people >= min_users) & (homes.focus >= least_focus)
    carried = tags.matrix.tocoo()
    photos = np.ravel(by_person[person[carried.row], tried[carried.col]]) if carried.nnz else 1
    votes = sparse.csr_matrix(
        (1 / (photos * people[carried.col]), (carried.col, carried.row)), shape=carried.shape[::-1]
    )
    chosen = np.flatnonzero(local)
    together = votes[chosen] @ tags.matrix[:, chosen]
    kept = ~_umbrellas(homes[chosen], together, votes[chosen], tags.matrix[:, chosen])
    chosen = chosen[kept]

    places = _columns(tags, chosen)
    region = tuple(tag for tag in common if tag not in places.labels)
    return PlaceTags(places, homes[chosen], together[kept][:, kept], region)


def common_tags(tags: Tags, user: Integers) -> list[str]:
    """The labels of the tags that are used enough to be region-wide, most used first."""
    tagged = np.flatnonzero(tags.matrix.getnnz(axis=1))
    vote = one_vote_each(user[tagged])
    votes = tags.matrix[tagged].T @ vote
    enough = np.sum(votes >= REGION_VOTES * max(float(vote.sum()), 1))
    common = _columns(tags, np.argsort(-votes, kind="stable")[:enough])
    return [label for label, fit in zip(common.labels, can_name(common)) if fit]


def _umbrellas(homes: Homes, together: Any, votes: Any, matrix: Any) -> Booleans:
    """The tags that span several places, as a small town's name does when seen from outside."""
    part, whole = (together >= IMPLIED).nonzero()
    distance = np.linalg.norm(homes.centre[part] - homes.centre[whole], axis=1)
    apart = (distance > np.maximum(SAME_SPOT, homes.spread[part])) & (
        homes.people[part] < homes.people[whole]
    )
    parts = sparse.csr_matrix((np.ones(apart.sum()), (whole[apart], part[apart])), together.shape)
    return np.ravel(votes.multiply(parts @ matrix.T > 0).sum(axis=1)) >= UMBRELLA


def _columns(tags: Tags, columns: Integers) -> Tags:
    return Tags(
        tags.matrix[:, columns],
        tuple(tags.keys[column] for column in columns),
        tuple(tags.labels[column] for column in columns),
    )
