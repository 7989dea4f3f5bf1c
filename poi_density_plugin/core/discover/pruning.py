"""Dropping the subjects that do not pay their way, and merging those that are really one."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Integers
from ..job import Job
from .attention import BLUR, PULL, Links, Rivals, Subjects, gain
from .climb import climb
from .explanation import Explanation

#: The most that a neighbour wins back, by being refitted, for each photo that it shares.
REGAINED = 3.0
#: A subject with less than this share of its neighbour's support can go without moving it.
SLIGHT = 0.1
#: Two subjects are a pair if the weaker has these log odds and this share of the other's support,
#: and they are this share of the viewing distance apart.
PLAIN, PEER, RESOLVED = 4.0, 0.4, 0.45
#: Something is plainly there, so a second subject is likelier than elsewhere, by these log odds.
PAIRING = 5.0
#: Closer than this many times their blur, two footprints overlap: they are parts of one subject.
TOUCHING = 2.5
#: Further apart than this many viewing distances, the weaker is dropped and not blended in.
APART = 1.5


def simplified(found: Explanation, job: Job) -> Explanation:
    """The same, until every subject has odds above 1, alone and beside its closest rival."""
    is_cleared = np.zeros(len(found.subjects), bool)
    while len(found.subjects):
        margin, support = found.gain - found.cost, found.grip.support
        heir, shared = _closest_rivals(found, margin)
        is_slight = support < SLIGHT * support[heir]
        gap = abs(found.subjects.place - found.subjects.place[heir])
        is_pair = (margin > PLAIN) & (support > PEER * support[heir])
        is_pair &= gap > RESOLVED * found.grip.distance
        blur = np.exp((found.subjects.traits[:, BLUR] + found.subjects.traits[heir, BLUR]) / 2)
        is_part = (gap < TOUCHING * blur) & (shared > 0) & ~is_pair
        is_doubtful = (margin < REGAINED * shared) & (shared > 0) & ~is_cleared
        weak = np.flatnonzero((is_doubtful | is_part) & ~(is_slight & (margin < 0)))
        mergers: dict[int, Subjects] = {}
        for index in weak.tolist():
            merged, loss = _merger(found, index, heir[index], job)
            loss = 0 if is_part[index] else loss + PAIRING * is_pair[index]
            if loss < found.gain[index]:
                margin[index], mergers[index] = loss - found.cost[index], merged
        is_cleared[weak] = margin[weak] >= 0

        place, traits = found.subjects.place.copy(), found.subjects.traits.copy()
        is_kept, is_moved = np.ones(len(margin), bool), np.zeros(len(margin), bool)
        for index in np.argsort(margin, kind="stable")[: np.count_nonzero(margin < 0)].tolist():
            other = heir[index]
            if is_moved[index] or not is_kept[other] or (is_moved[other] and not is_slight[index]):
                continue
            if index in mergers and not is_moved[other]:
                place[other], traits[other] = mergers[index].place[0], mergers[index].traits[0]
            is_kept[index], is_moved[other] = False, True
        if is_kept.all():
            break
        is_cleared = (is_cleared & ~is_moved)[is_kept]
        subjects = Subjects(place, traits).take(is_kept)
        found = Explanation.fitted(found.scene, subjects, found.lore, 2, job)
    return found


def _closest_rivals(found: Explanation, margin: Floats) -> tuple[Integers, Floats]:
    """The stronger subject that claims most of each one's support, or itself, and how much."""
    gaze, rivals = found.gaze, found.rivals
    claims = gaze.probability(rivals) + gaze.pull / (gaze.pull + rivals.pull) / 2
    shared = (found.by_subject(found.share) @ found.by_subject(claims).T).tocoo()
    standing = np.argsort(np.argsort(margin))
    pairs = np.flatnonzero(standing[shared.row] < standing[shared.col])
    pairs = pairs[np.argsort(-shared.data[pairs], kind="stable")]
    weak, first = np.unique(shared.row[pairs], return_index=True)
    heir, amount = np.arange(len(margin)), np.zeros(len(margin))
    heir[weak], amount[weak] = shared.col[pairs[first]], shared.data[pairs[first]]
    return heir, amount


def _merger(found: Explanation, weak: int, strong: int, job: Job) -> tuple[Subjects, float]:
    """One subject in place of two, and the log likelihood that this loses."""
    gaze, support = found.gaze, found.grip.support
    pairs = np.r_[gaze.links.of_subject(weak), gaze.links.of_subject(strong)]
    photo, slot = np.unique(gaze.links.photo[pairs], return_inverse=True)
    both = [np.bincount(slot, values[pairs]).astype(float) for values in (gaze.aimed, gaze.pull)]
    rivals = Rivals(*((a[photo] - b).astype("f4") for a, b in zip(found.totals, both)))
    links = Links.of(found.scene, np.array([len(photo)]), photo)
    before = np.dot(links.seen.weight, gain(both[0], both[1], rivals))

    gap = found.subjects.place[weak] - found.subjects.place[strong]
    part = support[weak] / (support[weak] + support[strong])
    part *= abs(gap) < APART * found.grip.distance[strong]
    traits = np.array([[part, 1 - part]]) @ found.subjects.traits[[weak, strong]]
    traits[:, PULL] -= np.log1p(-min(part, 0.5))
    traits[:, BLUR] = (
        np.log(np.exp(2 * traits[:, BLUR]) + part * (1 - part) * abs(gap) ** 2 / 4) / 2
    )
    start = Subjects(found.subjects.place[[strong]] + part * gap, traits)
    merged = climb(links, start, found.lore, rivals, 3, job)
    # Two may only prop each other up. Having neither saves the stronger one's cost as well.
    after = max(merged.gains(rivals).sum(dtype=float), found.cost[strong])
    return merged.subjects, float(before - after)
