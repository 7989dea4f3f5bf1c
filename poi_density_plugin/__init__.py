"""POI Density: find what people were looking at.

`locate`, `discover` and `find_events` are loaded on first use, so that importing this package
imports neither numpy nor QGIS.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from .core.errors import InputError, PoiDensityError

if TYPE_CHECKING:
    from .core.api.functions import discover, find_events, locate
    from .core.api.result import Result

__version__ = "0.2.0"
__all__ = ["InputError", "PoiDensityError", "Result", "discover", "find_events", "locate"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(".core.api.functions", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def classFactory(iface: object) -> object:
    """The entry point that QGIS calls to load the plugin."""
    from .plugin import PoiDensityPlugin

    return PoiDensityPlugin(iface)
