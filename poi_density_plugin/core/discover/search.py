"""The set of subjects that best explains a scene: add, split, refit, merge and drop, in rounds."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Integers, members
from ..job import Job
from ..stats import GOLDEN
from .attention import BLUR, NO_SUBJECTS, Links, Rivals, Subjects, gain
from .climb import Grip, Lore, climb
from .explanation import Explanation, cost
from .learning import learn
from .proposals import CHUNK, plans, propose
from .pruning import simplified
from .sampling import worth
from .scene import Scene, coordinates, squares
from .streets import stray_density

#: Rounds for a large and for a small scene, and the most photos in a small one. In its first
#: rounds a small scene may not lower the rate of subjects, which would end the search too soon.
ROUNDS, SMALL_ROUNDS, SMALL, WARM = 5, 8, 3000, 2
#: A subject is tried as two if it gains this many times its cost.
WORTH_CUTTING = 3.0
#: With fewer subjects than this, σθ may have taken up what is really one subject's blur.
FEW = 5
#: Metres across the squares in which stray bearings are checked for agreement.
PATCH = 24.0
#: Bursts, once their weights are cut, agree no more than this. More is a subject not yet found.
MOST_ECHO = 2.5


def search(scene: Scene, lore: Lore, job: Job) -> Explanation:
    weight = worth(scene, job.part(0, 0.05))
    patch = squares(scene.position, PATCH)
    scene = replace(scene, weight=weight, stray_bearing=stray_density(scene, job.part(0.05, 0.1)))
    job = job.part(0.1, 1)
    found = Explanation.fitted(scene, NO_SUBJECTS, lore, 0, job)
    rounds = SMALL_ROUNDS if len(scene) <= SMALL else ROUNDS
    for turn in range(rounds):
        part = job.part(turn / rounds, (turn + 1) / rounds)
        part.report(0)
        scene = replace(scene, weight=weight / np.float32(_echo(found, weight, patch)))
        subjects = Subjects.join(
            found.subjects, _newcomers(scene, found.totals, found.lore, turn, part.part(0, 0.5))
        )
        part.report(0.5)
        if not len(subjects):
            break
        found = Explanation.fitted(scene, subjects, found.lore, 4, part)
        if turn % 2 and not found.lore.errors.is_survey:
            found = Explanation.fitted(scene, _halves(found, turn), found.lore, 8, part)
        found = simplified(found, part)
        part.report(0.8)
        if len(found.subjects):
            subjects, lore = learn(found, part)
            if turn < WARM and len(scene) <= SMALL:
                lore = replace(lore, rate=max(lore.rate, found.lore.rate))
            found = Explanation.fitted(scene, subjects, lore, 3, part)
    return simplified(found, job)


def _echo(found: Explanation, weight: Floats, patch: Integers) -> float:
    """How many times more unexplained neighbours agree than independent bearings would.

    Unmarked bursts make it more than 1, and all evidence is divided by it.
    """
    stray = 1 / found.totals.aimed
    agreement = []
    for harmonic in (2, 3, 4):
        wave = weight * stray * found.scene.direction**harmonic
        agreement.append(sum((np.bincount(patch, v) ** 2).sum() for v in (wave.real, wave.imag)))
    return float(np.clip(np.mean(agreement) / (weight @ stray**2), 1, MOST_ECHO))


def _newcomers(scene: Scene, totals: Rivals, lore: Lore, turn: int, job: Job) -> Subjects:
    """The proposals that pay their way, each after all earlier ones have taken their photos."""
    totals, found = Rivals(totals.aimed.copy(), totals.pull.copy()), [NO_SUBJECTS]
    for plan in job.steps(plans(len(scene), lore, turn)):
        subjects = propose(scene, totals, plan, lore, turn, job)
        radius = np.minimum(subjects.horizon(), lore.errors.limit)
        pairs = scene.tree.query_ball_point(coordinates(subjects.place), radius, return_length=True)
        batch = np.unique(np.cumsum(pairs) // CHUNK, return_inverse=True)[1]
        for rows in members(batch, int(batch.max(initial=-1)) + 1):
            found.append(_admitted(scene, subjects.take(rows), totals, lore, job))
    return Subjects.join(*found)


def _admitted(scene: Scene, subjects: Subjects, totals: Rivals, lore: Lore, job: Job) -> Subjects:
    """Those that gain more than they cost, the best first. Each is added to `totals`."""
    links = Links.around(scene, subjects, lore.errors.limit)
    rivals = totals.take(links.photo)
    gaze = climb(links, subjects, lore, rivals, 3, job)
    grip = Grip(gaze, links.seen.weight * gaze.probability(rivals), lore)
    needed = cost(gaze, rivals, grip, lore)
    margin, accepted = links.total(gaze.gains(rivals)) - needed, []
    for index in np.argsort(-margin, kind="stable")[: np.count_nonzero(margin > 0)]:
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
    is_cut = (blur > compass / 2) | (len(subjects) < FEW)
    is_cut &= found.gain > WORTH_CUTTING * found.cost
    cut = subjects.take(is_cut)
    angle = math.pi * (np.arange(len(cut)) + turn) * GOLDEN
    shift = np.hypot(blur, compass / 2)[is_cut] * np.exp(1j * angle)
    traits = cut.traits - np.log([2, 1, 1.5])
    halves = Subjects(cut.place + shift, traits), Subjects(cut.place - shift, traits)
    return Subjects.join(subjects.take(~is_cut), *halves)
