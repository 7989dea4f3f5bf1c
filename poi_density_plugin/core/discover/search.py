"""The set of subjects that best explains a scene: add, split, refit, merge and drop, in rounds."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Integers
from ..job import Job
from ..locate.adaptive.bursts import SPOT
from ..locate.adaptive.views import GOLDEN
from .attention import BLUR, NO_SUBJECTS, Links, Rivals, Subjects, gain
from .climb import Grip, Lore, climb
from .explanation import Explanation, cost
from .learning import learn
from .proposals import propose
from .pruning import simplified
from .scene import Scene, squares
from .streets import stray_density

#: Rounds for a large and for a small scene, and the most photos in a small one. In its first
#: rounds a small scene may not lower the rate of subjects, which would end the search too soon.
ROUNDS, SMALL_ROUNDS, SMALL, WARM = 5, 8, 3000, 2
#: Subjects for each photo's worth, before any has been found.
FIRST_RATE = 0.1
#: A subject is tried as two if it gains this many times its cost.
WORTH_CUTTING = 3.0
#: Metres across the squares in which stray bearings are checked for agreement.
PATCH = 2 * SPOT
#: Bursts, once their weights are cut, agree no more than this. More is a subject not yet found.
MOST_ECHO = 2.5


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
        if turn % 2:
            found = Explanation.fitted(scene, _halves(found, turn), found.lore, 8, part)
        found = simplified(found, part)
        part.report(0.8)
        if len(found.subjects):
            subjects, lore = learn(found, part)
            if turn < WARM and len(scene) <= SMALL:
                lore = replace(lore, rate=max(lore.rate, found.lore.rate))
            found = Explanation.fitted(scene, subjects, lore, 3, part)
    return simplified(found, job)


def _echo(found: Explanation, worth: Floats, patch: Integers) -> float:
    """How many times more unexplained neighbours agree than independent bearings would.

    Unmarked bursts make it more than 1, and all evidence is divided by it.
    """
    stray = 1 / found.totals.aimed
    agreement = []
    for harmonic in (2, 3, 4):
        wave = worth * stray * found.scene.direction**harmonic
        agreement.append(sum((np.bincount(patch, v) ** 2).sum() for v in (wave.real, wave.imag)))
    return float(np.clip(np.mean(agreement) / (worth @ stray**2), 1, MOST_ECHO))


def _newcomers(scene: Scene, totals: Rivals, lore: Lore, turn: int, job: Job) -> Subjects:
    """The proposals that pay their way, each after all better ones have taken their photos."""
    subjects = propose(scene, totals, lore, turn, job.part(0, 0.4))
    if not len(subjects):
        return subjects
    links = Links.around(scene, subjects, lore.errors.limit)
    rivals = totals.take(links.photo)
    gaze = climb(links, subjects, lore, rivals, 3, job)
    grip = Grip(gaze, links.seen.weight * gaze.probability(rivals))
    needed = cost(gaze, rivals, grip, lore)
    margin = links.total(gaze.gains(rivals)) - needed
    totals, accepted = Rivals(totals.aimed.copy(), totals.pull.copy()), []
    for index in np.argsort(-margin, kind="stable")[: np.count_nonzero(margin > 0)]:
        job.check()
        own = links.of_subject(index)
        photo, aimed, pull = links.photo[own], gaze.aimed[own], gaze.pull[own]
        if links.seen.weight[own] @ gain(aimed, pull, totals.take(photo)) > needed[index]:
            totals.aimed[photo] += aimed
            totals.pull[photo] += pull
            accepted.append(index)
    return gaze.subjects.take(np.array(accepted, int))


def _halves(found: Explanation, turn: int) -> Subjects:
    """The subjects, with those cut in two that are blurred enough to be a pair."""
    subjects = found.subjects
    blur, compass = np.exp(subjects.traits[:, BLUR]), found.lore.errors.spread * found.grip.distance
    # With few subjects to learn from, σθ may have taken up what is really one subject's blur.
    is_cut = (blur > compass * found.lore.trust / 2) | (found.lore.trust < 0.5)
    is_cut &= found.gain > WORTH_CUTTING * found.cost
    cut = subjects.take(is_cut)
    angle = math.pi * (np.arange(len(cut)) + turn) * GOLDEN
    shift = np.hypot(blur, compass / 2)[is_cut] * np.exp(1j * angle)
    traits = cut.traits - np.log([2, 1, 1.5])
    halves = Subjects(cut.place + shift, traits), Subjects(cut.place - shift, traits)
    return Subjects.join(subjects.take(~is_cut), *halves)
