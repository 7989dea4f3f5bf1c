"""What helps to check a result: the look of wrong bearings, titles, and each site's own raster."""

import pytest
from qgis.core import (
    QgsApplication,
    QgsExpression,
    QgsExpressionContext,
    QgsExpressionContextUtils,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRasterLayer,
    QgsRenderContext,
    QgsVectorLayer,
)

from tests.processing.driving import point_layer, run, run_in_background
from tests.processing.test_locate import density_at, survey

NAME = "it's [% 1 %]"


def scope(layer, feature):
    context = QgsExpressionContext(QgsExpressionContextUtils.globalProjectLayerScopes(layer))
    context.setFeature(feature)
    return context


def located(folder, ending):
    """Eight bearings around a subject, of which the first is wrong."""
    steps = [(0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1)]
    x, y = ([0.002 * step[axis] for step in steps] for axis in (0, 1))
    azimuth = [100.0, *(45.1 * turn for turn in range(1, 8))]
    layer = point_layer(x, y, azimuth=azimuth, site=[NAME] * 8, path=["/a/b.jpg"] * 8)
    outputs = {name: str(folder / f"{name}.{ending}") for name in ("ESTIMATES", "SIGHTLINES")}
    results = run("locate", INPUT=layer, GROUP_FIELD="site", **outputs)
    return [QgsProject.instance().addMapLayer(QgsVectorLayer(results[name])) for name in outputs]


@pytest.mark.parametrize("ending", ["gpkg", "shp"])
def test_saved_outputs_show_the_wrong_bearing_and_select_the_rest(tmp_path, ending):
    estimates, lines = located(tmp_path / "first", ending)
    _, other_lines = located(tmp_path / "second", ending)
    context, colours = QgsRenderContext(), []
    lines.renderer().startRender(context, lines.fields())
    for line in lines.getFeatures():
        context.setExpressionContext(scope(lines, line))
        colours += [s.color().name() for s in lines.renderer().symbolsForFeature(line, context)]
    lines.renderer().stopRender(context)
    assert colours == ["#d55e00", *["#56b4e9"] * 7]
    tip = QgsExpression.replaceExpressionText(lines.mapTipTemplate(), scope(lines, line))
    assert 'src="file:///a/b.jpg"' in tip and "° off" in tip and "[%" not in tip

    estimate = next(estimates.getFeatures())
    (action,) = estimates.actions().actions()
    exec(QgsExpression.replaceExpressionText(action.command(), scope(estimates, estimate)))
    assert (lines.selectedFeatureCount(), other_lines.selectedFeatureCount()) == (7, 0)

    radius = estimates.fields().indexOf("radius_m")
    assert estimates.attributeAlias(radius) == "95% radius (m)"
    ranged = QgsApplication.fieldFormatterRegistry().fieldFormatter("Range")
    look = estimates.editorWidgetSetup(radius).config()
    assert ranged.representValue(estimates, radius, look, None, 12.3456) == "12.3"
    assert not lines.attributeAlias(lines.fields().indexOf("azimuth"))
    QgsProject.instance().clear()


@pytest.mark.parametrize("combine", ["maximum", "sum"])
def test_far_sites_each_get_a_raster_in_full_detail(tmp_path, combine):
    origins, path = [(13.7, 51), (13.702, 51.002), (-74, 40.7)], tmp_path / "density.tif"
    loaded = QgsProcessingOutputLayerDefinition(str(path), QgsProject.instance())
    values = {"GROUP_FIELD": "site", "COMBINE": combine}
    _, _, context = run_in_background("locate", INPUT=survey(*origins), DENSITY=loaded, **values)
    files = sorted((tmp_path / "density_sites").glob("*.tif"))
    assert len(files) == 2 and set(map(str, files)) < set(context.layersToLoadOnCompletion())
    for file, origin in zip(files, origins[1:]):
        raster = QgsRasterLayer(str(file))
        assert raster.rasterUnitsPerPixelX() < 6 and density_at(file, *origin) > 0.05
        assert "relative density" in raster.dataProvider().displayBandName(1)

    run("locate", INPUT=survey(*origins[:2]), DENSITY=str(path), **values)
    assert not list((tmp_path / "density_sites").glob("*"))
