"""Results as the tables of Thomee et al.: columns by name, with NaN for what has no value."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import special, stats

from ..arrays import Booleans, Floats
from ..locate.settings import NUMBERS, Settings
from ..results.table import Columns
from .compare import Comparison, Scores
from .trials import bin_name
from .tune import Tuning

#: The columns of `significance` when there is only one method.
NO_TESTS = {
    **dict.fromkeys(("measure", "reference", "method"), "str"),
    **dict.fromkeys(("u", "z", "p", "p_adjusted", "effect_r"), "float"),
}


def table_of(rows: Iterable[Mapping[str, Any]]) -> Columns:
    """Rows that share their keys, as columns."""
    rows = list(rows)
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def summary(comparison: Comparison) -> Columns:
    """Table V. R² is the share of a method's squared error that the reference does without."""
    reference = next(iter(comparison.scores.values()))
    everything = np.ones(len(comparison.trials), bool)
    return table_of(
        {
            "method": name,
            **_describe(scores, everything),
            "r2_distance": _r_squared(reference.distance, scores.distance),
            "r2_overlap": _r_squared(1 - reference.overlap, 1 - scores.overlap),
            "ms_per_photo": 1000 * scores.seconds / comparison.trials.photos.sum(),
        }
        for name, scores in comparison.scores.items()
    )


def by_photos(comparison: Comparison) -> Columns:
    """The numbers behind Figure 10: a row for each method and bin."""
    trials = comparison.trials
    return table_of(
        {"method": name, "photos": bin_name(size), **_describe(scores, trials.size == size)}
        for name, scores in comparison.scores.items()
        for size in trials.bins()[0]
    )


def errors(comparison: Comparison) -> Columns:
    """A row for each method and sample."""
    trials, scores = comparison.trials, comparison.scores.values()
    sample = np.tile(np.arange(len(trials)), len(scores))
    names = np.array(trials.dataset.observations.group_names, object)
    return {
        "method": np.repeat(list(comparison.scores), len(trials)),
        "group": names[trials.subject[sample]],
        "photos": np.array([bin_name(size) for size in trials.size.tolist()])[sample],
        "repeat": trials.repeat[sample],
        "n_obs": trials.photos[sample],
        "failed": np.concatenate([own.failed for own in scores]),
        "distance_m": np.concatenate([own.distance for own in scores]),
        "overlap": np.concatenate([own.overlap for own in scores]),
    }


def significance(comparison: Comparison) -> Columns:
    """Table IV: the reference against each other method, with Bonferroni's correction by measure.

    z and r are negative where the reference is the better.
    """
    (reference, best), *others = comparison.scores.items()
    rows = []
    for measure, sign in (("distance", 1), ("overlap", -1)):
        ours = _known(getattr(best, measure))
        tested = {name: _known(getattr(scores, measure)) for name, scores in others}
        tested = {name: theirs for name, theirs in tested.items() if len(theirs) and len(ours)}
        for name, theirs in tested.items():
            u, z = mann_whitney(sign * ours, sign * theirs)
            p = 2 * special.ndtr(-abs(z))
            rows.append(
                {
                    "measure": measure,
                    "reference": reference,
                    "method": name,
                    "u": u,
                    "z": z,
                    "p": p,
                    "p_adjusted": min(1.0, p * len(tested)),
                    "effect_r": z / math.sqrt(len(ours) + len(theirs)),
                }
            )
    return table_of(rows) if rows else {name: np.array([], kind) for name, kind in NO_TESTS.items()}


def settings(candidates: Sequence[Settings]) -> Columns:
    """A column for each of the `Settings` that is a number."""
    return {
        name: np.array([getattr(chosen, name) for chosen in candidates], float) for name in NUMBERS
    }


def winners(tuning: Tuning) -> Columns:
    """Each method's best settings, as `compare.read_contenders` reads them."""
    methods = np.array([winner.method for winner in tuning.winners])
    return {"method": methods, **settings([winner.settings for winner in tuning.winners])}


def rankings(tuning: Tuning) -> Columns:
    """Every setting that was tried, with its mean distance or overlap in each bin."""
    sizes = np.unique(np.concatenate([ranking.sizes for ranking in tuning.rankings]))
    parts = []
    for ranking in tuning.rankings:
        order = ranking.order()
        means = np.full((len(sizes), len(order)), np.nan)
        means[np.searchsorted(sizes, ranking.sizes)] = ranking.means[:, order]
        parts.append(
            {
                "method": np.full(len(order), ranking.method),
                "measure": np.full(len(order), ranking.measure),
                "rank": np.arange(1, len(order) + 1),
                **settings([ranking.candidates[index] for index in order]),
                **{f"photos_{bin_name(size)}": row for size, row in zip(sizes, means)},
            }
        )
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def mann_whitney(first: Floats, second: Floats) -> tuple[float, float]:
    """U of the first sample, and its standard score corrected for ties, which scipy keeps back."""
    ranks = stats.rankdata(np.concatenate([first, second]))
    pairs = len(first) * len(second)
    u = float(ranks[: len(first)].sum() - len(first) * (len(first) + 1) / 2)
    variance = pairs * (len(ranks) + 1) / 12 * stats.tiecorrect(ranks)
    return u, (u - pairs / 2) / math.sqrt(variance) if variance else 0.0


def _describe(scores: Scores, chosen: Booleans) -> dict[str, Any]:
    distance = scores.distance[chosen]
    return {
        "samples": len(distance),
        "failed": int(scores.failed[chosen].sum()),
        "inside_pct": 100 * np.mean((distance == 0) & ~scores.failed[chosen]),
        **dict(zip(("mean_m", "sd_m", "median_m"), _moments(distance))),
        **dict(zip(("overlap", "overlap_sd", "overlap_median"), _moments(scores.overlap[chosen]))),
        "covered_pct": 100 * _moments(scores.covered[chosen])[0],
    }


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _moments(values: Floats) -> tuple[float, float, float]:
    """The mean, standard deviation and median of those that are not NaN."""
    known = _known(values)
    if not len(known):
        return math.nan, math.nan, math.nan
    spread = float(known.std(ddof=1)) if len(known) > 1 else math.nan
    return float(known.mean()), spread, float(np.median(known))


def _r_squared(reference: Floats, other: Floats) -> float:
    ours, theirs = _moments(reference**2)[0], _moments(other**2)[0]
    return 1 - ours / theirs if theirs else math.nan
