"""The small print of a tourist map."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ...core.files import replacing
from ...core.tourist.sights import Sight
from ..framework.resources import tr
from ..styles.landmarks import text_width

CREDIT_POINTS = 5.5
#: More would squeeze the maps, so longer credits go into a file beside the page.
MOST_LINES = 12


def credit_lines(sights: Sequence[Sight], width: float, file: Path) -> tuple[list[str], bool]:
    """The photo credits in lines of `width` millimetres, and whether they need `file` as well."""
    drawn = [sight for sight in sights if sight.picture]
    if not drawn:
        return [], False
    lines = wrap(_credits(drawn), width)
    if len(lines) <= MOST_LINES:
        return lines, False
    short = wrap(_credits(drawn, first_only=True), width)[: MOST_LINES - 1]
    return [*short, tr("Every photographer is named in {}.").format(file.name)], True


def write_credits(sights: Sequence[Sight], file: Path) -> None:
    lines = [f"{sight.label}: {'; '.join(sight.credits)}\n" for sight in sights if sight.credits]
    with replacing(file) as draft:
        draft.write_text("".join(lines), encoding="utf-8")


def _credits(sights: Sequence[Sight], first_only: bool = False) -> str:
    entries = [tr("Photo credits. The icons are adapted from photos.")]
    for sight in sights:
        names = "; ".join(sight.credits)
        if first_only and len(sight.credits) > 1:
            names = tr("{} and {} more").format(sight.credits[0], len(sight.credits) - 1)
        if names:
            entries.append(f"{sight.label}: {names}.")
    if unknown := [sight.label for sight in sights if not sight.credits]:
        entries.append(tr("No author is recorded for {}.").format(", ".join(unknown)))
    return " ".join(entries)


def wrap(text: str, width: float) -> list[str]:
    """The small print's lines, broken at spaces."""
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", CREDIT_POINTS) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
