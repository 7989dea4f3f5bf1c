"""The pages of the manual, which the zip brings as HTML."""

from __future__ import annotations

from .resources import RESOURCES

#: The algorithms and models that each page explains.
PAGES = {
    "photos": ("locate", "importphotos", "locate_photo_folder"),
    "field-bearings": ("preparebearings", "track_field_sheet"),
    "discover": ("discover", "events"),
    "online-collections": ("downloadphotos", "discover_online", "tourist_map_online"),
    "tourist-maps": ("tagclusters", "touristmap", "printmap", "tourist_map_folder"),
    "icons": ("icons",),
    "evaluation": ("simulate", "compare", "tune"),
}


def page_url(page: str) -> str:
    """Of a page such as ``docs/photos``. A checkout has only its Markdown."""
    html = RESOURCES.parent / "help" / f"{page}.html"
    return (html if html.exists() else RESOURCES.resolve().parent / f"{page}.md").as_uri()


def help_url(name: str) -> str:
    """Of the page for an algorithm, or for a model by its file's name."""
    page = next((page for page, names in PAGES.items() if name in names), "reference")
    return page_url(f"docs/{page}")
