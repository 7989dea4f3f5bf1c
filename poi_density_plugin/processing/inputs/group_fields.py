"""The input's fields that have one value within every group, such as the animal of a fix."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from qgis.core import QgsFeatureRequest, QgsField

from ...core.arrays import Integers
from ...core.job import SERIAL_JOB, Job
from ...core.observations import Observations
from ...core.results.table import is_constant, sample_rows
from ..compat import is_nested
from .layers import PLAIN, Rows

#: So many features are looked at first. That rules out most fields before they are read in full.
PROBE = 500


class GroupFields(NamedTuple):
    fields: list[QgsField]
    #: For each group, its values as QGIS gave them.
    values: list[list[Any]]

    def of(self, groups: Any) -> GroupFields:
        return GroupFields(self.fields, [self.values[group] for group in groups.tolist()])


def read_group_fields(
    rows: Rows, observations: Observations, skipped: Collection[str], job: Job
) -> GroupFields:
    """All such fields but the `skipped`. Only the rows of `observations` count."""
    layer, chosen = rows.layer, observations.row
    names = [n for n in _likely(rows, chosen, observations.group) if n not in skipped]
    columns = dict(rows.columns)
    if unread := [name for name in names if name not in columns]:
        again = layer.read_points(unread, job.part(0, 0.7))[0]
        order = np.argsort(again.feature_ids)  # a database may answer in another order
        place = order[np.searchsorted(again.feature_ids[order], rows.feature_ids)]
        columns |= {name: values[place] for name, values in again.columns.items()}
    names = [name for name in names if is_constant(columns[name][chosen], observations.group)]
    indices, samples = [layer.fields.indexOf(name) for name in names], sample_rows(observations)
    fields = [layer.fields.at(index) for index in indices]
    cells = [columns[name][samples].tolist() for name in names]
    if any(map(is_nested, fields)) or not all(PLAIN.issuperset(map(type, own)) for own in cells):
        values: list[Any] = [None] * len(samples)
        for group, _, attributes in layer.copies(rows.feature_ids[samples], len(rows.feature_ids)):
            values[group] = [attributes[index] for index in indices]
    else:  # no need to go through the layer again
        values = [[None if v != v else v for v in own] for _, *own in zip(samples, *cells)]
    nothing = [None] * len(names)
    return GroupFields(
        fields, [own if own and row >= 0 else nothing for own, row in zip(values, samples)]
    )


def _likely(rows: Rows, chosen: Integers, group: Integers) -> list[str]:
    """The fields that the first features do not rule out."""
    group_of = dict(zip(rows.feature_ids[chosen[:PROBE]].tolist(), group[:PROBE].tolist()))
    names = rows.layer.fields.names()
    firsts: dict[int, list[Any]] = {}
    likely = set(range(len(names)))
    features = rows.layer.features(QgsFeatureRequest().setLimit(PROBE), SERIAL_JOB)
    for feature in features:
        if feature.id() in group_of:
            own = feature.attributes()
            first = firsts.setdefault(group_of[feature.id()], own)
            likely = {i for i in likely if own[i] == first[i] or own[i] != own[i]}
    return [names[index] for index in sorted(likely)]
