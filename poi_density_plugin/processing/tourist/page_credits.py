"""The small print of a tourist map."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from ...core.files import replacing
from ...core.tourist.sights import Sight
from .fonts import text_width

CREDIT_POINTS = 5.5
#: More would squeeze the maps, so longer credits go into a file beside the page.
MOST_LINES = 12


def credit_lines(
    sights: Sequence[Sight], width: float, wording: Mapping[str, str], file: Path | None
) -> tuple[list[str], bool]:
    """The photo credits in lines of `width` millimetres, and whether they need `file` as well."""
    drawn = [sight for sight in sights if sight.picture]
    if not drawn:
        return [], False
    lines = wrap(_credits(drawn, wording), width)
    if len(lines) <= MOST_LINES:
        return lines, False
    short = wrap(_credits(drawn, wording, first_only=True), width)[: MOST_LINES - 1]
    return [*short, f"{wording['credits_file']} {file.name}." if file else "…"], True


def write_credits(sights: Sequence[Sight], file: Path) -> None:
    lines = [f"{sight.label}: {'; '.join(sight.credits)}\n" for sight in sights if sight.credits]
    with replacing(file) as draft:
        draft.write_text("".join(lines), encoding="utf-8")


def _credits(sights: Sequence[Sight], wording: Mapping[str, str], first_only: bool = False) -> str:
    entries = [wording["credits"]]
    for sight in sights:
        names = "; ".join(sight.credits)
        if first_only and len(sight.credits) > 1:
            names = f"{sight.credits[0]} (+{len(sight.credits) - 1})"
        if names:
            entries.append(f"{sight.label}: {names}.")
    if wording["no_author"] and (unknown := [each.label for each in sights if not each.credits]):
        entries.append(f"{wording['no_author']} {', '.join(unknown)}.")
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
