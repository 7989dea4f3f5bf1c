"""How the outputs' fields read in a table: a title for each, and the decimals shown."""

from __future__ import annotations

import sys

from qgis.core import QgsEditorWidgetSetup, QgsVectorLayer

from ..compat import field_kind
from ..framework.resources import tr

#: Outputs that repeat the input's rows, and the fields that are ours. The user's stay as they are.
ADDED = {
    "SIGHTLINES": ("group", "range_m", "residual", "probability"),
    "REJECTED": ("reason",),
    "MEMBERS": ("group",),
}
#: Shapefiles cut names to this length.
SHORT = 10


def _titles() -> dict[str, tuple[str, int | None]]:
    return {
        "group": (tr("Group"), None),
        "name": (tr("Name"), None),
        "rank": (tr("Rank"), None),
        "status": (tr("Status"), None),
        "reason": (tr("Reason"), None),
        "user": (tr("User"), None),
        "individual": (tr("Individual"), None),
        "time": (tr("Time"), None),
        "n_obs": (tr("Observations"), None),
        "n_users": (tr("People"), None),
        "n_supporting": (tr("Supporting rows"), None),
        "n_fixes": (tr("Fixes"), None),
        "n_times": (tr("Occurrences"), None),
        "basis": (tr("Drawn from"), None),
        "percent": (tr("Share of use (%)"), None),
        "radius_m": (tr("95% radius (m)"), 1),
        "major_m": (tr("Semi-major (m)"), 1),
        "minor_m": (tr("Semi-minor (m)"), 1),
        "var_x": (tr("Variance east (m²)"), 2),
        "var_y": (tr("Variance north (m²)"), 2),
        "cov_xy": (tr("Covariance (m²)"), 2),
        "area_m2": (tr("Area (m²)"), 1),
        "width_m": (tr("Width (m)"), 1),
        "range_m": (tr("Distance to the subject (m)"), 1),
        "residual": (tr("Miss (°)"), 1),
        "probability": (tr("Probability"), 3),
        "p_none": (tr("Probability of no building"), 3),
        "bias": (tr("Bias (°)"), 1),
        "spread": (tr("Spread (°)"), 1),
        "bandwidth": (tr("Bandwidth (m)"), 1),
        "score": (tr("Score"), 3),
        "evidence": (tr("Evidence"), 1),
        "strength": (tr("Strength"), 2),
        "every_days": (tr("Recurs every (days)"), 1),
        "importance": (tr("Importance"), 3),
        "fov": (tr("Field of view (°)"), 2),
        "declination": (tr("Declination (°)"), 2),
        "mean_m": (tr("Mean distance (m)"), 1),
        "sd_m": (tr("SD of distance (m)"), 1),
        "median_m": (tr("Median distance (m)"), 1),
        "inside_pct": (tr("Inside (%)"), 1),
        "covered_pct": (tr("In 95% radius (%)"), 1),
        "overlap": (tr("Overlap"), 3),
        "overlap_sd": (tr("SD of overlap"), 3),
        "r2_distance": (tr("R² of distance"), 2),
        "r2_overlap": (tr("R² of overlap"), 2),
        "ms_per_photo": (tr("Time per photo (ms)"), 3),
    }


def present_fields(layer: QgsVectorLayer, output: str) -> None:
    """Give our fields an alias, unless they have one. The stored values keep all their digits."""
    titles = _titles()
    if output == "ESTIMATES":
        decimals = 6 if layer.crs().isGeographic() else 1
        titles |= {"x": ("X", decimals), "y": ("Y", decimals)}
        titles["orientation"] = tr("Major axis's azimuth (°)"), 1
    if output == "VIEWPOINTS":
        titles["azimuth"] = tr("Direction to the subject (°)"), 1
    for name in ADDED.get(output, titles):
        (title, places), fields = titles[name], layer.fields()
        index = fields.indexOf(name if name in fields.names() else name[:SHORT])
        if index < 0:
            continue
        if not layer.attributeAlias(index):
            layer.setFieldAlias(index, title)
        if places is not None and field_kind(fields.at(index)) == "real":
            most = sys.float_info.max
            look = {"Precision": places, "Min": -most, "Max": most, "AllowNull": True}
            layer.setEditorWidgetSetup(index, QgsEditorWidgetSetup("Range", look))


def name_tourist_fields(layer: QgsVectorLayer, **own: str) -> None:
    """Aliases that go before those of `present_fields`. `own` ones go before all."""
    aliases = {
        "name": tr("Leading tag"),
        "label": tr("Printed name"),
        "n_users": tr("Photographers"),
        "n_photos": tr("Number of photos"),
        "tags": tr("Dominant tags"),
        "region_tags": tr("Region-wide tags"),
        "radius_m": tr("Radius (m)"),
        "placed_on": tr("Placed on"),
        "icon": tr("Icon file"),
        "canonical": tr("Photo behind the icon"),
        "n_views": tr("Matching photos"),
        "credit": tr("Photo credits"),
        "size_mm": tr("Width on screen (mm)"),
        "height_mm": tr("Height on screen (mm)"),
        "max_scale": tr("Shown from scale 1:"),
        "status": tr("Kind of icon"),
        "reason": tr("Remark"),
        "view": tr("View drawn"),
        "azimuth": tr("Direction to the sight (°)"),
        "range_m": tr("Distance to the sight (m)"),
        **own,
    }
    for index, name in enumerate(layer.fields().names()):
        layer.setFieldAlias(index, aliases.get(name, ""))
