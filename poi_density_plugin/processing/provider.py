"""The "POI Density" entry in the Processing toolbox."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .algorithms.compare import Compare
from .algorithms.discover import Discover
from .algorithms.download_photos import DownloadPhotos
from .algorithms.events import Events
from .algorithms.icons import Icons
from .algorithms.import_photos import ImportPhotos
from .algorithms.locate import Locate
from .algorithms.match_buildings import MatchBuildings
from .algorithms.prepare_bearings import PrepareBearings
from .algorithms.print_map import PrintMap
from .algorithms.simulate import Simulate
from .algorithms.tag_clusters import TagClusters
from .algorithms.tourist_map import TouristMap
from .algorithms.tune import Tune
from .compat import raster_format
from .framework.manual import help_url
from .framework.resources import ICON, MODELS, load_model

ALGORITHMS = [
    Compare,
    Discover,
    DownloadPhotos,
    Events,
    Icons,
    ImportPhotos,
    Locate,
    MatchBuildings,
    PrepareBearings,
    PrintMap,
    Simulate,
    Tune,
    TagClusters,
    TouristMap,
]


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "poidensity"

    def name(self) -> str:
        return "POI Density"

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def svgIconPath(self) -> str:
        return ICON

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["tif", "tiff"]

    def supportedOutputRasterLayerFormatAndExtensions(self) -> list[Any]:
        """QGIS 4 asks this instead."""
        return [raster_format("GTiff", end) for end in self.supportedOutputRasterLayerExtensions()]

    def loadAlgorithms(self) -> None:
        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())
        for path in MODELS:
            model = load_model(path)
            model.setSourceFilePath(str(path))
            model.setHelpContent({**model.helpContent(), "HELP_URL": help_url(path.stem)})
            self.addAlgorithm(model)
