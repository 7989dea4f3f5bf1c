"""What `locate` adds for fixes of tracked individuals: their colours, and home ranges."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ...core.job import Job
from ...core.locate.settings import COMBINATIONS
from ...core.reading.names import INDIVIDUAL_NAMES
from ..framework import parameters as p
from ..framework.call import Call
from ..framework.resources import tr
from ..styles.seasons import ranges_style, season_style

if TYPE_CHECKING:
    from ...core.arrays import Objects
    from ...core.locate.result import Located
    from ..inputs.layers import Layer, Rows
    from ..styles.apply import Style


def settings() -> list[p.Parameter]:
    return [
        p.choice(
            "COMBINE",
            tr("How groups share the density"),
            tr(
                "maximum gives each subject a peak of 1. sum gives a utilisation density, in "
                "which each fix has the same mass, spread by its own uncertainty."
            ),
            COMBINATIONS,
            COMBINATIONS[0],
            optional=True,
        ),
        p.field(
            "INDIVIDUAL_FIELD",
            tr("Individual"),
            tr(
                "The animal of each fix, for colours and home ranges. If empty, a field named "
                "individual or animal is used."
            ),
        ),
        p.number(
            "BANDWIDTH",
            tr("Bandwidth of home ranges (metres)"),
            tr("The kernel's standard deviation. If unset, each individual's reference bandwidth."),
        ),
    ]


def ranges() -> p.Parameter:
    help = tr("The 50% and 95% kernel ranges of each individual that has five located fixes.")
    return p.sink("RANGES", tr("Home ranges"), help, p.POLYGONS, usual=False)


def individual_field(layer: Layer) -> str | None:
    return layer.field("INDIVIDUAL_FIELD") or layer.field_named(*INDIVIDUAL_NAMES)


def individuals(rows: Rows) -> Objects | None:
    return rows.columns.get(individual_field(rows.layer) or "")


def fixes_style(rows: Rows) -> Style | None:
    """The style of a season, if the layer names individuals."""
    field = individual_field(rows.layer)
    return partial(season_style, field, _names(rows)) if field else None


def write_ranges(call: Call, located: Located, rows: Rows, job: Job) -> None:
    if call.is_set("RANGES"):
        from ...core.results.ranges import range_table
        from ..outputs.sinks import write_layer

        table = range_table(located, individuals(rows), call.number("BANDWIDTH"), job.part(0, 0.9))
        style, job = partial(ranges_style, _names(rows)), job.part(0.9, 1)
        write_layer(call, "RANGES", *table[:3], crs=rows.layer.crs, style=style, job=job)


def _names(rows: Rows) -> list[str]:
    """All individuals in one order, so that each has one colour on every layer."""
    from ...core.reading.columns import read_names

    column = individuals(rows)
    return [] if column is None else sorted(filter(None, read_names(column)[1]))
