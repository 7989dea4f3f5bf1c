"""From groups of photos to one icon for each."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import InputError, LimitError
from ...files import make_folder
from ...job import DEFAULT_JOB, Job
from .drawing import draw_single, draw_view
from .features import MATCH_SIDE
from .files import file_stem, write_png
from .imaging import opencv
from .loading import load
from .selection import PhotoColumns, chosen_row, read_group
from .views import ImageGraph, ViewCluster, attenuation

#: β of equation 3.
CLUSTERABILITY_POWER = 0.5
#: The most photos of one group that may be matched, which takes about a gigabyte.
PHOTO_LIMIT = 2_000
#: The sides an icon may have, in pixels.
MIN_SIZE, MAX_SIZE = 16, 1_024
#: Views whose canonical photos are kept with the steps, to choose another from.
VIEWS_SHOWN = 5
#: For the progress bar: drawing takes as long as reading and matching this many photos.
DRAWING_WORK = 10

#: The values of `Icon.status`.
CONSENSUS, SINGLE, FAILED = "consensus", "single", "failed"


@dataclass(frozen=True)
class Options:
    """What a caller may set."""

    #: The side of the square icon in pixels.
    size: int = 256
    #: Which view cluster to draw (1 is the best), and exceptions to that by group name.
    view: int = 1
    group_views: Mapping[str, int] = field(default_factory=dict)
    #: By group name, the photo to take as canonical instead: its path, or the end of that.
    group_photos: Mapping[str, str] = field(default_factory=dict)
    #: Also write the intermediate images.
    keep_steps: bool = False
    #: A larger group is sampled, taking from each photographer in turn.
    max_photos: int = 300
    #: Match every pair of photos instead of a shortlist.
    exhaustive: bool = False

    def __post_init__(self) -> None:
        if not MIN_SIZE <= self.size <= MAX_SIZE:
            raise InputError(f"SIZE must be {MIN_SIZE} to {MAX_SIZE} pixels, not {self.size}.")
        if min([self.view, *self.group_views.values()]) < 1:
            raise InputError("Views are numbered from 1, which is the best.")
        if self.max_photos < 1:
            raise InputError(f"MAX_PHOTOS must be 1 or more, not {self.max_photos}.")
        if self.max_photos > PHOTO_LIMIT:
            raise LimitError(f"MAX_PHOTOS can be {PHOTO_LIMIT} at most, not {self.max_photos}.")


@dataclass(frozen=True)
class Icon:
    """One group's result. Rows are positions in the sequences given to `make_icons`."""

    group: str | None
    #: `CONSENSUS`; `SINGLE` where photos match too little; `FAILED` where none can be read.
    status: str
    #: Why the result is not what was asked for, or "".
    reason: str
    #: The square RGBA PNG, and the canonical photo's path as given.
    icon: Path | None = None
    canonical: str | None = None
    #: The view drawn (1 is the best), and the rows of its cluster, canonical first.
    view: int = 0
    view_rows: tuple[int, ...] = ()
    #: The photos read and compared.
    n_photos: int = 0
    #: Ω of equation 3. It is 0 where no photos match.
    importance: float = 0.0
    #: The distinct credits of the photos blended into the icon, the canonical one's first.
    credits: tuple[str, ...] = ()
    #: The reason for each row left out.
    skipped: Mapping[int, str] = field(default_factory=dict)

    @property
    def n_views(self) -> int:
        """The number of photos in the view cluster."""
        return len(self.view_rows)

    @property
    def credit(self) -> str:
        return "; ".join(self.credits)


DEFAULT_OPTIONS = Options()


def make_icons(
    paths: Sequence[str | Path | None],
    groups: Sequence[str | None] | None = None,
    users: Sequence[str | None] | None = None,
    importances: Sequence[float | None] | None = None,
    credits: Sequence[str | None] | None = None,
    *,
    indoor: Sequence[bool] | None = None,
    folder: str | Path,
    options: Options = DEFAULT_OPTIONS,
    job: Job = DEFAULT_JOB,
) -> list[Icon]:
    """An icon for each group, in order of first appearance. The sequences have a row per photo.

    A group's ω is the largest of its `importances`, or 1 if it has none. Unusable photos are
    skipped and counted, and so are `indoor` ones unless too few would remain. Raises
    `MissingPackageError` at once if OpenCV is not installed.
    """
    opencv()
    columns = (groups, users, importances, credits, indoor)
    if any(column is not None and len(column) != len(paths) for column in columns):
        raise InputError("Every sequence beside the paths needs one value for each path.")
    rows_of: dict[str | None, list[int]] = {}
    for row in range(len(paths)):
        rows_of.setdefault(None if groups is None else groups[row], []).append(row)
    if unknown := [name for name in options.group_views if name not in rows_of]:
        raise InputError(f"A view was chosen for “{unknown[0]}”, but no group has that name.")
    given = {name: _importance(importances, rows) for name, rows in rows_of.items()}
    table = PhotoColumns([str(path or "") for path in paths], users, credits, indoor)
    wishes = {
        name: chosen_row(name, wish, rows_of.get(name or None), table.paths)
        for name, wish in options.group_photos.items()
    }
    target = make_folder(folder)

    icons = []
    parts = job.parts([_work(rows, options) for rows in rows_of.values()])
    for (name, rows), part in zip(rows_of.items(), parts):
        icon = _make_icon(name, rows, wishes.get(name or ""), table, target, options, part)
        icons.append(replace(icon, importance=given[name] * icon.importance))
        if icon.reason:
            job.warn(f"{name}: {icon.reason}." if name else f"Icon: {icon.reason}.")
    if skipped := [reason for icon in icons for reason in icon.skipped.values()]:
        job.warn(f"{len(skipped):,} of {len(paths):,} photos were left out: {_tally(skipped)}.")
    return icons


def require_any(icons: Sequence[Icon]) -> None:
    """Raise an error with the counts by reason if no group has an icon."""
    if not icons:
        raise InputError("There are no photos to make icons from.")
    if all(icon.status == FAILED for icon in icons):
        reasons = [reason for icon in icons for reason in icon.skipped.values()]
        raise InputError(f"None of the {len(reasons):,} photos can be used: {_tally(reasons)}.")


def _importance(importances: Sequence[float | None] | None, rows: list[int]) -> float:
    """ω of equation 3."""
    given = [] if importances is None else [importances[row] for row in rows]
    known = [float(value) for value in given if value is not None and not math.isnan(value)]
    if wrong := [value for value in known if not 0 <= value < math.inf]:
        raise InputError(f"An importance must be a finite number, 0 or more, not {wrong[0]:g}.")
    return max(known, default=1.0)


def _work(rows: list[int], options: Options) -> int:
    return DRAWING_WORK + min(len(rows), options.max_photos)


def _tally(reasons: Sequence[str]) -> str:
    return "; ".join(f"{reason} ({count:,})" for reason, count in Counter(reasons).most_common())


def _make_icon(
    name: str | None,
    rows: list[int],
    wish: int | None,
    table: PhotoColumns,
    folder: Path,
    options: Options,
    job: Job,
) -> Icon:
    """One group's icon, with the importance that it would have if ω were 1."""
    drawing_starts = 1 - DRAWING_WORK / _work(rows, options)
    matching = job.part(0, drawing_starts)
    read, skipped = read_group(rows, wish, table, options.max_photos, matching.part(0, 0.6))
    if wish is not None and wish in skipped:
        raise InputError(f"The photo chosen for “{name}” cannot be used: {skipped[wish]}.")
    if not read:
        reason = f"no photo can be used: {_tally(list(skipped.values()))}"
        return Icon(name, FAILED, reason, skipped=skipped)
    rows, photos = list(read), list(read.values())
    paths = [table.paths[row] for row in rows]
    users = None if table.users is None else [table.users[row] for row in rows]
    factors = attenuation(users, len(rows))
    graph = ImageGraph(photos, factors, matching.part(0.6, 0.8), options.exhaustive)

    asked = options.group_views.get(name or "", options.view)
    wanted = max(asked, VIEWS_SHOWN if options.keep_steps else 1)
    views = list(itertools.islice(graph.views(matching.part(0.8, 1)), wanted))
    number = min(asked, len(views))
    if wish is not None:
        # The choice changes the picture, and not how important the landmark is.
        view, number = graph.view_from(rows.index(wish), matching.part(1, 1)), 0
        view = replace(view, score=views[0].score if views else 0.0)
        if view.matches:
            drawing = draw_view(paths, photos, view, options.size, job.part(drawing_starts, 1))
        else:
            drawing = draw_single(paths, photos, options.size, view.canonical)
        reason = "too few photos match the chosen one for a cut-out" * (len(drawing.used) == 1)
    elif views:
        view = views[number - 1]
        drawing = draw_view(paths, photos, view, options.size, job.part(drawing_starts, 1))
        notes = []
        if number < asked:
            notes.append(f"there is no view {asked}, so view {number} is drawn")
        if len(drawing.used) == 1:
            notes.append("the photos share too little for a cut-out, so the icon is a single photo")
        reason = "; ".join(notes)
    else:
        drawing = draw_single(paths, photos, options.size)
        view = ViewCluster(drawing.used[0], {}, 0.0)
        reason = "no two photos match, so the icon is the best single photo"
        reason = reason if len(rows) > 1 else "the icon is the only usable photo"

    stem = file_stem(name, drawing.icon)
    if options.keep_steps:
        steps = folder / f"{stem}-steps"
        for step, image in drawing.steps().items():
            write_png(steps, step, image)
        for rank, each in enumerate(views, 1):
            write_png(steps, f"view-{rank}", load(paths[each.canonical], MATCH_SIDE))
    credits = [table.credits[rows[photo]] for photo in drawing.used if table.credits is not None]
    return Icon(
        name,
        CONSENSUS if len(drawing.used) > 1 else SINGLE,
        reason,
        icon=write_png(folder, stem, drawing.icon),
        canonical=paths[view.canonical],
        view=number,
        view_rows=tuple(rows[photo] for photo in (view.canonical, *view.matches)),
        n_photos=len(rows),
        importance=view.score * graph.clusterability**CLUSTERABILITY_POWER,
        credits=tuple(dict.fromkeys(credit for credit in credits if credit)),
        skipped=skipped,
    )
