"""The HTML report of a tuning."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from ...locate.settings import Settings
from .. import tables
from ..ranking import SettingsRanking
from ..trials import bin_name
from ..tune import Tuning
from .charts import line_chart
from .comparison import DISTANCE, OVERLAP, comparison_parts
from .page import cells, folded, heading, marked, number, paragraph, table, write_page

#: Settings listed before the rest are folded away.
LISTED_SETTINGS = 10


def write_tuning(path: Path, tuning: Tuning) -> None:
    write_page(path, "Tuning of methods", _tuning(tuning))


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
    yield from comparison_parts(tuning.test)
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
            label: marked(row[order], ".3f" if is_overlap else ",.1f", 1 if is_overlap else -1)
            for label, row in zip(labels, ranking.means)
        },
    }
    yield table({title: column[:LISTED_SETTINGS] for title, column in columns.items()})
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
        name.upper(): cells(values, "g")
        for name, values in tables.settings(candidates).items()
        if np.ptp(values) > 0
    }
