"""The HTML report of a comparison."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...messages import count_of
from ...results.table import Columns
from .. import tables
from ..compare import Comparison
from ..trials import bin_name
from .charts import line_chart
from .maps import key, subject_map
from .page import cells, folded, heading, marked, paragraph, table, write_page

#: Subjects listed by name.
LISTED_SUBJECTS = 200
#: More lines or marks than this cannot be told apart.
DRAWN_METHODS, MAPS = 5, 12
SIGNIFICANCE = 0.05
DISTANCE, OVERLAP, PHOTOS = "Mean distance (m)", "Mean overlap", "Photos of each subject"


def write_comparison(path: Path, comparison: Comparison) -> None:
    write_page(path, "Comparison of methods", comparison_parts(comparison))


def comparison_parts(comparison: Comparison) -> Iterator[str]:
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
            "Inside (%)": marked(
                summary["inside_pct"] if has_areas else summary["mean_m"] * np.nan, ".1f", 1
            ),
            DISTANCE: marked(summary["mean_m"], ",.1f", -1),
            "SD (m)": cells(summary["sd_m"], ",.1f"),
            "Median (m)": marked(summary["median_m"], ",.1f", -1),
            "R²": cells(np.where(order == 0, np.nan, summary["r2_distance"]), ".2f"),
            OVERLAP: marked(summary["overlap"], ".3f", 1),
            "SD": cells(summary["overlap_sd"], ".3f"),
            "R² of overlap": cells(np.where(order == 0, np.nan, summary["r2_overlap"]), ".2f"),
            "In 95% radius (%)": cells(summary["covered_pct"], ".0f"),
            "Failed": cells(summary["failed"], ","),
            "ms per photo": cells(summary["ms_per_photo"], ".3f"),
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
            "Bearings": cells(observers["n_obs"][most], ","),
            "Bias (°)": cells(observers["bias"][most], "+.1f"),
            "Spread (°)": cells(observers["spread"][most], ".1f"),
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
            *marked(means, ",.1f", -1),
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
            "U": cells(tests["u"], ",.0f"),
            "z": cells(tests["z"], ".2f"),
            "p, corrected": ["< 0.001" if p < 0.001 else f"{p:.3f}" for p in tests["p_adjusted"]],
            "Effect r": cells(tests["effect_r"], ".2f"),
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
        "Photos": cells(trials.photos[worst], ","),
        **{name: cells(own.distance[worst], ",.1f") for name, own in comparison.scores.items()},
    }
    title = f"Distance (m) for {count_of(len(worst), 'subject')} with all photos, the worst first"
    return folded(title, table(columns))
