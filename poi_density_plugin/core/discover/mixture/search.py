"""The set of subjects that best explains a scene: add, split, refit, merge and drop, in rounds."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ...job import Job
from ...stats import GOLDEN
from ..plane import coordinates
from .fit import PositionInformation, fit_map
from .kinds import INSTRUMENT
from .layer_prior import LayerPrior
from .learning import learn
from .model import BLUR, NO_SUBJECTS, Components, PairLikelihood, Pairs, Sums, chunks, gain
from .odds import MixtureFit, cost
from .proposals import propose, scales
from .scene import Scene
from .selection import pruned

#: Numerical: the most photos in a small scene, and in a pilot search.
SMALL, PILOTED = 5000, 12_000
#: Numerical: the rounds of the pilot and of the search proper, in a large and in a small scene.
ROUNDS, SMALL_ROUNDS = (1, 3), (3, 4)
#: Numerical: an instrument may be of any precision, so its small scene is searched with each of
#: these factors on σθ and on the blur, for so many rounds.
STARTS, START_ROUNDS = (0.15, 0.25, 0.4, 0.6, 1.0, 1.6), 6
#: Numerical: in so many of those the rate of subjects may not fall, which would end them too soon.
WARM = 2
#: Numerical: a subject is tried as two if it gains this many times its cost, and the halves go on
#: to be tested if they gain this much more.
SPLIT_GAIN, SPLIT = 3.0, 3.0


def search(scene: Scene, prior: LayerPrior, job: Job) -> MixtureFit:
    """A pilot learns what the layer is like. Its subjects were born before it knew, and many are
    stuck at the wrong distance, so the search proper begins without them."""
    if len(scene) <= SMALL and prior.kind == INSTRUMENT:
        return _best_start(scene, prior, job)
    first, second = SMALL_ROUNDS if len(scene) <= SMALL else ROUNDS
    sample = scene.take(np.arange(min(len(scene), PILOTED)))
    pilot, rest = job.parts([first * len(sample), second * len(scene)])
    prior = _rounds(sample, prior, range(first), pilot).prior
    # Among precise bearings, a wide blur would let one subject stand for several.
    finer = min(math.degrees(prior.errors.spread) / prior.kind.spread, 1)
    prior = replace(prior, kind=prior.kind._replace(blur=prior.kind.blur * finer))
    return _rounds(scene, prior, range(first, first + second), rest)


def _best_start(scene: Scene, prior: LayerPrior, job: Job) -> MixtureFit:
    fits = []
    for index, (start, part) in enumerate(zip(STARTS, job.parts([1] * len(STARTS)))):
        is_fixed = not prior.spread_prior[1]
        errors = prior.errors._replace(spread=prior.errors.spread * (1 if is_fixed else start))
        turns = range(index * START_ROUNDS, (index + 1) * START_ROUNDS)
        kind = prior.kind._replace(blur=prior.kind.blur * start)
        fits.append(_rounds(scene, replace(prior, kind=kind, errors=errors), turns, part, WARM))
    return max(fits, key=lambda each: each.log_likelihood() - each.cost.sum())


def _rounds(scene: Scene, prior: LayerPrior, turns: range, job: Job, warm: int = 0) -> MixtureFit:
    found = MixtureFit.empty(scene, prior)
    for turn, part in zip(turns, job.parts([1] * len(turns))):
        subjects = Components.join(found.subjects, _births(found, turn, part.part(0, 0.5)))
        part.report(0.5)
        if not len(subjects):
            break
        found = pruned(found.refitted(subjects, 4, part), part)
        if turn % 2 and len(halves := _split(found, turn, part)) > len(found.subjects):
            found = pruned(found.refitted(halves, 3, part), part)
        part.report(0.8)
        if len(found.subjects):
            subjects, prior = learn(found, part)
            if turn in turns[:warm]:
                prior = replace(prior, rate=max(prior.rate, found.prior.rate))
            found = replace(found, prior=prior).refitted(subjects, 3, part)
    return pruned(found, job)


def _births(found: MixtureFit, turn: int, job: Job) -> Components:
    """The proposals with odds above 1, each after all earlier ones have taken their photos."""
    scene, prior, born = found.scene, found.prior, [NO_SUBJECTS]
    totals = Sums(found.totals.aimed.copy(), found.totals.pull.copy())
    views = scales(len(scene))
    for scale, part in zip(views, job.parts([1 / each.thinning for each in views])):
        subjects = propose(scene, totals, scale, prior, turn, part)
        radius = np.minimum(subjects.horizon(), prior.errors.limit)
        sizes = scene.tree.query_ball_point(coordinates(subjects.place), radius, return_length=True)
        born += [_admitted(scene, subjects.take(c), totals, prior, job) for c in chunks(sizes)]
    return Components.join(*born)


def _admitted(
    scene: Scene, subjects: Components, totals: Sums, prior: LayerPrior, job: Job
) -> Components:
    """Those that gain more than they cost, the best first. Each is added to `totals`."""
    pairs = Pairs.around(scene, subjects, prior.errors.limit)
    others, weight = totals.take(pairs.photo), pairs.scene.weight
    fitted = fit_map(pairs, subjects, prior, others, 3, job)
    position = PositionInformation(fitted, weight * fitted.responsibility(others), prior.kind.decay)
    needed = cost(fitted, others, position, prior)
    log_odds, accepted = pairs.total(fitted.gains(others)) - needed, []
    for index in np.argsort(-log_odds, kind="stable")[: np.count_nonzero(log_odds > 0)]:
        own = pairs.of_subject(index)
        photo, aimed, pull = pairs.photo[own], fitted.aimed[own], fitted.pull[own]
        if weight[own] @ gain(aimed, pull, totals.take(photo)) > needed[index]:
            totals.aimed[photo] += aimed
            totals.pull[photo] += pull
            accepted.append(index)
    return fitted.subjects.take(np.array(accepted, int))


def _split(found: MixtureFit, turn: int, job: Job) -> Components:
    """The subjects, cut in two where that fits much better. Each `turn` has its own angle."""
    is_tried = found.gain > SPLIT_GAIN * found.cost
    whole, sizes = found.subjects.take(is_tried), found.pairs.sizes[is_tried]
    if not len(whole):
        return found.subjects
    compass = found.prior.errors.spread * found.position.distance[is_tried]
    angle = math.pi * (np.arange(len(whole)) + turn) * GOLDEN
    shift = np.hypot(np.exp(whole.log_parameters[:, BLUR]), compass / 2) * np.exp(1j * angle)
    halved = whole.log_parameters - np.log([2, 1, 1.5])
    halves = Components.join(
        Components(whole.place + shift, halved), Components(whole.place - shift, halved)
    )
    own = np.tile(np.flatnonzero(found.pairs.repeat(is_tried)), 2)
    pairs, rest = (
        Pairs.of(found.scene, np.tile(sizes, 2), found.pairs.photo[own]),
        found.others.take(own),
    )

    def with_twin(each: PairLikelihood) -> Sums:
        return Sums(*(a + np.roll(b, len(own) // 2) for a, b in zip(rest, (each.aimed, each.pull))))

    fitted = fit_map(pairs, halves, found.prior, with_twin, 8, job)
    both = pairs.total(fitted.gains(rest))[: len(whole)]
    both += pairs.total(fitted.gains(with_twin(fitted)))[len(whole) :]
    is_better = both - found.gain[is_tried] > SPLIT
    is_tried[is_tried] = is_better
    return Components.join(
        found.subjects.take(~is_tried), fitted.subjects.take(np.tile(is_better, 2))
    )
