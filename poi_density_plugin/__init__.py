"""POI Density: find what people were looking at. Importing this package imports no QGIS."""

from __future__ import annotations


def classFactory(iface: object) -> object:
    """The entry point that QGIS calls to load the plugin."""
    from .plugin import PoiDensityPlugin

    return PoiDensityPlugin()
