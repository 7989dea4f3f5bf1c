"""Libraries that may be missing, and how to get each on the user's platform."""

from __future__ import annotations

import importlib
import sys
from types import ModuleType

from .errors import MissingPackageError

#: Module name: its name for pip, and for apt where Debian and Ubuntu have a version that will do.
PACKAGES = {
    "numpy": ("numpy", "python3-numpy"),
    "scipy": ("scipy", "python3-scipy"),
    "shapely": ('"shapely>=2"', None),
    "pyproj": ("pyproj", "python3-pyproj"),
    "pandas": ("pandas", "python3-pandas"),
    "rasterio": ("rasterio", "python3-rasterio"),
    "cv2": ("--no-deps opencv-python-headless", "python3-opencv"),
    "ppigrf": ("ppigrf", None),
}


def missing(module: str, purpose: str) -> MissingPackageError:
    """The error that tells how to install `module`, one of `PACKAGES`, for `purpose`."""
    pip_name, apt_name = PACKAGES[module]
    if sys.platform == "win32":
        advice = f"In the OSGeo4W Shell, run: python -m pip install {pip_name}"
    elif sys.platform == "darwin":
        advice = f"With the Python inside QGIS.app, run: python3 -m pip install {pip_name}"
    elif apt_name:
        advice = f"Run: sudo apt install {apt_name} (or: python3 -m pip install {pip_name})"
    else:
        advice = f"Run: python3 -m pip install --user --break-system-packages {pip_name}"
    return MissingPackageError(
        f"{purpose} needs the Python package {pip_name.split()[-1]}, which is not installed. "
        f"{advice}. Then restart QGIS."
    )


def require(module: str, purpose: str) -> ModuleType:
    """Import `module` (such as ``rasterio.warp``), or say how to install it for `purpose`."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        absent = (error.name or "").partition(".")[0]
        raise missing(absent if absent in PACKAGES else module.split(".")[0], purpose) from error


def require_essentials() -> None:
    """Make sure of the libraries that every algorithm uses."""
    for module in ("numpy", "scipy", "pyproj"):
        require(module, "POI Density")
    if require("shapely", "POI Density").__version__.startswith("1."):
        raise missing("shapely", "POI Density")
