"""Taking values out of a reply or other JSON that may have any shape and say anything."""

from __future__ import annotations

import json
import math
import re
from html import unescape
from typing import Any

from ..reading.columns import parse_number

#: Characters. Titles and categories have at most 255; an author can be a whole page of thanks.
MAX_TEXT = 300
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
#: MediaWiki's HTML is sanitised, so a bare < always opens a tag, and what has content is closed.
_MARKUP = re.compile(r"(<[^<>]*>)")
_TAG_NAME = re.compile(r"<(/?)(\w+)")
_EMPTY = ("br", "hr", "img", "link", "meta", "wbr")
_HIDDEN = re.compile(r"^<style\b|display:\s*none")


def parse_json(content: str | bytes) -> Any:
    """None if it is not JSON."""
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def dig(node: Any, *path: str | int) -> Any:
    """What lies at `path` in nested objects and lists, or None.

    >>> dig({"a": [{"b": 1}]}, "a", 0, "b"), dig({"a": []}, "a", "b")
    (1, None)
    """
    for step in path:
        if isinstance(node, dict):
            node = node.get(step)
        elif isinstance(node, list) and isinstance(step, int) and step < len(node):
            node = node[step]
        else:
            return None
    return node


def objects(node: Any, *path: str | int) -> list[dict[str, Any]]:
    """The objects in the list at `path`."""
    found = dig(node, *path)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def number(node: Any, *path: str | int) -> float | None:
    """The finite number at `path`, which may be written as text or as EXIF's ``4500/100``."""
    value = parse_number(text(node, *path))
    return value if math.isfinite(value) else None


def identifier(node: Any, *path: str | int) -> int | None:
    """The whole number at `path`, exactly. Nothing else from a reply is ever part of a path."""
    digits = re.fullmatch("[0-9]{1,18}", text(node, *path) or "")
    return int(digits[0]) if digits else None


def text(node: Any, *path: str | int, limit: int | None = MAX_TEXT) -> str | None:
    """The text at `path` as one printable line, or None if there is none."""
    value = dig(node, *path)
    if not isinstance(value, (str, int, float)):
        return None
    return " ".join(_UNPRINTABLE.sub(" ", str(value)[:limit]).split()) or None


def html_text(node: Any, *path: str | int) -> str | None:
    """The words that the HTML at `path` shows. Templates hide copies for machines in it.

    >>> html_text('<a href="//example.org">Tom &amp; Ann</a><i style="display: none">Q1</i>')
    'Tom & Ann'
    """
    parts = _MARKUP.split(text(node, *path, limit=None) or "")
    shown, hiding, depth = parts[:1], "", 0
    for tag, words in zip(parts[1::2], parts[2::2]):
        if name := _TAG_NAME.match(tag):
            if depth and name[2] == hiding:
                depth += -1 if name[1] else 1
            elif not depth and _HIDDEN.search(tag) and name[2] not in _EMPTY:
                hiding, depth = name[2], 1
        if not depth:
            shown.append(words)
    return text(" ".join(unescape(" ".join(shown)).split()).replace(" ,", ","))


def web_address(node: Any, *path: str | int) -> str | None:
    """The address at `path`, if it is safe to show as a link."""
    address = text(node, *path, limit=None) or ""
    return address if re.fullmatch(r"https?://[^\s\"<>\\]{1,2000}", address) else None
