"""The inputs that finding landmarks takes, alone or on the way to a map."""

from __future__ import annotations

from ..framework import parameters as p
from ..framework.resources import tr
from ..inputs import observation_parameters as observed


def photos() -> list[p.Parameter]:
    tags, user = observed.fields("TAGS", "USER")
    tags.setFlags(tags.flags() & ~p.Parameter.Flag.FlagOptional)
    places = p.source(
        "PLACES",
        tr("Named places, for spelling"),
        tr("A layer such as OpenStreetMap's. It turns pragerstrase into Prager Straße."),
        p.ANY_GEOMETRY,
        optional=True,
    )
    return [
        p.source("INPUT", tr("Photos"), tr("A point for each photo."), p.POINTS),
        tags,
        user,
        places,
    ]


def viewpoints() -> p.Parameter:
    help = tr("Up to three places from which each landmark is most photographed.")
    return p.sink("VIEWPOINTS", tr("Viewpoints"), help, p.POINTS)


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
        p.field(
            "PLACES_FIELD", tr("Name of a place"), tr("If unset, a field named name."), "PLACES"
        ),
        *observed.fields("AZIMUTH", "TIME"),
        *observed.north(),
    )
