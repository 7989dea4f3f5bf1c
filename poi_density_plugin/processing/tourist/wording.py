"""Every phrase on the page that does not come from the data, by the key that WORDING gives it."""

from __future__ import annotations

from ...core.errors import InputError
from ..framework.call import Call
from ..framework.resources import tr


def standard_wording() -> dict[str, str]:
    return {
        "index": tr("Top sights"),
        "photographers": tr("Photographers"),
        "stars": tr("By how many people tag it:"),
        "three_stars": tr("a must"),
        "two_stars": tr("very popular"),
        "one_star": tr("popular"),
        "viewpoint": tr("Favourite viewpoint of a sight"),
        "leader": tr("Exact place"),
        "inset": tr("Enlarged area"),
        "shading": tr("Where people take photos"),
        "north": tr("N"),
        "metres": tr("m"),
        "kilometres": tr("km"),
        "base_map": tr("Base map:"),
        "credits": tr("Photo credits. The icons are adapted from photos."),
        "no_author": tr("No author is recorded for"),
        "credits_file": tr("Every photographer is named in"),
        "note": "",
    }


def read_wording(call: Call) -> dict[str, str]:
    wording = standard_wording()
    for key, text in call.pairs("WORDING"):
        if key not in wording:
            message = tr("WORDING has no phrase called {!r}. The phrases are: {}.")
            raise InputError(message.format(key, ", ".join(wording)))
        wording[key] = text
    return wording
