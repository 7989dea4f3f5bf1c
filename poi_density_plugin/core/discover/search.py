"""The set of subjects that best explains a scene: add, split, refit, merge and drop, in rounds."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ..arrays import Floats, Integers
from ..job import Job
from ..locate.adaptive.bursts import SPOT
from ..locate.adaptive.views import GOLDEN
from .attention import BLUR, NO_SUBJECTS, PULL, Gaze, Links, Rivals, Subjects, gain
from .climb import Grip, Lore, climb
from .explanation import Explanation, cost
from .learning import learn
from .proposals import propose
from .scene import Scene, squares
from .streets import stray_density

#: Rounds for a large and for a small scene, and the most photos in a small one. In its first
#: rounds a small scene may not lower the rate of subjects, which would end the search too soon.
ROUNDS, SMALL_ROUNDS, SMALL, WARM = 5, 8, 3000, 2
#: The log odds with which a subject enters, and with which it stays.
ENTRY = 0.0
#: Subjects that share this much of the weaker one's support are tried as one.
SHARED = 0.03
#: Subjects for each photo's worth, before any has been found.
FIRST_RATE = 0.1
#: Metres across the squares in which stray bearings are checked for agreement.
PATCH = 2 * SPOT


def search(scene: Scene, lore: Lore, job: Job) -> Explanation:
    worth = scene.worth()
    patch = squares(scene.position, PATCH)
    scene = replace(scene, weight=worth, stray_bearing=stray_density(scene, job.part(0, 0)))
    found = Explanation.fitted(scene, NO_SUBJECTS, lore, 0, job)
    rounds = SMALL_ROUNDS if len(scene) <= SMALL else ROUNDS
    for turn in range(rounds):
        part = job.part(turn / rounds, (turn + 1) / rounds)
        part.report(0)
        scene = replace(scene, weight=worth / np.float32(_echo(found, worth, patch)))
        subjects = Subjects.join(
            found.subjects, _newcomers(scene, found.totals, found.lore, turn, part)
        )
        part.report(0.5)
        if not len(subjects):
            break
        found = Explanation.fitted(scene, subjects, found.lore, 4, part)
        if turn in (1, 3):
            found = Explanation.fitted(scene, _halves(found, turn), found.lore, 8, part)
        found = _simplified(found, part)
        part.report(0.8)
        if len(found.subjects):
            subjects, lore = learn(found, part)
            if turn < WARM and len(scene) <= SMALL:
                lore = replace(lore, rate=max(lore.rate, found.lore.rate))
            found = Explanation.fitted(scene, subjects, lore, 3, part)
    return _simplified(found, job)


def _echo(found: Explanation, worth: Floats, patch: Integers) -> float:
    """How many times more unexplained neighbours agree than independent bearings would.

    Unmarked bursts and streets make it more than 1, and all evidence is divided by it.
    """
    stray = 1 / found.totals.aimed
    agreement = []
    for harmonic in (2, 3, 4):
        wave = worth * stray * found.scene.direction**harmonic
        agreement.append(sum((np.bincount(patch, v) ** 2).sum() for v in (wave.real, wave.imag)))
    return max(1.0, float(np.mean(agreement) / (worth @ stray**2)))


def _newcomers(scene: Scene, totals: Rivals, lore: Lore, turn: int, job: Job) -> Subjects:
    """The proposals that pay their way, each after all better ones have taken their photos."""
    subjects = propose(scene, totals, lore, turn, job)
    if not len(subjects):
        return subjects
    links = Links.around(scene, subjects, lore.errors.limit)
    rivals = Rivals(*(column.astype("f4") for column in totals)).take(links.photo)
    gaze = climb(links, subjects, lore, rivals, 3, job)
    grip = Grip(gaze, links.seen.weight * gaze.probability(rivals))
    needed = cost(gaze, rivals, grip, lore) + ENTRY
    margin = links.total(gaze.gains(rivals)) - needed
    totals, accepted = Rivals(totals.aimed.copy(), totals.pull.copy()), []
    for index in np.argsort(-margin, kind="stable")[: np.count_nonzero(margin > 0)]:
        job.check()
        own = slice(links.starts[index], links.starts[index] + links.sizes[index])
        photo, aimed, pull = links.photo[own], gaze.aimed[own], gaze.pull[own]
        if links.seen.weight[own] @ gain(aimed, pull, totals.take(photo)) > needed[index]:
            totals.aimed[photo] += aimed
            totals.pull[photo] += pull
            accepted.append(index)
    return gaze.subjects.take(np.array(accepted, int))


def _halves(found: Explanation, turn: int) -> Subjects:
    """The subjects, with those cut in two that are blurred enough to be a pair."""
    subjects = found.subjects
    blur = np.exp(subjects.traits[:, BLUR])
    is_cut = (blur > 0.5 * found.lore.errors.spread * found.grip.distance) & (
        found.gain > 4 * found.cost
    )
    cut = subjects.take(is_cut)
    shift = blur[is_cut] * np.exp(1j * math.pi * (np.arange(len(cut)) * GOLDEN + turn / 4))
    traits = cut.traits - np.log([2, 1, 1.5])
    halves = Subjects(cut.place + shift, traits), Subjects(cut.place - shift, traits)
    return Subjects.join(subjects.take(~is_cut), *halves)


def _simplified(found: Explanation, job: Job) -> Explanation:
    """The same without the subjects that do not pay their way, alone or beside a neighbour."""
    while len(found.subjects):
        margin = found.gain - found.cost
        gaze, rivals = found.gaze, found.rivals
        claims = gaze.probability(rivals) + gaze.pull / (gaze.pull + rivals.pull) / 4
        shared = (found.by_subject(found.share) @ found.by_subject(claims).T).tocoo()
        is_close = shared.data > SHARED * found.grip.support[shared.row]
        is_weaker = np.argsort(np.argsort(margin))
        is_close &= is_weaker[shared.row] < is_weaker[shared.col]
        order = np.flatnonzero(is_close)[np.argsort(-shared.data[is_close], kind="stable")]
        weak, first = np.unique(shared.row[order], return_index=True)
        strong = shared.col[order][first]
        merged, loss = _mergers(found, weak, strong, job)

        partner = np.full(len(margin), -1)
        better = loss - found.cost[weak] < margin[weak]
        partner[weak[better]] = np.flatnonzero(better)
        margin[weak[better]] = (loss - found.cost[weak])[better]
        place, traits = found.subjects.place.copy(), found.subjects.traits.copy()
        is_kept, is_settled = np.ones(len(margin), bool), np.zeros(len(margin), bool)
        heir = np.arange(len(margin))
        heir[weak] = strong
        for index in np.argsort(margin, kind="stable")[: np.count_nonzero(margin < ENTRY)]:
            if not is_settled[[index, heir[index]]].any():
                is_kept[index], is_settled[[index, heir[index]]] = False, True
                if (merger := partner[index]) >= 0:
                    place[heir[index]], traits[heir[index]] = (
                        merged.place[merger],
                        merged.traits[merger],
                    )
        if is_kept.all():
            break
        found = Explanation.fitted(
            found.scene, Subjects(place, traits).take(is_kept), found.lore, 2, job
        )
    return found


def _mergers(
    found: Explanation, weak: Integers, strong: Integers, job: Job
) -> tuple[Subjects, Floats]:
    """One subject in place of each pair, and the log likelihood that this loses."""
    if not len(weak):
        return NO_SUBJECTS, np.empty(0)
    # The two sums travel as one complex number, so that their entries line up.
    given = found.by_subject(found.gaze.aimed + 1j * found.gaze.pull.astype(float) + 1e-30)
    both = given[weak] + given[strong]
    links = Links.of(found.scene, np.diff(both.indptr), both.indices)
    aimed, pull = found.totals.take(links.photo)
    rivals = Rivals((aimed - both.data.real).astype("f4"), (pull - both.data.imag).astype("f4"))
    before = links.total(links.seen.weight * gain(both.data.real, both.data.imag, rivals))

    one, other = found.subjects.take(weak), found.subjects.take(strong)
    part = found.grip.support[weak] / (found.grip.support[weak] + found.grip.support[strong])
    gap = one.place - other.place
    part *= abs(gap) < 1.5 * found.grip.distance[strong]  # a far one is dropped, not blended in
    traits = other.traits + part[:, None] * (one.traits - other.traits)
    traits[:, PULL] -= np.log1p(-np.minimum(part, 0.5))
    traits[:, BLUR] = (
        np.log(np.exp(2 * traits[:, BLUR]) + part * (1 - part) * abs(gap) ** 2 / 4) / 2
    )
    gaze = climb(links, Subjects(other.place + part * gap, traits), found.lore, rivals, 4, job)
    return gaze.subjects, before - links.total(gaze.gains(rivals))
