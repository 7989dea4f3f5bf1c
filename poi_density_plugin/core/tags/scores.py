"""TF-IDF-UF: how well a tag sets one group of photos apart (Chen et al., section 3)."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Booleans, Floats, Integers, pair_keys
from ..stats import binomial_llr
from .matrix import Tags

#: Decision: a tag scores nothing in a group unless it is this many times commoner there than
#: elsewhere.
LEAST_CONTRAST = 2.0
#: Decision: a tag on this share of the photos outside a group describes the region, not the group.
REGION_SHARE = 0.3
#: Decision: the log-likelihood ratio that a group's name needs: about 1 chance in 200 for a random
#: tag.
NAMING_LLR = 4.0
#: Decision: with fewer photographers than this, agreement between them cannot be asked for.
FEW_PEOPLE = 3
#: Text with no letter (a year, a date) and Flickr's machine tags, `namespace:predicate=value`.
_NO_NAME = re.compile(r"[\W\d_]*|\w+:\w+=.*")


@dataclass(frozen=True)
class TagScores:
    """One entry for each tag that occurs in each group, best first within a group."""

    group: Integers
    tag: Integers
    score: Floats
    #: How many of the group's photographers used the tag.
    people: Floats
    #: Log-likelihood ratio against the tag being as common here as elsewhere.
    llr: Floats

    def best(self, among: Booleans, count: int) -> Integers:
        """Each group's best tag `among` these entries, or -1 where none of them has a score."""
        entries = np.flatnonzero(among & (self.score > 0))
        groups, first = np.unique(self.group[entries], return_index=True)
        tags = np.full(count, -1)
        tags[groups] = self.tag[entries[first]]
        return tags


def can_name(tags: Tags) -> Booleans:
    """Which tags have the form of a name."""
    return np.array([not _NO_NAME.fullmatch(label) for label in tags.labels], bool)


def score_tags(tags: Tags, user: Integers, label: Integers) -> TagScores:
    """TF × IDF × UF of each tag in each group. Photos labelled -1 only count as "elsewhere".

    A person's photos in a group are one visit and share one vote. TF is the share of the group's
    votes that carry the tag, and UF the share of its people who used it. IDF is
    ln(TF / (`LEAST_CONTRAST` × TF elsewhere)), or 0 if that is negative or the tag is region-wide.
    """
    stride = int(user.max(initial=0)) + 1
    visit_keys, visit, photos = np.unique(
        pair_keys(label + 1, user, stride), return_inverse=True, return_counts=True
    )
    visit_group = visit_keys // stride
    by_visit = summing(visit, 1 / photos[visit]) @ tags.matrix
    # Votes in the real part and people in the imaginary part, so that their entries line up.
    by_visit.data = by_visit.data + 1j
    totals = (summing(visit_group, np.ones(len(visit_group))) @ by_visit).tocoo()
    votes, people = totals.data.real, totals.data.imag

    inside = np.bincount(visit_group)[totals.row]
    outside = len(visit_keys) - inside
    votes_outside = np.bincount(totals.col, votes)[totals.col] - votes
    frequency = votes / inside
    elsewhere = votes_outside / np.maximum(outside, 1)
    # A fraction of a vote is added elsewhere, which keeps the IDF of an exclusive tag finite.
    smoothed = (votes_outside + frequency / 2) / (outside + 0.5)
    inverse = np.log(np.maximum(frequency / (LEAST_CONTRAST * smoothed), 1))
    score = np.where(elsewhere < REGION_SHARE, frequency * inverse * people / inside, 0.0)

    order = np.lexsort((totals.col, -score, totals.row))
    order = order[totals.row[order] > 0]
    llr = binomial_llr(frequency, inside, elsewhere, outside)
    return TagScores(
        totals.row[order] - 1, totals.col[order], score[order], people[order], llr[order]
    )


def summing(target: Integers, weight: Floats) -> Any:
    """The sparse matrix that adds each weighted row of another to row `target`."""
    shape = (int(target.max(initial=0)) + 1, len(target))
    return sparse.csr_matrix((weight, (target, np.arange(len(target)))), shape=shape)


def name_groups(tags: Tags, user: Integers, label: Integers, count: int) -> list[str | None]:
    """The most distinctive tag of each of the groups 0 to `count` - 1, or None if it has none.

    `label` is each photo's group, or -1. A name must come from at least two people.
    """
    if len(np.unique(user)) < FEW_PEOPLE:
        user = np.arange(len(user))
    scores = score_tags(tags, user, label)
    fit = (scores.people > 1) & (scores.llr >= NAMING_LLR) & can_name(tags)[scores.tag]
    return [tags.labels[tag] if tag >= 0 else None for tag in scores.best(fit, count)]
