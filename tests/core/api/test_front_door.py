import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely

import poi_density_plugin as poi
from poi_density_plugin.core.geodesy import GEOD
from poi_density_plugin.core.locate.registry import METHODS
from simulation.city import simulate_city
from tests.bearings import aimed, layer, ring

ROOT = Path(poi.__file__).parents[1]


@pytest.fixture
def sheet():
    """Two sites, a kilometre apart, with an index that is not the rows' order."""
    rng = np.random.default_rng(0)
    seen = layer([aimed(at + ring(rng, 30), at, rng.normal(0, 5, 30)) for at in (0, 1000)])
    columns = {"lon": seen.longitude, "lat": seen.latitude, "dir": seen.azimuth}
    columns |= {"site": np.array(["a", "b"])[seen.group], "height": 10 + seen.group}
    return pd.DataFrame(columns | {"status": "new", "n": np.arange(60)}, np.arange(60)[::-1] * 2)


def test_importing_the_package_loads_no_library():
    code = "import poi_density_plugin, sys; assert not {'numpy', 'qgis'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


def test_the_examples_on_the_python_page_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    names = {"__name__": "__main__"}
    for block in blocks:
        exec(block, names)
    assert names["found"].to_dataframe().status.tolist() == ["located"]
    assert (tmp_path / "density.tif").exists()


def test_every_kind_of_table_gives_the_same_places(sheet):
    geopandas = pytest.importorskip("geopandas")
    points = geopandas.GeoDataFrame(sheet, geometry=shapely.points(sheet.lon, sheet.lat), crs=4326)
    first, *others = (
        poi.locate(data, azimuth="dir", group="site")
        for data in (sheet, sheet.to_dict("list"), sheet.convert_dtypes(), points.to_crs(25833))
    )
    places = first.to_dataframe()[["longitude", "latitude"]].to_numpy()
    assert places[0] == pytest.approx([13.74, 51.05], abs=2e-4)
    for other in others:
        assert other.to_dataframe()[["longitude", "latitude"]].values == pytest.approx(places)
    projected = others[-1].to_geodataframe()
    assert projected.crs == "EPSG:25833"
    assert projected.geometry.x.tolist() == pytest.approx(projected["x"].tolist())
    sizes = [len(others[-1].to_geodataframe(table)) for table in first.tables]
    assert sizes == [2, 2, 2, 60, 0, 0]
    regions = others[-1].to_geodataframe("uncertainty")
    assert regions.area.tolist() == pytest.approx(regions.area_m2.tolist(), rel=0.01)


def test_a_building_that_matches_is_the_footprint():
    geopandas = pytest.importorskip("geopandas")
    paths = (
        ROOT / f"resources/sample/simulated_{name}.geojson" for name in ("photos", "buildings")
    )
    photos, outlines = (
        geopandas.GeoDataFrame.from_features(json.loads(path.read_text()), 4326) for path in paths
    )
    found = poi.locate(photos, group="subject", buildings=outlines.to_crs(3857))
    assert found.to_dataframe("footprints").basis.tolist() == ["building"] * 3


def test_constant_columns_come_along_and_rows_keep_their_index(sheet):
    sheet.loc[4, "dir"] = np.nan
    found = poi.locate(sheet, azimuth="dir", group="site")
    table = found.to_dataframe()
    assert table.columns[-3:].tolist() == ["site", "height", "input_status"]
    assert table.height.tolist() == [10, 11]
    assert found.to_dataframe("rejected").reason.to_dict() == {4: "azimuth missing"}
    assert found.to_dataframe("sightlines").n.to_dict() == sheet.n.drop(4).to_dict()
    assert repr(found) == "<Result: 2 located, 0 weak, 0 failed; 59 rows used, 1 rejected>"


def test_what_was_learned_is_an_attribute(sheet):
    found = poi.locate(sheet, azimuth="dir", group="site")
    assert 3.5 < found.sigma_azimuth < 7 and found.stray_share < 0.1
    assert 150 < found.viewing_distance < 250
    assert found.learned.index.tolist() == ["a", "b"]
    assert np.isnan(poi.locate(sheet, method="average").sigma_azimuth)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_every_table(sheet, method):
    found = poi.locate(sheet, azimuth="dir", group="site", method=method)
    assert [len(found.to_dataframe(table)) for table in found.tables][::3] == [2, 60]


def test_times_in_any_zone_give_the_same_instant(sheet):
    times = pd.date_range("2024-05-01 12:00", periods=60, freq="min", tz="Europe/Berlin")
    sheet["time"] = times.where(np.arange(60) > 0)
    table = poi.locate(sheet, azimuth="dir", group="site", time="time").to_dataframe()
    assert table.time[0] == pd.Timestamp("2024-05-01 10:15", tz="UTC")


@pytest.mark.parametrize("combine", ["maximum", "sum"])
def test_the_geotiff_peaks_at_a_subject(sheet, tmp_path, combine):
    found = poi.locate(sheet, azimuth="dir", group="site")
    found.to_geotiff(tmp_path / "d.tif", "EPSG:25833", combine)
    places = found.to_dataframe()
    x, y = rasterio.warp.transform("EPSG:4326", "EPSG:25833", places.longitude, places.latitude)
    with rasterio.open(tmp_path / "d.tif") as file:
        assert max(value[0] for value in file.sample(zip(x, y))) > 0.9


def test_a_discovery_has_its_tables_and_a_raster(tmp_path):
    seen = simulate_city(4, 600, 0).observations
    photos = {"lon": seen.longitude, "lat": seen.latitude, "azimuth": seen.azimuth, "by": seen.user}
    found = poi.discover(photos, user="by")
    assert found.to_dataframe()["rank"].tolist() == list(range(1, len(found) + 1)) != []
    assert len(found.to_dataframe("sightlines")) == len(seen)
    assert len(found.to_dataframe("viewpoints")) >= len(found)
    found.to_geotiff(tmp_path / "d.tif")
    with rasterio.open(tmp_path / "d.tif") as file:
        assert file.read().max() == pytest.approx(1, abs=0.05)


def test_locate_and_discover_agree_on_one_subject(sheet):
    one = sheet[sheet.site == "a"]
    located, found = (f(one, azimuth="dir").to_dataframe() for f in (poi.locate, poi.discover))
    places = [(*table.longitude, *table.latitude) for table in (located, found)]
    assert len(found) == 1 and GEOD.inv(*places[0], *places[1])[2] < located.radius_m[0] / 2
    assert found.radius_m[0] == pytest.approx(located.radius_m[0], rel=0.5)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda s: s, {"azimuth": None}, "azimuth=, out of: lon, lat"),
        (lambda s: s, {"group": "Site"}, "no column 'Site'"),
        (lambda s: s, {"x": "lon"}, "both x= and y="),
        (lambda s: s, {"crs": "nowhere"}, "not a known CRS"),
        (lambda s: s.drop(columns="lon"), {}, "x= and y="),
        (lambda s: s.assign(lon=5e5, lat=5e6), {}, "not degrees"),
        (lambda s: s.iloc[:0], {}, "empty"),
        (lambda s: s.to_numpy(), {}, "not a ndarray"),
        (lambda s: {"lon": [1, 2], "lat": [1]}, {}, "do not make a table"),
        (
            lambda s: s.assign(azimuth=1, north_ref_raw="M"),
            {"azimuth": None, "north": "grid"},
            "twice",
        ),
    ],
)
def test_bad_input_names_its_cause(sheet, change, options, cause):
    with pytest.raises(poi.InputError, match=cause):
        poi.locate(change(sheet), **{"azimuth": "dir"} | options)


def test_a_misspelt_keyword_is_refused(sheet):
    with pytest.raises(TypeError, match="sigma_azimut"):
        poi.locate(sheet, azimuth="dir", sigma_azimut=3)
