"""The HTML reports of a comparison and of a tuning."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from ...arrays import Floats, Integers
from ...locate.settings import Settings
from ...messages import count_of
from ...results.table import Columns
from .. import tables
from ..compare import Comparison
from ..ranking import SettingsRanking
from ..trials import bin_name
from ..tune import Tuning
from .charts import line_chart
from .maps import key, subject_map
from .page import Strong, folded, heading, number, paragraph, table, write_page

#: Subjects listed by name, and settings listed before the rest are folded away.
LISTED_SUBJECTS, LISTED_SETTINGS = 200, 10
#: More lines or marks than this cannot be told apart.
DRAWN_METHODS, MAPS = 5, 12
SIGNIFICANCE = 0.05
DISTANCE, OVERLAP, PHOTOS = "Mean distance (m)", "Mean overlap", "Photos of each subject"


def write_comparison(path: Path, comparison: Comparison) -> None:
    write_page(path, "Comparison of methods", _comparison(comparison))


def write_tuning(path: Path, tuning: Tuning) -> None:
    write_page(path, "Tuning of methods", _tuning(tuning))


def _comparison(comparison: Comparison) -> Iterator[str]:
    trials, summary = comparison.trials, tables.summary(comparison)
    reference, order = summary["method"][0], np.argsort(summary["mean_m"], kind="stable")
    summary = {name: values[order] for name, values in summary.items()}
    drawn = list(dict.fromkeys([reference, *summary["method"].tolist()]))[:DRAWN_METHODS]
    yield paragraph(
        f"{summary['method'][0]} came closest, with a mean distance of "
        f"{summary['mean_m'][0]:,.1f} m. Each method had the same "
        f"{count_of(len(trials), 'sample')}, "
        f"from {count_of(len(trials.dataset.observations), 'observation')} "
        f"of {count_of(len(trials.dataset), 'subject')}."
    )
    has_areas = trials.dataset.truth.has_area().any()
    yield table(
        {
            "Method": summary["method"].tolist(),
            "Inside (%)": _marked(
                summary["inside_pct"] if has_areas else summary["mean_m"] * np.nan, ".1f", 1
            ),
            DISTANCE: _marked(summary["mean_m"], ",.1f", -1),
            "SD (m)": _cells(summary["sd_m"], ",.1f"),
            "Median (m)": _marked(summary["median_m"], ",.1f", -1),
            "R²": _cells(np.where(order == 0, np.nan, summary["r2_distance"]), ".2f"),
            OVERLAP: _marked(summary["overlap"], ".3f", 1),
            "SD": _cells(summary["overlap_sd"], ".3f"),
            "R² of overlap": _cells(np.where(order == 0, np.nan, summary["r2_overlap"]), ".2f"),
            "In 95% radius (%)": _cells(summary["covered_pct"], ".0f"),
            "Failed": _cells(summary["failed"], ","),
            "ms per photo": _cells(summary["ms_per_photo"], ".3f"),
        }
    )
    yield paragraph(
        "Distance is to the nearest part of the true subject. Overlap is the Jaccard index of the "
        f"footprints. R² is the share of a method's squared error that {reference} does without. "
        "Where a method failed, it is scored at the mean of the cameras' positions."
    )
    yield from _maps(comparison, drawn)
    yield from _by_photos(comparison, drawn)
    yield from _significance(tables.significance(comparison))
    yield from _by_observer(comparison)
    yield _by_subject(comparison)


def _maps(comparison: Comparison, drawn: Sequence[str]) -> Iterator[str]:
    whole = np.flatnonzero(np.isinf(comparison.trials.size))
    ranked = whole[np.argsort(-comparison.scores[drawn[0]].distance[whole], kind="stable")]
    chosen = ranked[np.linspace(0, len(ranked) - 1, min(len(ranked), MAPS)).round().astype(int)]
    yield heading("Where the methods put the subjects")
    yield paragraph(
        f"{len(chosen)} of {count_of(len(whole), 'subject')} with all their photos, from the worst "
        f"for {drawn[0]} to its best. The truth is yellow, cameras are grey and north is up. A "
        "faint mark at the edge lies beyond it."
    )
    yield key(drawn)
    yield f'<div class="maps">{"".join(subject_map(comparison, i, drawn) for i in chosen)}</div>'


def _by_observer(comparison: Comparison) -> Iterator[str]:
    observers = comparison.observers
    if not observers or not len(observers["user"]):
        return
    yield heading("Observers")
    yield paragraph(
        "How far each person or station reads too high against the true subjects, and how widely "
        "its bearings scatter about that. A bias that few bearings show is drawn toward 0."
    )
    most = np.argsort(-observers["n_obs"], kind="stable")[:LISTED_SUBJECTS]
    yield table(
        {
            "Observer": [name or "all others" for name in observers["user"][most]],
            "Bearings": _cells(observers["n_obs"][most], ","),
            "Bias (°)": _cells(observers["bias"][most], "+.1f"),
            "Spread (°)": _cells(observers["spread"][most], ".1f"),
        }
    )


def _by_photos(comparison: Comparison, drawn: Sequence[str]) -> Iterator[str]:
    trials, scores = comparison.trials, comparison.scores
    sizes, samples = trials.bins()
    if len(sizes) == 1:
        return
    labels, numbers = list(map(bin_name, sizes)), tables.by_photos(comparison)
    distance, overlap = (
        dict(zip(scores, numbers[name].reshape(len(scores), -1))) for name in ("mean_m", "overlap")
    )
    yield heading("By number of photos")
    lines = {name: distance[name] for name in drawn}
    yield line_chart(labels, lines, PHOTOS, f"{DISTANCE}, lower is better", logarithmic=True)
    lines = {name: overlap[name] for name in drawn}
    if not np.isnan(list(lines.values())).all():
        yield line_chart(labels, lines, PHOTOS, f"{OVERLAP}, higher is better")
    yield paragraph(
        f"The charts show {drawn[0]} and the closest other methods, and the table all. A subject "
        "is left out of the bins for which it has too few photos."
    )
    names = sorted(scores, key=lambda name: scores[name].distance.mean())
    columns = {"Photos": ["Subjects", "Samples", *(f"{name} (m)" for name in names)]}
    for index, size in enumerate(sizes):
        subjects = len(np.unique(trials.subject[trials.size == size]))
        means = np.array([distance[name][index] for name in names])
        columns[labels[index]] = [
            f"{subjects:,}",
            f"{samples[index]:,}",
            *_marked(means, ",.1f", -1),
        ]
    yield table(columns)


def _significance(tests: Columns) -> Iterator[str]:
    if not len(tests["z"]):
        return
    reference = tests["reference"][0]
    yield heading(f"Is {reference} really different?")
    yield paragraph(
        "Two-sided Mann-Whitney tests with Bonferroni's correction. An effect r of 0.1 is small "
        "and one of 0.5 large. Samples of one subject are not independent, so the p-values are "
        "too small where subjects are sampled repeatedly: set REPEATS to 0 for a strict test."
    )
    verdicts = np.where(tests["z"] < 0, "better", "worse")
    yield table(
        {
            "Against": tests["method"].tolist(),
            "Measure": tests["measure"].tolist(),
            f"{reference} is": np.where(
                tests["p_adjusted"] < SIGNIFICANCE, verdicts, "not clearly different"
            ).tolist(),
            "U": _cells(tests["u"], ",.0f"),
            "z": _cells(tests["z"], ".2f"),
            "p, corrected": ["< 0.001" if p < 0.001 else f"{p:.3f}" for p in tests["p_adjusted"]],
            "Effect r": _cells(tests["effect_r"], ".2f"),
        }
    )


def _by_subject(comparison: Comparison) -> str:
    trials = comparison.trials
    whole = np.flatnonzero(np.isinf(trials.size))
    reference = next(iter(comparison.scores.values()))
    worst = whole[np.argsort(-reference.distance[whole], kind="stable")[:LISTED_SUBJECTS]]
    names = trials.dataset.observations.group_names
    columns = {
        "Subject": [names[group] or "(unnamed)" for group in trials.subject[worst]],
        "Photos": _cells(trials.photos[worst], ","),
        **{name: _cells(own.distance[worst], ",.1f") for name, own in comparison.scores.items()},
    }
    title = f"Distance (m) for {count_of(len(worst), 'subject')} with all photos, the worst first"
    return folded(title, table(columns))


def _tuning(tuning: Tuning) -> Iterator[str]:
    coordinates, footprints, test = tuning.split
    yield paragraph(
        f"The subjects were split at random: {coordinates:,} to tune the estimates, "
        f"{footprints:,} to tune the footprints' threshold, and {test:,} to test the result."
    )
    yield heading("Best settings")
    yield table(
        {
            "Method": [winner.method for winner in tuning.winners],
            "Settings": [str(winner.settings) for winner in tuning.winners],
            "From": [
                "the search" if winner is searched else "the defaults"
                for winner, searched in zip(tuning.winners, tuning.searched)
            ],
        }
    )
    for winner, searched in zip(tuning.winners, tuning.searched):
        if winner is not searched:
            yield paragraph(
                f"For {winner.method} the search ended on {searched.settings}, which did no better "
                "than the defaults on the subjects kept back."
            )
    yield heading("Tuned and default settings on the subjects kept back")
    yield from _comparison(tuning.test)
    for ranking in tuning.rankings:
        yield from _ranking(ranking)


def _ranking(ranking: SettingsRanking) -> Iterator[str]:
    order, labels = ranking.order(), list(map(bin_name, ranking.sizes))
    is_overlap = ranking.measure == "overlap"
    yield heading(f"The search: {ranking.method}, by {ranking.measure}")
    if is_overlap:
        thresholds = [f"{settings.threshold:g}" for settings in ranking.candidates]
        lines = {f"{label} photos": row for label, row in zip(labels, ranking.means)}
        yield line_chart(thresholds, lines, "THRESHOLD", OVERLAP)
    yield paragraph(
        f"{OVERLAP if is_overlap else DISTANCE} by number of photos, best settings first. Each "
        "bin ranks the settings, and has a say in proportion to its samples."
    )
    columns: Mapping[str, Sequence[str]] = {
        "Rank": [str(rank + 1) for rank in range(len(order))],
        **_settings([ranking.candidates[index] for index in order]),
        **{
            label: _marked(row[order], ".3f" if is_overlap else ",.1f", 1 if is_overlap else -1)
            for label, row in zip(labels, ranking.means)
        },
    }
    yield table({title: cells[:LISTED_SETTINGS] for title, cells in columns.items()})
    yield folded(f"All {len(order)} settings", table(columns))
    if len(labels) > 1:
        tau, p = ranking.agreement()
        stars = (p < 0.05).astype(int) + (p < 0.01) + (p < 0.001)
        agreement = {
            labels[j]: [
                number(tau[i, j], ".2f") + "*" * stars[i, j] for i in range(len(labels) - 1)
            ]
            for j in range(1, len(labels))
        }
        title = "Kendall's τ between the bins' rankings (* p < 0.05, ** 0.01, *** 0.001)"
        yield folded(title, table({"Photos": labels[:-1], **agreement}))


def _settings(candidates: Sequence[Settings]) -> dict[str, list[str]]:
    """A column for each setting that varies."""
    return {
        name.upper(): _cells(values, "g")
        for name, values in tables.settings(candidates).items()
        if np.ptp(values) > 0
    }


def _cells(values: Floats | Integers, form: str) -> list[str]:
    return [number(value, form) for value in values.tolist()]


def _marked(values: Floats, form: str, better: int) -> list[str]:
    """Cells with the best in bold: the highest if `better` is 1, the lowest if it is -1."""
    best = np.fmax.reduce(better * values)
    cells = zip(_cells(values, form), better * values)
    return [Strong(cell) if value == best else cell for cell, value in cells]
