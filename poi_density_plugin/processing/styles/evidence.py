"""Checking a result: sight lines that show the wrong bearings, and the way to them."""

from __future__ import annotations

from qgis.core import QgsAction, QgsLineSymbol, QgsRuleBasedRenderer, QgsVectorLayer

from ..framework.resources import tr
from .photos import photo_tip
from .symbols import GREY, SKY, VERMILION

#: Custom properties by which the layers of one run find each other.
RUN, OUTPUT = "poi_density/run", "poi_density/output"
#: Degrees by which a bearing is wrong, for a method that gives no probability.
WIDE_MISS = 25
#: Up to this many lines are drawn in full strength. More are fainter, so that a crowd stays clear.
FEW = 150
#: Only ids are written into the code, never a field's text.
_SELECT = (
    f"from {__name__.split('.')[0]}.gui.support import select_support\n"
    "select_support('[% @layer_id %]', [% $id %])"
)


def probability(layer: QgsVectorLayer) -> str:
    """The probability field in an expression. Shapefiles shorten its name."""
    return '"probability"' if "probability" in layer.fields().names() else '"probabilit"'


def misses(layer: QgsVectorLayer) -> str:
    """An expression for whether a sight line is more probably not of its subject."""
    return f'coalesce({probability(layer)} < 0.5, abs("residual") > {WIDE_MISS}, false)'


def sightlines_style(layer: QgsVectorLayer) -> None:
    """Lines that miss are dashed in a warm colour, on top of the rest."""
    strength = (FEW / max(layer.featureCount(), FEW)) ** 0.5
    root, placed = QgsRuleBasedRenderer.Rule(None), '"residual" IS NOT NULL'
    for level, rule, title, colour, width, dashes, opacity in (
        (2, f"{placed} AND {misses(layer)}", tr("misses its subject"), VERMILION, 0.4, "dash", 1),
        (1, f"{placed} AND NOT {misses(layer)}", tr("supports it"), SKY, 0.25, "solid", 0.8),
        (0, '"residual" IS NULL', tr("has no subject"), GREY, 0.2, "solid", 0.5),
    ):
        look = {"line_color": colour, "line_width": str(width), "line_style": dashes}
        symbol = QgsLineSymbol.createSimple(look)
        symbol.setOpacity(max(opacity * strength, 0.08))
        symbol.symbolLayer(0).setRenderingPass(level)
        root.appendChild(QgsRuleBasedRenderer.Rule(symbol, 0, 0, rule, title))
    layer.setRenderer(QgsRuleBasedRenderer(root))
    verdict = tr("[% {} %]° off, at [% {} %] m").format(
        """coalesce(round("residual", 1), '?')""", """coalesce(round("range_m"), '?')"""
    )
    layer.setMapTipTemplate(f"{photo_tip(layer)}<div>{verdict}</div>")
    layer.setDisplayExpression("""concat("group" || ': ', round("residual", 1), '°')""")


def link_to_run(layer: QgsVectorLayer, run: str, output: str) -> None:
    """Mark estimates and sight lines as one run's, and give the estimates their action."""
    if output not in ("ESTIMATES", "SIGHTLINES"):
        return
    layer.setCustomProperty(RUN, run)
    layer.setCustomProperty(OUTPUT, output)
    actions = layer.actions()
    if output == "ESTIMATES" and all(each.command() != _SELECT for each in actions.actions()):
        title = tr("Select supporting rows")
        action = QgsAction(
            QgsAction.ActionType.GenericPython,
            title,
            _SELECT,
            "",
            False,
            title,
            {"Feature", "Canvas"},
        )
        actions.addAction(action)
        actions.setDefaultAction("Canvas", action.id())
