"""The families of licences that users choose between, whatever the version or the service."""

from __future__ import annotations

import re

#: `public-domain` includes the archives' "No known copyright restrictions".
#: `other` holds all the rest: rights reserved, the GFDL, and photos that name no licence.
FAMILIES = (
    "public-domain",
    "cc-by",
    "cc-by-sa",
    "cc-by-nd",
    "cc-by-nc",
    "cc-by-nc-sa",
    "cc-by-nc-nd",
    "other",
)
_CREATIVE_COMMONS = re.compile(
    r"(?:creativecommons\.org/licenses/|^cc[ -])(by(?:-(?:nc|nd|sa))*)\b"
)
_PUBLIC_DOMAIN = re.compile(
    r"creativecommons\.org/publicdomain/|flickr\.com/commons/usage"
    r"|^(?:cc0|pdm?|public domain|united states government"
    r"|no (?:known )?(?:copyright )?restrictions)\b"
)


def family(name: str | None, url: str | None) -> str:
    """Which of `FAMILIES` a licence belongs to.

    >>> family("CC BY-SA 3.0 de", None), family("CC0", None), family("GFDL 1.2", None)
    ('cc-by-sa', 'public-domain', 'other')
    """
    text = f"{name or ''} {url or ''}".lower()
    terms = _CREATIVE_COMMONS.search(text)
    if terms and f"cc-{terms[1]}" in FAMILIES:
        return f"cc-{terms[1]}"
    return "public-domain" if _PUBLIC_DOMAIN.search(text) else "other"
