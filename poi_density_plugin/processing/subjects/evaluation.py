"""What compare and tune share: their inputs, and reading them as landmarks."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Callable

from ...core.errors import InputError
from ...core.job import Job
from ..framework import parameters as p
from ..framework.call import Call
from ..framework.resources import tr
from ..inputs import observation_parameters as observed

if TYPE_CHECKING:
    from ...core.arrays import Objects
    from ...core.evaluate.dataset import Dataset
    from ...core.evaluate.trials import Design


def inputs() -> list[p.Parameter]:
    return [
        observed.points(),
        *observed.fields("AZIMUTH", "GROUP", "USER"),
        p.source(
            "TRUTH",
            tr("True subjects"),
            tr("The known footprint or position of each subject, in any CRS."),
            p.ANY_GEOMETRY,
        ),
        p.field(
            "TRUTH_FIELD",
            tr("Name of each true subject"),
            tr(
                "Pairs subjects with groups. If empty, a field named like the group field, or "
                "else name, is used. When selecting by tags, it may list several names split by "
                "semicolons."
            ),
            "TRUTH",
        ),
    ]


def advanced_inputs() -> list[p.Parameter]:
    return [
        p.text(
            "SAMPLE_SIZES",
            tr("Numbers of photos to try"),
            tr("Random samples of these sizes are drawn from each subject that has enough."),
            "5, 10, 20, 30, 40, 60, 80, 100, 200",
        ),
        p.number(
            "REPEATS",
            tr("Samples of each size"),
            tr("With 0, each subject is tried only once, with all its observations."),
            5,
            maximum=50,
            integer=True,
        ),
        seed(),
        p.field(
            "TAGS_FIELD",
            tr("Tags, to select photos by name"),
            tr(
                "Instead of a group field: a photo belongs to each nearby subject whose name is "
                "among its tags, ignoring case, accents and spaces."
            ),
        ),
        p.number(
            "SEARCH_RADIUS",
            tr("Furthest tagged photo (metres)"),
            tr("When selecting by tags: how far from its subject a photo may be."),
            2500,
        ),
        p.number(
            "MIN_USERS",
            tr("Fewest photographers"),
            tr("When selecting by tags: subjects with fewer are left out."),
            4,
            minimum=1,
            integer=True,
        ),
        *observed.fields("WEIGHT", "AZIMUTH_ERROR", "POSITION_ERROR", "FOV", "DISTANCE", "TIME"),
        *observed.north(),
        observed.user_cap(),
    ]


def seed() -> p.Parameter:
    help = tr("The same seed gives the same result.")
    return p.number("SEED", tr("Random seed"), help, 0, integer=True)


def report() -> p.Parameter:
    help = tr("One page with the tables and charts, which needs no other file.")
    return p.file_output("REPORT", tr("Report"), help, tr("HTML files (*.html)"))


def read_design(call: Call) -> Design:
    from ...core.evaluate.trials import Design, parse_sizes

    sizes = parse_sizes(call.text("SAMPLE_SIZES"))
    return Design(sizes, call.integer("REPEATS"), call.integer("SEED"))


def pair_with_truth(call: Call, needs_azimuth: bool, job: Job) -> Dataset:
    """Read INPUT and TRUTH, pair them, and write REJECTED."""
    from ...core.evaluate.dataset import match_groups, select_by_tags
    from ..inputs.observations import read_observations

    by_tags, by_group = call.is_set("TAGS_FIELD"), call.is_set("GROUP_FIELD")
    if by_tags and by_group:
        raise InputError(tr("Choose GROUP_FIELD or TAGS_FIELD to pair the photos, not both."))
    geometries, names = _read_truth(call, by_tags or by_group, job.part(0, 0.1))
    read = read_observations(call, job.part(0.1, 0.8), needs_azimuth=needs_azimuth)
    read.write_rejected(call, job.part(0.8, 0.9))
    if not by_tags:
        return match_groups(read.observations, geometries, names, job.part(0.9, 1))
    limits = call.real("SEARCH_RADIUS"), call.integer("MIN_USERS")
    return select_by_tags(read.observations, geometries, names, *limits, job.part(0.9, 1))


def _read_truth(call: Call, is_named: bool, job: Job) -> tuple[Objects, list[str | None]]:
    from ...core.evaluate.dataset import subject_names
    from ..inputs.layers import Layer

    layer = Layer(call, "TRUTH")
    layer.transform()
    if not is_named:
        geometries = layer.read_geometries([], job)[1]
        if len(geometries) > 1:
            message = tr("TRUTH has {} subjects: choose GROUP_FIELD or TAGS_FIELD to pair them.")
            raise InputError(message.format(len(geometries)))
        return geometries, [None] * len(geometries)
    field = layer.field("TRUTH_FIELD") or layer.field_named(
        call.text("GROUP_FIELD").lower(), "name"
    )
    if field is None:
        message = tr("Choose the field that names the true subjects (TRUTH_FIELD), out of: {}.")
        raise InputError(message.format(", ".join(layer.fields.names())))
    job.log(tr("Reading the true subjects' names from the field {!r}.").format(field))
    rows, geometries = layer.read_geometries([field], job)
    return geometries, subject_names(rows.columns[field], rows.feature_ids)


def write_report(call: Call, write: Callable[[Path], None]) -> None:
    if call.is_set("REPORT"):
        path = call.value("FileOutput", "REPORT")
        write(Path(path))
        call.results["REPORT"] = path
