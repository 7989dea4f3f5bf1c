"""The image graph (equations 1 and 2), its view clusters and their canonical photos."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Booleans, Floats, Integers
from ...job import Job
from .features import SiftFeatures
from .matching import Match, match
from .shortlist import estimate_similarity

#: α of equation 1.
ATTENUATION = 5.0
#: A group this small is matched in full: a shortlist would save next to nothing.
SMALL_GROUP = 12
#: A photo's partners are tried this many at a time, likeliest first, until a batch has no match.
BATCH = 8
#: Photos tried as the centre of a view: at least, and at most.
MIN_CANDIDATES = 3
MAX_CANDIDATES = 8
#: Partners tried before a photo is taken to match nothing.
LAST_TRIES = 3
#: With this many photographers in a view, their second photos are not blended.
ENOUGH_PHOTOGRAPHERS = 4
#: How much better than any before it a candidate might live up to its estimate.
SURPRISE = 1.15


@dataclass(frozen=True)
class ViewCluster:
    """A canonical photo and the photos that align with it."""

    canonical: int
    #: Each other photo's match from the canonical one, heaviest edge first.
    matches: dict[int, Match]
    #: c of equation 3: the sum of the weights of the canonical photo's edges.
    score: float
    #: The photos of `matches` to blend, best first.
    witnesses: tuple[int, ...] = ()


def attenuation(users: Sequence[str | None] | None, count: int) -> Floats:
    """Equation 1's factor for every pair. A photo without a name is by a person of its own."""
    if users is None:
        return np.ones((count, count))
    same = np.array([[bool(one) and one == other for other in users] for one in users])
    return np.where(same, 1 / ATTENUATION, ATTENUATION)


class ImageGraph:
    """Photos, and the edges between them, which are verified only when they could matter."""

    def __init__(
        self, photos: Sequence[SiftFeatures], factors: Floats, job: Job, exhaustive: bool = False
    ) -> None:
        count = len(photos)
        self.photos = photos
        self.factors = factors
        #: Equation 1 for the pairs that are `tried`, and 0 elsewhere.
        self.weights = np.zeros((count, count))
        self.tried = np.eye(count, dtype=bool)
        self._matches: dict[tuple[int, int], Match] = {}
        if exhaustive or count <= SMALL_GROUP:
            self._verify(np.argwhere(np.triu(~self.tried)).tolist(), job)
            self.estimate: Floats = self.weights / factors
        else:
            self.estimate = estimate_similarity(photos, job.part(0, 0.5))
            self._link_every_photo(job.part(0.5, 1))

    @property
    def clusterability(self) -> float:
        """p of equation 3: the share of the photos that match another."""
        return float(self.weights.any(axis=1).mean())

    def views(self, job: Job) -> Iterator[ViewCluster]:
        """The view clusters, best first. Each takes its photos away from those that follow."""
        free = np.array(self.weights.any(axis=1))
        while free.any():
            self._verify_candidates(free, job)
            scores = self.weights @ free * free
            canonical = int(scores.argmax())
            if scores[canonical] == 0:
                return
            view = self.view_from(canonical, job, free)
            yield view
            free[[canonical, *view.matches]] = False

    def view_from(self, canonical: int, job: Job, free: Booleans | None = None) -> ViewCluster:
        """The view cluster of this photo, among the `free` ones or all."""
        free = np.ones(len(self.photos), bool) if free is None else free
        self._verify_partners(canonical, free, job)
        weights = self.weights[canonical] * free
        others = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist()
        matches = {other: self._match(canonical, other) for other in others}
        return ViewCluster(
            canonical, matches, float(weights.sum()), self._witnesses(canonical, others)
        )

    def _witnesses(self, canonical: int, others: list[int]) -> tuple[int, ...]:
        """One photo by each photographer, if there are enough. A burst shares its passers-by."""
        chosen = [canonical]
        for photo in others:
            if self.factors[photo, chosen].min() >= 1:
                chosen.append(photo)
        return tuple(chosen[1:] if len(chosen) >= ENOUGH_PHOTOGRAPHERS else others)

    def _match(self, one: int, other: int) -> Match:
        return self._matches[one, other] if one < other else self._matches[other, one].reversed()

    def _verify(self, pairs: Sequence[Sequence[int]], job: Job) -> None:
        fresh = sorted({(min(pair), max(pair)) for pair in pairs if not self.tried[tuple(pair)]})
        found = job.map(match, [(self.photos[one], self.photos[other]) for one, other in fresh])
        for (one, other), result in zip(fresh, found):
            self.tried[one, other] = self.tried[other, one] = True
            if result is not None:
                self._matches[one, other] = result
                weight = self.factors[one, other] * result.similarity
                self.weights[one, other] = self.weights[other, one] = weight

    def _likeliest(self, photo: int, among: Booleans) -> Integers:
        partners = np.flatnonzero(among & (np.arange(len(among)) != photo))
        return partners[np.argsort(-self.estimate[photo, partners], kind="stable")]

    def _link_every_photo(self, job: Job) -> None:
        everyone = np.ones(len(self.photos), bool)
        for attempt in range(LAST_TRIES):
            alone = np.flatnonzero(~self.weights.any(axis=1)).tolist()
            pairs = [(photo, int(self._likeliest(photo, everyone)[attempt])) for photo in alone]
            self._verify(pairs, job.part(attempt / LAST_TRIES, (attempt + 1) / LAST_TRIES))

    def _verify_partners(self, photo: int, free: Booleans, job: Job) -> None:
        partners = self._likeliest(photo, free)
        for start in range(0, len(partners), BATCH):
            batch = partners[start : start + BATCH]
            self._verify([(photo, other) for other in batch.tolist()], job.part(0, 0))
            if not self.weights[photo, batch].any():
                return

    def _verify_candidates(self, free: Booleans, job: Job) -> None:
        """Find the edges of the photos that may have the highest sum of weights."""
        promise = (self.estimate * self.factors) @ free * free
        order = np.argsort(-promise, kind="stable")[: np.count_nonzero(promise)]
        best = payoff = 0.0
        for done, photo in enumerate(order[:MAX_CANDIDATES].tolist()):
            if done >= MIN_CANDIDATES and SURPRISE * payoff * promise[photo] < best:
                return
            self._verify_partners(photo, free, job)
            score = float(self.weights[photo] @ free)
            best, payoff = max(best, score), max(payoff, score / promise[photo])
