"""Dropping the subjects whose odds are below 1, and merging those that are really one."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from ...arrays import Floats, Integers
from ...job import Job
from .fit import fit_map
from .model import BLUR, NO_SUBJECTS, PULL, REACH, Components, Pairs, Sums, chunks, gain
from .odds import MixtureFit

#: Numerical: the most that a neighbour wins back, by being refitted, for each photo that it shares.
REGAINED = 3.0
#: Fitted to simulated towers: two subjects are a pair if the weaker has these log odds and this
#: share of the other's support, and they are this share of both viewing distances apart.
PLAIN, PEER, RESOLVED = 4.0, 0.4, 0.45
#: Fitted likewise: beside a sure subject, its pair is likelier than elsewhere by these log odds.
PAIRING = 5.0


def pruned(found: MixtureFit, job: Job) -> MixtureFit:
    """The same, until every subject has odds above 1, alone and beside its closest rival."""
    is_cleared = np.zeros(len(found.subjects), bool)
    while len(found.subjects):
        subjects, log_odds, support = found.subjects, found.log_odds, found.position.support
        heir, shared = _closest_rivals(found)
        gap = abs(subjects.place - subjects.place[heir])
        is_pair = (log_odds > PLAIN) & (support > PEER * support[heir])
        is_pair &= gap > RESOLVED * np.maximum(
            found.position.distance, found.position.distance[heir]
        )
        weak = np.flatnonzero((log_odds < REGAINED * shared) & (shared > 0) & ~is_cleared)
        merged, loss = _mergers(found, weak, heir[weak], job)
        nearness = 1 / (1 + (gap / np.exp(subjects.log_parameters[heir, REACH])) ** 3)
        loss += np.where(is_pair, PAIRING, -found.prior.kind.satellite * shared * nearness)[weak]
        is_better = loss < found.gain[weak]
        log_odds[weak[is_better]] = (loss - found.cost[weak])[is_better]
        mergers = dict(zip(weak[is_better].tolist(), np.flatnonzero(is_better)))
        is_cleared[weak] = log_odds[weak] >= 0

        place, parameters = subjects.place.copy(), subjects.log_parameters.copy()
        is_kept, is_moved = np.ones(len(subjects), bool), np.zeros(len(subjects), bool)
        for index in np.argsort(log_odds, kind="stable")[: np.count_nonzero(log_odds < 0)].tolist():
            other = heir[index]
            if is_moved[index] or not is_kept[other] or is_moved[other]:
                continue
            if index in mergers:
                place[other] = merged.place[mergers[index]]
                parameters[other] = merged.log_parameters[mergers[index]]
            is_kept[index], is_moved[other] = False, True
        if is_kept.all():
            break
        is_cleared = (is_cleared & ~is_moved)[is_kept]
        pairs = found.pairs.take(is_kept)
        found = found.refitted(Components(place, parameters).take(is_kept), 2, job, pairs)
    return found


def _closest_rivals(found: MixtureFit) -> tuple[Integers, Floats]:
    """The stronger subject that claims most of each one's support, or itself, and how much."""
    likelihood, others, count = found.likelihood, found.others, len(found.subjects)
    claims = likelihood.responsibility(others)
    claims += likelihood.pull / (likelihood.pull + others.pull) / 2
    shared = (found.by_subject(found.share) @ found.by_subject(claims).T).tocoo()
    standing = np.argsort(np.argsort(found.log_odds))
    entries = np.flatnonzero(standing[shared.row] < standing[shared.col])
    entries = entries[np.argsort(-shared.data[entries], kind="stable")]
    weak, first = np.unique(shared.row[entries], return_index=True)
    heir, amount = np.arange(count), np.zeros(count)
    heir[weak], amount[weak] = shared.col[entries[first]], shared.data[entries[first]]
    return heir, amount


def _mergers(
    found: MixtureFit, weak: Integers, strong: Integers, job: Job
) -> tuple[Components, Floats]:
    """One subject in place of each two, and the log likelihood that this loses."""
    # As one complex matrix, a r and a are added up in one pass, and keep the same entries.
    claims = found.by_subject(found.likelihood.aimed + 1j * found.likelihood.pull.clip(1e-30))
    runs = chunks(found.pairs.sizes[weak] + found.pairs.sizes[strong])
    parts = [_merged(found, claims, weak[run], strong[run], job) for run in runs]
    merged, losses = zip((NO_SUBJECTS, np.empty(0)), *parts)
    return Components.join(*merged), np.concatenate(losses)


def _merged(
    found: MixtureFit, claims: sparse.csr_matrix, weak: Integers, strong: Integers, job: Job
) -> tuple[Components, Floats]:
    subjects, support = found.subjects, found.position.support
    both = claims[weak] + claims[strong]
    aimed, pull, photo = both.data.real, both.data.imag, both.indices.astype(np.intp)
    others = Sums(*((a[photo] - b).astype("f4") for a, b in zip(found.totals, (aimed, pull))))
    pairs = Pairs.of(found.scene, np.diff(both.indptr), photo)
    before = pairs.total(pairs.scene.weight * gain(aimed, pull, others))

    gap = subjects.place[weak] - subjects.place[strong]
    part = support[weak] / (support[weak] + support[strong])
    blend = subjects.log_parameters[strong]
    blend += part[:, None] * (subjects.log_parameters[weak] - blend)
    blend[:, PULL] -= np.log1p(-np.minimum(part, 0.5))
    blend[:, BLUR] = np.log(np.exp(2 * blend[:, BLUR]) + part * (1 - part) * abs(gap) ** 2 / 4) / 2
    start = Components(subjects.place[strong] + part * gap, blend)
    merged = fit_map(pairs, start, found.prior, others, 3, job)
    # Two may only prop each other up. Having neither saves the stronger one's cost as well.
    after = np.maximum(pairs.total(merged.gains(others)), found.cost[strong])
    return merged.subjects, before - after
