"""Known subjects that are named as individuals, such as a test beacon with many fixes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ..arrays import Objects
from ..locate.settings import Settings
from ..observations import Observations
from ..reading.columns import read_names


def with_known_individuals(
    settings: Settings, observations: Observations, individual: Objects | None
) -> Settings:
    """`settings`, in which a known name that is an individual's stands for each of its groups.

    `individual` is a column of the table that was read. A group's own name comes first.
    """
    known: Mapping[str | None, tuple[float, float]] = settings.known or {}
    if not known or individual is None:
        return settings
    codes, names = read_names(individual[observations.row])
    pairs = set(zip(observations.group.tolist(), codes.tolist()))
    owners = {observations.group_names[group]: names[code] for group, code in sorted(pairs)}
    if len(owners) < len(pairs):  # the groups are not fixes of one individual each
        return settings
    beacons = {owner for owner in owners.values() if owner in known and owner not in owners}
    places = {group: known[owner] for group, owner in owners.items() if owner in beacons}
    return replace(settings, known=places | {k: v for k, v in known.items() if k not in beacons})
