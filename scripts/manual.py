"""The manual as HTML, for reading without a network."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt

STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 56em; margin: 2em auto; padding: 0 1em; }
table { border-collapse: collapse; }
th, td { padding: 0.3em 0.6em; border: 1px solid #ddd; text-align: left; vertical-align: top; }
pre { padding: 0.8em; overflow-x: auto; }
pre, code { background: #f4f4f4; }
img { max-width: 100%; }
a { color: #0072b2; }
"""
PAGE_LINK = re.compile(r'(href="[^":#]+)\.md(?=[#"])')


def manual(root: Path) -> Iterator[tuple[Path, bytes]]:
    """Each page and picture, by its place below `root`."""
    for path in (root / "README.md", root / "CHANGELOG.md", *sorted((root / "docs").glob("*.*"))):
        place = path.relative_to(root)
        if path.suffix == ".md":
            home = "../" * (len(place.parts) - 1) + "README.html"
            yield place.with_suffix(".html"), _page(path.read_text("utf-8"), home).encode()
        else:
            yield place, path.read_bytes()


def _page(text: str, home: str) -> str:
    markdown = MarkdownIt("js-default")  # with tables, and no raw HTML
    tokens = markdown.parse(text)
    headings = [pair for pair in zip(tokens, tokens[1:]) if pair[0].type == "heading_open"]
    for opening, words in headings:  # anchors as GitHub spells them
        opening.attrSet("id", re.sub(r"[^\w -]", "", words.content.lower()).replace(" ", "-"))
    body = PAGE_LINK.sub(r"\1.html", markdown.renderer.render(tokens, markdown.options, {}))
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f"<title>{escape(headings[0][1].content)}</title><style>{STYLE}</style></head>"
        f'<body><nav><a href="{home}">POI Density manual</a></nav>\n{body}</body></html>\n'
    )
