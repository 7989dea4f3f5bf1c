"""Libraries that may be missing or too old, and how to get each on the user's platform."""

from __future__ import annotations

import importlib
import re
import sys
from types import ModuleType
from typing import NamedTuple

from .errors import MissingPackageError


class Package(NamedTuple):
    pip: str
    #: The core's tests run on exactly this version.
    oldest: str
    #: Where Debian and Ubuntu have a version that will do.
    apt: str | None = None


#: By module name.
PACKAGES = {
    "numpy": Package("numpy", "1.23", "python3-numpy"),
    "scipy": Package("scipy", "1.9", "python3-scipy"),
    "shapely": Package("shapely", "2.0"),
    "pyproj": Package("pyproj", "3.3", "python3-pyproj"),
    "pandas": Package("pandas", "1.3", "python3-pandas"),
    "rasterio": Package("rasterio", "1.3", "python3-rasterio"),
    "cv2": Package("opencv-python-headless", "4.5.4", "python3-opencv"),
    "ppigrf": Package("ppigrf", "2.1"),
}


def require(module: str, purpose: str) -> ModuleType:
    """Import `module` (such as ``rasterio.warp``), or say how to install it for `purpose`."""
    name = module.partition(".")[0]
    try:
        found = importlib.import_module(module)
    except ModuleNotFoundError as error:
        absent = (error.name or "").partition(".")[0]
        raise _refusal(absent if absent in PACKAGES else name, purpose, None) from error
    except Exception as error:  # one that was built for another numpy fails in many ways
        raise _refusal(name, purpose, f"the one installed fails to load ({error})") from error
    version = getattr(sys.modules[name], "__version__", None)
    if version and _numbers(version) < _numbers(PACKAGES[name].oldest):
        raise _refusal(name, purpose, f"version {version} is installed")
    return found


def require_essentials() -> None:
    """Make sure of the libraries that every algorithm uses."""
    for module in ("numpy", "scipy", "pyproj", "shapely"):
        require(module, "POI Density")


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _refusal(module: str, purpose: str, fault: str | None) -> MissingPackageError:
    """Without a `fault`, the package is not installed."""
    package = PACKAGES[module]
    # QGIS is built against the numpy that it came with, which pip must not take past version 1.
    wanted = f'"{package.pip}>={package.oldest}{",<2" if module == "numpy" and fault else ""}"'
    command = f"-m pip install {'--no-deps ' if module == 'cv2' else ''}{wanted}"
    if sys.platform == "win32":
        advice = f"In the OSGeo4W Shell, run: python {command}"
    elif sys.platform == "darwin" and fault:
        advice = "Install QGIS 3.44.5 or later, which brings newer packages"
    elif sys.platform == "darwin":
        advice = f"With the Python inside QGIS.app, run: python3 {command}"
    elif package.apt and not fault:
        advice = f"Run: sudo apt install {package.apt} (or: python3 {command})"
    else:
        advice = f"Run: python3 {command} (Debian and Ubuntu may ask for --break-system-packages)"
    return MissingPackageError(
        f"{purpose} needs the Python package {package.pip} {package.oldest} or later, but "
        f"{fault or 'it is not installed'}. {advice}. Then restart QGIS."
    )
