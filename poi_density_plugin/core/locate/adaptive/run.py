"""The adaptive method from end to end."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import Callable, TypeVar

import numpy as np

from ...arrays import Floats
from ...bearings.posterior import CELLS, THRESHOLD, Posterior
from ...bearings.stated import relative_variance
from ...geodesy import Frame
from ...job import SERIAL_JOB, Job
from ...observations import Observations
from ...surface.patch import Patch
from ..result import Location
from ..settings import Settings, Wanted
from .fit import Fit, fit
from .learning import learn
from .regimes import Table
from .verdict import weaknesses
from .views import Views, batches

Result = TypeVar("Result")

#: Thousands of groups share this many cells of density, but each has at least the second across.
ALL_CELLS, FEWEST_CELLS = 1e7, 36
#: A group with more views than this runs in the calling thread, where a cancel can reach it.
LARGE_GROUP = 4_000


def each_fit(
    function: Callable[[Fit], list[Result]],
    observations: Observations,
    settings: Settings,
    job: Job,
) -> list[Result]:
    """Learn from the layer, fit every group, and give `function`'s result for each group.

    `function` takes a batch's `Fit` and runs in the workers, so it must pickle.
    """
    groups = batches(observations, settings, job)
    fixed = None if settings.sigma_azimuth is None else math.radians(settings.sigma_azimuth)
    has_ranges = not all(np.isnan(views.log_range).all() for views in groups)
    table = Table.first(fixed, relative_variance(observations)[1], has_ranges)
    learning = max(0.05, min(0.6, 3000 / len(observations)))
    lesson = learn(groups, table, settings.max_distance, job.part(0, learning))

    work = partial(_fit_batch, function, partial(fit, lesson, settings.max_distance))
    small = [views for views in groups if views.x.shape[1] <= LARGE_GROUP]
    large, split = groups[len(small) :], learning + (1 - learning) * len(small) / len(groups)
    done = list(job.part(learning, split).map(work, small))
    done += [work(views, job) for views in job.part(split, 1).steps(large)]

    spread, blur, stray, distance = np.median(np.concatenate([facts for facts, _ in done]), axis=0)
    job.log(
        f"Learned from the layer: compass spread {math.degrees(spread):.2g}°, stray share "
        f"{stray:.0%}, viewing distance {distance:,.0f} m, and {blur:,.1f} m for the subject's "
        "size and the cameras' position error together."
    )
    results = [result for _, batch in done for result in batch]
    return [results[i] for i in np.argsort(np.concatenate([views.group for views in groups]))]


def _fit_batch(
    function: Callable[[Fit], list[Result]],
    fitter: Callable[[Views, Job], Fit],
    views: Views,
    job: Job = SERIAL_JOB,
) -> tuple[Floats, list[Result]]:
    fitted = fitter(views, job)
    regime, metres = fitted.regime, fitted.distance * views.scale
    facts = np.column_stack([regime.spread, regime.blur * metres, regime.stray, metres])
    return facts, function(fitted)


def locate(
    observations: Observations, settings: Settings, wanted: Wanted, job: Job
) -> list[Location]:
    across = min(max(math.sqrt(ALL_CELLS / len(observations.group_names)), FEWEST_CELLS), CELLS)
    return each_fit(partial(_locations, settings, wanted, across), observations, settings, job)


def posteriors(fitted: Fit) -> Iterator[Posterior]:
    """Each group's posterior in metres."""
    views = fitted.views
    sizes = fitted.subject_radius()
    for i, scale in enumerate(views.scale.tolist()):
        frame = Frame(float(views.longitude[i]), float(views.latitude[i]))
        edges = fitted.mesh.edges[i] * scale
        yield Posterior(frame, float(views.turn[i]), edges, fitted.mass[i], float(sizes[i] * scale))


def _locations(settings: Settings, wanted: Wanted, across: float, fitted: Fit) -> list[Location]:
    views, radius = fitted.views, fitted.radius()
    point = fitted.estimate @ np.array([1, 1j]) * views.scale * np.exp(1j * views.turn)
    longitude, latitude = Frame(views.longitude, views.latitude).unproject(point.real, point.imag)
    threshold = THRESHOLD if settings.threshold is None else settings.threshold
    locations = []
    for i, (posterior, reason) in enumerate(zip(posteriors(fitted), weaknesses(fitted, radius))):
        footprint, patches, probability = None, [], None
        if wanted.footprint or wanted.density:
            grid = posterior.grid(settings.cell_size, across)
            footprint = posterior.footprint(grid, threshold) if wanted.footprint else None
            patches = [Patch(grid, partial(posterior.density, grid))] * wanted.density
        if wanted.probability:
            probability = fitted.probability[i, np.unique(views.row[i], return_index=True)[1]]
        locations.append(
            Location(
                "weak" if reason else "located",
                float(longitude[i]),
                float(latitude[i]),
                reason,
                float(radius[i] * views.scale[i]),
                footprint,
                posterior.region() if wanted.uncertainty else None,
                patches,
                probability,
            )
        )
    return locations
