"""The inputs that finding landmarks takes, alone or on the way to a map."""

from __future__ import annotations

from ..framework import parameters as p
from ..framework.resources import tr
from ..inputs import observation_parameters as observed

#: Width and height in millimetres.
PAPERS = {"A4": (210.0, 297.0), "A3": (297.0, 420.0), "Letter": (215.9, 279.4)}


def photos() -> list[p.Parameter]:
    tags, user = observed.fields("TAGS", "USER")
    tags.setFlags(tags.flags() & ~p.Parameter.Flag.FlagOptional)
    return [p.source("INPUT", tr("Photos"), tr("A point for each photo."), p.POINTS), tags, user]


def advanced() -> list[p.Parameter]:
    return p.advanced(
        p.number(
            "MIN_USERS",
            tr("Fewest photographers of a landmark"),
            tr("How many must agree on a tag. In one person's collection, photos count instead."),
            3,
            minimum=2,
            integer=True,
        ),
        *observed.fields("AZIMUTH", "TIME"),
        *observed.north(),
    )
