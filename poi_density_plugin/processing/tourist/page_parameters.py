"""The parameters of the printed page. All but PAPER may be left out of a saved model."""

from __future__ import annotations

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterMultipleLayers,
)

from ..framework import parameters as p
from ..framework.resources import tr
from .wording import standard_wording

#: Width and height in millimetres.
PAPERS = {"A4": (210.0, 297.0), "A3": (297.0, 420.0), "Letter": (215.9, 279.4)}


def usual() -> list[p.Parameter]:
    base = QgsProcessingParameterMultipleLayers(
        "BASE_LAYERS", tr("Base map"), QgsProcessing.SourceType.TypeMapLayer, optional=True
    )
    opens = p.flag(
        "OPEN_LAYOUT",
        tr("Open the page as a layout"),
        tr("Adds it to the project, to edit and export. It is ticked in the dialog."),
    )
    opens.setGuiDefaultValueOverride(True)
    return [
        p.text("TITLE", tr("Title"), tr("If empty, the most used region-wide tag.")),
        p.with_help(
            base,
            tr("Layers under the page's icons, the first on top. If none, the photos' places."),
        ),
        p.choice("PAPER", tr("Paper"), tr("The size of the page."), list(PAPERS), "A4"),
        opens,
    ]


def advanced() -> list[p.Parameter]:
    wording = p.table_of_pairs(
        "WORDING",
        tr("Wording"),
        tr("A phrase's key, then your text for it. Empty text leaves it out."),
        [tr("Phrase"), tr("Text")],
    )
    wording.setGuiDefaultValueOverride(
        [cell for pair in standard_wording().items() for cell in pair]
    )
    return p.advanced(
        p.choice(
            "ORIENTATION",
            tr("Orientation"),
            tr("How the paper is turned."),
            ["portrait", "landscape"],
            "portrait",
            optional=True,
        ),
        p.extent("EXTENT", tr("Extent of the map"), tr("If unset, that of the top sights.")),
        p.choice(
            "INSET",
            tr("Inset"),
            tr("auto enlarges the densest part only where one map would be crowded."),
            ["auto", "always", "never"],
            "auto",
            optional=True,
        ),
        p.extent("INSET_EXTENT", tr("Extent of the inset"), tr("If unset, the densest part.")),
        p.text("SUBTITLE", tr("Subtitle"), tr("If empty, it counts the photos and people.")),
        wording,
    )


def outputs() -> list[p.Parameter]:
    return [
        p.file_output(
            "MAP",
            tr("Printed map"),
            tr("A page with a title, scale bars, an index, a key and the photo credits."),
            "PDF (*.pdf);;SVG (*.svg);;PNG (*.png)",
        ),
        p.file_output(
            "LAYOUT",
            tr("Layout template"),
            tr("The same page, to edit in any project. It holds its own pictures."),
            "QGIS layout template (*.qpt)",
            usual=False,
        ),
    ]
