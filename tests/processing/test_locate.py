"""Locating through every interface that users call."""

import math
from pathlib import Path

import numpy as np
import pytest
import rasterio
from qgis.core import (
    QgsProcessingException,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from rasterio.warp import transform

from poi_density_plugin.core.geodesy import GEOD
from poi_density_plugin.core.locate.registry import METHODS
from poi_density_plugin.processing.framework.resources import RESOURCES
from tests.bearings import ORIGIN, aimed, point, ring
from tests.processing.driving import (
    TEMPORARY,
    Log,
    point_layer,
    qgis_process,
    records,
    run,
    run_in_background,
    save,
)

VECTORS = ("ESTIMATES", "FOOTPRINTS", "UNCERTAINTY", "SIGHTLINES", "REJECTED")
MAIN = dict.fromkeys(("DENSITY", "ESTIMATES", "FOOTPRINTS"), TEMPORARY)


def survey(*origins, crs="EPSG:4326", count=20):
    rng = np.random.default_rng(0)
    sites = [aimed(ring(rng, count), 0, rng.normal(0, 2, count), o) for o in origins or [ORIGIN]]
    longitude, latitude, azimuth = (
        np.concatenate([getattr(site, name) for site in sites])
        for name in ("longitude", "latitude", "azimuth")
    )
    names = [f"site {i // count}" for i in range(len(azimuth))]
    return point_layer(longitude, latitude, crs, azimuth=azimuth, site=names)


def metres_off(row, origin=ORIGIN):
    return GEOD.inv(*row["geometry"].coords[0], *origin)[2]


def density_at(path, longitude, latitude):
    with rasterio.open(path) as file:
        (x,), (y,) = transform("EPSG:4326", file.crs, [longitude], [latitude])
        return next(file.sample([(x, y)]))[0]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_what_it_promises(method):
    log, gives = Log(), METHODS[method].gives.split()
    outputs = dict.fromkeys(("DENSITY", *VECTORS), TEMPORARY)
    results = run("locate", log, INPUT=survey(), METHOD=method, **outputs)

    (estimate,) = records(results["ESTIMATES"])
    assert (estimate["n_obs"], estimate["n_users"]) == (20, 20)
    assert metres_off(estimate) < (15 if METHODS[method].needs_azimuth else 250)
    assert ("DENSITY" in results) == ("density" in gives)
    for output, name in (("FOOTPRINTS", "footprint"), ("UNCERTAINTY", "uncertainty")):
        rows = records(results[output])
        assert len(rows) == (name in gives) != (f"gives no {name}" in log.text)
        assert all(row["geometry"].is_valid and row["area_m2"] > 0 for row in rows)
    lines = records(results["SIGHTLINES"])
    assert len(lines) == 20
    assert all(row["geometry"] is not None and row["range_m"] > 0 for row in lines)
    assert (lines[0]["probability"] is not None) == ("probability" in gives)


@pytest.mark.parametrize("method", ["adaptive", "sightline-density"])
def test_the_crs_changes_nothing(method):
    origin, found = (-73.98, 40.75), []
    for crs in ("EPSG:4326", "EPSG:3857", "EPSG:2263", "EPSG:32617"):
        results = run("locate", INPUT=survey(origin, crs=crs), METHOD=method, **MAIN)
        assert results["ESTIMATES"].crs().authid() == crs
        raster = QgsRasterLayer(results["DENSITY"])
        assert raster.crs().authid() == ("EPSG:32618" if crs == "EPSG:4326" else crs)
        (estimate,), (footprint,) = records(results["ESTIMATES"]), records(results["FOOTPRINTS"])
        assert density_at(results["DENSITY"], *estimate["geometry"].coords[0]) > 0.95
        found.append((metres_off(estimate, origin), math.sqrt(footprint["area_m2"])))
    assert np.ptp(found, axis=0).max() < 0.05


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857"])
@pytest.mark.parametrize("origin", [(180, -17), (40, 85)])
def test_the_raster_stays_small_across_180_and_near_the_pole(origin, crs):
    layer = survey(origin, crs=crs)
    results = run("locate", INPUT=layer, METHOD="sightline-density", **MAIN)
    assert QgsRasterLayer(results["DENSITY"]).width() < 600
    assert density_at(results["DENSITY"], *origin) > 0.95


@pytest.mark.parametrize("method", ["adaptive", "sightline-density"])
def test_groups_on_several_continents(tmp_path, method):
    origins, log = [(2.3, 48.9), (-74, 40.7), (151.2, -33.9)], Log()
    results = run(
        "locate",
        log,
        INPUT=survey(*origins),
        GROUP_FIELD="site",
        METHOD=method,
        DENSITY_FOLDER=str(tmp_path),
        **MAIN,
    )
    assert "coarsened" in log.text
    for index, (origin, row) in enumerate(zip(origins, records(results["ESTIMATES"]))):
        assert metres_off(row, origin) < 10
        assert density_at(results["DENSITY"], *origin) == 1
        assert density_at(tmp_path / f"site_{index}.tif", *origin) > 0.5
        assert QgsRasterLayer(str(tmp_path / f"site_{index}.tif")).rasterUnitsPerPixelX() < 6


def test_files_from_the_command_line_open_styled(tmp_path):
    files = {"DENSITY": "d.tif", "ESTIMATES": "e.gpkg", "FOOTPRINTS": "f.shp"}
    outputs = {name: tmp_path / "new folder" / file for name, file in files.items()}
    results = qgis_process("locate", INPUT=save(survey(), tmp_path / "in.gpkg"), **outputs)
    assert metres_off(records(results["ESTIMATES"])[0]) < 10
    assert QgsRasterLayer(results["DENSITY"]).renderer().type() == "singlebandpseudocolor"
    assert QgsVectorLayer(results["ESTIMATES"]).renderer().type() == "categorizedSymbol"
    footprints = QgsVectorLayer(results["FOOTPRINTS"])
    assert footprints.renderer().symbol().symbolLayerCount() == 2


def test_loaded_layers_are_styled():
    import processing

    processing.runAndLoadResults("poidensity:locate", {"INPUT": survey(), **MAIN})
    project = QgsProject.instance()
    kinds = {layer.name(): layer.renderer().type() for layer in project.mapLayers().values()}
    project.clear()
    assert kinds == {
        "Density": "singlebandpseudocolor",
        "Estimates": "categorizedSymbol",
        "Footprints": "singleSymbol",
    }


def test_a_model_chains_it_with_a_native_algorithm():
    import processing

    model, source = QgsProcessingModelAlgorithm("chain"), QgsProcessingModelChildParameterSource
    layer = survey(crs="EPSG:25833")
    locate = QgsProcessingModelChildAlgorithm("poidensity:locate")
    locate.setChildId("locate")
    locate.addParameterSources("INPUT", [source.fromStaticValue(layer)])
    buffer = QgsProcessingModelChildAlgorithm("native:buffer")
    buffer.setChildId("buffer")
    buffer.addParameterSources("INPUT", [source.fromChildOutput("locate", "ESTIMATES")])
    buffer.addParameterSources("DISTANCE", [source.fromStaticValue(20)])
    output = QgsProcessingModelOutput("zone")
    output.setChildId("buffer")
    output.setChildOutputName("OUTPUT")
    buffer.setModelOutputs({"zone": output})
    model.addChildAlgorithm(locate)
    model.addChildAlgorithm(buffer)
    model.updateDestinationParameters()
    name = model.destinationParameterDefinitions()[0].name()

    (zone,) = records(processing.run(model, {name: TEMPORARY})[name])
    assert zone["geometry"].contains(point(0))


def test_twice_in_a_row_as_a_background_task():
    layer = survey(crs="EPSG:25833")
    for _ in range(2):
        succeeded, results, context = run_in_background("locate", INPUT=layer, **MAIN)
        assert succeeded
        assert metres_off(records(context.getMapLayer(results["ESTIMATES"]))[0]) < 10
        assert Path(results["DENSITY"]).exists()


def test_a_raster_that_the_method_lacks_is_not_loaded():
    wanted = QgsProcessingOutputLayerDefinition(TEMPORARY, QgsProject.instance())
    succeeded, _, context = run_in_background(
        "locate", INPUT=survey(), METHOD="average", DENSITY=wanted
    )
    assert succeeded and not context.layersToLoadOnCompletion()


def test_buildings_are_ranked_in_the_points_crs(tmp_path):
    buildings = run(
        "native:buffer",
        INPUT=point_layer([13.74, 13.7404, 13.75], [51.05] * 3, "EPSG:25833", rank=list("abc")),
        DISTANCE=12,
        OUTPUT=TEMPORARY,
    )["OUTPUT"]
    results = run(
        "matchbuildings",
        INPUT=survey(),
        GROUP_FIELD="site",
        BUILDINGS=buildings,
        OCCLUSION=True,
        OUTPUT=str(tmp_path / "out.gpkg"),
    )
    assert QgsVectorLayer(results["OUTPUT"]).crs().authid() == "EPSG:4326"
    best, *others = sorted(records(results["OUTPUT"]), key=lambda row: row["rank"])
    assert (best["input_rank"], best["group"], best["rank"]) == ("a", "site 0", 1)
    assert best["probability"] > 0.9
    assert "c" not in [row["input_rank"] for row in others]


def test_a_missing_field_is_named():
    with pytest.raises(QgsProcessingException, match=r"no field 'nope'.*azimuth, site"):
        run("locate", INPUT=survey(), GROUP_FIELD="nope", **MAIN)


def test_a_matching_building_in_another_crs_is_the_footprint():
    photos, outlines = (
        str(RESOURCES / f"sample/simulated_{name}.geojson") for name in ("photos", "buildings")
    )
    moved = run("native:reprojectlayer", INPUT=outlines, TARGET_CRS="EPSG:3857", OUTPUT=TEMPORARY)
    inputs = {"INPUT": photos, "GROUP_FIELD": "subject", "FOOTPRINTS": TEMPORARY}
    truth = {row["name"]: row["geometry"] for row in records(outlines)}
    rows = records(run("locate", BUILDINGS=moved["OUTPUT"], **inputs)["FOOTPRINTS"])
    assert [row["basis"] for row in rows] == ["building"] * 3
    for row in rows:
        assert row["geometry"].hausdorff_distance(truth[row["group"]]) < 1e-7 < row["width_m"]
    assert {row["basis"] for row in records(run("locate", **inputs)["FOOTPRINTS"])} == {"bearings"}
    far = run("native:translategeometry", INPUT=outlines, DELTA_X=1, OUTPUT=TEMPORARY)["OUTPUT"]
    rows = records(run("locate", BUILDINGS=far, **inputs)["FOOTPRINTS"])
    assert {row["basis"] for row in rows} == {"bearings"}
